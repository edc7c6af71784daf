// Moves a loop's test from its top to its bottom, and leaves a copy before it as a guard.
//
// Before: while (test) body.  After: if (test) do body while (test).
//
// An iteration then takes one branch, and what the body does first is sure to happen once the loop is entered.
#include <algorithm>
#include <ranges>

#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/clone.hpp"
#include "ir/passes/utilities/simplify.hpp"
#include "ir/passes/utilities/ssa_updater.hpp"

namespace lightir {

namespace {

constexpr unsigned max_header_size = 16;

class Rotation {
 public:
  Rotation(Function& function, const DominatorTree& dominators)
      : function_(function), dominators_(dominators), updater_(function) {}

  bool rotate(const Loop& loop) {
    if (!is_worthwhile(loop)) return false;
    header_ = loop.header;
    guard_ = loop.preheader();
    BasicBlock* latch = loop.latch();
    Instruction* branch = header_->get_terminator();
    const unsigned stay = loop.contains(branch->successor(1));
    body_ = branch->successor(stay);
    exit_ = branch->successor(1 - stay);
    if (!body_->single_predecessor()) body_ = split_edge(branch, stay);
    const std::vector<BasicBlock*> exit_sources = distinct_predecessors(exit_);

    const bool may_skip = copy_header(stay);
    for (Instruction& instruction : header_->get_instructions()) repair_uses(instruction, loop);
    for (PhiInst& phi : header_->phis()) phi.replace_and_erase(phi.value_for(latch));
    if (latch->next() != header_ && latch->next()) header_->move_before(latch->next());
    if (may_skip) {
      split_edge(guard_->get_terminator(), stay);
      split_predecessors(exit_, exit_sources);
    }
    return true;
  }

 private:
  static std::vector<BasicBlock*> distinct_predecessors(const BasicBlock* block) {
    std::vector<BasicBlock*> sources(block->predecessors().begin(), block->predecessors().end());
    std::ranges::sort(sources, {}, &Value::id);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    return sources;
  }

  bool is_worthwhile(const Loop& loop) const {
    if (!has_simple_form(loop)) return false;
    const Instruction* branch = loop.header->get_terminator();
    const BasicBlock* latch = loop.latch();
    if (!branch->is_br() || branch->successor_count() != 2 || latch == loop.header) return false;
    // The header may have become the guard of an inner loop, and then leads to a block that is in no loop yet.
    if (!dominators_.is_reachable(branch->successor(0)) || !dominators_.is_reachable(branch->successor(1)))
      return false;
    if (loop.contains(branch->successor(0)) == loop.contains(branch->successor(1))) return false;
    if (!is_dedicated_exit(branch->successor(loop.contains(branch->successor(0))), loop)) return false;
    if (is_exiting(latch, loop) && !tests_induction(*branch, loop)) return false;
    if (is_exiting(latch, loop) && tests_induction(*latch->get_terminator(), loop)) return false;
    unsigned size = 0;
    for (const Instruction& instruction : loop.header->get_instructions()) size += code_size(instruction);
    return size <= max_header_size && can_duplicate(*loop.header);
  }

  /// Such a test is the better one to have at the bottom.
  static bool tests_induction(const Instruction& branch, const Loop& loop) {
    const Instruction* compare = as_op(branch.get_operand(0), Op::icmp);
    if (!compare) return false;
    for (PhiInst& phi : loop.header->phis()) {
      for (const Value* operand : compare->get_operands()) {
        if ((operand == &phi || operand == latch_value(phi, loop)) && find_induction(phi, loop)) return true;
      }
    }
    return false;
  }

  /// Makes the preheader do the header's work for the first iteration. Says whether it may go to the exit.
  bool copy_header(unsigned stay) {
    copies_.clear();
    guard_->get_terminator()->erase();
    for (Instruction& instruction : header_->get_instructions()) {
      if (instruction.is_phi()) {
        copies_.set(&instruction, instruction.as<PhiInst>()->value_for(guard_));
        continue;
      }
      Instruction* copy = instruction.clone(function_);
      remap_operands(*copy, copies_);
      guard_->get_instructions().push_back(copy);
      Value* simpler = copy->isTerminator() || copy->has_side_effects() ? nullptr : simplify_instruction(*copy);
      copies_.set(&instruction, simpler ? simpler : copy);
      if (simpler) copy->erase();
    }
    remove_phi_entries(header_, guard_);
    for (BasicBlock* successor : header_->successors()) {
      for (PhiInst& phi : successor->phis()) phi.add_phi_pair_operand(copies_[phi.value_for(header_)], guard_);
    }
    const auto* known = guard_->get_terminator()->get_operand(0)->try_as<ConstantInt>();
    if (!known || known->bits() == stay) return true;
    keep_only_successor(guard_, body_);
    return false;
  }

  void repair_uses(Instruction& value, const Loop& loop) {
    uses_.clear();
    for (Operand& use : value.uses()) {
      if (block_of_use(use) != header_) uses_.push_back(&use);
    }
    if (uses_.empty()) return;
    PhiInst* in_body = Inserter(body_).phi(value.get_type());
    in_body->add_phi_pair_operand(copies_[&value], guard_);
    in_body->add_phi_pair_operand(&value, header_);
    updater_.reset(value.get_type());
    updater_.define(guard_, copies_[&value]);
    updater_.define(header_, &value);
    updater_.define(body_, in_body);
    for (Operand* use : uses_) {
      BasicBlock* block = block_of_use(*use);
      if (block == body_ || loop.contains(block)) {
        use->set(in_body);
      } else if (dominators_.is_reachable(block) && dominators_.dominates(exit_, block)) {
        use->set(updater_.value_at_start(exit_));
      } else {
        updater_.rewrite(*use);
      }
    }
    if (!in_body->has_uses()) in_body->erase();
  }

  Function& function_;
  const DominatorTree& dominators_;
  SsaUpdater updater_;
  ValueMap copies_;
  std::vector<Operand*> uses_;
  BasicBlock* header_ = nullptr;
  BasicBlock* guard_ = nullptr;
  BasicBlock* body_ = nullptr;
  BasicBlock* exit_ = nullptr;
};

}  // namespace

Change rotate_loops(Function& function, PassContext& context) {
  Rotation rotation(function, context.dominators());
  bool changed = false;
  for (const Loop* loop : std::views::reverse(context.loops().loops())) changed |= rotation.rotate(*loop);
  return control_flow_if(changed);
}

}  // namespace lightir
