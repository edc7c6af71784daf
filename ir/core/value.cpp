#include "ir/core/value.hpp"

#include "ir/core/cfg.hpp"
#include "ir/core/module.hpp"

namespace lightir {

namespace {

void replace_everywhere(Module& module, const Value* old_value, Value* replacement) {
  for (Function& function : module.get_functions()) {
    for (BasicBlock& block : function.get_basic_blocks()) {
      for (Instruction& instruction : block.get_instructions()) {
        for (Operand& operand : instruction.operand_slots()) {
          if (operand.get() == old_value) operand.set(replacement);
        }
      }
    }
  }
}

}  // namespace

bool Value::set_name(const std::string& name) {
  if (!this->name().empty() || (is<Constant>() && !is<GlobalValue>())) return false;
  name_ = get_module()->keep_text(name).data();
  return true;
}

void Value::replace_all_use_with(Value* replacement) {
  if (replacement == this) return;
  if (!is_local()) return replace_everywhere(*get_module(), this, replacement);
  if (const auto* block = try_as<BasicBlock>(); block && replacement) {
    for (BasicBlock* successor : block->successors())
      rename_predecessor(successor, block, replacement->as<BasicBlock>());
  }
  while (first_use_) first_use_->set(replacement);
}

void User::remove_operand(unsigned index) {
  for (unsigned i = index + 1; i < count_; ++i) set_operand(i - 1, get_operand(i));
  truncate_operands(count_ - 1);
}

void User::reserve_operands(unsigned capacity) {
  if (capacity <= capacity_) return;
  Function* function = is<Instruction>() ? as<Instruction>()->get_function() : nullptr;
  const size_t size = capacity * sizeof(Operand);
  auto* moved = static_cast<Operand*>(function ? function->arena().allocate(size) : get_module()->allocate(size));
  for (unsigned i = 0; i < count_; ++i) {
    Operand& slot = moved[i] = operands_[i];
    if (!slot.previous_) continue;
    *slot.previous_ = &slot;
    if (slot.next_) slot.next_->previous_ = &slot.next_;
  }
  operands_ = moved;
  capacity_ = capacity;
}

}  // namespace lightir
