#include <algorithm>
#include <bit>

#include "ir/analysis/conditions.hpp"
#include "ir/analysis/dominators.hpp"
#include "ir/analysis/value_facts.hpp"

namespace lightir {

namespace {

constexpr unsigned range_depth_limit = 4;

__extension__ using Wide = __int128;
struct WideRange {
  Wide low, high;
};

WideRange product(WideRange left, WideRange right) {
  const auto [low, high] =
      std::minmax({left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high});
  return {low, high};
}

WideRange unbounded_range(Op opcode, IntegerRange left, IntegerRange right, unsigned width) {
  const WideRange wide{left.low, left.high};
  switch (opcode) {
    case Op::add: return {wide.low + right.low, wide.high + right.high};
    case Op::sub: return {wide.low - right.high, wide.high - right.low};
    case Op::mul: return product(wide, {right.low, right.high});
    default:
      if (!IntegerRange{0, width - 1}.contains(right)) right = {0, width - 1};
      return product(wide, {Wide{1} << right.low, Wide{1} << right.high});
  }
}

IntegerRange arithmetic_range(const Instruction& instruction, IntegerRange left, IntegerRange right) {
  const IntegerRange full = IntegerRange::full(width_of(&instruction));
  const WideRange result = unbounded_range(instruction.opcode(), left, right, width_of(&instruction));
  if ((result.low < full.low || result.high > full.high) && !instruction.has(Instruction::no_signed_wrap)) return full;
  return {static_cast<int64_t>(std::clamp<Wide>(result.low, full.low, full.high)),
          static_cast<int64_t>(std::clamp<Wide>(result.high, full.low, full.high))};
}

IntegerRange quotient_range(IntegerRange left, IntegerRange right, IntegerRange full) {
  if (right.low < 0 || right.high == 0) return full;
  const int64_t least = std::max<int64_t>(right.low, 1);
  return {std::min(left.low / least, left.low / right.high), std::max(left.high / least, left.high / right.high)};
}

IntegerRange remainder_range(IntegerRange left, IntegerRange right) {
  const int64_t largest = std::max<int64_t>({right.high > 0 ? right.high - 1 : 0, right.low < 0 ? ~right.low : 0});
  return {std::clamp<int64_t>(left.low, -largest, 0), std::clamp<int64_t>(left.high, 0, largest)};
}

IntegerRange right_shift_range(Op opcode, IntegerRange left, IntegerRange right, unsigned width) {
  if (!IntegerRange{0, width - 1}.contains(right)) right = {0, width - 1};
  if (opcode == Op::ashr || left.is_non_negative()) {
    return {std::min(left.low >> right.low, left.low >> right.high),
            std::max(left.high >> right.low, left.high >> right.high)};
  }
  return right.low > 0 ? IntegerRange{0, static_cast<int64_t>(low_mask(width) >> right.low)}
                       : IntegerRange::full(width);
}

/// The smallest range from -2^k to 2^k - 1 that holds both, or its upper half.
IntegerRange bitwise_range(IntegerRange left, IntegerRange right) {
  const IntegerRange both = left.united_with(right);
  const uint64_t magnitude = std::max<int64_t>({both.high, ~both.low, 0});
  const auto high = static_cast<int64_t>(low_mask(std::bit_width(magnitude)));
  return {both.is_non_negative() ? 0 : ~high, high};
}

/// For an operation whose unsigned result is at most either operand.
IntegerRange below_either(IntegerRange left, IntegerRange right, IntegerRange otherwise) {
  if (left.is_non_negative()) return {0, right.is_non_negative() ? std::min(left.high, right.high) : left.high};
  return right.is_non_negative() ? IntegerRange{0, right.high} : otherwise;
}

IntegerRange binary_range(const Instruction& instruction, IntegerRange left, IntegerRange right) {
  const unsigned width = width_of(&instruction);
  const IntegerRange full = IntegerRange::full(width);
  switch (instruction.opcode()) {
    case Op::sdiv: return quotient_range(left, right, full);
    case Op::srem: return remainder_range(left, right);
    case Op::udiv:
      if (left.is_non_negative())
        return right.is_non_negative() ? quotient_range(left, right, full) : IntegerRange{0, left.high};
      return right.low > 1 ? IntegerRange{0, static_cast<int64_t>(low_mask(width) / right.low)} : full;
    case Op::urem: return below_either(left, {right.low, right.high - (right.high > 0)}, full);
    case Op::lshr:
    case Op::ashr: return right_shift_range(instruction.opcode(), left, right, width);
    case Op::and_: return below_either(left, right, bitwise_range(left, right));
    case Op::or_:
    case Op::xor_: return bitwise_range(left, right);
    default: return arithmetic_range(instruction, left, right);
  }
}

IntegerRange intrinsic_range(const Instruction& call, FunctionRef<IntegerRange(Value*)> range_of) {
  const unsigned width = width_of(&call);
  const IntegerRange full = IntegerRange::full(width);
  const Intrinsic intrinsic = call.intrinsic();
  switch (intrinsic) {
    case Intrinsic::ctpop:
    case Intrinsic::ctlz:
    case Intrinsic::cttz: return width > 2 ? IntegerRange{0, width} : full;
    case Intrinsic::abs: {
      const IntegerRange value = range_of(call.get_operand(1));
      if (value.low != full.low) return {0, std::max(-value.low, value.high)};
      return is_integer(call.get_operand(2), 1) ? IntegerRange{0, full.high} : full;
    }
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umin:
    case Intrinsic::umax: {
      const IntegerRange left = range_of(call.get_operand(1)), right = range_of(call.get_operand(2));
      if (intrinsic == Intrinsic::smin) return {std::min(left.low, right.low), std::min(left.high, right.high)};
      if (intrinsic == Intrinsic::smax) return {std::max(left.low, right.low), std::max(left.high, right.high)};
      return intrinsic == Intrinsic::umin ? below_either(left, right, left.united_with(right))
                                          : left.united_with(right);
    }
    default: return full;
  }
}

IntegerRange select_range(const Instruction& select, FunctionRef<IntegerRange(Value*)> range_of) {
  const Instruction* compare = as_op(select.get_operand(0), Op::icmp);
  const auto arm = [&](bool truth) {
    Value* value = select.get_operand(truth ? 1 : 2);
    const IntegerRange range = range_of(value);
    if (!compare || compare->get_operand(0) != value) return range;
    return range.constrained(Comparison::of(*compare, truth).predicate, range_of(compare->get_operand(1)));
  };
  return arm(true).united_with(arm(false));
}

}  // namespace

IntegerRange IntegerRange::constrained(Predicate predicate, IntegerRange bound) const {
  const bool same_signs = (is_non_negative() && bound.is_non_negative()) || (high < 0 && bound.high < 0);
  if (is_unsigned(predicate) && !same_signs) {
    if (predicate < Predicate::ult || !bound.is_non_negative()) return *this;
    return narrowed_to({0, bound.high - (predicate == Predicate::ult)});
  }
  switch (predicate_for(outcomes(predicate), true)) {
    case Predicate::eq: return narrowed_to(bound);
    case Predicate::ne:
      if (bound.low != bound.high || low == high) return *this;
      return {low + (low == bound.low), high - (high == bound.low)};
    case Predicate::slt: return bound.high > low ? narrowed_to({low, bound.high - 1}) : *this;
    case Predicate::sle: return narrowed_to({low, bound.high});
    case Predicate::sgt: return bound.low < high ? narrowed_to({bound.low + 1, high}) : *this;
    default: return narrowed_to({bound.low, high});
  }
}

std::optional<IntegerRange> exact_range(Op opcode, IntegerRange left, IntegerRange right, unsigned width) {
  const IntegerRange full = IntegerRange::full(width);
  const WideRange result = unbounded_range(opcode, left, right, width);
  if (result.low < full.low || result.high > full.high) return std::nullopt;
  return IntegerRange{static_cast<int64_t>(result.low), static_cast<int64_t>(result.high)};
}

std::optional<bool> compare_ranges(Predicate predicate, IntegerRange left, IntegerRange right) {
  constexpr unsigned equal = 1, greater = 2, less = 4;
  unsigned possible = left.low <= right.high && right.low <= left.high ? equal : 0;
  const auto order = [&](auto left_low, auto left_high, auto right_low, auto right_high) {
    possible |= (left_high > right_low ? greater : 0) | (left_low < right_high ? less : 0);
  };
  if (is_unsigned(predicate)) {
    const auto low = [](IntegerRange range) -> uint64_t { return range.contains(0) ? 0 : range.low; };
    const auto high = [](IntegerRange range) -> uint64_t { return range.contains(-1) ? -1 : range.high; };
    order(low(left), high(left), low(right), high(right));
  } else {
    order(left.low, left.high, right.low, right.high);
  }
  if ((possible & ~outcomes(predicate)) == 0) return true;
  if ((possible & outcomes(predicate)) == 0) return false;
  return std::nullopt;
}

IntegerRange range_from_operands(const Instruction& instruction, FunctionRef<IntegerRange(Value*)> range_of) {
  const IntegerRange full = IntegerRange::full(width_of(&instruction));
  if (instruction.isBinary()) {
    return binary_range(instruction, range_of(instruction.get_operand(0)), range_of(instruction.get_operand(1)));
  }
  switch (instruction.opcode()) {
    case Op::sext: return range_of(instruction.get_operand(0));
    case Op::zext: {
      const IntegerRange source = range_of(instruction.get_operand(0));
      if (source.is_non_negative()) return source;
      if (instruction.has(Instruction::non_negative)) return {0, std::max<int64_t>(source.high, 0)};
      return {0, static_cast<int64_t>(low_mask(width_of(instruction.get_operand(0))))};
    }
    case Op::trunc: {
      if (!instruction.get_operand(0)->get_type()->is_word_integer()) return full;
      const IntegerRange source = range_of(instruction.get_operand(0));
      return full.contains(source) ? source : full;
    }
    case Op::select: return select_range(instruction, range_of);
    case Op::call: return intrinsic_range(instruction, range_of);
    default: return full;
  }
}

IntegerRange signed_range(Value* value, unsigned depth) {
  if (const ConstantInt* constant = as_integer(value)) return {constant->signed_value(), constant->signed_value()};
  if (!value->get_type()->is_word_integer()) return IntegerRange::full(64);
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction || depth >= range_depth_limit) return IntegerRange::full(width_of(value));
  if (const auto* phi = value->try_as<PhiInst>(); phi && phi->incoming_count() >= 1 && phi->incoming_count() <= 4) {
    const unsigned next_depth = std::max(depth + 1, range_depth_limit - 1);
    IntegerRange range = signed_range(phi->incoming_value(0), next_depth);
    for (unsigned i = 1; i < phi->incoming_count(); ++i) {
      range = range.united_with(signed_range(phi->incoming_value(i), next_depth));
    }
    return range;
  }
  return range_from_operands(*instruction, [depth](Value* operand) { return signed_range(operand, depth + 1); });
}

IntegerRange signed_range_at(Value* value, const BasicBlock* block, const DominatorTree& dominators) {
  IntegerRange range = signed_range(value);
  if (!value->is_local() || !value->get_type()->is_word_integer()) return range;
  for_each_dominating_comparison(block, nullptr, dominators, [&](const Comparison& known) {
    const Comparison fact = known.right == value ? known.reversed() : known;
    if (fact.left == value) range = range.constrained(fact.predicate, signed_range(fact.right));
  });
  return range;
}

std::optional<bool> decide_compare_at(Predicate predicate, Value* left, Value* right, const BasicBlock* block,
                                      const DominatorTree& dominators) {
  std::optional<bool> result;
  for_each_dominating_comparison(block, nullptr, dominators, [&](const Comparison& known) {
    if (!result) result = implied_result(known, {predicate, left, right});
  });
  if (result || !left->get_type()->is_word_integer()) return result;
  return compare_ranges(predicate, signed_range_at(left, block, dominators), signed_range_at(right, block, dominators));
}

bool is_non_negative(Value* value) { return signed_range(value).is_non_negative(); }

}  // namespace lightir
