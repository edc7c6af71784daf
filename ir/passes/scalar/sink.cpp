// Moves work down into the branch that needs it, so that the other paths skip it and hold no register for it.
#include "ir/analysis/patterns.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

constexpr unsigned distance_limit = 24;
constexpr unsigned use_limit = 8;

class Sinking {
 public:
  explicit Sinking(PassContext& context) : dominators_(context.dominators()), loops_(context.loops()) {}

  // Users move first, and their operands follow them.
  bool run() {
    const std::vector<BasicBlock*>& order = dominators_.reverse_postorder();
    bool changed = false;
    for (size_t index = order.size(); index-- > 0;) {
      BasicBlock* block = order[index];
      bool writer_follows = false;
      for (Instruction* next = block->get_terminator()->previous(); next && !next->is_phi();) {
        Instruction& instruction = *std::exchange(next, next->previous());
        writer_follows |= instruction.may_write_memory();
        const bool reads = instruction.may_read_memory();
        if (instruction.is_alloca() || instruction.has_side_effects() || (reads && writer_follows)) continue;
        if (BasicBlock* target = find_target(instruction, reads)) {
          instruction.move_before(target->first_non_phi());
          changed = true;
        }
      }
    }
    return changed;
  }

 private:
  /// The nearest common dominator of the uses, if it is a little way below.
  BasicBlock* common_user(const Instruction& instruction) const {
    const BasicBlock* home = instruction.get_parent();
    BasicBlock* common = nullptr;
    unsigned count = 0;
    for (const Operand& use : instruction.uses()) {
      const auto* phi = use.user()->try_as<PhiInst>();
      BasicBlock* place = phi ? phi->incoming_block(use.index() / 2) : use.user()->get_parent();
      if (place == home || ++count > use_limit || dominators_.depth(place) > dominators_.depth(home) + distance_limit)
        return nullptr;
      common = common ? dominators_.common_dominator(common, place) : place;
    }
    return common;
  }

  /// The lowest block above the uses that is one side of a branch and in no further loop. A load takes only one step.
  BasicBlock* find_target(const Instruction& instruction, bool reads) const {
    const BasicBlock* home = instruction.get_parent();
    for (BasicBlock* block = common_user(instruction); block && block != home; block = dominators_.parent(block)) {
      const BasicBlock* predecessor = block->single_predecessor();
      if (!predecessor || (reads && predecessor != home)) continue;
      const Loop* loop = loops_.loop_of(block);
      if (!loop || loop->contains(home)) return block;
    }
    return nullptr;
  }

  const DominatorTree& dominators_;
  const LoopForest& loops_;
};

}  // namespace

Change sink(Function& function, PassContext& context) {
  return instructions_if(function.get_num_basic_blocks() > 1 && Sinking(context).run());
}

}  // namespace lightir
