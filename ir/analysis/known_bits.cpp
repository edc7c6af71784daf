#include <algorithm>
#include <bit>

#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"

namespace lightir {

namespace {

constexpr unsigned depth_limit = 5;
constexpr unsigned phi_entry_limit = 4;

KnownBits common(KnownBits a, KnownBits b) { return {a.zeros & b.zeros, a.ones & b.ones}; }

/// Zeros above the highest bit of `largest`.
KnownBits at_most(uint64_t largest, unsigned width) {
  return {low_mask(width) & ~low_mask(std::bit_width(largest)), 0};
}

/// A bit of a sum is known where both operands' bits are, and the least and greatest sums carry alike into it.
KnownBits sum_bits(KnownBits left, KnownBits right, unsigned carry, uint64_t all) {
  const uint64_t greatest = ~left.zeros + ~right.zeros + carry;
  const uint64_t least = left.ones + right.ones + carry;
  const uint64_t same_carry = ~((greatest ^ left.zeros ^ right.zeros) ^ (least ^ left.ones ^ right.ones));
  const uint64_t known = (left.zeros | left.ones) & (right.zeros | right.ones) & same_carry & all;
  return {~least & known, least & known};
}

KnownBits product_bits(KnownBits left, KnownBits right, unsigned width) {
  const uint64_t all = low_mask(width);
  uint64_t zeros = low_mask(std::countr_one(left.zeros) + std::countr_one(right.zeros)) & all;
  uint64_t largest = 0;
  if (!__builtin_mul_overflow(~left.zeros & all, ~right.zeros & all, &largest)) zeros |= at_most(largest, width).zeros;
  return {zeros, 0};
}

KnownBits shifted_bits(Op opcode, KnownBits value, Value* distance, unsigned width) {
  const uint64_t all = low_mask(width);
  const ConstantInt* constant = as_integer(distance);
  if (!constant || constant->bits() >= width) {
    if (opcode == Op::shl) return {low_mask(std::countr_one(value.zeros)), 0};
    return at_most(~value.zeros & all, width);
  }
  const unsigned count = constant->bits();
  if (opcode == Op::shl) return {(value.zeros << count | low_mask(count)) & all, value.ones << count & all};
  if (opcode == Op::lshr) return {value.zeros >> count | (all & ~(all >> count)), value.ones >> count};
  return {sign_extend(value.zeros, width) >> count & all, sign_extend(value.ones, width) >> count & all};
}

KnownBits binary_bits(const Instruction& instruction, unsigned depth) {
  const unsigned width = width_of(&instruction);
  const uint64_t all = low_mask(width), sign = sign_bit(width);
  const Op opcode = instruction.opcode();
  const KnownBits right = is_shift(opcode) ? KnownBits{} : known_bits(instruction.get_operand(1), depth);
  const bool needs_both = opcode == Op::add || opcode == Op::sub || opcode == Op::xor_;
  if (needs_both && (right.zeros | right.ones) == 0) return {};
  const KnownBits left = known_bits(instruction.get_operand(0), depth);
  const uint64_t sign_if_exact = instruction.has(Instruction::no_signed_wrap) ? left.zeros & right.zeros & sign : 0;
  KnownBits result;
  switch (opcode) {
    case Op::and_: return {left.zeros | right.zeros, left.ones & right.ones};
    case Op::or_: return {left.zeros & right.zeros, left.ones | right.ones};
    case Op::xor_:
      return {(left.zeros & right.zeros) | (left.ones & right.ones),
              (left.zeros & right.ones) | (left.ones & right.zeros)};
    case Op::add: result = sum_bits(left, right, 0, all); break;
    case Op::mul: result = product_bits(left, right, width); break;
    case Op::sub: return sum_bits(left, {right.ones, right.zeros}, 1, all);
    case Op::udiv: return at_most((~left.zeros & all) / std::max<uint64_t>(right.ones, 1), width);
    case Op::urem: return at_most(std::min(~left.zeros & all, ~right.zeros & all), width);
    case Op::sdiv: return left.zeros & right.zeros & sign ? at_most(~left.zeros & all, width) : KnownBits{};
    case Op::srem: return at_most(~left.zeros & all, width);
    default: return shifted_bits(opcode, left, instruction.get_operand(1), width);
  }
  result.zeros |= sign_if_exact & ~result.ones;
  return result;
}

KnownBits phi_bits(const PhiInst& phi, unsigned depth) {
  if (phi.incoming_count() > phi_entry_limit || phi.incoming_count() == 0) return {};
  KnownBits result{~uint64_t{0}, ~uint64_t{0}};
  for (unsigned i = 0; i < phi.incoming_count() && (result.zeros | result.ones); ++i) {
    result = common(result, known_bits(phi.incoming_value(i), std::max(depth, depth_limit - 1)));
  }
  return result;
}

KnownBits intrinsic_bits(const Instruction& call, unsigned depth) {
  switch (call.intrinsic()) {
    case Intrinsic::ctpop:
    case Intrinsic::ctlz:
    case Intrinsic::cttz: return at_most(width_of(&call), width_of(&call));
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umin:
    case Intrinsic::umax: return common(known_bits(call.get_operand(1), depth), known_bits(call.get_operand(2), depth));
    default: return {};
  }
}

}  // namespace

KnownBits known_bits(Value* value, unsigned depth) {
  const unsigned width = width_of(value);
  const uint64_t all = low_mask(width);
  if (const ConstantInt* constant = as_integer(value)) return {~constant->bits() & all, constant->bits()};
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction || depth >= depth_limit || !value->get_type()->is_word_integer()) return {};
  ++depth;
  if (instruction->isBinary()) return binary_bits(*instruction, depth);
  switch (instruction->opcode()) {
    case Op::zext: {
      Value* source = instruction->get_operand(0);
      const KnownBits bits = known_bits(source, depth);
      const unsigned kept = width_of(source) - instruction->has(Instruction::non_negative);
      return {bits.zeros | (all & ~low_mask(kept)), bits.ones & low_mask(kept)};
    }
    case Op::sext: {
      Value* source = instruction->get_operand(0);
      const KnownBits bits = known_bits(source, depth);
      return {sign_extend(bits.zeros, width_of(source)) & all, sign_extend(bits.ones, width_of(source)) & all};
    }
    case Op::trunc: return common(known_bits(instruction->get_operand(0), depth), {all, all});
    case Op::select: {
      const KnownBits second = known_bits(instruction->get_operand(2), depth);
      return second.zeros | second.ones ? common(second, known_bits(instruction->get_operand(1), depth)) : second;
    }
    case Op::phi: return phi_bits(*instruction->as<PhiInst>(), depth);
    case Op::call: return intrinsic_bits(*instruction, depth);
    default: return {};
  }
}

unsigned sign_bit_count(Value* value, unsigned depth) {
  if (!value->get_type()->is_word_integer()) return 1;
  const IntegerRange range = signed_range(value, depth);
  const auto magnitude = [](int64_t bound) { return static_cast<uint64_t>(bound < 0 ? ~bound : bound); };
  return width_of(value) - std::bit_width(magnitude(range.low) | magnitude(range.high));
}

}  // namespace lightir
