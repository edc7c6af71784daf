// Makes divisions in loops cheaper.
//
// Divides by a loop's invariant through a reciprocal that is computed before it (Granlund and Montgomery, "Division by
// invariant integers using multiplication", 1994).
//
// With s = 31 + ceil(log2 |d|) and m = 2^s / |d| + 1, which is below 2^32, the signed 32-bit quotient x / |d| is
// (x * m >> s) + (x < 0), and the product fits in 64 bits. The sign of d goes into m.
#include <algorithm>

#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/expander.hpp"
#include "ir/passes/loop/shape.hpp"

namespace lightir {

namespace {

struct Reciprocal {
  Value* divisor;
  Value* multiplier;
  Value* shift;
};

Reciprocal make_reciprocal(const Loop& loop, Value* divisor) {
  Inserter inserter(loop.preheader()->get_terminator());
  Module& module = inserter.module();
  Type* wide = module.get_int64_type();
  Value* const one = Constant::integer(wide, 1);
  Value* extended = inserter.resize(inserter.freeze(divisor), wide, true);
  // The loop may never divide by a zero that it is given.
  Value* size = extremum(inserter, Intrinsic::umax,
                         inserter.call(Intrinsic::abs, wide, {extended, ConstantInt::get(false, &module)}), one);
  Value* odd = inserter.binary_with(Op::add, inserter.binary(Op::add, size, size), -1);
  Value* zeros = inserter.call(Intrinsic::ctlz, wide, {odd, ConstantInt::get(true, &module)});
  Value* shift = inserter.binary(Op::sub, Constant::integer(wide, 31 + 63), zeros);
  Value* multiplier =
      inserter.binary(Op::add, inserter.binary(Op::udiv, inserter.binary(Op::shl, one, shift), size), one);
  multiplier =
      inserter.select(inserter.compare_with(Predicate::slt, extended, 0), inserter.negate(multiplier), multiplier);
  return {divisor, multiplier, shift};
}

void divide_by(Instruction& division, const Reciprocal& reciprocal) {
  Inserter inserter(&division);
  Value* dividend = division.get_operand(0);
  Value* product = inserter.binary(Op::mul, inserter.resize(dividend, reciprocal.multiplier->get_type(), true),
                                   reciprocal.multiplier);
  Value* rounded_down = inserter.binary(Op::ashr, product, reciprocal.shift);
  Value* quotient = inserter.binary(Op::add, rounded_down, inserter.binary_with(Op::lshr, product, 63));
  Value* result = inserter.resize(quotient, division.get_type(), true);
  if (division.opcode() == Op::srem || division.opcode() == Op::urem) {
    result = inserter.binary(Op::sub, dividend, inserter.binary(Op::mul, result, reciprocal.divisor));
  }
  division.replace_and_erase(result);
}

bool is_candidate(const Instruction& instruction, const Loop& loop) {
  if (!is_division(instruction.opcode()) || !instruction.get_type()->is_int32_type()) return false;
  if (instruction.get_operand(1)->is<Constant>() || !loop.is_invariant(instruction.get_operand(1))) return false;
  return instruction.opcode() == Op::sdiv || instruction.opcode() == Op::srem ||
         std::ranges::all_of(instruction.get_operands(), is_non_negative);
}

/// Before: s = (s + x) % m, where |x| <= m.  After: s + x, less m or plus m if it has passed either.
/// The loop waits for each s, and this takes half as long as the multiplications that a remainder would become.
bool shorten_modular_sum(PhiInst& sum, const Loop& loop) {
  Instruction* remainder = as_op(latch_value(sum, loop), Op::srem);
  const auto* constant = remainder ? remainder->get_operand(1)->try_as<ConstantInt>() : nullptr;
  Instruction* total = constant ? as_op(remainder->get_operand(0), Op::add) : nullptr;
  if (!total || !std::ranges::count(total->get_operands(), &sum)) return false;
  const int64_t modulus = constant->signed_value();
  if (modulus <= 0 || is_power_of_two(modulus) || modulus > static_cast<int64_t>(low_mask(sum.get_type()->bits() - 2)))
    return false;
  const IntegerRange start = signed_range(entry_value(sum, loop));
  const IntegerRange term = signed_range(total->get_operand(total->get_operand(0) == &sum));
  if (start.low <= -modulus || start.high >= modulus || term.low < -modulus || term.high > modulus) return false;

  Inserter inserter(remainder);
  Value* result = inserter.select(inserter.compare_with(Predicate::sgt, total, modulus - 1),
                                  inserter.binary_with(Op::add, total, -modulus), total);
  if (start.low < 0 || term.low < 0) {
    result = inserter.select(inserter.compare_with(Predicate::slt, total, 1 - modulus),
                             inserter.binary_with(Op::add, total, modulus), result);
  }
  remainder->replace_and_erase(result);
  return true;
}

}  // namespace

Change shorten_modular_sums(Function&, PassContext& context) {
  bool changed = false;
  for (const Loop* loop : simple_loops(context.loops())) {
    for (PhiInst& phi : loop->header->phis()) changed |= shorten_modular_sum(phi, *loop);
  }
  return instructions_if(changed);
}

Change use_reciprocals(Function&, PassContext& context) {
  std::vector<Reciprocal> reciprocals;
  bool changed = false;
  // Outer loops come first, so each reciprocal stands as far out as it can.
  for (const Loop* loop : simple_loops(context.loops())) {
    reciprocals.clear();
    for (BasicBlock* block : loop->blocks) {
      for (Instruction& instruction : block->get_instructions().erasable()) {
        if (!is_candidate(instruction, *loop) || is_rarely_run(*loop, context.dominators())) continue;
        auto known = std::ranges::find(reciprocals, instruction.get_operand(1), &Reciprocal::divisor);
        if (known == reciprocals.end())
          known = reciprocals.insert(known, make_reciprocal(*loop, instruction.get_operand(1)));
        divide_by(instruction, *known);
      }
    }
    if (!reciprocals.empty()) remark_on(*loop, context, true, "divides through a reciprocal");
    changed |= !reciprocals.empty();
  }
  return instructions_if(changed);
}

}  // namespace lightir
