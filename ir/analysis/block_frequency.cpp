// One pass in an order that keeps loops together. A header runs a fixed number of times for each entry, a block
// shares its frequency among its edges by weight, and a finished loop's exits are scaled to add up to its entries.
// The weights follow Ball and Larus, "Branch Prediction for Free".
#include "ir/analysis/block_frequency.hpp"

#include <algorithm>

#include "ir/core/instructions.hpp"

namespace lightir {

namespace {

constexpr float iterations = 12;
constexpr float least_frequency = 1e-7F;
constexpr float greatest_frequency = 1e12F;
constexpr float never_returns = 1.0F / 4096;
constexpr float calls_cold_function = 1.0F / 32;
constexpr float unlikely_outcome = 0.6F;

/// For each block, the weight of an edge into it: below 1 where all its paths lead to something rare.
std::vector<float> find_rare_blocks(const Function& function, const LoopForest& loops) {
  std::vector<float> weights(function.block_count(), 1);
  for (size_t i = loops.order().size(); i-- > 0;) {
    const BasicBlock* block = loops.order()[i];
    const Instruction* terminator = block->get_terminator();
    float weight = terminator->is_ret() ? 1 : never_returns;
    for (const BasicBlock* successor : block->successors()) weight = std::max(weight, weights[successor->id()]);
    for (const Instruction& instruction : block->get_instructions()) {
      if (!instruction.is_call()) continue;
      const uint32_t attributes = instruction.as<CallInst>()->attributes();
      if (attributes & Attributes::cold) weight = std::min(weight, calls_cold_function);
    }
    // A loop on the way to `exit` is no error path.
    weights[block->id()] = loops.loop_of(block) ? std::max(weight, calls_cold_function) : weight;
  }
  return weights;
}

/// The successor of a two-way branch that its condition makes less likely, or -1.
int unlikely_successor(const Instruction& branch) {
  const auto* compare = branch.get_operand(0)->try_as<Instruction>();
  if (!compare || (!compare->is_cmp() && !compare->is_fcmp())) return -1;
  const auto* constant = compare->get_operand(1)->try_as<ConstantInt>();
  const bool near_zero = constant && (constant->is_zero() || constant->is_all_ones());
  const Instruction* mask = as_op(compare->get_operand(0), Op::and_);
  const auto* bit = mask ? mask->get_operand(1)->try_as<ConstantInt>() : nullptr;
  if (bit && is_power_of_two(bit->bits())) return -1;
  const bool rarely_equal = near_zero || compare->get_operand(0)->get_type()->is_pointer_type();
  switch (compare->predicate()) {
    case Predicate::eq: return rarely_equal ? 0 : -1;
    case Predicate::ne: return rarely_equal ? 1 : -1;
    case Predicate::slt: return constant && constant->bits() <= 1 ? 0 : -1;
    case Predicate::sgt: return near_zero ? 1 : -1;
    case Predicate::f_uno:
    case Predicate::f_oeq: return 0;
    case Predicate::f_ord:
    case Predicate::f_une: return 1;
    default: return -1;
  }
}

void append_weights(const BasicBlock* block, const LoopForest& loops, const std::vector<float>& rarity,
                    std::vector<float>& weights) {
  const Instruction& terminator = *block->get_terminator();
  const unsigned count = terminator.successor_count();
  if (terminator.numbers().size() == count) {
    for (const int32_t weight : terminator.numbers())
      weights.push_back(static_cast<float>(static_cast<uint32_t>(weight)) + 0.01F);
    return;
  }
  const Loop* loop = loops.loop_of(block);
  const int unlikely = terminator.is_br() && count == 2 ? unlikely_successor(terminator) : -1;
  for (unsigned i = 0; i < count; ++i) {
    const BasicBlock* target = terminator.successor(i);
    float weight = rarity[target->id()];
    if (loop && !loop->contains(target)) weight /= iterations;
    weights.push_back(static_cast<int>(i) == unlikely ? weight * unlikely_outcome : weight);
  }
}

}  // namespace

BlockFrequency::BlockFrequency(const Function& function, const LoopForest& loops)
    : blocks_(function.block_count()), first_edge_(function.block_count()) {
  const std::vector<float> rarity = find_rare_blocks(function, loops);
  edges_.reserve(2 * loops.order().size());
  std::vector<OpenLoop> open;
  blocks_[function.get_entry_block()->id()] = 1;
  for (const BasicBlock* block : loops.order()) {
    while (!open.empty() && !open.back().loop->contains(block)) close_loop(open);
    float& own = blocks_[block->id()];
    own = std::max(own, least_frequency);
    if (loops.is_header(block)) {
      open.push_back({loops.loop_of(block), own, {}});
      own = std::min(own * iterations, greatest_frequency);
    }

    const uint32_t first = first_edge_[block->id()] = edges_.size();
    append_weights(block, loops, rarity, edges_);
    float total = 0;
    for (uint32_t edge = first; edge < edges_.size(); ++edge) total += edges_[edge];
    for (uint32_t edge = first; edge < edges_.size(); ++edge) {
      edges_[edge] *= own / total;
      const BasicBlock* target = block->get_terminator()->successor(edge - first);
      if (loops.position(target) > loops.position(block)) follow({edge, target}, open);
    }
  }
}

void BlockFrequency::follow(Exit edge, std::vector<OpenLoop>& open) {
  if (!open.empty() && !open.back().loop->contains(edge.target)) {
    open.back().exits.push_back(edge);
  } else {
    blocks_[edge.target->id()] += edges_[edge.edge];
  }
}

void BlockFrequency::close_loop(std::vector<OpenLoop>& open) {
  const OpenLoop closed = std::move(open.back());
  open.pop_back();
  float total = least_frequency;
  for (const Exit& exit : closed.exits) total += edges_[exit.edge];
  // Exits that are all rare stay rare.
  const float scale = std::min(closed.entries / total, iterations);
  for (const Exit& exit : closed.exits) {
    edges_[exit.edge] *= scale;
    follow(exit, open);
  }
}

}  // namespace lightir
