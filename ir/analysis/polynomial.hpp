#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ir/support/array_view.hpp"

namespace lightir {

/// An unknown of a polynomial. The Evolution that made it knows what it stands for. 0 is none.
using Symbol = uint16_t;

/// A coefficient times up to three symbols.
struct Term {
  static constexpr unsigned max_degree = 3;
  /// In descending order, then zeros.
  std::array<Symbol, max_degree> factors;
  int64_t coefficient;

  unsigned degree() const { return (factors[0] != 0) + (factors[1] != 0) + (factors[2] != 0); }
  ArrayView<Symbol> symbols() const { return {factors.data(), degree()}; }
  bool operator==(const Term&) const = default;
};

/// A small polynomial over the integers. One that would outgrow its room, or overflow a coefficient, is invalid, and
/// so is all that is computed from it.
class Polynomial {
 public:
  Polynomial(int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  static Polynomial of_symbol(Symbol symbol);
  static Polynomial of_term(const Term& term);
  static Polynomial invalid();

  bool is_valid() const { return valid_; }
  bool is_constant() const { return valid_ && size_ == 0; }
  bool is(int64_t constant) const { return is_constant() && constant_ == constant; }
  int64_t constant() const { return constant_; }
  /// All but the constant, in a fixed order.
  ArrayView<Term> terms() const { return {terms_.data(), size_}; }

  /// For `rest + factor * symbol`: the factor, which is invalid if the symbol is squared, and the rest.
  Polynomial factor_of(Symbol symbol) const;
  Polynomial without(Symbol symbol) const;
  Polynomial without_constant() const;
  Polynomial substituted(Symbol symbol, const Polynomial& value) const {
    return without(symbol) + factor_of(symbol) * value;
  }
  /// Invalid unless every coefficient is a multiple of the divisor.
  Polynomial divided_by(int64_t divisor) const;

  template <typename Test>
  bool any_symbol(Test test) const {
    for (const Term& term : terms()) {
      for (const Symbol symbol : term.symbols()) {
        if (test(symbol)) return true;
      }
    }
    return false;
  }

  friend Polynomial operator+(Polynomial left, const Polynomial& right) { return left.add_multiple(right, 1); }
  friend Polynomial operator-(Polynomial left, const Polynomial& right) { return left.add_multiple(right, -1); }
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  Polynomial operator-() const { return Polynomial() - *this; }
  /// An invalid polynomial equals nothing.
  bool operator==(const Polynomial& other) const;

 private:
  Polynomial& add_multiple(const Polynomial& other, int64_t factor);
  void add_term(const Term& term);

  int64_t constant_;
  uint8_t size_ = 0;
  bool valid_ = true;
  std::array<Term, 8> terms_;
};

}  // namespace lightir
