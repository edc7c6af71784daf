#include "ir/analysis/requirements.hpp"

#include <algorithm>

namespace lightir {

namespace {

/// Eight terms and a constant of this size add up within 64 bits.
constexpr unsigned max_term_bits = 59;
constexpr unsigned max_eliminations = 12;

}  // namespace

bool Requirements::require_any(ArrayView<Polynomial> choices) {
  const Loop& scope = evolution_->scope();
  std::vector<Polynomial> clause;
  for (const Polynomial& choice : choices) {
    if (!evolution_->is_invariant(choice, scope)) continue;
    if (evolution_->proves_non_negative(choice, scope.preheader())) return true;
    if (!evolution_->proves_non_negative(-choice - 1, scope.preheader())) clause.push_back(choice);
  }
  std::erase_if(clause, [&](const Polynomial& choice) { return !limit_terms(choice); });
  if (!clause.empty()) add_clause(clause);
  return !clause.empty();
}

/// Clauses that differ only in constants become one, which is no weaker than either.
void Requirements::add_clause(const std::vector<Polynomial>& clause) {
  const auto is_alike = [](const Polynomial& a, const Polynomial& b) { return (a - b).is_constant(); };
  for (std::vector<Polynomial>& other : clauses_) {
    if (!std::ranges::equal(clause, other, is_alike)) continue;
    for (size_t i = 0; i < clause.size(); ++i) {
      if (clause[i].constant() < other[i].constant()) other[i] = clause[i];
    }
    return;
  }
  clauses_.push_back(clause);
}

bool Requirements::limit_terms(const Polynomial& polynomial) {
  const Interval allowed = Interval::of_type(max_term_bits + 1, Reading::as_signed);
  if (!fits_signed(polynomial.constant(), max_term_bits)) return false;
  for (const Term& term : polynomial.terms()) {
    const Value* value = evolution_->meaning(term.factors[0]).value;
    const bool is_pointer = term.degree() == 1 && value && value->get_type()->is_pointer_type();
    if (is_pointer || allowed.contains(evolution_->interval(Polynomial::of_term(term)))) continue;
    const unsigned coefficient_bits = floor_log2(std::abs(term.coefficient)) + 1;
    if (coefficient_bits + term.degree() > max_term_bits) return false;
    const unsigned bits = (max_term_bits - coefficient_bits) / term.degree();
    for (const Symbol symbol : term.symbols()) {
      auto known = std::ranges::find(limits_, symbol, &std::pair<Symbol, unsigned>::first);
      if (known == limits_.end()) known = limits_.emplace(known, symbol, bits);
      known->second = std::min(known->second, bits);
    }
  }
  return true;
}

int Requirements::sign_of(const Polynomial& factor, const Loop& loop) {
  if (evolution_->proves_non_negative(factor, loop.header)) return 1;
  if (evolution_->proves_non_negative(-factor, loop.header)) return -1;
  if (factor.terms().empty()) return 0;
  const int likely = factor.terms().back().coefficient > 0 ? 1 : -1;
  return require(factor * likely) ? likely : 0;
}

Polynomial Requirements::lowest_product(const Polynomial& negative_factor, const Loop& loop) {
  const CountedExit* exit = evolution_->counted_exit(loop);
  if (!exit) return Polynomial::invalid();
  const Polynomial count = evolution_->count(loop);
  if (exit->stride() == 1 || evolution_->is_invariant(count, evolution_->scope())) return negative_factor * count;
  const Polynomial share = negative_factor.divided_by(exit->stride());
  return (share.is_valid() ? share : negative_factor) * exit->span;
}

Polynomial Requirements::lowest(Polynomial polynomial, const Loop* except) {
  const Symbol kept = except ? evolution_->counter(*except) : 0;
  for (unsigned step = 0; step < max_eliminations && polynomial.is_valid(); ++step) {
    const Loop* loop = evolution_->innermost_loop(polynomial);
    if (!loop || loop == except) {
      const auto varies = [&](Symbol symbol) {
        return symbol != kept && evolution_->varies_in(symbol, evolution_->scope());
      };
      if (polynomial.any_symbol(varies)) break;
      return polynomial;
    }
    const Polynomial factor = polynomial.factor_of(evolution_->counter(*loop));
    const int sign = sign_of(factor, *loop);
    if (sign == 0) break;
    polynomial = polynomial.without(evolution_->counter(*loop)) + (sign > 0 ? 0 : lowest_product(factor, *loop));
  }
  return Polynomial::invalid();
}

}  // namespace lightir
