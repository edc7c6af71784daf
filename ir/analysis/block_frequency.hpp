#pragma once

#include <vector>

#include "ir/analysis/loops.hpp"

namespace lightir {

/// How often each block and edge runs for one entry to the function, from `!prof` weights and else from heuristics.
class BlockFrequency {
 public:
  BlockFrequency(const Function& function, const LoopForest& loops);

  float of(const BasicBlock* block) const { return blocks_[block->id()]; }
  float of_edge(const BasicBlock* block, unsigned successor) const {
    return edges_[first_edge_[block->id()] + successor];
  }

 private:
  struct Exit {
    uint32_t edge;
    const BasicBlock* target;
  };
  struct OpenLoop {
    const Loop* loop;
    float entries;
    std::vector<Exit> exits;
  };
  void follow(Exit edge, std::vector<OpenLoop>& open);
  void close_loop(std::vector<OpenLoop>& open);

  std::vector<float> blocks_;
  std::vector<float> edges_;
  std::vector<uint32_t> first_edge_;
};

}  // namespace lightir
