// Rules for and, or, xor and the shifts.
#include <bit>

#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

/// A value that agrees with this one in the demanded bits and takes less work, or null.
Value* cheaper_equivalent(Value* value, uint64_t demanded, Rewriter& rewriter) {
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction) return nullptr;
  // Carries only travel upward.
  const uint64_t reaching = low_mask(std::bit_width(demanded));
  const auto without_neutral = [&](uint64_t bits, uint64_t KnownBits::* neutral) -> Value* {
    for (unsigned side = 2; side-- > 0;) {
      if ((bits & ~(known_bits(instruction->get_operand(side), 2).*neutral)) == 0)
        return instruction->get_operand(1 - side);
    }
    return nullptr;
  };
  switch (instruction->opcode()) {
    case Op::and_: return without_neutral(demanded, &KnownBits::ones);
    case Op::or_:
    case Op::xor_: return without_neutral(demanded, &KnownBits::zeros);
    case Op::add: return without_neutral(reaching, &KnownBits::zeros);
    case Op::zext:
    case Op::sext: {
      Value* source = instruction->get_operand(0);
      if (demanded > low_mask(width_of(source))) return nullptr;
      Value* original = source_of(source, Op::trunc);
      if (original && original->get_type() == value->get_type()) return original;
      const bool relaxes = instruction->opcode() == Op::sext && value->has_one_use();
      return relaxes ? rewriter.cast(Op::zext, source, value->get_type()) : nullptr;
    }
    case Op::ashr: {
      const WithConstant shift = with_constant(value, Op::ashr);
      if (!shift || !shift.has_one_use() || demanded > low_mask(width_of(value) - shift.bits)) return nullptr;
      return rewriter.binary_with(Op::lshr, shift.operand, shift.bits);
    }
    default: return nullptr;
  }
}

/// x OP C OP D => x OP (C OP D)
Value* merge_constants(Instruction& outer, Rewriter& rewriter) {
  const WithConstant inner = with_constant(outer.get_operand(0), outer.opcode());
  if (!inner) return nullptr;
  return rewriter.become(outer, outer.opcode(), inner.operand,
                         rewriter.binary(outer.opcode(), inner.instruction->get_operand(1), outer.get_operand(1)));
}

/// f(a) OP f(b) => f(a OP b), for a shift, a mask or an extension of i1
Value* factor_bitwise(Instruction& outer, Rewriter& rewriter) {
  const auto* left = outer.get_operand(0)->try_as<Instruction>();
  const Instruction* right =
      left && left->has_one_use() ? as_single_use(outer.get_operand(1), left->opcode()) : nullptr;
  if (!right) return nullptr;
  if (left->is_zext()) {
    if (width_of(left->get_operand(0)) != 1 || width_of(right->get_operand(0)) != 1) return nullptr;
    return rewriter.cast(Op::zext, rewriter.binary(outer.opcode(), left->get_operand(0), right->get_operand(0)),
                         outer.get_type());
  }
  if (is_shift(left->opcode()) && left->get_operand(1) == right->get_operand(1)) {
    return rewriter.binary(left->opcode(), rewriter.binary(outer.opcode(), left->get_operand(0), right->get_operand(0)),
                           left->get_operand(1));
  }
  if (left->opcode() != Op::and_) return nullptr;
  for (Value* mask : left->get_operands()) {
    if (Value* rest = partner_of(right, mask))
      return rewriter.binary(Op::and_, rewriter.binary(outer.opcode(), partner_of(left, mask), rest), mask);
  }
  return nullptr;
}

/// ~a & ~b => ~(a | b), and ~a | ~b => ~(a & b)
Value* apply_de_morgan(Instruction& outer, Rewriter& rewriter) {
  Value* left = inverted_value(outer.get_operand(0));
  Value* right = left ? inverted_value(outer.get_operand(1)) : nullptr;
  if (!right || !outer.get_operand(0)->has_one_use() || !outer.get_operand(1)->has_one_use()) return nullptr;
  return rewriter.invert(rewriter.binary(outer.opcode() == Op::and_ ? Op::or_ : Op::and_, left, right));
}

/// Whether `rest` is the width less `count`, wherever both are in range.
bool is_remaining_count(Value* count, Value* rest, unsigned width) {
  if (as_integer(count) && as_integer(rest))
    return as_integer(count)->bits() + as_integer(rest)->bits() == width && as_integer(count)->bits() - 1 < width - 1;
  if (Value* narrow = source_of(count, Op::zext); narrow && as_op(rest, Op::zext)) {
    count = narrow;
    rest = source_of(rest, Op::zext);
  }
  const Instruction* difference = as_op(rest, Op::sub);
  return difference && width_of(rest) >= 8 && is_integer(difference->get_operand(0), width) &&
         difference->get_operand(1) == count;
}

