// Proves that a polynomial is not negative.
//
// If intervals alone do not show it, a symbol is eliminated as Fourier and Motzkin do: a counter by its bounds, and
// any other by subtracting a multiple of a fact, which is a polynomial that a dominating branch showed not to be
// negative. The search is a few steps deep and has a budget.
#include <algorithm>
#include <numeric>

#include "ir/analysis/conditions.hpp"
#include "ir/analysis/evolution.hpp"
#include "ir/analysis/value_facts.hpp"

namespace lightir {

namespace {

constexpr unsigned max_dominators = 40;
constexpr size_t max_facts = 16;
constexpr unsigned max_fact_steps = 2;
constexpr int search_budget = 48;
constexpr __int128 infinity = __int128{1} << 120;

__int128 saturating_product(__int128 left, __int128 right) {
  __int128 product = 0;
  if (__builtin_mul_overflow(left, right, &product)) return (left < 0) == (right < 0) ? infinity : -infinity;
  return std::clamp(product, -infinity, infinity);
}

Interval operator*(const Interval& left, const Interval& right) {
  const auto [low, high] =
      std::minmax({saturating_product(left.low, right.low), saturating_product(left.low, right.high),
                   saturating_product(left.high, right.low), saturating_product(left.high, right.high)});
  return {low, high};
}

bool is_below(Predicate predicate) { return predicate == Predicate::ult || predicate == Predicate::ule; }

}  // namespace

Polynomial margin(Predicate ordering, const Polynomial& left, const Polynomial& right) {
  switch (ordering) {
    case Predicate::slt:
    case Predicate::ult: return right - left - 1;
    case Predicate::sle:
    case Predicate::ule: return right - left;
    case Predicate::sgt:
    case Predicate::ugt: return left - right - 1;
    default: return left - right;
  }
}

Interval Interval::of_type(unsigned width, Reading reading) {
  const __int128 size = __int128{1} << width;
  return reading == Reading::as_unsigned ? Interval{0, size - 1} : Interval{-size / 2, size / 2 - 1};
}

Interval Evolution::symbol_interval(Symbol symbol) {
  const Meaning meant = symbols_[symbol];
  if (meant.interval) return *meant.interval;
  Interval result{0, infinity};
  if (!meant.value) {
    const CountedExit* exit = counted_exit(*meant.loop);
    if (!exit) return result;
    result.high = Interval::of_type(exit->width, Reading::as_unsigned).high;
    if (exit->span.is_valid())
      result.high = std::clamp<__int128>(interval(exit->span).high / exit->stride(), 0, result.high);
  } else if (meant.value->get_type()->is_pointer_type()) {
    result = Interval::of_type(64, Reading::as_signed);
  } else {
    const IntegerRange range = signed_range(meant.value);
    result = {range.low, range.high};
    if (meant.kind == Meaning::unsigned_value && range.low < 0) {
      result = Interval::of_type(meant.value->get_type()->bits(), Reading::as_unsigned);
    }
  }
  symbols_[symbol].interval = result;
  return result;
}

Interval Evolution::interval(const Polynomial& polynomial) {
  if (!polynomial.is_valid()) return {-infinity, infinity};
  Interval sum{polynomial.constant(), polynomial.constant()};
  bool no_floor = false;
  bool no_ceiling = false;
  for (const Term& term : polynomial.terms()) {
    Interval product{term.coefficient, term.coefficient};
    for (const Symbol symbol : term.symbols()) product = product * symbol_interval(symbol);
    no_floor |= product.low == -infinity;
    no_ceiling |= product.high == infinity;
    sum = {sum.low + product.low, sum.high + product.high};
  }
  return {no_floor ? -infinity : sum.low, no_ceiling ? infinity : sum.high};
}

void Evolution::add_facts(const Comparison& comparison, std::vector<Polynomial>& facts) {
  if (!comparison.left->get_type()->is_word_integer()) return;
  const auto add = [&](const Polynomial& fact) {
    if (fact.is_valid() && !fact.is_constant()) facts.push_back(fact);
  };
  const Predicate predicate = comparison.predicate;
  const Polynomial left = of(comparison.left, Reading::as_signed);
  const Polynomial right = of(comparison.right, Reading::as_signed);
  if (is_signed(predicate)) return add(margin(predicate, left, right));
  if (predicate == Predicate::eq) {
    add(left - right);
    return add(right - left);
  }
  const Polynomial unsigned_left = of(comparison.left, Reading::as_unsigned);
  if (predicate == Predicate::ne) {
    if (right.is(0)) add(unsigned_left - 1);
    if (interval(left - right).low == 0) add(left - right - 1);
    return;
  }
  add(margin(predicate, unsigned_left, of(comparison.right, Reading::as_unsigned)));
  if (interval(is_below(predicate) ? right : left).low >= 0) {
    add(margin(predicate, left, right));
    add(is_below(predicate) ? left : right);
  }
}

const std::vector<Polynomial>& Evolution::facts(const BasicBlock* block) {
  if (block == facts_block_) return facts_;
  std::vector<Polynomial> found;
  const BasicBlock* at = dominators_.is_reachable(block) ? block : nullptr;
  for (unsigned steps = 0; at && steps < max_dominators && found.size() < max_facts; ++steps) {
    // Loops that have ended are passed over: a pass may have changed them since the dominators were found.
    const Loop* loop = forest_.loop_of(at);
    if (loop && !loop->contains(block)) {
      at = dominators_.parent(loop->header);
      continue;
    }
    const BasicBlock* from = at->single_predecessor();
    const Loop* from_loop = from ? forest_.loop_of(from) : nullptr;
    if (from && from == dominators_.parent(at) && (!from_loop || from_loop->contains(block))) {
      for_each_edge_comparison(from, at, [&](const Comparison& comparison) { add_facts(comparison, found); });
    }
    at = dominators_.parent(at);
  }
  facts_block_ = block;
  return facts_ = std::move(found);
}

bool Evolution::eliminate(const Polynomial& goal, const std::vector<Polynomial>& facts, unsigned depth, int& budget) {
  if (!goal.is_valid() || --budget < 0) return false;
  if (interval(goal).low >= 0) return true;

  if (const Loop* innermost = innermost_loop(goal)) {
    const Polynomial factor = goal.factor_of(counter(*innermost));
    const Polynomial rest = goal.without(counter(*innermost));
    if (eliminate(factor, facts, depth, budget)) {
      if (eliminate(rest, facts, depth, budget)) return true;
    } else if (const CountedExit* exit = counted_exit(*innermost); exit && eliminate(-factor, facts, depth, budget)) {
      const Polynomial lowest = exit->span.is_valid() && !exit->span.is_constant()
                                    ? rest * exit->stride() + factor * exit->span
                                    : rest + factor * count(*innermost);
      if (eliminate(lowest, facts, depth, budget)) return true;
    }
  }

  if (depth == max_fact_steps) return false;
  for (const Polynomial& fact : facts) {
    for (const Term& term : goal.terms()) {
      const auto* match = std::ranges::find(fact.terms().begin(), fact.terms().end(), term.factors, &Term::factors);
      if (match == fact.terms().end() || (match->coefficient < 0) != (term.coefficient < 0)) continue;
      const int64_t common = std::gcd(match->coefficient, term.coefficient);
      const Polynomial rest =
          goal * (std::abs(match->coefficient) / common) - fact * (std::abs(term.coefficient) / common);
      if (eliminate(rest, facts, depth + 1, budget)) return true;
      break;
    }
  }
  return false;
}

bool Evolution::proves_non_negative(const Polynomial& polynomial, const BasicBlock* block) {
  const Interval range = interval(polynomial);
  if (range.low >= 0 || range.high < 0 || !polynomial.is_valid()) return range.low >= 0;
  // The search may count an outer loop, which gathers the facts of another block.
  const std::vector<Polynomial> known = facts(block);
  int budget = search_budget;
  return eliminate(polynomial, known, 0, budget);
}

bool Evolution::proves_within(const Polynomial& polynomial, Interval bounds, const BasicBlock* block) {
  const Interval range = interval(polynomial);
  const auto fit = [](__int128 bound) {
    return static_cast<int64_t>(std::clamp<__int128>(bound, -INT64_MAX, INT64_MAX));
  };
  return (range.low >= bounds.low || proves_non_negative(polynomial - fit(bounds.low), block)) &&
         (range.high <= bounds.high || proves_non_negative(fit(bounds.high) - polynomial, block));
}

bool Evolution::proves_compare(Predicate predicate, Value* left, Value* right, const BasicBlock* block) {
  const Polynomial first = of(left, Reading::as_signed);
  const Polynomial second = of(right, Reading::as_signed);
  if (predicate == Predicate::eq) return first == second;
  if (predicate == Predicate::ne) {
    return proves_non_negative(first - second - 1, block) || proves_non_negative(second - first - 1, block);
  }
  if (proves_non_negative(margin(predicate, first, second), block) &&
      (is_signed(predicate) || proves_non_negative(is_below(predicate) ? first : second, block))) {
    return true;
  }
  return is_unsigned(predicate) &&
         proves_non_negative(margin(predicate, of(left, Reading::as_unsigned), of(right, Reading::as_unsigned)), block);
}

std::optional<bool> Evolution::decide(Predicate predicate, Value* left, Value* right, const BasicBlock* block) {
  if (!left->get_type()->is_word_integer()) return {};
  if (proves_compare(predicate, left, right, block)) return true;
  if (proves_compare(inverse(predicate), left, right, block)) return false;
  return {};
}

}  // namespace lightir
