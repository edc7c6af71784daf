#include "ir/core/basic_block.hpp"

#include "ir/core/module.hpp"
#include "ir/support/format.hpp"

namespace lightir {

BasicBlock::BasicBlock(Module* module) : Value(Kind::block, module->get_label_type()) {}

BasicBlock* BasicBlock::create(Module* module, const std::string& name, Function* parent) {
  BasicBlock* block = create(parent ? *parent : module->orphanage());
  if (!parent) block->erase_from_parent();
  if (!name.empty()) block->adopt_name(block->parent_->arena().copy_text("label_" + name));
  return block;
}

BasicBlock* BasicBlock::create(Function& function, BasicBlock* position) {
  auto* block = new (function.arena().allocate(sizeof(BasicBlock))) BasicBlock(function.get_module());
  function.assign_id(*block);
  function.get_basic_blocks().insert(position, block);
  return block;
}

BasicBlock::~BasicBlock() { erase(); }

void BasicBlock::erase_from_parent() {
  if (parent_) parent_->remove(this);
}

void BasicBlock::erase() {
  erase_from_parent();
  destroy();
}

void BasicBlock::destroy() {
  while (!instructions_.empty()) instructions_.pop_back();
}

void BasicBlock::move_before(BasicBlock* position) {
  if (position == this) return;
  erase_from_parent();
  parent_->get_basic_blocks().insert(position, this);
}

Instruction* BasicBlock::first_non_phi() const {
  Instruction* instruction = instructions_.first();
  while (instruction && instruction->is_phi()) instruction = instruction->next();
  return instruction;
}

void BasicBlock::add_instruction(Instruction* instruction) {
  if (is_terminated()) {
    throw Error(formatted("in function '@{}', block '%{}': cannot add '{}' after the terminator '{}'", parent_->name(),
                          name(), spelling(instruction->opcode()), get_terminator()->print()),
                no_location, "start a new block, or ask is_terminated() first");
  }
  instructions_.push_back(instruction);
}

}  // namespace lightir
