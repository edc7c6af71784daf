#pragma once

#include <deque>
#include <vector>

#include "ir/analysis/dominators.hpp"

namespace lightir {

class LoopForest;

/// A natural loop: a header, and the blocks that reach one of its back edges without passing it.
struct Loop {
  BasicBlock* header = nullptr;
  Loop* parent = nullptr;
  std::vector<Loop*> children;  // In program order.
  unsigned depth = 1;
  unsigned id = 0;  // Its place in LoopForest::loops.
  /// Those of inner loops too, each loop's together. The header is first, and only back edges lead backward
  /// (unless the graph is irreducible).
  ArrayView<BasicBlock*> blocks;
  const LoopForest* forest = nullptr;

  bool is_innermost() const { return children.empty(); }
  inline bool contains(const BasicBlock* block) const;
  bool contains(const Loop* other) const { return other && contains(other->header); }
  /// Whether the value is made outside the loop.
  bool is_invariant(const Value* value) const {
    return !value->is<Instruction>() || !contains(value->as<Instruction>()->get_parent());
  }
  /// The source of the only edge into the loop, if that is also its only edge.
  BasicBlock* preheader() const;
  /// The source of the only back edge.
  BasicBlock* latch() const;
};

/// A snapshot of a function's loops: blocks made later are in none.
class LoopForest {
 public:
  LoopForest(const Function& function, const DominatorTree& dominators);
  LoopForest(const LoopForest&) = delete;

  /// Each loop before those inside it.
  const std::vector<Loop*>& loops() const { return loops_; }
  /// The innermost loop round a block, or null.
  Loop* loop_of(const BasicBlock* block) const {
    return block->id() < loop_of_.size() ? loop_of_[block->id()] : nullptr;
  }
  unsigned depth(const BasicBlock* block) const { return loop_of(block) ? loop_of(block)->depth : 0; }
  bool is_header(const BasicBlock* block) const { return loop_of(block) && loop_of(block)->header == block; }

  /// The reachable blocks in a reverse postorder that keeps each loop together.
  const std::vector<BasicBlock*>& order() const { return order_; }
  /// A block's place in that order, or past its end.
  uint32_t position(const BasicBlock* block) const {
    return block->id() < position_.size() ? position_[block->id()] : UINT32_MAX;
  }

 private:
  void find_loops(const DominatorTree& dominators);
  void arrange(const DominatorTree& dominators);

  std::deque<Loop> storage_;
  std::vector<Loop*> loops_;
  std::vector<Loop*> loop_of_;
  std::vector<BasicBlock*> order_;
  std::vector<uint32_t> position_;
};

inline bool Loop::contains(const BasicBlock* block) const {
  return forest->position(block) - static_cast<uint32_t>(blocks.data() - forest->order().data()) < blocks.size();
}

}  // namespace lightir
