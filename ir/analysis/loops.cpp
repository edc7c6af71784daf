#include "ir/analysis/loops.hpp"

#include <ranges>

namespace lightir {

namespace {

/// The source of the only edge into the header from inside the loop, or from outside it.
BasicBlock* only_predecessor(const Loop& loop, bool inside) {
  BasicBlock* found = nullptr;
  for (BasicBlock* predecessor : loop.header->predecessors()) {
    if (loop.contains(predecessor) == inside && std::exchange(found, predecessor)) return nullptr;
  }
  return found;
}

}  // namespace

BasicBlock* Loop::preheader() const {
  BasicBlock* block = only_predecessor(*this, false);
  return block && block->get_terminator()->is_br() && block->get_terminator()->successor_count() == 1 ? block : nullptr;
}

BasicBlock* Loop::latch() const { return only_predecessor(*this, true); }

LoopForest::LoopForest(const Function& function, const DominatorTree& dominators)
    : loop_of_(function.block_count()), position_(function.block_count(), UINT32_MAX) {
  find_loops(dominators);
  arrange(dominators);
}

/// Inner headers come first. Each walks backward from its back edges, and steps over a finished loop at its header.
void LoopForest::find_loops(const DominatorTree& dominators) {
  std::vector<BasicBlock*> pending;
  std::vector<Loop*> outermost;  // A union-find forest, by provisional id.
  const auto find_outermost = [&](Loop* loop) {
    while (outermost[loop->id] != loop) loop = outermost[loop->id] = outermost[outermost[loop->id]->id];
    return loop;
  };
  for (BasicBlock* header : std::views::reverse(dominators.reverse_postorder())) {
    const auto push_predecessors = [&](const BasicBlock* block) {
      for (BasicBlock* predecessor : block->predecessors()) {
        if (dominators.is_reachable(predecessor) && dominators.dominates(header, predecessor))
          pending.push_back(predecessor);
      }
    };
    push_predecessors(header);
    if (pending.empty()) continue;

    Loop* loop =
        &storage_.emplace_back(Loop{.header = header, .id = static_cast<unsigned>(outermost.size()), .forest = this});
    outermost.push_back(loop);
    loop_of_[header->id()] = loop;
    while (!pending.empty()) {
      const BasicBlock* block = pending.back();
      pending.pop_back();
      if (!loop_of_[block->id()]) {
        loop_of_[block->id()] = loop;
        push_predecessors(block);
      } else if (Loop* inner = find_outermost(loop_of_[block->id()]); inner != loop) {
        inner->parent = outermost[inner->id] = loop;
        push_predecessors(inner->header);
      }
    }
  }
}

/// Gives each loop a range of the order, which its blocks and inner loops fill in reverse postorder.
void LoopForest::arrange(const DominatorTree& dominators) {
  const std::vector<BasicBlock*>& blocks = dominators.reverse_postorder();
  std::vector<uint32_t> sizes(storage_.size());
  for (const BasicBlock* block : blocks) {
    if (const Loop* loop = loop_of(block)) ++sizes[loop->id];
  }
  for (const Loop& loop : storage_) {
    if (loop.parent) sizes[loop.parent->id] += sizes[loop.id];
  }

  order_.resize(blocks.size());
  std::vector<uint32_t> next_in_loop(storage_.size());
  uint32_t next_outside = 0;
  const auto next_in = [&](const Loop* loop) -> uint32_t& { return loop ? next_in_loop[loop->id] : next_outside; };
  for (BasicBlock* block : blocks) {
    Loop* loop = loop_of(block);
    if (is_header(block)) {
      next_in(loop) = next_in(loop->parent);
      next_in(loop->parent) += sizes[loop->id];
      loop->blocks = ArrayView<BasicBlock*>(&order_[next_in(loop)], sizes[loop->id]);
    }
    position_[block->id()] = next_in(loop)++;
    order_[position_[block->id()]] = block;
  }

  for (const BasicBlock* block : order_) {
    if (!is_header(block)) continue;
    Loop* loop = loop_of(block);
    loop->id = loops_.size();
    loops_.push_back(loop);
    if (!loop->parent) continue;
    loop->depth = loop->parent->depth + 1;
    loop->parent->children.push_back(loop);
  }
}

}  // namespace lightir
