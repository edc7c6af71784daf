#include "ir/analysis/conditions.hpp"

#include <algorithm>

#include "ir/analysis/dominators.hpp"

namespace lightir {

namespace {

constexpr unsigned equal = 1, greater = 2, less = 4;

std::optional<WrappedRange> extended(const WrappedRange& front, const WrappedRange& back) {
  const uint64_t all = low_mask(front.width);
  const uint64_t start = (back.first - front.first) & all;
  if (start > front.span && start - front.span > 1) return std::nullopt;
  const uint64_t span = back.span >= all - start ? all : std::max(front.span, start + back.span);
  return WrappedRange{front.first, span, front.width};
}

}  // namespace

unsigned outcomes(Predicate predicate) {
  static constexpr uint8_t table[] = {equal,   greater | less,  greater, greater | equal, less, less | equal,
                                      greater, greater | equal, less,    less | equal};
  return table[static_cast<unsigned>(predicate) - static_cast<unsigned>(Predicate::eq)];
}

Predicate predicate_for(unsigned outcomes, bool is_signed) {
  if (outcomes == equal) return Predicate::eq;
  if (outcomes == (greater | less)) return Predicate::ne;
  return static_cast<Predicate>(static_cast<unsigned>(is_signed ? Predicate::sgt : Predicate::ugt) + outcomes -
                                greater);
}

std::optional<WrappedRange> WrappedRange::satisfying(Predicate predicate, uint64_t bound, unsigned width) {
  const uint64_t all = low_mask(width);
  const uint64_t smallest = is_signed(predicate) ? sign_bit(width) : 0;
  const uint64_t below = (bound - smallest) & all;
  const unsigned wanted = outcomes(predicate);
  // The other three are the complements of these.
  const bool is_complement = !is_power_of_two(wanted);
  WrappedRange range{bound, 0, width};
  switch (is_complement ? 7 - wanted : wanted) {
    case less:
      if (below == 0) return std::nullopt;
      range = {smallest, below - 1, width};
      break;
    case greater:
      if (below == all) return std::nullopt;
      range = {(bound + 1) & all, all - below - 1, width};
      break;
  }
  return is_complement ? range.complement() : range;
}

std::optional<WrappedRange> WrappedRange::united_with(const WrappedRange& other) const {
  if (const auto result = extended(*this, other)) return result;
  return extended(other, *this);
}

std::optional<Membership> as_membership(const Comparison& comparison) {
  const ConstantInt* bound = as_integer(comparison.right);
  if (!bound) return std::nullopt;
  auto range = WrappedRange::satisfying(comparison.predicate, bound->bits(), width_of(bound));
  if (!range) return std::nullopt;
  const WithConstant sum = with_constant(comparison.left, Op::add);
  if (!sum) return Membership{comparison.left, *range};
  range->first = (range->first - sum.bits) & low_mask(range->width);
  return Membership{sum.operand, *range};
}

std::optional<bool> implied_result(const Comparison& known, const Comparison& question) {
  const Comparison asked = question.left == known.right ? question.reversed() : question;
  if (asked.left == known.left && asked.right == known.right &&
      (is_equality(known.predicate) || is_equality(asked.predicate) ||
       is_signed(known.predicate) == is_signed(asked.predicate))) {
    const unsigned possible = outcomes(known.predicate), wanted = outcomes(asked.predicate);
    if ((possible & ~wanted) == 0) return true;
    if ((possible & wanted) == 0) return false;
  }
  if (!known.right->is<ConstantInt>() || known.right->get_type() != question.right->get_type()) return std::nullopt;
  const auto possible = as_membership(known), wanted = as_membership(question);
  if (!possible || !wanted || possible->subject != wanted->subject) return std::nullopt;
  if (wanted->range.contains(possible->range)) return true;
  if (wanted->range.complement().contains(possible->range)) return false;
  return std::nullopt;
}

void for_each_dominating_comparison(const BasicBlock* block, const BasicBlock* top, const DominatorTree& dominators,
                                    FunctionRef<void(const Comparison&)> visit) {
  constexpr unsigned step_limit = 24;
  if (!dominators.is_reachable(block)) return;
  for (unsigned steps = 0; block && block != top && steps < step_limit; block = dominators.parent(block), ++steps) {
    if (const BasicBlock* predecessor = block->single_predecessor())
      for_each_edge_comparison(predecessor, block, visit);
  }
}

}  // namespace lightir
