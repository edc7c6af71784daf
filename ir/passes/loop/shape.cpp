#include "ir/passes/loop/shape.hpp"

#include <algorithm>
#include <ranges>

#include "ir/analysis/value_facts.hpp"
#include "ir/passes/utilities/clone.hpp"

namespace lightir {

namespace {

constexpr int32_t likely_weight = 2000;

/// Whether the weights of the branch in `from` make the edge to `to` less than `ratio` times as likely as the other.
bool is_outweighed(const BasicBlock* from, const BasicBlock* to, double ratio) {
  const Instruction* branch = from->get_terminator();
  const ArrayView<int32_t> weights = branch->numbers();
  if (!branch->is_br() || branch->successor_count() != 2 || weights.size() != 2) return false;
  const unsigned edge = branch->successor(1) == to;
  return static_cast<uint32_t>(weights[edge]) < ratio * static_cast<uint32_t>(weights[1 - edge]);
}

bool is_entered_backward(const BasicBlock* block, const LoopForest& forest) {
  for (const BasicBlock* source : block->predecessors()) {
    const bool is_back_edge = forest.is_header(block) && forest.loop_of(block)->contains(source);
    const uint32_t position = forest.position(source);
    if (!is_back_edge && position != UINT32_MAX && position >= forest.position(block)) return true;
  }
  return false;
}

}  // namespace

std::vector<const Loop*> simple_loops(const LoopForest& forest, unsigned height) {
  std::vector<unsigned> heights(forest.loops().size(), 1);
  for (const Loop* loop : std::views::reverse(forest.loops())) {
    if (loop->parent) heights[loop->parent->id] = std::max(heights[loop->parent->id], heights[loop->id] + 1);
  }
  std::vector<const Loop*> loops;
  for (const Loop* loop : forest.loops()) {
    if (heights[loop->id] <= height && has_simple_form(*loop)) loops.push_back(loop);
  }
  return loops;
}

std::vector<const Loop*> hot_inner_loops(PassContext& context) {
  std::vector<const Loop*> loops = simple_loops(context.loops(), 1);
  std::erase_if(loops, [&](const Loop* loop) { return is_rarely_run(*loop, context.dominators()); });
  return loops;
}

std::vector<BasicBlock*> exit_blocks(const Loop& loop) {
  std::vector<BasicBlock*> exits;
  for (const BasicBlock* block : loop.blocks) {
    for (BasicBlock* successor : block->successors()) {
      if (!loop.contains(successor)) exits.push_back(successor);
    }
  }
  std::ranges::sort(exits, {}, &Value::id);
  exits.erase(std::unique(exits.begin(), exits.end()), exits.end());
  return exits;
}

bool is_dedicated_exit(const BasicBlock* exit, const Loop& loop) {
  for (const BasicBlock* predecessor : exit->predecessors()) {
    if (!loop.contains(predecessor)) return false;
  }
  return true;
}

bool is_exiting(const BasicBlock* block, const Loop& loop) {
  for (const BasicBlock* successor : block->successors()) {
    if (!loop.contains(successor)) return true;
  }
  return false;
}

BasicBlock* common_exit(const Loop& loop) {
  const std::vector<BasicBlock*> exits = exit_blocks(loop);
  return exits.size() == 1 && is_dedicated_exit(exits[0], loop) ? exits[0] : nullptr;
}

BasicBlock* only_exit(const Loop& loop) {
  const BasicBlock* latch = loop.latch();
  const Instruction* branch = latch->get_terminator();
  if (!branch->is_br() || branch->successor_count() != 2 || loop.forest->loop_of(latch) != &loop) return nullptr;
  BasicBlock* exit = branch->successor(branch->successor(0) == loop.header);
  if (loop.contains(exit) || !exit->single_predecessor()) return nullptr;
  const auto leaves_early = [&](const BasicBlock* block) { return block != latch && is_exiting(block, loop); };
  return std::ranges::any_of(loop.blocks, leaves_early) ? nullptr : exit;
}

const CountedExit* only_counted_exit(const Loop& loop, Evolution& evolution) {
  const CountedExit* exit = only_exit(loop) ? evolution.counted_exit(loop) : nullptr;
  return exit && exit->decides_alone ? exit : nullptr;
}

bool is_reducible(const Loop& loop) {
  return std::ranges::none_of(loop.blocks, [&](auto* block) { return is_entered_backward(block, *loop.forest); });
}

bool has_induction(const Loop& loop) {
  for (PhiInst& phi : loop.header->phis()) {
    if (find_induction(phi, loop) || find_shift_recurrence(phi, loop)) return true;
  }
  return false;
}

bool surely_ends(const Loop& loop, Evolution& evolution) {
  const auto is_uncounted = [&](const BasicBlock* block) {
    return loop.forest->is_header(block) && !evolution.counted_exit(*loop.forest->loop_of(block));
  };
  return is_reducible(loop) && std::ranges::none_of(loop.blocks, is_uncounted);
}

void visit_with_certainty(const Loop& loop, const DominatorTree& dominators,
                          const std::function<void(Instruction&, bool)>& visit) {
  const BasicBlock* latch = loop.latch();
  bool may_have_left = false;
  for (BasicBlock* block : loop.blocks) {
    may_have_left = may_have_left || is_entered_backward(block, *loop.forest);
    const bool is_on_every_path = dominators.dominates(block, latch);
    for (Instruction& instruction : block->get_instructions().erasable()) {
      const bool may_leave = !may_have_left && !(instruction.is_simple() && always_continues(instruction));
      visit(instruction, is_on_every_path && !may_have_left);
      may_have_left |= may_leave;
    }
    may_have_left = may_have_left || is_exiting(block, loop);
  }
}

unsigned code_size(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Op::phi:
    case Op::getelementptr:
    case Op::trunc:
    case Op::bitcast:
    case Op::ptrtoint:
    case Op::inttoptr:
    case Op::freeze: return 0;
    case Op::br: return instruction.successor_count() - 1;
    case Op::switch_:
    case Op::call: return instruction.get_num_operand();
    default: return is_division(instruction.opcode()) ? 3 : 1;
  }
}

