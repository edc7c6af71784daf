// Minima, saturation and overflow, for integers of any width and vectors of them.
#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

unsigned width_of(Value* value) { return value->get_type()->scalar()->bits(); }

Value* lower_abs(Builder& ir, const IntrinsicCall& call) {
  Value* value = call[0];
  if (!call.type->is_vector_type()) return ir.select(ir.compare(Predicate::slt, value, 0), ir.negate(value), value);
  // SSE2 has just these two minima and maxima.
  if (width_of(value) == 8) return ir.intrinsic(Intrinsic::umin, call.type, {ir.negate(value), value});
  if (width_of(value) == 16) return ir.intrinsic(Intrinsic::smax, call.type, {ir.negate(value), value});
  Value* sign = ir.sign_of(value);
  return ir.sub(ir.bit_xor(value, sign), sign);
}

template <Predicate prefers_left>
Value* lower_extremum(Builder& ir, const IntrinsicCall& call) {
  if (call.type->is_vector_type() && width_of(call[0]) == 16 && is_unsigned(prefers_left)) {
    Value* excess = ir.intrinsic(Intrinsic::usub_sat, call.type, call.arguments);
    return prefers_left == Predicate::ult ? ir.sub(call[0], excess) : ir.add(excess, call[1]);
  }
  return ir.select(ir.compare(prefers_left, call[0], call[1]), call[0], call[1]);
}

template <Predicate greater>
Value* lower_three_way(Builder& ir, const IntrinsicCall& call) {
  return ir.sub(ir.resize(ir.compare(greater, call[0], call[1]), call.type),
                ir.resize(ir.compare(swapped(greater), call[0], call[1]), call.type));
}

struct Checked {
  Value* result;
  Value* overflows;
};

Checked checked_sum(Builder& ir, Op opcode, bool is_signed, Value* left, Value* right) {
  Value* result = ir.binary(opcode, left, right);
  if (!is_signed) {
    return {result,
            opcode == Op::add ? ir.compare(Predicate::ult, result, left) : ir.compare(Predicate::ult, left, right)};
  }
  Value* other = ir.bit_xor(right, opcode == Op::add ? result : left);
  return {result, ir.compare(Predicate::slt, ir.bit_and(ir.bit_xor(left, result), other), 0)};
}

Checked checked_product(Builder& ir, bool is_signed, Value* left, Value* right) {
  Type* type = left->get_type();
  if (width_of(left) == 64) {
    Value* low = ir.mul(left, right);
    Value* high = multiply_high(ir, left, right, is_signed);
    return {low, ir.compare(Predicate::ne, high, is_signed ? ir.sign_of(low) : Constant::zero(type))};
  }
  Type* wide = ir.with_integer(type, width_of(left) <= 16 ? 32 : align_up(2 * width_of(left), 64));
  Value* product = ir.mul(ir.resize(left, wide, is_signed), ir.resize(right, wide, is_signed));
  Value* result = ir.resize(product, type);
  return {result, ir.compare(Predicate::ne, ir.resize(result, wide, is_signed), product)};
}

Checked checked(Builder& ir, Op opcode, bool is_signed, Value* left, Value* right) {
  if (opcode == Op::mul) return checked_product(ir, is_signed, left, right);
  if (opcode != Op::shl) return checked_sum(ir, opcode, is_signed, left, right);
  Value* result = ir.shl(left, right);
  return {result, ir.compare(Predicate::ne, ir.binary(is_signed ? Op::ashr : Op::lshr, result, right), left)};
}

template <Op opcode, bool is_signed>
Value* lower_with_overflow(Builder& ir, const IntrinsicCall& call) {
  const auto [result, overflows] = checked(ir, opcode, is_signed, call[0], call[1]);
  return ir.bundle(call.type, {result, overflows});
}

/// A signed result that overflows has run away from zero on the side of the left operand.
template <Op opcode, bool is_signed>
Value* lower_saturating(Builder& ir, const IntrinsicCall& call) {
  const auto [result, overflows] = checked(ir, opcode, is_signed, call[0], call[1]);
  if (!is_signed) return ir.select(overflows, opcode == Op::sub ? 0 : -1, result);
  return ir.select(overflows, ir.bit_xor(ir.sign_of(call[0]), bit_range(call.type, 0, width_of(result) - 1)), result);
}

constexpr IntrinsicRule integer_table[] = {
    {Intrinsic::abs, lower_abs},
    {Intrinsic::smin, lower_extremum<Predicate::slt>},
    {Intrinsic::smax, lower_extremum<Predicate::sgt>},
    {Intrinsic::umin, lower_extremum<Predicate::ult>},
    {Intrinsic::umax, lower_extremum<Predicate::ugt>},
    {Intrinsic::scmp, lower_three_way<Predicate::sgt>},
    {Intrinsic::ucmp, lower_three_way<Predicate::ugt>},
    {Intrinsic::sadd_sat, lower_saturating<Op::add, true>},
    {Intrinsic::uadd_sat, lower_saturating<Op::add, false>},
    {Intrinsic::ssub_sat, lower_saturating<Op::sub, true>},
    {Intrinsic::usub_sat, lower_saturating<Op::sub, false>},
    {Intrinsic::sshl_sat, lower_saturating<Op::shl, true>},
    {Intrinsic::ushl_sat, lower_saturating<Op::shl, false>},
    {Intrinsic::sadd_overflow, lower_with_overflow<Op::add, true>},
    {Intrinsic::uadd_overflow, lower_with_overflow<Op::add, false>},
    {Intrinsic::ssub_overflow, lower_with_overflow<Op::sub, true>},
    {Intrinsic::usub_overflow, lower_with_overflow<Op::sub, false>},
    {Intrinsic::smul_overflow, lower_with_overflow<Op::mul, true>},
    {Intrinsic::umul_overflow, lower_with_overflow<Op::mul, false>},
};

}  // namespace

ArrayView<IntrinsicRule> integer_intrinsics() { return integer_table; }

}  // namespace lightir::x86
