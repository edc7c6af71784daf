#pragma once

#include <vector>

#include "ir/core/module.hpp"

namespace lightir {

/// Gives the uses of a variable with several definitions the right one, adding phis where they meet. It needs no
/// dominator tree, only a complete graph, and costs as much as the blocks between the uses and the definitions.
/// One updater serves any number of variables in turn, and blocks may be added between them.
class SsaUpdater {
 public:
  explicit SsaUpdater(Function& function) : function_(function) {}

  /// Starts on a new variable.
  void reset(Type* type);
  /// The variable holds `value` at the end of `block`. All definitions come before the first query.
  void define(BasicBlock* block, Value* value);
  /// Undef where no definition reaches.
  Value* value_at_end(BasicBlock* block);
  /// Before any definition in the block itself.
  Value* value_at_start(BasicBlock* block);
  /// Sets a use to the value at the start of its block, or for a phi, at the end of the incoming block.
  void rewrite(Operand& use);
  /// Rewrites every use of `original` but those that follow it in its own block. Call `define` for it and its copies
  /// first; uses that follow a copy in the copy's block name the copy already.
  void rewrite_uses(Instruction* original);
  /// How many blocks all searches so far have passed, for a caller with a budget.
  size_t work() const { return work_; }

 private:
  struct Slot {
    uint32_t variable = 0;  // The slot is empty unless this is the current one.
    bool entered = false;
    Value* at_start = nullptr;
    Value* at_end = nullptr;
  };
  Slot& slot(const BasicBlock* block);
  void search_from(BasicBlock* start);
  void merge_predecessors(BasicBlock* block);
  void place_phi(BasicBlock* block);
  void remove_trivial_phis();

  Function& function_;
  Type* type_ = nullptr;
  uint32_t variable_ = 0;
  size_t work_ = 0;
  std::vector<Slot> slots_;
  std::vector<BasicBlock*> visited_;
  std::vector<PhiInst*> placed_;
};

}  // namespace lightir
