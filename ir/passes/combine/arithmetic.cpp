// Rules for integer add, sub, mul, division and remainder.
#include <bit>

#include "ir/analysis/alias.hpp"
#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

/// `operand * factor`, written with mul or shl.
WithConstant as_multiple(Value* value) {
  WithConstant shift = with_constant(value, Op::shl);
  if (!shift) return with_constant(value, Op::mul);
  if (shift.bits + 1 == width_of(value)) return {};  // There nsw means something else.
  shift.bits = uint64_t{1} << shift.bits;
  return shift;
}

/// nsw, where two steps have it and their constants combine without overflow.
uint16_t joint_nsw(const Instruction& outer, const WithConstant& inner, Op opcode, const ConstantInt& constant) {
  const int64_t first = inner.signed_value(), second = constant.signed_value();
  const bool fits = exact_range(opcode, {first, first}, {second, second}, width_of(&outer)).has_value();
  return fits ? outer.flags() & inner.instruction->flags() & nsw : 0;
}

/// x * C + x * D => x * (C + D), and so for sub
Value* gather_multiples(Instruction& sum, Rewriter& rewriter) {
  const auto term = [](Value* value) {
    const WithConstant multiple = as_multiple(value);
    return multiple && multiple.has_one_use() ? multiple : WithConstant{nullptr, value, 1};
  };
  const WithConstant left = term(sum.get_operand(0)), right = term(sum.get_operand(1));
  if (left.operand != right.operand) return nullptr;
  const bool adds_plainly = sum.is_add() && !left && !right && width_of(&sum) > 2;
  return rewriter.become_with(sum, Op::mul, left.operand,
                              sum.is_add() ? left.bits + right.bits : left.bits - right.bits,
                              adds_plainly ? sum.flags() : 0);
}

/// a * x + a * y => a * (x + y), and so for sub
Value* factor_products(Instruction& sum, Rewriter& rewriter) {
  const Instruction* left = as_single_use(sum.get_operand(0), Op::mul);
  const Instruction* right = left ? as_single_use(sum.get_operand(1), Op::mul) : nullptr;
  if (!right) return nullptr;
  for (Value* factor : left->get_operands()) {
    Value* rest = partner_of(right, factor);
    if (rest)
      return rewriter.become(sum, Op::mul, rewriter.binary(sum.opcode(), partner_of(left, factor), rest), factor);
  }
  return nullptr;
}

Value* add_constant(Instruction& add, const ConstantInt& constant, Rewriter& rewriter) {
  Value* left = add.get_operand(0);
  // x + C + D => x + (C + D)
  if (const WithConstant inner = with_constant(left, Op::add)) {
    return rewriter.become_with(add, Op::add, inner.operand, inner.bits + constant.bits(),
                                joint_nsw(add, inner, Op::add, constant));
  }
  // C - x + D => (C + D) - x
  if (const Instruction* difference = as_op(left, Op::sub); difference && as_integer(difference->get_operand(0))) {
    return rewriter.become(add, Op::sub, rewriter.binary(Op::add, difference->get_operand(0), add.get_operand(1)),
                           difference->get_operand(1));
  }
  // ~x + C => (C - 1) - x
  if (Value* inverted = inverted_value(left)) {
    return rewriter.become(add, Op::sub, ConstantInt::get(add.get_type(), constant.bits() - 1), inverted);
  }
  return nullptr;
}

/// a - a / b * b => a % b
Value* find_remainder(Instruction& sub, Rewriter& rewriter) {
  Value* dividend = sub.get_operand(0);
  const auto remainder = [&](Value* quotient, Value* divisor) -> Value* {
    const auto* division = quotient->try_as<Instruction>();
    if (!division || (division->opcode() != Op::sdiv && division->opcode() != Op::udiv)) return nullptr;
    if (division->get_operand(0) != dividend || division->get_operand(1) != divisor) return nullptr;
    // With the quotient wanted too, the product is cheaper than a second division.
    if (!quotient->has_one_use()) return nullptr;
    return rewriter.become(sub, division->opcode() == Op::sdiv ? Op::srem : Op::urem, dividend, divisor);
  };
  if (const WithConstant multiple = as_multiple(sub.get_operand(1))) {
    return remainder(multiple.operand, ConstantInt::get(sub.get_type(), multiple.bits));
  }
  const Instruction* product = as_op(sub.get_operand(1), Op::mul);
  if (!product) return nullptr;
  Value* result = remainder(product->get_operand(0), product->get_operand(1));
  return result ? result : remainder(product->get_operand(1), product->get_operand(0));
}

