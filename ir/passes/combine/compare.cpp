// Rules for integer and pointer comparisons, and for their conjunctions.
#include "ir/analysis/alias.hpp"
#include "ir/passes/combine/rules.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

Predicate without_sign(Predicate predicate) { return predicate_for(outcomes(predicate), false); }

/// The one canonical comparison that tests for a range, if it takes no addition.
std::optional<std::pair<Predicate, uint64_t>> plain_test(const WrappedRange& range, bool prefer_signed) {
  const uint64_t all = low_mask(range.width), sign = sign_bit(range.width);
  const uint64_t before = (range.first - 1) & all, after = (range.first + range.span + 1) & all;
  if (range.span == 0) return std::pair(Predicate::eq, range.first);
  if (range.span == all - 1) return std::pair(Predicate::ne, after);
  for (const bool is_signed : {prefer_signed, !prefer_signed}) {
    const uint64_t smallest = is_signed ? sign : 0;
    if (range.first == smallest) return std::pair(is_signed ? Predicate::slt : Predicate::ult, after);
    if (after == smallest) return std::pair(is_signed ? Predicate::sgt : Predicate::ugt, before);
  }
  return std::nullopt;
}

/// ext(x) < C => x < C
Value* compare_extended(Predicate predicate, const Instruction& extension, const ConstantInt& bound,
                        Rewriter& rewriter) {
  Value* source = extension.get_operand(0);
  const unsigned width = width_of(source);
  if (!source->get_type()->is_plain_scalar()) return nullptr;
  const bool fits = extension.is_zext() ? bound.bits() <= low_mask(width) : fits_signed(bound.signed_value(), width);
  if (!fits) return nullptr;
  return rewriter.compare(extension.is_zext() ? without_sign(predicate) : predicate, source,
                          ConstantInt::get(source->get_type(), bound.bits()));
}

Value* compare_masked(Predicate predicate, const WithConstant& masked, uint64_t bound, Rewriter& rewriter) {
  // (x & bit) == bit => (x & bit) != 0
  if (is_power_of_two(bound) && bound == masked.bits)
    return rewriter.compare_with(inverse(predicate), masked.instruction, 0);
  if (!masked.has_one_use()) return nullptr;
  // (x & sign) != 0 => x < 0
  if (bound == 0 && masked.bits == sign_bit(width_of(masked.operand))) {
    return rewriter.compare_with(predicate == Predicate::ne ? Predicate::slt : Predicate::sge, masked.operand, 0);
  }
  // (zext(x) & C) == D => (x & C) == D
  if (Value* narrow = source_of(masked.operand, Op::zext); narrow && bound <= low_mask(width_of(narrow))) {
    return rewriter.compare_with(predicate, rewriter.binary_with(Op::and_, narrow, masked.bits), bound);
  }
  // (x >> k & C) == D => (x & C << k) == D << k
  const WithConstant shift = with_constant(masked.operand, Op::lshr);
  const unsigned room = std::min(width_of(masked.operand), 31U);
  if (!shift || shift.bits >= room || (masked.bits | bound) >> (room - shift.bits)) return nullptr;
  return rewriter.compare_with(predicate, rewriter.binary_with(Op::and_, shift.operand, masked.bits << shift.bits),
                               bound << shift.bits);
}

/// x / C == D => x lies in a range
Value* compare_quotient(Predicate predicate, const WithConstant& quotient, const ConstantInt& bound,
                        Rewriter& rewriter) {
  const int64_t divisor = quotient.signed_value(), wanted = bound.signed_value();
  if (divisor <= 0 || wanted < 0 || quotient.has(Instruction::exact)) return nullptr;
  const unsigned width = width_of(&bound);
  const auto past_end =
      wanted < INT64_MAX ? exact_range(Op::mul, {wanted + 1, wanted + 1}, {divisor, divisor}, width) : std::nullopt;
  if (!past_end) return nullptr;
  const int64_t first = wanted == 0 && quotient.instruction->is_div() ? 1 - divisor : wanted * divisor;
  const WrappedRange range{first & low_mask(width), static_cast<uint64_t>(past_end->low - 1) - first, width};
  return build_membership_test({quotient.operand, predicate == Predicate::eq ? range : range.complement()}, rewriter);
}

