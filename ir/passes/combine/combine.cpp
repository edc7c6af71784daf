// One sweep over the function, with a worklist for the instructions that a change behind the sweep may have helped.
#include <algorithm>

#include "ir/passes/combine/rules.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

Value* move_constant_right(Instruction& instruction) {
  Value* left = instruction.get_operand(0);
  if (!left->is<Constant>() || instruction.get_operand(1)->is<Constant>()) return nullptr;
  if (instruction.is_cmp() || instruction.is_fcmp()) {
    instruction.set_predicate(swapped(instruction.predicate()));
  } else if (!is_commutative(instruction.opcode())) {
    return nullptr;
  }
  instruction.set_operand(0, instruction.get_operand(1));
  instruction.set_operand(1, left);
  return &instruction;
}

Rule* integer_rule(Op opcode) {
  switch (opcode) {
    case Op::add: return combine_add;
    case Op::sub: return combine_sub;
    case Op::mul: return combine_mul;
    case Op::and_: return combine_and;
    case Op::or_: return combine_or;
    case Op::xor_: return combine_xor;
    case Op::trunc: return combine_trunc;
    case Op::zext:
    case Op::sext: return combine_extension;
    default: return is_shift(opcode) ? combine_shift : combine_division;
  }
}

Value* combine_operation(Instruction& instruction, Rewriter& rewriter) {
  const Op opcode = instruction.opcode();
  if (instruction.get_num_operand() == 2 && move_constant_right(instruction)) return &instruction;
  if (Value* result = fold_into_choice(instruction, rewriter)) return result;
  if (opcode == Op::icmp) return combine_integer_compare(instruction, rewriter);
  if (opcode == Op::fcmp || (opcode >= Op::fadd && opcode <= Op::fneg)) return combine_floating(instruction, rewriter);
  if (opcode > Op::sext) return combine_conversion(instruction, rewriter);
  const bool is_word =
      instruction.get_type()->is_word_integer() && instruction.get_operand(0)->get_type()->is_word_integer();
  return is_word ? integer_rule(opcode)(instruction, rewriter) : nullptr;
}

Value* apply_rules(Instruction& instruction, Rewriter& rewriter) {
  const Op opcode = instruction.opcode();
  if (opcode >= Op::add && opcode <= Op::fcmp) return combine_operation(instruction, rewriter);
  switch (opcode) {
    case Op::phi: return combine_phi(instruction, rewriter);
    case Op::br: return combine_branch(instruction, rewriter);
    case Op::switch_: return combine_switch(instruction, rewriter);
    case Op::select: return combine_select(instruction, rewriter);
    case Op::getelementptr: return combine_address(instruction, rewriter);
    case Op::alloca: return combine_alloca(instruction, rewriter);
    case Op::load: return combine_load(instruction, rewriter);
    case Op::store: return combine_store(instruction, rewriter);
    case Op::call: return combine_call(instruction, rewriter);
    default: return nullptr;
  }
}

}  // namespace

void Rewriter::grow() { states_.resize(function().value_count() + 64, {nullptr, has_seen_all_}); }

void Rewriter::revisit(Value* value) {
  auto* instruction = value->try_as<Instruction>();
  if (!instruction || std::exchange(state(*instruction).queued, instruction)) return;
  worklist_.push_back(instruction->id());
}

void Rewriter::revisit_users(const Instruction& instruction) {
  for (Instruction* user : instruction.users()) {
    if (state(*user).seen) revisit(user);
  }
}

// An operand that has lost a use may be dead, or have one user left, which many rules ask for.
void Rewriter::release(Value* operand) {
  if (!operand->is<Instruction>()) return;
  if (!operand->has_uses()) {
    revisit(operand);
  } else if (operand->has_one_use()) {
    revisit_users(*operand->as<Instruction>());
  }
}

Instruction* Rewriter::set_operand(Instruction& instruction, unsigned index, Value* value) {
  Value* old = instruction.get_operand(index);
  instruction.set_operand(index, value);
  release(old);
  return &instruction;
}

Instruction* Rewriter::become(Instruction& instruction, Op opcode, Value* left, Value* right, uint16_t flags) {
  instruction.set_opcode(opcode);
  instruction.set_flags(flags);
  set_operand(instruction, 0, left);
  return set_operand(instruction, 1, right);
}

void Rewriter::erase(Instruction& instruction) {
  if (&instruction == cursor_) cursor_ = instruction.next();
  for (Operand& operand : instruction.operand_slots()) {
    Value* old = operand.get();
    operand.set(nullptr);
    release(old);
  }
  state(instruction).queued = nullptr;
  instruction.erase();
  changed_ = true;
}

void Rewriter::visit(Instruction& instruction) {
  state(instruction) = {nullptr, true};
  if (is_trivially_dead(instruction)) return erase(instruction);
  if (instruction.is_br() && instruction.get_num_operand() == 1) return;
  Value* result = simplify_instruction(instruction);
  if (!result) {
    const uint32_t first_new = function().value_count();
    move_before(instruction.is_phi() ? instruction.get_parent()->first_non_phi() : &instruction);
    Instruction* const end = position();
    result = apply_rules(instruction, *this);
    if (!result) return;
    if (result == &instruction) revisit(result);
    for (Instruction* made = end->previous(); made && made->id() >= first_new; made = made->previous()) revisit(made);
  }
  changed_ = true;
  revisit_users(instruction);
  if (result == &instruction && !std::exchange(removed_, false)) return;
  instruction.replace_all_use_with(result);
  erase(instruction);
}

// Rules only lead towards the canonical forms. The budget keeps a mistake in one from hanging the compiler.
void Rewriter::drain() {
  const size_t limit = 32 * size_t{first_count_} + 1024;
  for (; !worklist_.empty() && revisits_ < limit; ++revisits_) {
    Instruction* queued = states_[worklist_.back()].queued;
    worklist_.pop_back();
    if (queued) visit(*queued);
  }
  assert(worklist_.empty());
}

bool Rewriter::run() {
  for (BasicBlock& block : function().get_basic_blocks()) {
    for (cursor_ = block.get_instructions().first(); cursor_;) {
      visit(*std::exchange(cursor_, cursor_->next()));
      if (!worklist_.empty()) drain();
    }
  }
  return changed_;
}

void Rewriter::run_on(ArrayView<Value*> values) {
  has_seen_all_ = true;
  for (Value* value : values) revisit(value);
  drain();
}

Change combine(Function& function, PassContext& context) {
  return instructions_if(Rewriter(function, context.facts()).run());
}

}  // namespace lightir
