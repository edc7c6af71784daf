// Arithmetic on vectors that fill registers.
#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

constexpr int odd_dwords = 0b11'11'01'01;

Value* bitwise(Builder& ir, Op opcode, Value* left, Value* right) {
  return by_registers(ir, left->get_type(), {left, right}, [&](Type* type, const Values& parts) {
    if (opcode == Op::or_) return ir.machine(Opcode::por, type, parts);
    for (const int side : {0, 1}) {
      Value* opposite = inverted_register(parts[side]);
      if (opposite && opcode == Op::and_) return ir.machine(Opcode::pandn, type, {opposite, parts[!side]});
      if (opposite && is_all_ones(parts[!side])) return opposite;
    }
    return ir.machine(opcode == Op::and_ ? Opcode::pand : Opcode::pxor, type, parts);
  });
}

/// x + zext(mask)  ->  x - sext(mask)
Value* add_or_subtract(Builder& ir, Op opcode, Value* left, Value* right) {
  Type* type = left->get_type();
  const auto extended_mask = [&](Value* value) {
    Instruction* extension = ir.origin(value, Op::zext);
    return extension && is_mask(extension->get_operand(0)->get_type()) ? extension->get_operand(0) : nullptr;
  };
  if (opcode == Op::add && extended_mask(left)) std::swap(left, right);
  Value* mask = extended_mask(right);
  const Opcode family = (opcode == Op::add) == !mask ? Opcode::paddb : Opcode::psubb;
  return ir.machine(family + lane_order(type), type, {left, mask ? mask_lanes(ir, mask, lane_bits(type)) : right});
}

/// The 64-bit products of the even 32-bit lanes of two registers, and of the odd ones, shuffled back together: their
/// low halves for a `half` of 0, and their high ones for 1.
Value* multiply_dwords(Builder& ir, Opcode multiply, Value* left, Value* right, int half) {
  return by_registers(ir, left->get_type(), {left, right}, [&](Type* type, const Values& parts) {
    const auto odd_lanes = [&](Value* part) {
      return integer_or_splat(part) ? part : ir.machine(Opcode::pshufd, type, {part}, odd_dwords);
    };
    Value* odd = ir.machine(multiply, type, {odd_lanes(parts[0]), odd_lanes(parts[1])});
    Value* even = ir.machine(multiply, type, parts);
    ShuffleMask mask(lane_count(type));
    for (size_t i = 0; i < mask.size(); ++i) mask[i] = static_cast<int32_t>(i % 2 * mask.size() + i / 2 * 2 + half);
    return shuffle_registers(ir, type, even, odd, mask);
  });
}

/// As 16-bit lanes, once for the even bytes and once for the odd ones.
Value* multiply_bytes(Builder& ir, Value* left, Value* right) {
  return by_registers(ir, left->get_type(), {left, right}, [&](Type* type, const Values& parts) {
    Type* words = register_of(ir.module().get_int16_type(), type->bits());
    Value* first = ir.retype(parts[0], words);
    Value* second = ir.retype(parts[1], words);
    Value* odd = ir.mul(ir.lshr(first, 8), ir.bit_and(second, 0xff00));
    return ir.bit_or(ir.bit_and(ir.mul(first, second), 0xff), odd);
  });
}

Value* multiply_qwords(Builder& ir, Value* left, Value* right) {
  Type* type = left->get_type();
  const bool left_is_short = leading_zeros(ir, left) >= 32;
  const bool right_is_short = leading_zeros(ir, right) >= 32;
  if (!(left_is_short && right_is_short) && ir.has(Features::sse41) && sign_bits(ir, left) > 32 &&
      sign_bits(ir, right) > 32) {
    return ir.machine(Opcode::pmuldq, type, {left, right});
  }
  Value* cross = Constant::zero(type);
  if (!left_is_short) cross = ir.machine(Opcode::pmuludq, type, {ir.lshr(left, 32), right});
  if (!right_is_short) cross = ir.add(cross, ir.machine(Opcode::pmuludq, type, {ir.lshr(right, 32), left}));
  return ir.add(ir.machine(Opcode::pmuludq, type, {left, right}), ir.shl(cross, 32));
}

/// Long multiplication of 32-bit digits, unsigned. No sum here can overflow.
Value* multiply_qwords_high(Builder& ir, Value* left, Value* right) {
  const auto product = [&](Value* a, Value* b) { return ir.machine(Opcode::pmuludq, left->get_type(), {a, b}); };
  Value* left_high = ir.lshr(left, 32);
  Value* right_high = ir.lshr(right, 32);
  Value* first = ir.add(product(left_high, right), ir.lshr(product(left, right), 32));
  Value* second = ir.add(product(left, right_high), ir.bit_and(first, low_mask(32)));
  return ir.add(ir.add(product(left_high, right_high), ir.lshr(first, 32)), ir.lshr(second, 32));
}

/// Without SSE4.1, for factors that fit 16 bits; else null.
Value* multiply_short_dwords(Builder& ir, Value* left, Value* right) {
  if (sign_bits(ir, left) <= 16 || sign_bits(ir, right) <= 16) return nullptr;
  if (leading_zeros(ir, left) == 0 && leading_zeros(ir, right) == 0) right = ir.bit_and(right, 0xffff);
  return ir.machine(Opcode::pmaddwd, left->get_type(), {left, right});
}