Value* equate_with_constant(Predicate predicate, Instruction& left, ConstantInt& bound, Rewriter& rewriter) {
  const KnownBits bits = known_bits(&left, 2);
  // x == C => false, where a known bit differs
  if ((bits.zeros & bound.bits()) || (bits.ones & ~bound.bits())) return boolean(&left, predicate == Predicate::ne);
  if (!left.isBinary()) return nullptr;
  Value *first = left.get_operand(0), *second = left.get_operand(1);
  const WithConstant operation = with_constant(&left, left.opcode());
  if (left.opcode() == Op::and_)
    return operation ? compare_masked(predicate, operation, bound.bits(), rewriter) : nullptr;
  if (operation && (left.is_div() || left.opcode() == Op::udiv) && left.has_one_use()) {
    if (Value* result = compare_quotient(predicate, operation, bound, rewriter)) return result;
  }
  if (!left.has_one_use()) return nullptr;
  const bool with_zero = bound.bits() == 0;
  switch (left.opcode()) {
    case Op::sub:  // a - b == 0 => a == b, and C - x == D => x == C - D
      if (as_integer(first)) return rewriter.compare(predicate, second, rewriter.binary(Op::sub, first, &bound));
      return with_zero ? rewriter.compare(predicate, first, second) : nullptr;
    case Op::xor_:  // (a ^ b) == 0 => a == b, and (x ^ C) == D => x == C ^ D
      return with_zero || operation ? rewriter.compare(predicate, first, rewriter.binary(Op::xor_, second, &bound))
                                    : nullptr;
    case Op::srem: {
      // x % 2^k == 0 => (x & (2^k - 1)) == 0, and x % 2^k == C => (x & (sign | 2^k - 1)) == C
      if (!operation || !is_power_of_two(operation.bits) || operation.signed_value() < 0 || bound.signed_value() < 0)
        return nullptr;
      const uint64_t mask = (operation.bits - 1) | (with_zero ? 0 : sign_bit(width_of(first)));
      return rewriter.compare(predicate, rewriter.binary_with(Op::and_, first, mask), &bound);
    }
    case Op::shl:  // x << k == 0 => x == 0, where no bits are lost
      return with_zero && (left.flags() & (nsw | nuw)) ? rewriter.compare(predicate, first, &bound) : nullptr;
    case Op::lshr:
    case Op::ashr:
    case Op::sdiv:
      if (!with_zero) return nullptr;
      if (left.has(Instruction::exact)) return rewriter.compare(predicate, first, &bound);
      // x >> k == 0 => x <u 2^k
      if (!operation || left.is_div() || operation.bits >= 31) return nullptr;
      return rewriter.compare_with(predicate == Predicate::eq ? Predicate::ult : Predicate::uge, first,
                                   int64_t{1} << operation.bits);
    default: return nullptr;
  }
}

Value* order_with_constant(Predicate predicate, Instruction& left, const ConstantInt& bound, Rewriter& rewriter) {
  const IntegerRange range = signed_range(&left, 1);
  const IntegerRange limit{bound.signed_value(), bound.signed_value()};
  if (range.is_non_negative() && limit.is_non_negative()) {
    // x > 0 => x != 0, and x < 1 => x == 0, where x is not negative
    if (predicate == Predicate::sgt && limit.low == 0) return rewriter.compare_with(Predicate::ne, &left, 0);
    if (predicate == Predicate::slt && limit.low == 1) return rewriter.compare_with(Predicate::eq, &left, 0);
  }
  if (!is_signed(predicate) || !left.has_one_use() || !left.has(Instruction::no_signed_wrap)) return nullptr;
  // x + C < D => x < D - C, without overflow
  if (const WithConstant sum = with_constant(&left, Op::add)) {
    const auto moved = exact_range(Op::sub, limit, {sum.signed_value(), sum.signed_value()}, width_of(&left));
    return moved ? rewriter.compare_with(predicate, sum.operand, moved->low) : nullptr;
  }
  // a - b < 0 => a < b, without overflow
  if (!left.is_sub()) return nullptr;
  const bool is_inclusive = limit.low == (predicate == Predicate::slt ? 1 : -1);
  if (limit.low != 0 && !is_inclusive) return nullptr;
  return rewriter.compare(predicate_for(outcomes(predicate) | is_inclusive, true), left.get_operand(0),
                          left.get_operand(1));
}

