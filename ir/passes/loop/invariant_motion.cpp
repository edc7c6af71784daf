// Moves what a loop computes again and again to its preheader, and keeps the locations it writes in registers.
// Inner loops come first, so that what leaves one may leave the next.
#include <algorithm>
#include <ranges>

#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/promotion.hpp"

namespace lightir {

namespace {

constexpr size_t max_writers = 64;
/// In a larger loop, such as an interpreter's, any one arm seldom runs, and what is hoisted from it costs a register
/// in all the others.
constexpr size_t max_blocks_to_speculate = 48;

class InvariantMotion {
 public:
  InvariantMotion(Function& function, PassContext& context)
      : context_(context), dominators_(context.dominators()), aliases_(function, context.facts()), updater_(function) {}

  bool run() {
    const std::vector<const Loop*> loops = simple_loops(context_.loops());
    for (const Loop* loop : std::views::reverse(loops)) {
      hoist(*loop);
      promote(*loop);
    }
    return changed_;
  }

 private:
  void hoist(const Loop& loop) {
    writers_.clear();
    has_writers_ = false;
    Instruction* destination = loop.preheader()->get_terminator();
    const BasicBlock* latch = loop.latch();
    const bool is_large = loop.blocks.size() > max_blocks_to_speculate;
    visit_with_certainty(loop, dominators_, [&](Instruction& instruction, bool is_certain) {
      if (instruction.is_phi() || instruction.isTerminator() || instruction.is_alloca()) return;
      if (!std::ranges::all_of(instruction.get_operands(), [&](auto* operand) { return loop.is_invariant(operand); })) {
        return;
      }
      if (loop.forest->loop_of(instruction.get_parent()) != &loop || instruction.has_side_effects()) return;
      if (is_large && !dominators_.dominates(instruction.get_parent(), latch)) return;
      if (!is_certain && !is_safe_to_speculate(instruction)) return;
      if (instruction.may_read_memory() && may_change(instruction, loop)) return;
      instruction.move_before(destination);
      changed_ = true;
    });
  }

  bool may_change(const Instruction& reader, const Loop& loop) {
    if (!std::exchange(has_writers_, true)) {
      any_instruction(loop, [&](Instruction& instruction) {
        if (instruction.may_write_memory()) writers_.push_back(&instruction);
        return writers_.size() > max_writers;
      });
    }
    if (!reader.is_load() || writers_.size() > max_writers) return !writers_.empty();
    const MemoryAccess memory = MemoryAccess::of(reader);
    return std::ranges::any_of(writers_,
                               [&](const Instruction* writer) { return aliases_.may_write(*writer, memory); });
  }

  void promote(const Loop& loop) {
    std::vector<LoopVariable> variables = find_loop_variables(loop, dominators_, aliases_);
    // A store that the program would not have made is harmless only where nobody else can see it.
    std::erase_if(variables, [&](const LoopVariable& variable) {
      return !variable.conflicts.empty() || !variable.is_readable ||
             !(variable.is_surely_stored || aliases_.is_private(underlying_object(variable.memory.address)));
    });
    if (variables.empty()) return;
    const std::vector<BasicBlock*> exits = exit_blocks(loop);
    if (exits.empty() || !std::ranges::all_of(exits, [&](auto* exit) { return is_dedicated_exit(exit, loop); })) return;
    for (const LoopVariable& variable : variables) {
      LoadInst* initial = load_variable(variable, loop.preheader()->get_terminator());
      const std::vector<Value*> values = replace_accesses(variable, loop, initial, exits, updater_);
      for (size_t i = 0; i < exits.size(); ++i) store_variable(variable, values[i], exits[i]->first_non_phi());
      if (!initial->has_uses()) initial->erase();
    }
    remark_on(loop, context_, true, "kept memory in a register");
    changed_ = true;
  }

  PassContext& context_;
  const DominatorTree& dominators_;
  AliasAnalysis aliases_;
  SsaUpdater updater_;
  std::vector<const Instruction*> writers_;
  bool has_writers_ = false;
  bool changed_ = false;
};

}  // namespace

Change hoist_invariants(Function& function, PassContext& context) {
  return instructions_if(InvariantMotion(function, context).run());
}

}  // namespace lightir
