// Keeps a memory location that a loop writes in a register for the length of the loop.
#pragma once

#include <vector>

#include "ir/analysis/alias.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/ssa_updater.hpp"

namespace lightir {

/// An invariant address that the loop stores to.
struct LoopVariable {
  MemoryAccess memory;
  Type* type;
  uint64_t alignment;
  /// Its loads and stores, in the order of the blocks.
  std::vector<Instruction*> accesses;
  /// Other loads and stores that may touch it.
  std::vector<Instruction*> conflicts;
  bool is_surely_stored = false;
  /// Whether it can be read before the loop.
  bool is_readable = false;
};

/// Those that no call may touch. The loop's exits are dedicated.
std::vector<LoopVariable> find_loop_variables(const Loop& loop, const DominatorTree& dominators,
                                              AliasAnalysis& aliases);

/// Replaces the accesses by SSA values that start as `initial`. Returns the value at the start of each exit block.
std::vector<Value*> replace_accesses(const LoopVariable& variable, const Loop& loop, Value* initial,
                                     ArrayView<BasicBlock*> exits, SsaUpdater& updater);
LoadInst* load_variable(const LoopVariable& variable, Instruction* position);
StoreInst* store_variable(const LoopVariable& variable, Value* value, Instruction* position);

}  // namespace lightir
