#include "ir/analysis/induction.hpp"

namespace lightir {

namespace {

constexpr unsigned max_increments = 8;

/// Adds what one instruction of the chain contributes, and returns the operand that leads on to the phi.
Value* add_increment(Induction& induction, Instruction& increment, const Loop& loop) {
  if (!increment.is_add() && !increment.is_sub() && !increment.is_gep()) return nullptr;
  if (increment.get_num_operand() != 2) return nullptr;
  Value* previous = increment.get_operand(0);
  Value* amount = increment.get_operand(1);
  if (increment.is_add() && loop.is_invariant(previous)) std::swap(previous, amount);
  if (!loop.is_invariant(amount) || !amount->get_type()->is_word_integer() || induction.step) return nullptr;

  int64_t scale = increment.is_sub() ? -1 : 1;
  if (increment.is_gep()) scale = static_cast<int64_t>(increment.as<GetElementPtrInst>()->source_type()->size());
  induction.flags &= increment.flags();
  if (const auto* constant = amount->try_as<ConstantInt>()) {
    if (!fits_signed(constant->signed_value(), 32) || !fits_signed(scale, 24)) return nullptr;
    if (constant->signed_value() < 0) induction.flags &= ~Instruction::no_unsigned_wrap;
    induction.scale += scale * constant->signed_value();
    return previous;
  }
  if (&increment != induction.next) return nullptr;
  induction.step = amount;
  induction.scale = scale;
  return previous;
}

}  // namespace

bool has_simple_form(const Loop& loop) {
  const Operand* edge = loop.header->first_use();
  return edge && edge->next_use() && !edge->next_use()->next_use() && loop.preheader();
}

std::optional<Induction> find_induction(PhiInst& phi, const Loop& loop) {
  Type* type = phi.get_type();
  if (phi.incoming_count() != 2 || type->is_int1_type()) return {};
  if (!type->is_word_integer() && !type->is_pointer_type()) return {};
  auto* next = latch_value(phi, loop)->try_as<Instruction>();
  constexpr uint16_t all_flags = Instruction::no_signed_wrap | Instruction::no_unsigned_wrap | Instruction::in_bounds;
  Induction induction{&phi, entry_value(phi, loop), next, nullptr, 0, all_flags};
  Instruction* link = next;
  for (unsigned count = 0; link && link != &phi && count < max_increments; ++count) {
    Value* previous = add_increment(induction, *link, loop);
    link = previous ? previous->try_as<Instruction>() : nullptr;
  }
  if (link != &phi || induction.scale == 0) return {};
  if (type->is_word_integer() && !fits_signed(induction.scale, type->bits())) return {};
  return induction;
}

std::optional<ShiftRecurrence> find_shift_recurrence(PhiInst& phi, const Loop& loop) {
  if (phi.incoming_count() != 2 || !phi.get_type()->is_word_integer()) return {};
  auto* next = latch_value(phi, loop)->try_as<Instruction>();
  if (!next || !next->isBinary() || next->get_operand(0) != &phi) return {};
  const auto* constant = next->get_operand(1)->try_as<ConstantInt>();
  if (!constant || constant->signed_value() <= 0) return {};
  uint64_t amount = constant->bits();
  if (next->opcode() == Op::sdiv && is_power_of_two(amount)) {
    amount = floor_log2(amount);
  } else if (!is_shift(next->opcode())) {
    return {};
  }
  if (amount == 0 || amount >= phi.get_type()->bits()) return {};
  return ShiftRecurrence{entry_value(phi, loop), next->opcode(), static_cast<unsigned>(amount)};
}

}  // namespace lightir