Value* multiply(Builder& ir, Value* left, Value* right) {
  Type* type = left->get_type();
  if (left->is<Constant>()) std::swap(left, right);
  if (const ConstantInt* constant = integer_or_splat(right)) {
    const uint64_t factor = constant->bits();
    const bool is_quick = lane_bits(type) == 16 || (lane_bits(type) == 32 && ir.has(Features::sse41));
    if (constant->is_all_ones()) return ir.negate(left);
    if (is_power_of_two(factor)) return ir.shl(left, floor_log2(factor));
    if (is_power_of_two(factor - 1) && !is_quick) return ir.add(ir.shl(left, floor_log2(factor)), left);
    if (is_power_of_two(factor + 1) && !is_quick) return ir.sub(ir.shl(left, floor_log2(factor + 1)), left);
  }
  switch (lane_bits(type)) {
    case 8: return multiply_bytes(ir, left, right);
    case 16: return ir.machine(Opcode::pmullw, type, {left, right});
    case 64: return multiply_qwords(ir, left, right);
    default:
      if (ir.has(Features::sse41)) return ir.machine(Opcode::pmulld, type, {left, right});
      if (Value* product = multiply_short_dwords(ir, left, right)) return product;
      return multiply_dwords(ir, Opcode::pmuludq, left, right, 0);
  }
}

/// A float with twice the bits holds the operands exactly, and its quotient cannot round up to the next integer.
Value* divide(Builder& ir, Instruction& division) {
  Type* type = division.get_type();
  Value* left = division.get_operand(0);
  Value* right = division.get_operand(1);
  const ConstantInt* constant = integer_or_splat(right);
  const bool by_power = constant && is_power_of_two(constant->bits());
  const bool is_slow = lane_bits(type) == 64 && Layout(ir, type).lanes == 2;
  if (is_slow && !by_power && !division.has(Instruction::exact)) return by_lanes(ir, division);
  if (Value* result = divide_by_constant(ir, division)) return result;
  if (lane_bits(type) == 64) return by_lanes(ir, division);
  const Op opcode = division.opcode();
  const bool is_signed = opcode == Op::sdiv || opcode == Op::srem;
  Type* real =
      Builder::with_scalar(type, lane_bits(type) == 32 ? ir.module().get_double_type() : ir.module().get_float_type());
  const Op to_real = is_signed ? Op::sitofp : Op::uitofp;
  Value* ratio = ir.binary(Op::fdiv, ir.cast(to_real, left, real), ir.cast(to_real, right, real));
  Value* quotient = ir.cast(is_signed ? Op::fptosi : Op::fptoui, ratio, type);
  return opcode == Op::sdiv || opcode == Op::udiv ? quotient : ir.sub(left, ir.mul(quotient, right));
}

}  // namespace

Value* multiply_high_lanes(Builder& ir, Value* left, Value* right, bool is_signed) {
  Type* type = left->get_type();

  if (lane_count(type) == 1)
    return splat(ir, type, multiply_high(ir, extract_lane(ir, left, 0), extract_lane(ir, right, 0), is_signed));
  if (lane_bits(type) == 8) {
    Type* words = ir.with_integer(type, 16);
    return ir.resize(ir.lshr(ir.mul(ir.resize(left, words, is_signed), ir.resize(right, words, is_signed)), 8), type);
  }
  if (lane_bits(type) == 16) return ir.machine(is_signed ? Opcode::pmulhw : Opcode::pmulhuw, type, {left, right});
  const bool has_dwords = lane_bits(type) == 32;
  if (has_dwords && is_signed && ir.has(Features::sse41)) return multiply_dwords(ir, Opcode::pmuldq, left, right, 1);
  Value* high =
      has_dwords ? multiply_dwords(ir, Opcode::pmuludq, left, right, 1) : multiply_qwords_high(ir, left, right);
  if (!is_signed) return high;
  // Read as unsigned, a negative factor is too large by 2 to the width.
  return ir.sub(high, ir.add(ir.bit_and(ir.sign_of(left), right), ir.bit_and(ir.sign_of(right), left)));
}

Value* lower_vector_arithmetic(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  const Op opcode = instruction.opcode();
  Value* left = instruction.get_operand(0);
  Value* right = instruction.get_operands().back();
  const auto floating = [&](Opcode single) {
    return ir.machine(single + (lane_bits(type) == 64), type, {left, right});
  };
  if (is_division(opcode)) return divide(ir, instruction);
  if (is_shift(opcode)) return shift_lanes(ir, opcode, left, right);
  switch (opcode) {
    case Op::add:
    case Op::sub: return add_or_subtract(ir, opcode, left, right);
    case Op::mul: return multiply(ir, left, right);
    case Op::and_:
    case Op::or_:
    case Op::xor_: return bitwise(ir, opcode, left, right);
    case Op::fadd: return floating(Opcode::addps);
    case Op::fsub: return floating(Opcode::subps);
    case Op::fmul: return floating(Opcode::mulps);
    case Op::fdiv: return floating(Opcode::divps);
    case Op::fneg: return ir.machine(Opcode::xorps, type, {left, sign_mask(ir, type)});
    default: return by_lanes(ir, instruction);
  }
}

}  // namespace lightir::x86
