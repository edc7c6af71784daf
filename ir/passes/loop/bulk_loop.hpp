#pragma once

#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

/// Builds loops that each do several iterations of a counted loop at a time, one after another, before it. The loop
/// itself does what they leave over. For each of them, call `begin_loop`, `end_body` and `end_loop`; then `finish`.
class BulkLoops {
 public:
  /// The loop is closed, if it has only one exit.
  BulkLoops(const Loop& loop, const CountedExit& exit, Evolution& evolution);

  /// Skips all that follows unless there are so many iterations and the requirements are met.
  void require(const Requirements& requirements, unsigned iterations);

  /// Returns an inserter for the body. An `overlapping` loop leaves nothing over, if there is a whole chunk at all: its
  /// last chunk does some iterations again.
  Inserter begin_loop(unsigned chunk, bool overlapping = false);
  /// The number of the chunk's first iteration, as an i64.
  Value* iteration() const { return iteration_; }
  /// For what is done once, before the new loop.
  Inserter preheader() const { return Inserter(preheader_->get_terminator()); }
  /// New blocks go before this one.
  BasicBlock* position() const { return after_; }
  BasicBlock* new_block() const { return BasicBlock::create(*after_->get_parent(), after_); }
  /// The values of the original header's phis on entry to the new loop, and to the first.
  const std::vector<Value*>& values() const { return values_; }
  const std::vector<Value*>& starts() const { return prefix_.starts(); }
  /// A phi of the new header. The caller adds its entry for the latch.
  PhiInst* carry(Value* start) const;
  /// Hands the current chunk and all the rest to the original loop if the condition holds. All phis have formulas.
  void give_up_if(Inserter& inserter, Value* condition);
  /// Ends the latch, and moves the inserter behind the loop.
  void end_body(Inserter& inserter);
  /// `values` has what the header's phis have become. Entries for those with a formula are not read.
  void end_loop(Inserter& inserter, ArrayView<Value*> values);

  void finish();

  /// Whether the value of a header's phi follows from the number of the iteration.
  static bool has_formula(PhiInst& phi, const Loop& loop);

 private:
  /// `values` with those that have a formula set for an iteration.
  std::vector<Value*> values_at(Inserter& inserter, Value* iteration, std::vector<Value*> values) const;

  struct Formula {
    std::optional<Induction> induction;
    std::optional<ShiftRecurrence> shift;
  };

  const Loop& loop_;
  Evolution& evolution_;
  const bool can_finish_;
  Value* total_;
  LoopPrefix prefix_;
  std::vector<Formula> formulas_;
  std::vector<Value*> values_;
  BasicBlock* current_;
  Value* done_;

  // Of the loop under construction.
  BasicBlock* preheader_ = nullptr;
  BasicBlock* header_ = nullptr;
  BasicBlock* after_ = nullptr;
  BasicBlock* join_ = nullptr;
  PhiInst* counter_ = nullptr;
  Value* iteration_ = nullptr;
  Value* end_ = nullptr;
  unsigned chunk_ = 0;
  bool is_first_ = true;
};

}  // namespace lightir
