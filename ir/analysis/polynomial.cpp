#include "ir/analysis/polynomial.hpp"

#include <algorithm>
#include <functional>

namespace lightir {

Polynomial Polynomial::of_symbol(Symbol symbol) { return symbol ? of_term({{symbol, 0, 0}, 1}) : invalid(); }

Polynomial Polynomial::of_term(const Term& term) {
  Polynomial result;
  result.add_term(term);
  return result;
}

Polynomial Polynomial::invalid() {
  Polynomial result;
  result.valid_ = false;
  return result;
}

// The lowest integer is refused as a coefficient too, so that every coefficient has a negation.
void Polynomial::add_term(const Term& term) {
  const auto accumulate = [&](int64_t& sum) {
    if (__builtin_add_overflow(sum, term.coefficient, &sum) || sum == INT64_MIN) valid_ = false;
  };
  if (term.coefficient == 0) return;
  if (term.factors[0] == 0) return accumulate(constant_);
  Term* const end = terms_.data() + size_;
  Term* place = std::find_if(terms_.data(), end, [&](const Term& other) { return other.factors >= term.factors; });
  if (place != end && place->factors == term.factors) {
    accumulate(place->coefficient);
    if (place->coefficient != 0) return;
    std::copy(place + 1, end, place);
    --size_;
  } else if (size_ == terms_.size() || term.coefficient == INT64_MIN) {
    valid_ = false;
  } else {
    std::copy_backward(place, end, end + 1);
    *place = term;
    ++size_;
  }
}

Polynomial& Polynomial::add_multiple(const Polynomial& other, int64_t factor) {
  const auto add_scaled = [&](Term term) {
    if (__builtin_mul_overflow(term.coefficient, factor, &term.coefficient)) valid_ = false;
    add_term(term);
  };
  valid_ &= other.valid_;
  add_scaled({{}, other.constant_});
  for (const Term& term : other.terms()) add_scaled(term);
  return *this;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  result.valid_ = right.valid_;
  result.add_multiple(left, right.constant_);
  for (const Term& second : right.terms()) {
    const auto add_product = [&](Term term) {
      const unsigned degree = term.degree();
      if (degree + second.degree() > Term::max_degree ||
          __builtin_mul_overflow(term.coefficient, second.coefficient, &term.coefficient)) {
        result.valid_ = false;
        return;
      }
      std::ranges::copy(second.symbols(), term.factors.begin() + degree);
      std::ranges::sort(term.factors, std::greater());
      result.add_term(term);
    };
    add_product({{}, left.constant_});
    for (const Term& first : left.terms()) add_product(first);
  }
  return result;
}

Polynomial Polynomial::factor_of(Symbol symbol) const {
  Polynomial result;
  result.valid_ = valid_;
  for (Term term : terms()) {
    const auto power = std::ranges::count(term.symbols(), symbol);
    if (power == 0) continue;
    if (power > 1) return invalid();
    *std::remove(term.factors.begin(), term.factors.end(), symbol) = 0;
    result.add_term(term);
  }
  return result;
}

Polynomial Polynomial::without(Symbol symbol) const {
  Polynomial result(constant_);
  result.valid_ = valid_;
  for (const Term& term : terms()) {
    if (std::ranges::count(term.symbols(), symbol) == 0) result.terms_[result.size_++] = term;
  }
  return result;
}

Polynomial Polynomial::without_constant() const {
  Polynomial result = *this;
  result.constant_ = 0;
  return result;
}

Polynomial Polynomial::divided_by(int64_t divisor) const {
  if (!valid_ || divisor == 0 || constant_ == INT64_MIN || constant_ % divisor != 0) return invalid();
  Polynomial result(constant_ / divisor);
  for (const Term& term : terms()) {
    if (term.coefficient % divisor != 0) return invalid();
    result.terms_[result.size_++] = {term.factors, term.coefficient / divisor};
  }
  return result;
}

bool Polynomial::operator==(const Polynomial& other) const {
  return valid_ && other.valid_ && constant_ == other.constant_ && std::ranges::equal(terms(), other.terms());
}

}  // namespace lightir
