#pragma once

#include <optional>
#include <vector>

#include "ir/analysis/loops.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

/// A header's phi into which the iterations fold values, in an order that does not matter. Each lane can keep its own.
struct Reduction {
  PhiInst* phi;
  /// The `reduce_` intrinsic for its operation.
  Intrinsic kind = Intrinsic::none;
  /// For a sum by Horner's rule: the phi's one user, which multiplies it by `factor`.
  Instruction* scaling = nullptr;
  uint64_t factor = 1;
  /// The instructions that hold partial results, the phi first.
  std::vector<Instruction*> chain;

  /// The lanes' first values, such that `combine` of them gives `start`.
  std::vector<Value*> spread(Inserter& inserter, Value* start, unsigned lanes, unsigned parts) const;
  Value* combine(Inserter& inserter, std::vector<Value*> parts) const;
  uint64_t factor_to_the(unsigned exponent) const;
};

std::optional<Reduction> find_reduction(PhiInst& phi, const Loop& loop);

/// The operation of a `reduce_` intrinsic on two values, and the value that it leaves the other unchanged with.
Value* apply_reduction(Inserter& inserter, Intrinsic kind, Value* left, Value* right);
Constant* reduction_identity(Intrinsic kind, Type* type);

}  // namespace lightir