/// (p + i + C) - (p + D) => i + (C - D), on addresses
Value* subtract_addresses(Instruction& sub, Rewriter& rewriter) {
  Value* left = source_of(sub.get_operand(0), Op::ptrtoint);
  Value* right = left ? source_of(sub.get_operand(1), Op::ptrtoint) : nullptr;
  if (!right || width_of(&sub) != 64) return nullptr;
  const BaseAndOffset end = strip_constant_offsets(left), start = strip_constant_offsets(right);
  const auto distance = static_cast<int64_t>(static_cast<uint64_t>(end.offset) - start.offset);
  if (end.base == start.base) return ConstantInt::get(sub.get_type(), distance);
  const auto* step = end.base->try_as<GetElementPtrInst>();
  if (!step || step->get_num_operand() != 2 || step->get_operand(0) != start.base ||
      width_of(step->get_operand(1)) != 64)
    return nullptr;
  const uint16_t flags = step->has(Instruction::in_bounds) ? nsw : 0;
  return rewriter.binary_with(
      Op::add, rewriter.binary_with(Op::mul, step->get_operand(1), step->source_type()->size(), flags), distance);
}

Value* cancel_terms(Instruction& sub, Rewriter& rewriter) {
  Value *left = sub.get_operand(0), *right = sub.get_operand(1);
  const Instruction* right_sum = as_op(right, Op::add);
  // x - (x + y) => 0 - y
  if (Value* rest = partner_of(right_sum, left)) return rewriter.negate(rest);
  // x - y - x => 0 - y
  if (source_of(left, Op::sub) == right) return rewriter.negate(left->as<Instruction>()->get_operand(1));
  // x - (x - y) => y
  if (source_of(right, Op::sub) == left) return right->as<Instruction>()->get_operand(1);
  // (x + a) - (x + b) => a - b
  if (const Instruction* left_sum = right_sum ? as_op(left, Op::add) : nullptr) {
    for (Value* shared : left_sum->get_operands()) {
      if (Value* rest = partner_of(right_sum, shared))
        return rewriter.become(sub, Op::sub, partner_of(left_sum, shared), rest);
    }
  }
  return nullptr;
}

Value* subtract_from_constant(Instruction& sub, ConstantInt& constant, Rewriter& rewriter) {
  Value* right = sub.get_operand(1);
  // -1 - x => ~x
  if (constant.is_all_ones()) return rewriter.become(sub, Op::xor_, right, &constant);
  // C - (x + D) => (C - D) - x
  if (const WithConstant sum = with_constant(right, Op::add)) {
    return rewriter.become(sub, Op::sub, ConstantInt::get(sub.get_type(), constant.bits() - sum.bits), sum.operand);
  }
  // C - ~x => x + (C + 1)
  if (Value* inverted = inverted_value(right)) return rewriter.become_with(sub, Op::add, inverted, constant.bits() + 1);
  // C - (a - b) => (b - a) + C, where that is no longer
  if (const Instruction* difference = as_op(right, Op::sub)) {
    Value *first = difference->get_operand(0), *second = difference->get_operand(1);
    if (as_integer(first)) return rewriter.become(sub, Op::add, second, rewriter.binary(Op::sub, &constant, first));
    if (constant.bits() == 0 && right->has_one_use())
      return rewriter.become(sub, Op::sub, second, first, sub.flags() & difference->flags() & nsw);
  }
  // 0 - zext(c) => sext(c)
  Value* truth = source_of(right, Op::zext);
  return constant.bits() == 0 && truth && width_of(truth) == 1 ? rewriter.cast(Op::sext, truth, sub.get_type())
                                                               : nullptr;
}