Value* compare_with_constant(Instruction& compare, ConstantInt& bound, Rewriter& rewriter) {
  Value* left = compare.get_operand(0);
  const Predicate predicate = compare.predicate();
  const std::optional<WrappedRange> range = WrappedRange::satisfying(predicate, bound.bits(), width_of(left));
  if (!range) return nullptr;
  // c == true => c, and c == false => !c
  if (width_of(left) == 1) return range->first ? left : rewriter.invert(left);
  // x <= C => x < C + 1, and x <u 1 => x == 0
  const auto [canonical, canonical_bound] = *plain_test(*range, is_signed(predicate));
  if (canonical != predicate) {
    compare.set_predicate(canonical);
    return rewriter.set_operand(compare, 1, ConstantInt::get(left->get_type(), canonical_bound));
  }
  auto* inner = left->try_as<Instruction>();
  if (!inner) return nullptr;
  if (inner->is_zext() || inner->opcode() == Op::sext) return compare_extended(predicate, *inner, bound, rewriter);
  if (inner->opcode() == Op::ptrtoint && is_equality(predicate) && bound.bits() == 0 && width_of(left) == 64) {
    return rewriter.compare_with(predicate, inner->get_operand(0), 0);
  }
  // x + C < D => x < E, where the range allows it
  if (with_constant(left, Op::add) && left->has_one_use()) {
    const Membership membership = *as_membership(Comparison::of(compare));
    if (plain_test(membership.range, true)) return build_membership_test(membership, rewriter);
  }
  return is_equality(predicate) ? equate_with_constant(predicate, *inner, bound, rewriter)
                                : order_with_constant(predicate, *inner, bound, rewriter);
}

/// f(a) < f(b) => a < b
Value* compare_alike(Predicate predicate, const Instruction& left, const Instruction& right, Rewriter& rewriter) {
  if (left.is_cast()) {
    Value *first = left.get_operand(0), *second = right.get_operand(0);
    if (first->get_type() != second->get_type()) return nullptr;
    if (left.is_zext()) return rewriter.compare(without_sign(predicate), first, second);
    const bool keeps_order = left.opcode() == Op::sext || (left.opcode() == Op::ptrtoint && width_of(&left) == 64);
    return keeps_order ? rewriter.compare(predicate, first, second) : nullptr;
  }
  if (!left.is_add() || !left.has_one_use() || !right.has_one_use()) return nullptr;
  if (!is_equality(predicate) && !(left.flags() & right.flags() & (is_signed(predicate) ? nsw : nuw))) return nullptr;
  for (Value* shared : left.get_operands()) {
    if (Value* rest = partner_of(&right, shared)) return rewriter.compare(predicate, partner_of(&left, shared), rest);
  }
  return nullptr;
}

/// a <= b - 1 => a < b, and a + 1 <= b => a < b, without overflow
Value* absorb_step(const Comparison& comparison, Rewriter& rewriter) {
  const WithConstant sum = with_constant(comparison.left, Op::add);
  if (!sum || !sum.has_one_use() || !sum.has(Instruction::no_signed_wrap) || !is_signed(comparison.predicate))
    return nullptr;
  const bool rises = comparison.predicate == Predicate::sle || comparison.predicate == Predicate::sgt;
  if (sum.signed_value() != (rises ? 1 : -1)) return nullptr;
  return rewriter.compare(predicate_for(outcomes(comparison.predicate) ^ 1, true), sum.operand, comparison.right);
}

/// `first || second` as one comparison, if `inverted` then its opposite.
Value* unite(const Comparison& first, const Comparison& second, bool inverted, Rewriter& rewriter) {
  const Comparison other = second.left == first.right ? second.reversed() : second;
  // a < b || a == b => a <= b
  const bool signs_agree = is_equality(first.predicate) || is_equality(other.predicate) ||
                           is_signed(first.predicate) == is_signed(other.predicate);
  if (first.left == other.left && first.right == other.right && signs_agree) {
    const unsigned joined = outcomes(first.predicate) | outcomes(other.predicate);
    if (joined == 7) return boolean(first.left, !inverted);
    return rewriter.compare(
        predicate_for(inverted ? 7 - joined : joined, is_signed(first.predicate) || is_signed(other.predicate)),
        first.left, first.right);
  }
  const auto one = as_membership(first), two = as_membership(second);
  if (one && two && one->subject == two->subject) {
    // x < 5 || x > 9 => x - 5 >u 4
    if (const auto range = one->range.united_with(two->range)) {
      if (range->is_full()) return boolean(first.left, !inverted);
      return build_membership_test({one->subject, inverted ? range->complement() : *range}, rewriter);
    }
    // x == C || x == D => (x & ~bit) == C, where the two differ in one bit
    const uint64_t difference = one->range.first ^ two->range.first;
    if (one->range.span != 0 || two->range.span != 0 || !is_power_of_two(difference)) return nullptr;
    return rewriter.compare_with(inverted ? Predicate::ne : Predicate::eq,
                                 rewriter.binary_with(Op::and_, one->subject, ~difference),
                                 one->range.first & ~difference);
  }
  return nullptr;
}

