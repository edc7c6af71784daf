#pragma once

#include <cstdint>
#include <vector>

#include "ir/core/function.hpp"

namespace lightir {

/// The blocks that the entry reaches, each before its successors except along back edges.
std::vector<BasicBlock*> reverse_postorder(const Function& function);

/// A snapshot: blocks made later count as unreachable.
class DominatorTree {
 public:
  explicit DominatorTree(const Function& function);

  const std::vector<BasicBlock*>& reverse_postorder() const { return reverse_postorder_; }
  /// The tree in preorder. Children follow in reverse postorder, so this also has each block before its successors,
  /// except along the back edges of a reducible graph.
  const std::vector<BasicBlock*>& preorder() const { return preorder_; }

  bool is_reachable(const BasicBlock* block) const { return block->id() < nodes_.size() && node(block).last; }
  /// These take reachable blocks. The entry's parent is null.
  BasicBlock* parent(const BasicBlock* block) const { return node(block).parent; }
  unsigned depth(const BasicBlock* block) const { return node(block).depth; }
  unsigned reverse_postorder_index(const BasicBlock* block) const { return node(block).order; }
  /// A block's subtree is `preorder()[preorder_index, subtree_end)`.
  unsigned preorder_index(const BasicBlock* block) const { return node(block).first; }
  unsigned subtree_end(const BasicBlock* block) const { return node(block).last; }
  BasicBlock* common_dominator(BasicBlock* a, BasicBlock* b) const;

  /// In constant time. A block dominates itself; an unreachable one dominates nothing, and everything dominates it.
  bool dominates(const BasicBlock* a, const BasicBlock* b) const {
    if (!is_reachable(b)) return true;
    return is_reachable(a) && node(a).first <= node(b).first && node(b).first < node(a).last;
  }

  template <typename Visit>
  void for_each_child(const BasicBlock* block, Visit visit) const {
    for (unsigned i = node(block).first + 1; i < node(block).last; i = node(preorder_[i]).last) visit(preorder_[i]);
  }

 private:
  struct Node {
    BasicBlock* parent = nullptr;
    uint32_t first = 0, last = 0, depth = 0, order = 0;
  };
  const Node& node(const BasicBlock* block) const { return nodes_[block->id()]; }

  std::vector<Node> nodes_;
  std::vector<BasicBlock*> reverse_postorder_;
  std::vector<BasicBlock*> preorder_;
};

}  // namespace lightir
