// Questions about a loop's shape and worth.
//
// In normal form (see normalize.cpp) a loop has a preheader, one latch, and exit blocks that only it enters. A pass
// skips any loop that lacks what it needs. It takes one snapshot of the loops and, if it edits the graph, changes only
// loops that share no block, so that nothing is analysed twice.
#pragma once

#include <functional>
#include <vector>

#include "ir/analysis/evolution.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

/// Loops that hold more levels than this are left alone, which keeps the work on deep nests linear.
inline constexpr unsigned max_nest_height = 6;

/// The loops with a preheader and one latch that hold at most `height` levels, their own included; outer ones first.
std::vector<const Loop*> simple_loops(const LoopForest& forest, unsigned height = max_nest_height);
/// The innermost of them that are worth making larger.
std::vector<const Loop*> hot_inner_loops(PassContext& context);

/// Each block outside the loop that it branches to, once.
std::vector<BasicBlock*> exit_blocks(const Loop& loop);
bool is_dedicated_exit(const BasicBlock* exit, const Loop& loop);
bool is_exiting(const BasicBlock* block, const Loop& loop);
/// The block that all its exits lead to, if nothing else does.
BasicBlock* common_exit(const Loop& loop);
/// The loop's exit block, if its only way out is the latch's branch to a block with no other predecessor.
BasicBlock* only_exit(const Loop& loop);
/// That exit's count, if it decides alone.
const CountedExit* only_counted_exit(const Loop& loop, Evolution& evolution);

/// Whether each cycle in it is a natural loop, so that its blocks are in topological order.
bool is_reducible(const Loop& loop);
bool has_induction(const Loop& loop);
/// Whether it and all loops in it are counted.
bool surely_ends(const Loop& loop, Evolution& evolution);

/// Calls `visit(instruction, is_certain)` in the order of the blocks, where an instruction is certain if entering the
/// loop guarantees that it runs. The visitor may move or erase it.
void visit_with_certainty(const Loop& loop, const DominatorTree& dominators,
                          const std::function<void(Instruction&, bool)>& visit);

/// The instructions that are likely to generate code, or more than `limit` if the loop is larger or cannot be copied.
unsigned copy_size(const Loop& loop, unsigned limit);
unsigned code_size(const Instruction& instruction);

template <typename Test>
bool any_instruction(const Loop& loop, Test test) {
  for (BasicBlock* block : loop.blocks) {
    for (Instruction& instruction : block->get_instructions()) {
      if (test(instruction)) return true;
    }
  }
  return false;
}
bool has_side_effects(const Loop& loop);
/// Of anything but an intrinsic that is plain arithmetic.
bool has_calls(const Loop& loop);
/// Where a use takes place: for a phi, in the incoming block.
BasicBlock* block_of_use(const Operand& use);
bool is_used_outside(const Instruction& instruction, const Loop& loop);

/// Whether branch weights say that the loop is hardly ever entered, or that it runs only a few times.
bool is_rarely_run(const Loop& loop, const DominatorTree& dominators);
void mark_as_short(BasicBlock* latch, const BasicBlock* header);
/// Of a conditional branch.
void mark_as_likely_true(Instruction* branch);

/// For --remarks.
void remark_on(const Loop& loop, PassContext& context, bool applied, std::string_view text);

}  // namespace lightir