/// A test of some bits: `(subject & mask) != expected`.
struct BitsDiffer {
  Value* subject;
  uint64_t mask, expected;
};

std::optional<BitsDiffer> as_bits_differ(const Comparison& comparison) {
  const WithConstant masked = with_constant(comparison.left, Op::and_);
  const ConstantInt* bound = as_integer(comparison.right);
  if (!masked || !bound || (bound->bits() & ~masked.bits)) return std::nullopt;
  if (comparison.predicate == Predicate::ne) return BitsDiffer{masked.operand, masked.bits, bound->bits()};
  if (comparison.predicate != Predicate::eq || !is_power_of_two(masked.bits)) return std::nullopt;
  return BitsDiffer{masked.operand, masked.bits, bound->bits() ^ masked.bits};
}

/// (x & A) != C || (x & B) != D => (x & (A | B)) != (C | D)
Value* unite_bit_tests(const Comparison& first, const Comparison& second, bool inverted, Rewriter& rewriter) {
  const auto one = as_bits_differ(first), two = as_bits_differ(second);
  if (!one || !two || one->subject != two->subject || ((one->expected ^ two->expected) & one->mask & two->mask))
    return nullptr;
  return rewriter.compare_with(inverted ? Predicate::eq : Predicate::ne,
                               rewriter.binary_with(Op::and_, one->subject, one->mask | two->mask),
                               one->expected | two->expected);
}

}  // namespace

Value* build_membership_test(const Membership& membership, Inserter& inserter) {
  const WrappedRange& range = membership.range;
  if (const auto test = plain_test(range, true))
    return inserter.compare_with(test->first, membership.subject, test->second);
  const bool is_mostly_outside = range.span < sign_bit(range.width);
  const WrappedRange small = is_mostly_outside ? range : range.complement();
  Value* distance = inserter.binary_with(Op::add, membership.subject, 0 - small.first);
  return inserter.compare_with(is_mostly_outside ? Predicate::ult : Predicate::ugt, distance,
                               small.span + is_mostly_outside);
}

Value* combine_integer_compare(Instruction& compare, Rewriter& rewriter) {
  Value *left = compare.get_operand(0), *right = compare.get_operand(1);
  if (ConstantInt* bound = as_integer(right)) return compare_with_constant(compare, *bound, rewriter);
  if (left->get_type()->is_pointer_type()) {
    // inttoptr(x) == null => x == 0
    Value* number = source_of(left, Op::inttoptr);
    return number && width_of(number) == 64 && is_null(right) ? rewriter.compare_with(compare.predicate(), number, 0)
                                                              : nullptr;
  }
  if (!left->get_type()->is_word_integer()) return nullptr;
  const auto* first = left->try_as<Instruction>();
  if (const Instruction* second = first ? as_op(right, first->opcode()) : nullptr) {
    if (Value* result = compare_alike(compare.predicate(), *first, *second, rewriter)) return result;
  }
  Value* result = absorb_step(Comparison::of(compare), rewriter);
  return result ? result : absorb_step(Comparison::of(compare).reversed(), rewriter);
}

// `a && b` is `!(!a || !b)`. The merged test reads only what the first one does, so it is poison no more often.
Value* combine_junction(Instruction& instruction, Rewriter& rewriter) {
  const Junction junction = as_junction(&instruction);
  if (!junction) return nullptr;
  const Instruction *left = as_op(junction.first, Op::icmp), *right = as_op(junction.second, Op::icmp);
  if (!left || !right) return nullptr;
  const Comparison first = Comparison::of(*left, !junction.is_and), second = Comparison::of(*right, !junction.is_and);
  Value* result = unite(first, second, junction.is_and, rewriter);
  return result ? result : unite_bit_tests(first, second, junction.is_and, rewriter);
}

}  // namespace lightir