/// x << n | x >> (width - n) => rotate(x, n)
Value* find_rotation(Instruction& outer, Rewriter& rewriter) {
  const unsigned width = width_of(&outer);
  const unsigned side = as_op(outer.get_operand(0), Op::shl) ? 0 : 1;
  const Instruction* up = as_op(outer.get_operand(side), Op::shl);
  const Instruction* down = up ? as_op(outer.get_operand(1 - side), Op::lshr) : nullptr;
  if (!down || up->get_operand(0) != down->get_operand(0) || !outer.get_type()->is_plain_scalar()) return nullptr;
  Value* value = up->get_operand(0);
  if (is_remaining_count(up->get_operand(1), down->get_operand(1), width)) {
    return rewriter.call(Intrinsic::fshl, outer.get_type(), {value, value, up->get_operand(1)});
  }
  if (!is_remaining_count(down->get_operand(1), up->get_operand(1), width)) return nullptr;
  return rewriter.call(Intrinsic::fshr, outer.get_type(), {value, value, down->get_operand(1)});
}

Value* merge_shifts(Instruction& outer, unsigned count, Rewriter& rewriter) {
  const Op opcode = outer.opcode();
  const unsigned width = width_of(&outer);
  Value* source = outer.get_operand(0);
  // x << a << b => x << (a + b), and so to the right
  if (const WithConstant inner = with_constant(source, opcode)) {
    const uint64_t total = inner.bits + count;
    if (total < width)
      return rewriter.become_with(outer, opcode, inner.operand, total, outer.flags() & inner.instruction->flags());
    if (opcode != Op::ashr) return Constant::zero(outer.get_type());
    return rewriter.become_with(outer, opcode, inner.operand, width - 1);
  }
  WithConstant inner = with_constant(source, opcode == Op::shl ? Op::lshr : Op::shl);
  if (!inner && opcode == Op::shl) inner = with_constant(source, Op::ashr);
  if (!inner) return nullptr;
  const auto net_shift = [&](uint16_t flags) {
    return inner.bits > count
               ? rewriter.binary_with(inner.instruction->opcode(), inner.operand, inner.bits - count, flags)
               : rewriter.binary_with(opcode, inner.operand, count - inner.bits);
  };
  // x << a >> b => x << (a - b), and so for x >> a << b, where the first shift loses no bits
  const uint16_t lossless = opcode == Op::shl ? uint16_t{Instruction::exact} : opcode == Op::lshr ? nuw : nsw;
  if (inner.instruction->flags() & lossless) return net_shift(lossless);
  if (opcode == Op::ashr) {
    // zext(x) << k >> k => sext(x), where x fills the rest
    Value* narrow = source_of(inner.operand, Op::zext);
    if (narrow && inner.bits == count && width_of(narrow) + count == width)
      return rewriter.cast(Op::sext, narrow, outer.get_type());
    return sign_bit_count(inner.operand) > inner.bits ? net_shift(nsw) : nullptr;
  }
  // x << k >> k => x & mask, and so for x >> k << k
  const uint64_t mask = opcode == Op::shl ? ~low_mask(count) : low_mask(width - count);
  const bool is_cheap_mask = width <= 32 || fits_signed(static_cast<int64_t>(mask), 32) || mask == UINT32_MAX;
  return inner.bits == count && is_cheap_mask ? rewriter.become_with(outer, Op::and_, inner.operand, mask) : nullptr;
}

Value* constant_if_known(Instruction& instruction) {
  const KnownBits bits = known_bits(&instruction, 1);
  const bool is_known = (bits.zeros | bits.ones) == low_mask(width_of(&instruction));
  return is_known ? ConstantInt::get(instruction.get_type(), bits.ones) : nullptr;
}

}  // namespace

Value* narrow_to_demanded(Instruction& instruction, uint64_t demanded, Rewriter& rewriter) {
  Value* cheaper = cheaper_equivalent(instruction.get_operand(0), demanded, rewriter);
  if (!cheaper) return nullptr;
  instruction.drop_flags(Instruction::poison_flags);
  return rewriter.set_operand(instruction, 0, cheaper);
}

