#pragma once

#include <utility>
#include <vector>

#include "ir/analysis/evolution.hpp"

namespace lightir {

/// What a transformation of the evolution's scope needs but cannot prove, to be checked in the scope's preheader.
class Requirements {
 public:
  explicit Requirements(Evolution& evolution) : evolution_(&evolution) {}

  /// Demands that one of the polynomials is not negative. False if they vary in the scope or are all surely negative.
  bool require_any(ArrayView<Polynomial> choices);
  bool require(const Polynomial& polynomial) { return require_any({polynomial}); }

  /// Bounds over all iterations of the scope's loops, but for `except`, whose counter stays. Invalid where there are
  /// none. They may rest on new requirements, such as that a stride is positive.
  Polynomial lowest(Polynomial polynomial, const Loop* except = nullptr);
  Polynomial highest(const Polynomial& polynomial, const Loop* except = nullptr) {
    return -lowest(-polynomial, except);
  }
  /// 1 if it is never negative, -1 if never positive, and 0 if neither can be had.
  int sign_of(const Polynomial& factor, const Loop& loop);

  bool empty() const { return clauses_.empty(); }
  const std::vector<std::vector<Polynomial>>& clauses() const { return clauses_; }
  /// Symbols whose magnitude must be within so many bits, for the clauses to be evaluated without overflow.
  const std::vector<std::pair<Symbol, unsigned>>& limits() const { return limits_; }

 private:
  bool limit_terms(const Polynomial& polynomial);
  void add_clause(const std::vector<Polynomial>& clause);
  Polynomial lowest_product(const Polynomial& negative_factor, const Loop& loop);

  Evolution* evolution_;
  std::vector<std::vector<Polynomial>> clauses_;
  std::vector<std::pair<Symbol, unsigned>> limits_;
};

}  // namespace lightir
