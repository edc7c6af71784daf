// Gives each loop a preheader, one latch, and exit blocks that only it enters.
#include <algorithm>

#include "ir/core/cfg.hpp"
#include "ir/passes/loop/shape.hpp"

namespace lightir {

namespace {

/// Before: a = add i, 1 in one arm; b = add i, 1 in another; phi [a], [b].  After: add i, 1 in place of the phi.
/// That is how `continue` hides an induction.
bool merge_increments(PhiInst& counter, BasicBlock* latch) {
  Instruction* merge = as_op(counter.value_for(latch), Op::phi);
  if (!merge || merge->get_parent() == counter.get_parent()) return false;
  auto& phi = *merge->as<PhiInst>();
  const auto* model = phi.incoming_value(0)->try_as<Instruction>();
  if (!model || (!model->is_add() && !model->is_gep()) || model->get_num_operand() != 2) return false;
  if (model->get_operand(0) != &counter || !model->get_operand(1)->is<ConstantInt>()) return false;
  uint16_t flags = model->flags();
  for (unsigned i = 0; i < phi.incoming_count(); ++i) {
    auto* increment = phi.incoming_value(i)->try_as<Instruction>();
    if (!increment || !increment->same_operation(*model) ||
        !std::ranges::equal(increment->get_operands(), model->get_operands())) {
      return false;
    }
    flags &= increment->flags();
  }
  Instruction* merged = model->clone(*latch->get_parent());
  merged->set_flags(flags);
  merged->insert_before(phi.get_parent()->first_non_phi());
  phi.replace_and_erase(merged);
  return true;
}

class Normalizer {
 public:
  explicit Normalizer(const LoopForest& forest) : forest_(forest) {}

  Change run() {
    // Edges are grouped before any is split, as new blocks belong to no loop.
    for (BasicBlock* block : forest_.order()) {
      if (!block->has_one_use() || forest_.is_header(block)) plan(block);
    }
    for (const Split& split : splits_) split_predecessors(split.block, split.predecessors);
    Change change = control_flow_if(!splits_.empty());
    for (const Loop* loop : forest_.loops()) {
      for (BasicBlock* source : loop->header->predecessors()) {
        for (PhiInst& phi : loop->header->phis()) {
          if (phi.incoming_count() == 2) change |= instructions_if(merge_increments(phi, source));
        }
      }
    }
    return change;
  }

 private:
  struct Split {
    BasicBlock* block;
    std::vector<BasicBlock*> predecessors;
  };

  /// The innermost loop that an edge leaves, or null.
  const Loop* left_loop(const BasicBlock* from, const BasicBlock* to) const {
    const Loop* loop = forest_.loop_of(from);
    return loop && !loop->contains(to) ? loop : nullptr;
  }

  void plan(BasicBlock* block) {
    const bool is_header = forest_.is_header(block);
    bool is_exit = false;
    for (BasicBlock* predecessor : block->predecessors()) {
      if (predecessor->get_terminator()->opcode() == Op::indirectbr) return;
      is_exit |= left_loop(predecessor, block) != nullptr;
    }
    if (!is_header && !is_exit) return;
    std::vector<BasicBlock*> sources(block->predecessors().begin(), block->predecessors().end());
    const auto key = [&](const BasicBlock* source) {
      const Loop* left = left_loop(source, block);
      return std::pair(left ? left->id + 1 : 0, source->id());
    };
    std::ranges::sort(sources, {}, key);
    is_header ? plan_header(*forest_.loop_of(block), sources) : plan_exits(block, sources);
  }

  void plan_header(const Loop& loop, const std::vector<BasicBlock*>& sources) {
    std::vector<BasicBlock*> entries;
    std::vector<BasicBlock*> latches;
    for (BasicBlock* source : sources) (loop.contains(source) ? latches : entries).push_back(source);
    if (entries.size() > 1 || entries[0]->get_terminator()->get_num_operand() != 1) add_split(loop.header, entries);
    if (latches.size() > 1 || forest_.loop_of(latches[0]) != &loop) add_split(loop.header, latches);
  }

  void plan_exits(BasicBlock* block, const std::vector<BasicBlock*>& sources) {
    for (auto first = sources.begin(); first != sources.end();) {
      const Loop* left = left_loop(*first, block);
      const auto last =
          std::find_if(first, sources.end(), [&](auto* source) { return left_loop(source, block) != left; });
      if (left && last - first != std::ssize(sources)) add_split(block, {first, last});
      first = last;
    }
  }

  void add_split(BasicBlock* block, std::vector<BasicBlock*> predecessors) {
    predecessors.erase(std::unique(predecessors.begin(), predecessors.end()), predecessors.end());
    splits_.push_back({block, std::move(predecessors)});
  }

  const LoopForest& forest_;
  std::vector<Split> splits_;
};

}  // namespace

Change normalize_loops(Function&, PassContext& context) { return Normalizer(context.loops()).run(); }

}  // namespace lightir