Value* divide_by_constant(Instruction& division, const ConstantInt& divisor, Rewriter& rewriter) {
  Value* dividend = division.get_operand(0);
  const Op opcode = division.opcode();
  const uint16_t exact = division.flags() & Instruction::exact;
  if (is_power_of_two(divisor.bits())) {
    const unsigned shift = floor_log2(divisor.bits());
    // x /u 2^k => x >> k
    if (opcode == Op::udiv) return rewriter.become_with(division, Op::lshr, dividend, shift, exact);
    // x %u 2^k => x & (2^k - 1)
    if (opcode == Op::urem) return rewriter.become_with(division, Op::and_, dividend, divisor.bits() - 1);
    // x / 2^k => x >> k, where it is exact
    if (opcode == Op::sdiv && divisor.signed_value() > 0 &&
        (exact || std::countr_one(known_bits(dividend).zeros) >= static_cast<int>(shift))) {
      return rewriter.become_with(division, Op::ashr, dividend, shift, Instruction::exact);
    }
  }
  // x / -1 => 0 - x
  if (opcode == Op::sdiv && divisor.is_all_ones()) return rewriter.negate(dividend);
  if (divisor.signed_value() <= 0) return nullptr;
  const bool is_signed = opcode == Op::sdiv || opcode == Op::srem, is_quotient = opcode <= Op::udiv;
  // x * (k * C) / C => x * k, and x * (k * C) % C => 0, without overflow
  const WithConstant multiple = as_multiple(dividend);
  if (multiple && (multiple.instruction->flags() & (is_signed ? nsw : nuw)) && multiple.signed_value() > 0 &&
      multiple.bits % divisor.bits() == 0) {
    return rewriter.become_with(division, Op::mul, multiple.operand, is_quotient ? multiple.bits / divisor.bits() : 0,
                                is_signed ? nsw : nuw);
  }
  // x / C / D => x / (C * D)
  const WithConstant inner = is_quotient ? with_constant(dividend, opcode) : WithConstant{};
  if (inner && inner.signed_value() > 0) {
    const auto product = exact_range(Op::mul, {inner.signed_value(), inner.signed_value()},
                                     signed_range(division.get_operand(1)), width_of(dividend));
    if (product) return rewriter.become_with(division, opcode, inner.operand, product->low);
  }
  return nullptr;
}

/// A 64-bit division of two values that came from 32 bits => a 32-bit one
Value* narrow_division(Instruction& division, Rewriter& rewriter) {
  if (width_of(&division) != 64 || (division.opcode() != Op::udiv && division.opcode() != Op::urem)) return nullptr;
  constexpr IntegerRange narrow{0, UINT32_MAX};
  if (!narrow.contains(signed_range(division.get_operand(0))) ||
      !narrow.contains(signed_range(division.get_operand(1))))
    return nullptr;
  Type* type = rewriter.module().get_int32_type();
  Value* dividend = rewriter.cast(Op::trunc, division.get_operand(0), type);
  Value* divisor = rewriter.cast(Op::trunc, division.get_operand(1), type);
  return rewriter.cast(Op::zext, rewriter.binary(division.opcode(), dividend, divisor), division.get_type());
}

}  // namespace

Value* combine_add(Instruction& add, Rewriter& rewriter) {
  Value *left = add.get_operand(0), *right = add.get_operand(1);
  // a + b => a ^ b, on i1
  if (width_of(&add) == 1) return rewriter.become(add, Op::xor_, left, right);
  if (const ConstantInt* constant = as_integer(right)) return add_constant(add, *constant, rewriter);
  // x + (0 - y) => x - y
  if (Value* negated = negated_value(right)) return rewriter.become(add, Op::sub, left, negated);
  if (Value* negated = negated_value(left)) return rewriter.become(add, Op::sub, right, negated);
  if (Value* result = gather_multiples(add, rewriter)) return result;
  if (Value* result = combine_bytes(add, rewriter)) return result;
  return factor_products(add, rewriter);
}