unsigned copy_size(const Loop& loop, unsigned limit) {
  if (loop.blocks.size() > limit) return limit + 1;
  unsigned size = 0;
  unsigned count = 0;
  const auto overflows = [&](const Instruction& instruction) {
    return (size += code_size(instruction)) > limit || ++count > 4 * limit;
  };
  const auto is_copyable = [](const BasicBlock* block) { return can_duplicate(*block); };
  return any_instruction(loop, overflows) || !std::ranges::all_of(loop.blocks, is_copyable) ? limit + 1 : size;
}

bool has_side_effects(const Loop& loop) {
  return any_instruction(loop, [](const Instruction& instruction) {
    return !instruction.isTerminator() && instruction.has_side_effects();
  });
}

bool has_calls(const Loop& loop) {
  return any_instruction(loop, [](const Instruction& instruction) {
    return instruction.is_call() && (instruction.intrinsic() <= Intrinsic::unknown ||
                                     describe(instruction.intrinsic()).effects > IntrinsicInfo::lanewise);
  });
}

BasicBlock* block_of_use(const Operand& use) {
  const Instruction* user = use.user();
  return user->is_phi() ? user->as<PhiInst>()->incoming_block(use.index() / 2) : user->get_parent();
}

bool is_used_outside(const Instruction& instruction, const Loop& loop) {
  for (const Instruction* user : instruction.users()) {
    if (!loop.contains(user->get_parent())) return true;
  }
  return false;
}

bool is_rarely_run(const Loop& loop, const DominatorTree& dominators) {
  constexpr double short_trips = 4;
  constexpr unsigned steps_for_each_level = 4;
  if (const BasicBlock* latch = loop.latch(); latch && is_outweighed(latch, loop.header, short_trips)) return true;
  const Loop* level = &loop;
  for (unsigned height = 0; level && height < max_nest_height; ++height, level = level->parent) {
    const BasicBlock* block = level->header;
    for (unsigned step = 0; step < steps_for_each_level && dominators.parent(block); ++step) {
      const BasicBlock* above = dominators.parent(block);
      const bool is_entered_from_above = block == level->header || block->single_predecessor();
      if (is_entered_from_above && is_outweighed(above, block, 2.0 / likely_weight)) return true;
      block = above;
    }
  }
  return false;
}

void mark_as_short(BasicBlock* latch, const BasicBlock* header) {
  Instruction* branch = latch->get_terminator();
  const bool back_first = branch->successor(0) == header;
  branch->set_numbers(*latch->get_parent(), {back_first ? 2 : 1, back_first ? 1 : 2});
}

void mark_as_likely_true(Instruction* branch) { branch->set_numbers(*branch->get_function(), {likely_weight, 1}); }

void remark_on(const Loop& loop, PassContext& context, bool applied, std::string_view text) {
  if (!context.wants_remarks()) return;
  const BasicBlock* latch = loop.latch();
  context.remark(*(latch ? latch : loop.header)->get_terminator(), applied, std::string(text));
}

}  // namespace lightir
