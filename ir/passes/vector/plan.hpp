// How a loop, with all the loops in it, is to run several of its iterations in lockstep, one in each lane.
//
// A value is uniform if it is the same in all lanes, and then stays scalar. So does a branch on it. Where lanes may
// part ways, the blocks up to where they meet again run one after another under masks. An inner loop that lanes leave
// at different times runs until the last has left. Vectorising an outer loop so strip-mines it and moves the strip
// innermost, through any imperfect nest, and several vectors side by side (parts) unroll and jam it.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string_view>
#include <vector>

#include "ir/analysis/dependence.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/vector/reduction.hpp"

namespace lightir {

/// A block of a loop, or a whole loop in it.
struct Step {
  BasicBlock* block;
  const Loop* inner;
  /// Whether it lies between a branch on which lanes part and the block where they meet.
  bool is_divergent = false;
};

struct LaneAccess {
  enum Kind : uint8_t { uniform, consecutive, reversed, scattered };
  Kind kind;
  /// Of the first lane, without the index.
  Polynomial address;
  Polynomial stride;
  /// For a gather or scatter: a value that differs among the lanes, and its factor.
  Symbol index = 0;
  int64_t index_scale = 0;
  bool needs_mask = false;
};

struct VectorPlan {
  VectorPlan(const Loop& loop, Evolution& evolution) : loop(loop), evolution(evolution), requirements(evolution) {}

  const Loop& loop;
  Evolution& evolution;
  const CountedExit* exit = nullptr;
  Requirements requirements;
  Features features;
  unsigned lanes = 0;
  unsigned parts = 1;
  /// Whether it may leave early, on a test of what it reads. Such a loop writes nothing.
  bool is_search = false;
  /// Whether doing an iteration twice does no harm.
  bool is_idempotent = false;

  std::vector<Reduction> reductions;
  absl::flat_hash_map<const Loop*, std::vector<Step>> steps;
  absl::flat_hash_map<const Instruction*, LaneAccess> accesses;
  /// Instructions that differ among lanes, and the blocks whose branches do.
  absl::flat_hash_set<const Value*> varying;
  /// The varying instructions that become vectors. The others only serve addresses and counting.
  absl::flat_hash_set<const Value*> widened;
  /// Recurrences that must keep their order, with all that follows from them. Nothing else needs those values, so they
  /// run for one lane after another at the end of the body. The header's phis come first.
  std::vector<Instruction*> serial;
  /// Blocks that some lanes may skip.
  absl::flat_hash_set<const BasicBlock*> masked;

  bool varies(const Value* value) const { return varying.contains(value); }
  /// Whether it is the same in all lanes.
  bool is_uniform(const Polynomial& polynomial) const;
  /// The exit of an inner loop whose test varies although its count does not, or null.
  const CountedExit* uniform_count(const Loop& inner) const;
};

/// An empty text if the loop can be vectorised, and else what stands in the way. The inner loops are closed.
using Obstacle = std::string_view;

/// Fills in the steps, and what varies and is masked.
Obstacle find_divergence(VectorPlan& plan);
/// Fills in the whole plan. The evolution is focused on the loop.
Obstacle make_plan(VectorPlan& plan, AliasAnalysis& aliases, const PassContext& context);

/// Estimates for one run of the loop, in issue slots.
struct PlanCost {
  double scalar, vector;
};
PlanCost estimate_cost(const VectorPlan& plan);
unsigned choose_parts(const VectorPlan& plan, int level);
/// How many iterations a loop is taken to run.
double expected_trips(const Loop& loop, Evolution& evolution);

/// Builds the vector loops before the loop, which stays for what they leave over. A `thorough` job follows the loop of
/// several parts with one of a single part.
void widen_loop(const VectorPlan& plan, bool thorough);

}  // namespace lightir
