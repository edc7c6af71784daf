#include "ir/passes/utilities/clone.hpp"

namespace lightir {

bool can_duplicate(const BasicBlock& block) {
  if (block.address_label() || block.get_terminator()->opcode() == Op::indirectbr) return false;
  for (const Instruction& instruction : block.get_instructions()) {
    if (instruction.is_alloca()) return false;
    const auto* call = instruction.try_as<CallInst>();
    if (call && (call->has(Instruction::must_tail) || (call->attributes() & Attributes::returns_twice) ||
                 call->callee()->is<InlineAssembly>())) {
      return false;
    }
  }
  return true;
}

void remap_operands(Instruction& instruction, const ValueMap& map) {
  for (Operand& operand : instruction.operand_slots()) {
    if (Value* copy = map.find(operand.get())) operand.set(copy);
  }
}

std::vector<BasicBlock*> clone_blocks(ArrayView<BasicBlock*> blocks, ValueMap& map, BasicBlock* position) {
  std::vector<BasicBlock*> copies;
  copies.reserve(blocks.size());
  for (const BasicBlock* block : blocks) {
    Function& function = *block->get_parent();
    copies.push_back(BasicBlock::create(function, position));
    map.set(block, copies.back());
    for (const Instruction& instruction : block->get_instructions()) {
      if (map.find(&instruction)) continue;
      Instruction* copy = instruction.clone(function);
      copies.back()->get_instructions().push_back(copy);
      map.set(&instruction, copy);
    }
  }
  for (BasicBlock* block : copies) {
    for (Instruction& instruction : block->get_instructions()) remap_operands(instruction, map);
  }
  return copies;
}

}  // namespace lightir
