// Dominators by the semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems"):
// semidominators as Lengauer and Tarjan find them, then each parent as a nearest common ancestor in the tree so far.
#include "ir/analysis/dominators.hpp"

#include <algorithm>

namespace lightir {

namespace {

/// A depth-first search. Later successors go first, so that reverse postorder lists them in their own order.
template <typename Enter, typename Leave>
void depth_first(const Function& function, Enter enter, Leave leave) {
  struct Frame {
    BasicBlock* block;
    unsigned remaining;
  };
  std::vector<Frame> stack;
  stack.reserve(function.get_num_basic_blocks());
  const auto visit = [&](BasicBlock* block, BasicBlock* from) {
    if (enter(block, from)) stack.push_back({block, block->empty() ? 0 : block->get_terminator()->successor_count()});
  };
  visit(function.get_entry_block(), nullptr);
  while (!stack.empty()) {
    Frame& top = stack.back();
    if (top.remaining) {
      visit(top.block->get_terminator()->successor(--top.remaining), top.block);
    } else {
      leave(top.block);
      stack.pop_back();
    }
  }
}

/// A block, known by its number in the search. Number 0 is no block.
struct Vertex {
  BasicBlock* block;
  uint32_t dominator;  // At first the parent in the search.
  uint32_t ancestor;   // In the forest of finished vertices, with paths compressed.
  uint32_t semidominator;
  uint32_t least;  // The least semidominator on the compressed path.
};

uint32_t least_on_path(std::vector<Vertex>& vertices, uint32_t start, uint32_t finished, std::vector<uint32_t>& path) {
  uint32_t top = start;
  for (; vertices[top].ancestor >= finished; top = vertices[top].ancestor) path.push_back(top);
  for (; !path.empty(); path.pop_back()) {
    Vertex& vertex = vertices[path.back()];
    vertex.least = std::min(vertex.least, vertices[top].least);
    vertex.ancestor = vertices[top].ancestor;
    top = path.back();
  }
  return vertices[start].least;
}

void find_dominators(std::vector<Vertex>& vertices, const std::vector<uint32_t>& numbers) {
  std::vector<uint32_t> path;
  for (uint32_t number = vertices.size() - 1; number > 1; --number) {
    uint32_t least = number;
    for (const BasicBlock* predecessor : vertices[number].block->predecessors()) {
      const uint32_t from = numbers[predecessor->id()];
      if (from) least = std::min(least, from <= number ? from : least_on_path(vertices, from, number + 1, path));
    }
    vertices[number].semidominator = vertices[number].least = least;
  }
  for (uint32_t number = 2; number < vertices.size(); ++number) {
    Vertex& vertex = vertices[number];
    while (vertex.dominator > vertex.semidominator) vertex.dominator = vertices[vertex.dominator].dominator;
  }
}

}  // namespace

std::vector<BasicBlock*> reverse_postorder(const Function& function) {
  std::vector<uint8_t> seen(function.block_count());
  std::vector<BasicBlock*> order;
  order.reserve(function.get_num_basic_blocks());
  depth_first(
      function, [&](const BasicBlock* block, BasicBlock*) { return !std::exchange(seen[block->id()], 1); },
      [&](BasicBlock* block) { order.push_back(block); });
  std::ranges::reverse(order);
  return order;
}

DominatorTree::DominatorTree(const Function& function) : nodes_(function.block_count()) {
  std::vector<uint32_t> numbers(function.block_count());
  std::vector<Vertex> vertices;
  vertices.reserve(function.get_num_basic_blocks() + 1);
  vertices.emplace_back();
  reverse_postorder_.reserve(function.get_num_basic_blocks());
  const auto enter = [&](BasicBlock* block, const BasicBlock* from) {
    if (numbers[block->id()]) return false;
    const uint32_t number = numbers[block->id()] = vertices.size();
    const uint32_t parent = from ? numbers[from->id()] : 0;
    vertices.push_back({block, parent, parent, number, number});
    return true;
  };
  depth_first(function, enter, [&](BasicBlock* block) { reverse_postorder_.push_back(block); });
  find_dominators(vertices, numbers);

  // In postorder, `last` gathers the size of each subtree.
  for (const BasicBlock* block : reverse_postorder_) {
    Node& node = nodes_[block->id()];
    node.parent = vertices[vertices[numbers[block->id()]].dominator].block;
    ++node.last;
    if (node.parent) nodes_[node.parent->id()].last += node.last;
  }
  // In reverse postorder, each child takes its range from its parent's `last`, which ends as the parent's own end.
  std::ranges::reverse(reverse_postorder_);
  preorder_.resize(reverse_postorder_.size());
  uint32_t order = 0;
  for (BasicBlock* block : reverse_postorder_) {
    Node& node = nodes_[block->id()];
    if (node.parent) {
      Node& parent = nodes_[node.parent->id()];
      node.first = std::exchange(parent.last, parent.last + node.last);
      node.depth = parent.depth + 1;
    }
    node.last = node.first + 1;
    node.order = order++;
    preorder_[node.first] = block;
  }
}

BasicBlock* DominatorTree::common_dominator(BasicBlock* a, BasicBlock* b) const {
  if (depth(b) < depth(a)) std::swap(a, b);
  while (!dominates(a, b)) a = parent(a);
  return a;
}

}  // namespace lightir
