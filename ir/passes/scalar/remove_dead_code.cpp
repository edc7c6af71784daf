// Marks what effects depend on, and erases the rest, cycles of phis included.
#include "ir/passes/pass.hpp"

namespace lightir {

Change remove_dead_code(Function& function, PassContext&) {
  enum class State : uint8_t { unseen, passed_over, live };
  std::vector<State> states(function.value_count());
  std::vector<const Instruction*> late;
  std::vector<Instruction*> doubtful;
  const auto mark_operands = [&](const Instruction& instruction) {
    for (const Value* operand : instruction.get_operands()) {
      if (!operand->is<Instruction>()) continue;
      if (std::exchange(states[operand->id()], State::live) == State::passed_over)
        late.push_back(operand->as<Instruction>());
    }
  };
  // Going backward, most instructions are marked before their turn.
  for (BasicBlock& block : function.get_basic_blocks().reversed()) {
    for (Instruction& instruction : block.get_instructions().reversed()) {
      if (states[instruction.id()] == State::live || instruction.has_side_effects()) {
        mark_operands(instruction);
      } else {
        states[instruction.id()] = State::passed_over;
        doubtful.push_back(&instruction);
      }
    }
  }
  while (!late.empty()) {
    const Instruction* instruction = late.back();
    late.pop_back();
    mark_operands(*instruction);
  }
  std::erase_if(doubtful, [&](const Instruction* instruction) { return states[instruction->id()] == State::live; });
  for (Instruction* instruction : doubtful) instruction->remove_all_operands();
  for (Instruction* instruction : doubtful) instruction->erase();
  return instructions_if(!doubtful.empty());
}

}  // namespace lightir
