// Where a small block's branch is decided by the way in, gives those predecessors a copy that jumps straight on.
// A loop's header is never copied, as that could make the loop irreducible.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/conditions.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/clone.hpp"
#include "ir/passes/utilities/simplify.hpp"
#include "ir/passes/utilities/ssa_updater.hpp"

namespace lightir {

namespace {

constexpr unsigned size_limit = 7;
constexpr unsigned threaded_length_limit = 32;
constexpr unsigned depth_limit = 3;
constexpr unsigned dominator_limit = 5;
constexpr unsigned search_steps_per_instruction = 2;

bool is_small(const BasicBlock& block) {
  if (block.get_instructions().size() > threaded_length_limit) return false;
  unsigned size = 0;
  for (const Instruction& instruction : block.get_instructions()) {
    if (instruction.is_phi() || instruction.is_gep() || instruction.isTerminator() || is_lifetime_marker(instruction))
      continue;
    size += instruction.is_call() ? 4 : 1;
  }
  return size <= size_limit;
}

class JumpThreading {
 public:
  JumpThreading(Function& function, const DominatorTree& dominators)
      : function_(function),
        dominators_(dominators),
        updater_(function),
        copied_(function.block_count()),
        budget_(function.value_count() + 512) {}

  bool run() {
    for (BasicBlock* block : dominators_.reverse_postorder()) {
      if (has_budget() && is_candidate(block)) thread(block);
    }
    return changed_;
  }

 private:
  struct Route {
    BasicBlock* predecessor;
    BasicBlock* target;  // Null where the copy keeps the branch.
  };

  bool has_budget() const { return budget_ > static_cast<int64_t>(updater_.work() / search_steps_per_instruction); }

  bool is_candidate(const BasicBlock* block) const {
    const Instruction* terminator = block->get_terminator();
    if (!is_conditional_branch(terminator) && terminator->opcode() != Op::switch_) return false;
    if (block->has_one_use() || !block->has_uses() || has_wide_phis(block) || !is_small(*block)) return false;
    const unsigned order = dominators_.reverse_postorder_index(block);
    for (const BasicBlock* predecessor : block->predecessors()) {
      if (dominators_.is_reachable(predecessor) && dominators_.reverse_postorder_index(predecessor) >= order)
        return false;
    }
    return can_duplicate(*block);
  }

  /// Calls `visit(from, to)` for some edges that every path to this one has taken. The tree is from before the
  /// first copy: a block that has one may now be bypassed, but all else still holds.
  void for_each_leading_edge(const BasicBlock* from, const BasicBlock* to,
                             FunctionRef<void(const BasicBlock*, const BasicBlock*)> visit) const {
    visit(from, to);
    for (unsigned steps = 0; from && steps < dominator_limit; ++steps) {
      const BasicBlock* only = from->single_predecessor();
      const bool is_original = dominators_.is_reachable(from);
      if (is_original && copied_[from->id()] && steps > 0) return;
      if (only) visit(only, from);
      from = only ? only : is_original ? dominators_.parent(from) : nullptr;
    }
  }

  /// The constant that the branches leading to the edge make of a value or of a comparison, or null.
  Value* known_on_edge(Value* value, const std::optional<Comparison>& question, const BasicBlock* from,
                       const BasicBlock* to) const {
    Value* result = nullptr;
    for_each_leading_edge(from, to, [&](const BasicBlock* source, const BasicBlock* target) {
      if (result) return;
      const auto consider = [&](const Comparison& known) {
        if (known.left == value && known.predicate == Predicate::eq && as_integer(known.right)) result = known.right;
        if (const auto answer = question ? implied_result(known, *question) : std::nullopt)
          result = boolean(known.left, *answer);
      };
      if (Value* constant = entering_case(target))
        return consider({Predicate::eq, source->get_terminator()->get_operand(0), constant});
      for_each_edge_condition(source, target, [&](Value* condition, bool truth) {
        if (condition == value) result = boolean(condition, truth);
        if (const Instruction* compare = as_op(condition, Op::icmp)) consider(Comparison::of(*compare, truth));
      });
    });
    return result;
  }

  /// What the value is when `block` is entered from `predecessor`, in terms of what exists there. Null if nothing does.
  Value* translate(Value* value, const BasicBlock* block, const BasicBlock* predecessor, unsigned depth) const {
    if (!is_defined_in(value, block)) return value;
    const Instruction& instruction = *value->as<Instruction>();
    if (const auto* phi = value->try_as<PhiInst>()) return phi->value_for(predecessor);
    if (depth == depth_limit || instruction.opcode() > Op::select || instruction.opcode() < Op::add) return nullptr;
    absl::InlinedVector<Value*, 3> operands;
    for (Value* operand : instruction.get_operands()) {
      operands.push_back(translate(operand, block, predecessor, depth + 1));
      if (!operands.back()) return nullptr;
    }
    if (Value* simple = simplify_with_operands(instruction, operands)) return simple;
    if (!instruction.is_cmp()) return nullptr;
    return known_on_edge(nullptr, Comparison{instruction.predicate(), operands[0], operands[1]}, predecessor, block);
  }