Value* combine_and(Instruction& instruction, Rewriter& rewriter) {
  Value* left = instruction.get_operand(0);
  const ConstantInt* mask = as_integer(instruction.get_operand(1));
  if (!mask) {
    for (Rule* rule : {combine_junction, apply_de_morgan, factor_bitwise}) {
      if (Value* result = rule(instruction, rewriter)) return result;
    }
    return nullptr;
  }
  if (Value* result = merge_constants(instruction, rewriter)) return result;
  const KnownBits bits = known_bits(left, 1);
  // x & C => x, where C clears only zeros
  if ((bits.zeros | mask->bits()) == low_mask(width_of(left))) return left;
  // x & C => D, where C keeps only known bits
  if ((mask->bits() & ~(bits.zeros | bits.ones)) == 0)
    return ConstantInt::get(left->get_type(), bits.ones & mask->bits());
  return narrow_to_demanded(instruction, mask->bits(), rewriter);
}

Value* combine_or(Instruction& instruction, Rewriter& rewriter) {
  const ConstantInt* constant = as_integer(instruction.get_operand(1));
  if (!constant) {
    for (Rule* rule : {combine_junction, combine_bytes, find_rotation, apply_de_morgan, factor_bitwise}) {
      if (Value* result = rule(instruction, rewriter)) return result;
    }
    return nullptr;
  }
  if (Value* result = merge_constants(instruction, rewriter)) return result;
  const KnownBits bits = known_bits(instruction.get_operand(0), 1);
  // x | C => x, where C sets only ones
  if ((constant->bits() & ~bits.ones) == 0) return instruction.get_operand(0);
  // x | C => x + C, where C is below x's lowest bit: an address can then absorb it
  if (constant->bits() <= low_mask(std::countr_one(bits.zeros))) {
    return rewriter.become(instruction, Op::add, instruction.get_operand(0), instruction.get_operand(1), nsw | nuw);
  }
  return narrow_to_demanded(instruction, ~constant->bits() & low_mask(width_of(constant)), rewriter);
}

Value* combine_xor(Instruction& instruction, Rewriter& rewriter) {
  Value* left = instruction.get_operand(0);
  const ConstantInt* constant = as_integer(instruction.get_operand(1));
  if (!constant) {
    Value* rotation = find_rotation(instruction, rewriter);
    return rotation ? rotation : factor_bitwise(instruction, rewriter);
  }
  if (Value* result = merge_constants(instruction, rewriter)) return result;
  const auto* inner = left->try_as<Instruction>();
  if (!inner || !inner->has_one_use()) return nullptr;
  // zext(c) ^ 1 => zext(!c)
  if (inner->is_zext() && constant->bits() == 1 && width_of(inner->get_operand(0)) == 1) {
    return rewriter.cast(Op::zext, rewriter.invert(inner->get_operand(0)), left->get_type());
  }
  if (!constant->is_all_ones()) return nullptr;
  // !(a < b) => a >= b
  if (inner->is_cmp() || inner->is_fcmp())
    return rewriter.compare(inverse(inner->predicate()), inner->get_operand(0), inner->get_operand(1));
  // ~(x + C) => ~C - x
  if (const WithConstant sum = with_constant(left, Op::add))
    return rewriter.binary(Op::sub, ConstantInt::get(left->get_type(), ~sum.bits), sum.operand);
  // ~(C - x) => x + ~C
  const ConstantInt* minuend = inner->is_sub() ? as_integer(inner->get_operand(0)) : nullptr;
  return minuend ? rewriter.become_with(instruction, Op::add, inner->get_operand(1), ~minuend->bits()) : nullptr;
}

Value* combine_shift(Instruction& shift, Rewriter& rewriter) {
  Value* source = shift.get_operand(0);
  const unsigned width = width_of(&shift);
  // x >>s n => x >>u n, where x is not negative
  if (shift.opcode() == Op::ashr && is_non_negative(source))
    return rewriter.become(shift, Op::lshr, source, shift.get_operand(1), shift.flags());
  const ConstantInt* constant = as_integer(shift.get_operand(1));
  if (!constant || constant->bits() >= width) return nullptr;
  const unsigned count = constant->bits();
  if (Value* result = merge_shifts(shift, count, rewriter)) return result;
  if (Value* result = constant_if_known(shift)) return result;
  if (shift.opcode() != Op::shl) return narrow_to_demanded(shift, low_mask(width) & ~low_mask(count), rewriter);
  // x * C << k => x * (C << k)
  if (const WithConstant product = with_constant(source, Op::mul); product && product.has_one_use()) {
    const bool fits = count + 1 < width &&
                      exact_range(Op::shl, signed_range(product.instruction->get_operand(1)), {count, count}, width);
    return rewriter.become_with(shift, Op::mul, product.operand, product.bits << count,
                                fits ? shift.flags() & product.instruction->flags() & nsw : 0);
  }
  // A promise not to overflow is worth more than the rest.
  return shift.flags() ? nullptr : narrow_to_demanded(shift, low_mask(width - count), rewriter);
}

}  // namespace lightir
