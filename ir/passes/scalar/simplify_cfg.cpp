// Folds branches whose outcome is known, joins straight chains of blocks, and bypasses empty ones.
#include <algorithm>

#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned sweep_limit = 6;

void jump_only_to(BasicBlock* block, BasicBlock* target) {
  Value* condition = block->get_terminator()->get_operand(0);
  keep_only_successor(block, target);
  erase_if_dead(condition);
}

/// The one way that a conditional branch can go, or null.
BasicBlock* forced_target(const Instruction& branch) {
  Value* condition = branch.get_operand(0);
  if (const PhiInst* phi = as_phi_of(condition, branch.get_parent()); phi && phi->incoming_count() == 1)
    condition = phi->incoming_value(0);
  if (BasicBlock* taken = successor_taken(branch, condition)) return taken;
  if (condition->is<UndefValue>() || branch.successor(0) == branch.successor(1)) return branch.successor(1);
  for (unsigned side = 0; side < 2; ++side) {
    if (branch.successor(side)->get_instructions().front().opcode() == Op::unreachable)
      return branch.successor(1 - side);
  }
  return nullptr;
}

/// A switch with one case, or with one target for a run of values => a branch
bool switch_to_branch(SwitchInst& choice) {
  BasicBlock *block = choice.get_parent(), *target = choice.case_target(0);
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (unsigned i = 0; i < choice.case_count(); ++i) {
    if (choice.case_target(i) != target) return false;
    low = std::min(low, choice.case_value(i)->signed_value());
    high = std::max(high, choice.case_value(i)->signed_value());
  }
  const uint64_t span = static_cast<uint64_t>(high) - low;
  if (span != choice.case_count() - 1) return false;
  Inserter inserter(&choice);
  Value* value = choice.get_condition();
  Value* test = span == 0
                    ? inserter.compare_with(Predicate::eq, value, low)
                    : inserter.compare_with(Predicate::ule,
                                            inserter.binary_with(Op::add, value, 0 - static_cast<uint64_t>(low)), span);
  Instruction* branch = inserter.branch(test, target, choice.default_target());
  if (choice.numbers().size() == 2)
    branch->set_numbers(inserter.function(), {choice.numbers()[1], choice.numbers()[0]});
  for (uint64_t i = 0; i < span; ++i) remove_phi_entries(target, block);
  choice.erase();
  return true;
}

bool fold_switch(SwitchInst& choice) {
  BasicBlock* block = choice.get_parent();
  Value* condition = choice.get_condition();
  if (!condition->get_type()->is_word_integer()) return false;
  BasicBlock* target = choice.default_target();
  bool changed = false;
  for (unsigned i = choice.case_count(); i-- > 0;) {
    if (choice.case_value(i) == condition) target = choice.case_target(i);
    if (choice.case_target(i) != choice.default_target()) continue;
    remove_phi_entries(choice.default_target(), block);
    choice.remove_case(i);
    changed = true;
  }
  if (!as_integer(condition) && !condition->is<UndefValue>() && choice.case_count() > 0)
    return switch_to_branch(choice) || changed;
  jump_only_to(block, target);
  return true;
}

bool fold_terminator(BasicBlock* block) {
  Instruction* terminator = block->get_terminator();
  if (auto* choice = terminator->try_as<SwitchInst>()) return fold_switch(*choice);
  BasicBlock* target = nullptr;
  if (is_conditional_branch(terminator)) {
    target = forced_target(*terminator);
  } else if (terminator->opcode() == Op::indirectbr && terminator->get_operand(0)->is<BlockAddress>()) {
    for (BasicBlock* successor : block->successors()) {
      if (successor->address_label() == terminator->get_operand(0)->as<BlockAddress>()->label()) target = successor;
    }
  }
  if (target) jump_only_to(block, target);
  return target;
}

class GraphSimplifier {
 public:
  explicit GraphSimplifier(Function& function) : function_(function) {}

  bool run(PassContext& context) {
    bool changed = sweep(context.order());
    if (!changed) return false;
    for (unsigned sweeps = 1; changed && sweeps < sweep_limit && needs_another_sweep_; ++sweeps) {
      remove_unreachable_blocks(function_);
      changed = sweep(reverse_postorder(function_));
    }
    return true;
  }