  std::optional<Route> find_route(BasicBlock* block, BasicBlock* predecessor) const {
    const Instruction* terminator = block->get_terminator();
    Value* condition = translate(terminator->get_operand(0), block, predecessor, 0);
    if (!condition) return std::nullopt;
    const Value* constant = condition;
    if (condition->is_local()) {
      const Instruction* compare = as_op(condition, Op::icmp);
      constant = known_on_edge(condition, compare ? std::optional(Comparison::of(*compare)) : std::nullopt, predecessor,
                               block);
    }
    if (!constant || !constant->is<ConstantInt>()) {
      // A comparison that is carried to its branch in a phi is better off with a branch of its own.
      const bool is_carried = terminator->is_br() && is_defined_in(condition, predecessor) &&
                              jump_target(predecessor) && as_phi_of(terminator->get_operand(0), block) &&
                              block->first_non_phi() == terminator;
      return is_carried ? std::optional(Route{predecessor, nullptr}) : std::nullopt;
    }
    return Route{predecessor, successor_taken(*terminator, constant)};
  }

  void thread(BasicBlock* block) {
    routes_.clear();
    for (BasicBlock* predecessor : block->predecessors()) {
      if (predecessor->get_terminator()->opcode() == Op::indirectbr || routes_.size() == wide_phi_limit) continue;
      if (std::ranges::find(routes_, predecessor, &Route::predecessor) != routes_.end()) continue;
      if (const auto route = find_route(block, predecessor)) routes_.push_back(*route);
    }
    while (!routes_.empty() && has_budget()) {
      const Route first = routes_.front();
      group_.clear();
      std::erase_if(routes_, [&](const Route& route) {
        const bool joins = route.predecessor == first.predecessor || (first.target && route.target == first.target);
        if (joins) group_.push_back(route.predecessor);
        return joins;
      });
      bool is_wide = false;
      for (const BasicBlock* successor : block->successors()) is_wide |= has_wide_phis(successor);
      if (!is_wide) copy_for_group(block, first.target);
    }
  }

  bool in_group(const BasicBlock* block) const { return std::ranges::find(group_, block) != group_.end(); }

  /// Moves the group's entries out of a phi, and returns what stands for the phi in the copy.
  Value* split_phi(PhiInst& phi, BasicBlock* copy) {
    PhiInst* part = Inserter(copy).phi(phi.get_type(), group_.size());
    for (unsigned i = phi.incoming_count(); i-- > 0;) {
      if (!in_group(phi.incoming_block(i))) continue;
      part->add_phi_pair_operand(phi.incoming_value(i), phi.incoming_block(i));
      phi.remove_incoming(i);
    }
    Value* only = simplify_instruction(*part);
    if (only) part->erase();
    return only ? only : part;
  }

  void copy_for_group(BasicBlock* block, BasicBlock* target) {
    changed_ = copied_[block->id()] = true;
    budget_ -= block->get_num_of_instr();
    BasicBlock* copy = BasicBlock::create(function_, group_.size() == 1 ? group_[0]->next() : block);
    map_.clear();
    Inserter inserter(copy);
    for (Instruction& instruction : block->get_instructions()) {
      if (auto* phi = instruction.try_as<PhiInst>()) {
        map_.set(phi, split_phi(*phi, copy));
      } else if (instruction.isTerminator() && target) {
        inserter.branch(target)->copy_location(instruction);
      } else {
        Instruction* twin = inserter.insert(instruction.clone(function_));
        remap_operands(*twin, map_);
        Value* simple = simplify_instruction(*twin);
        if (simple) twin->erase();
        map_.set(&instruction, simple ? simple : twin);
      }
    }
    for (BasicBlock* successor : copy->successors()) {
      for (PhiInst& phi : successor->phis()) phi.add_phi_pair_operand(map_[phi.value_for(block)], copy);
    }
    for (Operand& edge : block->uses()) {
      if (in_group(edge.user()->get_parent())) edge.set(copy);
    }
    for (Instruction& instruction : block->get_instructions()) {
      if (!instruction.has_uses()) continue;
      updater_.reset(instruction.get_type());
      updater_.define(block, &instruction);
      updater_.define(copy, map_[&instruction]);
      updater_.rewrite_uses(&instruction);
    }
    for (Instruction* twin = copy->get_terminator()->previous(); twin;) {
      Instruction* current = std::exchange(twin, twin->previous());
      if (is_trivially_dead(*current)) current->erase();
    }
  }

  Function& function_;
  const DominatorTree& dominators_;
  SsaUpdater updater_;
  ValueMap map_;
  std::vector<bool> copied_;
  std::vector<Route> routes_;
  std::vector<BasicBlock*> group_;
  int64_t budget_;  // Of instructions to copy. Mending SSA form draws on it too.
  bool changed_ = false;
};

}  // namespace

Change thread_jumps(Function& function, PassContext& context) {
  return control_flow_if(function.get_num_basic_blocks() > 2 && JumpThreading(function, context.dominators()).run());
}

}  // namespace lightir