Value* combine_sub(Instruction& sub, Rewriter& rewriter) {
  Value *left = sub.get_operand(0), *right = sub.get_operand(1);
  if (width_of(&sub) == 1) return rewriter.become(sub, Op::xor_, left, right);
  // x - C => x + -C
  if (const ConstantInt* constant = as_integer(right)) {
    const bool negates = constant->bits() != sign_bit(width_of(&sub));
    return rewriter.become_with(sub, Op::add, left, 0 - constant->bits(), negates ? sub.flags() & nsw : 0);
  }
  // x - (0 - y) => x + y
  if (Value* negated = negated_value(right)) return rewriter.become(sub, Op::add, left, negated);
  if (ConstantInt* constant = as_integer(left)) return subtract_from_constant(sub, *constant, rewriter);
  // x - (x & C) => x & ~C
  if (const WithConstant masked = with_constant(right, Op::and_); masked.operand == left) {
    return rewriter.become_with(sub, Op::and_, left, ~masked.bits);
  }
  for (Rule* rule : {cancel_terms, find_remainder, subtract_addresses, gather_multiples, factor_products}) {
    if (Value* result = rule(sub, rewriter)) return result;
  }
  return nullptr;
}

Value* combine_mul(Instruction& mul, Rewriter& rewriter) {
  Value *left = mul.get_operand(0), *right = mul.get_operand(1);
  const ConstantInt* constant = as_integer(right);
  if (!constant) {
    for (unsigned side = 0; side < 2; ++side) {
      // x * (1 << y) => x << y
      const Instruction* power = as_op(mul.get_operand(side), Op::shl);
      if (power && is_integer(power->get_operand(0), 1))
        return rewriter.become(mul, Op::shl, mul.get_operand(1 - side), power->get_operand(1));
    }
    return nullptr;
  }
  // x * -1 => 0 - x
  if (constant->is_all_ones()) return rewriter.negate(left);
  // x * C * D => x * (C * D)
  if (const WithConstant inner = as_multiple(left)) {
    return rewriter.become_with(mul, Op::mul, inner.operand, inner.bits * constant->bits(),
                                joint_nsw(mul, inner, Op::mul, *constant));
  }
  // (0 - x) * C => x * -C
  if (Value* negated = negated_value(left); negated && !is_power_of_two(constant->bits()))
    return rewriter.become_with(mul, Op::mul, negated, 0 - constant->bits());
  // x * 2^k => x << k
  if (is_power_of_two(constant->bits())) {
    return rewriter.become_with(mul, Op::shl, left, floor_log2(constant->bits()),
                                mul.flags() & (constant->signed_value() > 0 ? nsw | nuw : nuw));
  }
  // x / C * C => x, where it is exact
  const WithConstant quotient = with_constant(left, Op::sdiv);
  return quotient && quotient.has(Instruction::exact) && quotient.bits == constant->bits() ? quotient.operand : nullptr;
}

Value* combine_division(Instruction& division, Rewriter& rewriter) {
  Value *dividend = division.get_operand(0), *divisor = division.get_operand(1);
  const Op opcode = division.opcode();
  // x / y => x /u y, where neither is negative
  if ((opcode == Op::sdiv || opcode == Op::srem) && is_non_negative(divisor) && is_non_negative(dividend)) {
    return rewriter.become(division, opcode == Op::sdiv ? Op::udiv : Op::urem, dividend, divisor, division.flags());
  }
  if (const ConstantInt* constant = as_integer(divisor)) {
    if (Value* result = divide_by_constant(division, *constant, rewriter)) return result;
  } else if (const Instruction* power = as_op(divisor, Op::shl); power && is_integer(power->get_operand(0), 1)) {
    // x /u (1 << y) => x >> y
    if (opcode == Op::udiv) return rewriter.become(division, Op::lshr, dividend, power->get_operand(1));
    // x %u (1 << y) => x & ((1 << y) - 1)
    if (opcode == Op::urem)
      return rewriter.become(division, Op::and_, dividend, rewriter.binary_with(Op::add, divisor, -1));
  }
  return narrow_division(division, rewriter);
}

}  // namespace lightir
