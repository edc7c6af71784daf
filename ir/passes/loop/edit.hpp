// Edits of whole loops. They take loops in normal form, and leave the snapshot right for the loop itself and for all
// that share no block with it.
#pragma once

#include <functional>
#include <vector>

#include "ir/core/inserter.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/clone.hpp"
#include "ir/passes/utilities/ssa_updater.hpp"

namespace lightir {

/// One editor serves a whole pass.
class LoopEditor {
 public:
  LoopEditor(Function& function, const DominatorTree& dominators) : dominators_(dominators), updater_(function) {}

  /// Makes each use outside the loop go through a phi in an exit block. False if an exit block is shared.
  bool close(const Loop& loop);
  /// Copies a closed loop, and runs the copy unless `condition` holds. Returns the branch that chooses.
  Instruction* version(const Loop& loop, Value* condition);
  /// Copies the blocks with these values in place of the header's phis, or with phis of their own if there are none.
  /// The copy's latch goes back to the copy's header. The exit blocks' phis are not told.
  void copy_body(const Loop& loop, ArrayView<Value*> phi_values, BasicBlock* position);
  /// Gives the phis of the exit blocks entries for the last copy.
  void connect_exits(const Loop& loop);
  /// From the loop to its last copy.
  const ValueMap& copies() const { return copies_; }
  /// What the header's phis would be after the last copy.
  std::vector<Value*> next_values(const Loop& loop) const;

 private:
  void close_value(Instruction& value, const Loop& loop, ArrayView<BasicBlock*> exits);

  const DominatorTree& dominators_;
  SsaUpdater updater_;
  ValueMap copies_;
};

/// Lets new code before a closed loop do its first iterations, or all of them.
class LoopPrefix {
 public:
  /// The old preheader loses its branch, and is where the new code starts.
  explicit LoopPrefix(const Loop& loop);

  BasicBlock* entry() const { return entry_; }
  /// The values with which the header's phis started.
  const std::vector<Value*>& starts() const { return starts_; }
  /// The new preheader.
  BasicBlock* resumption() const { return resumption_; }
  BasicBlock* new_block() const { return BasicBlock::create(*entry_->get_parent(), resumption_); }

  /// Tells the header's phis of an edge from `source` to the resumption.
  void resume_from(BasicBlock* source, ArrayView<Value*> values);
  /// For a loop with only one exit: ends the inserter's block by leaving if `finished`, and else resuming. `last` gives
  /// what a value of the loop was in the last iteration.
  void finish_or_resume(Inserter& inserter, Value* finished, ArrayView<Value*> values,
                        const std::function<Value*(Value*)>& last);

 private:
  const Loop& loop_;
  BasicBlock* entry_;
  BasicBlock* resumption_;
  std::vector<Value*> starts_;
  std::vector<PhiInst*> merges_;
};

/// An i64 phi that starts at 0. `count_up_to` ends the inserter's block as a latch that goes on while it is below
/// `total`.
PhiInst* add_counter(BasicBlock* header, BasicBlock* preheader);
void count_up_to(Inserter& inserter, PhiInst* counter, Value* total, BasicBlock* exit, int64_t step = 1);

/// Makes a run of instructions in one block, whose results have no later use, happen only if `condition` holds.
void make_conditional(Instruction* first, Instruction* last, Value* condition);

/// Erases a block's terminator, and returns an inserter for a new one.
Inserter reopen(BasicBlock* block);

}  // namespace lightir
