#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "ir/analysis/requirements.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

/// Turns polynomials back into instructions, in wrapping i64 arithmetic. It reuses what it has made, so the inserter
/// may only move to points that those dominate.
class Expander {
 public:
  Expander(Evolution& evolution, Inserter& inserter) : evolution_(evolution), inserter_(inserter) {}

  /// Gives the value of a counter, or of what else cannot be used as it stands. Null means the usual.
  std::function<Value*(const Evolution::Meaning&)> stand_in;

  Value* integer(const Polynomial& polynomial);
  Value* address(const Polynomial& polynomial);
  /// As either, cut to the type.
  Value* value(const Polynomial& polynomial, Type* type);
  /// The back edges that are taken before the exit, and that plus one.
  Value* count(const CountedExit& exit);
  Value* iterations(const CountedExit& exit);
  /// An i1 that says whether they are all met.
  Value* check(const Requirements& requirements);

 private:
  Value* original(Symbol symbol);
  Value* integer(Symbol symbol);
  Value* product(const Term& term);

  Evolution& evolution_;
  Inserter& inserter_;
  std::vector<std::pair<Symbol, Value*>> made_;
};

/// What an induction is after some more iterations (an i64) than when it was `from`.
Value* advance(Inserter& inserter, const Induction& induction, Value* from, Value* iterations);
/// The same, where `start` and `iterations` may also be vectors of one shape.
Value* advance(Inserter& inserter, const ShiftRecurrence& recurrence, Value* from, Value* iterations);

/// smin, smax, umin or umax, folded if it can be.
Value* extremum(Inserter& inserter, Intrinsic which, Value* left, Value* right);

}  // namespace lightir