 private:
  bool sweep(const std::vector<BasicBlock*>& order) {
    needs_another_sweep_ = false;
    // A block is a loop's header if an edge reaches it after its own turn.
    marks_.assign(function_.block_count(), Mark::ahead);
    for (const BasicBlock* block : order) {
      marks_[block->id()] = Mark::passed;
      for (const BasicBlock* successor : block->successors()) {
        if (marks_[successor->id()] == Mark::passed) marks_[successor->id()] = Mark::header;
      }
    }
    bool changed = false;
    for (BasicBlock* block : order) {
      if (!block->empty()) changed |= simplify(block);
    }
    // Backward, so that each edge into a chain of empty blocks moves once.
    for (size_t index = order.size(); index-- > 0;) {
      if (!order[index]->empty()) changed |= bypass(order[index]);
    }
    return changed;
  }

  bool simplify(BasicBlock* block) {
    if (!block->has_uses() && block != function_.get_entry_block()) return disconnect(block);
    bool changed = false;
    for (;; changed = true) {
      if (fold_terminator(block)) {
        needs_another_sweep_ = true;
      } else if (can_absorb_successor(block)) {
        absorb_successor(block);
      } else {
        return changed;
      }
    }
  }

  /// Takes a dead block's edges away at once, so that what follows folds in this sweep.
  bool disconnect(BasicBlock* block) {
    for (const BasicBlock* successor : block->successors()) {
      if (has_wide_phis(successor)) return false;
    }
    keep_only_successor(block, nullptr);
    return true;
  }

  bool is_header(const BasicBlock* block) const { return marks_[block->id()] == Mark::header; }

  static bool only_feed_phis(const BasicBlock* block, const BasicBlock* target) {
    for (const PhiInst& phi : block->phis()) {
      for (const Operand& use : phi.uses()) {
        const PhiInst* user = as_phi_of(use.user(), target);
        if (!user || user->incoming_block(use.index() / 2) != block) return false;
      }
    }
    return true;
  }

  /// What a phi of the successor would get from `predecessor` by way of `block`.
  static Value* value_through(const PhiInst& phi, const BasicBlock* block, const BasicBlock* predecessor) {
    Value* value = phi.value_for(block);
    const PhiInst* inner = as_phi_of(value, block);
    return inner ? inner->value_for(predecessor) : value;
  }

  static bool can_redirect(const BasicBlock* predecessor, const BasicBlock* block, const BasicBlock* target) {
    if (predecessor->get_terminator()->opcode() == Op::indirectbr) return false;
    for (const PhiInst& phi : target->phis()) {
      const int direct = phi.index_of(predecessor);
      if (direct < 0) return true;
      if (phi.incoming_value(direct) != value_through(phi, block, predecessor)) return false;
    }
    return true;
  }

  /// Sends the edges into a block that holds nothing but phis straight to its successor.
  bool bypass(BasicBlock* block) {
    BasicBlock* target = jump_target(block);
    if (!target || block->first_non_phi() != block->get_terminator() || is_header(block) || target == block)
      return false;
    // A loop keeps its one latch and its one way in.
    if (is_header(target) && !block->has_one_use()) return false;
    if (has_wide_phis(target) || has_wide_phis(block) || !only_feed_phis(block, target)) return false;
    bool changed = false;
    for (Operand& edge : block->uses()) {
      BasicBlock* predecessor = edge.user()->get_parent();
      if (!can_redirect(predecessor, block, target)) continue;
      for (PhiInst& phi : target->phis()) phi.add_phi_pair_operand(value_through(phi, block, predecessor), predecessor);
      remove_phi_entries(block, predecessor);
      edge.set(target);
      const Instruction* terminator = edge.user();
      needs_another_sweep_ |=
          !is_conditional_branch(terminator) || terminator->successor(0) == terminator->successor(1);
      changed = true;
    }
    if (changed && !block->has_uses() && !block->address_label()) {
      remove_phi_entries(target, block);
      block->erase();
    }
    return changed;
  }

  enum class Mark : uint8_t { ahead, passed, header };
  Function& function_;
  std::vector<Mark> marks_;
  bool needs_another_sweep_ = false;
};

}  // namespace

Change simplify_cfg(Function& function, PassContext& context) {
  return control_flow_if(function.get_num_basic_blocks() > 1 && GraphSimplifier(function).run(context));
}

}  // namespace lightir
