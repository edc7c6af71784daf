// Removes branches round a little harmless work: the work is always done, and selects choose among the results.
// Two tests of one value in a row become one test too.
#include <algorithm>

#include "ir/analysis/conditions.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/combine/rules.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"

namespace lightir {

namespace {

constexpr unsigned too_costly = 1000;
constexpr unsigned cost_limit = 6;  // Of both arms and the selects.
constexpr unsigned coin_toss_cost_limit = 12;
constexpr unsigned length_limit = 8;

unsigned speculation_cost(const Instruction& instruction) {
  if (!is_safe_to_speculate(instruction) || !instruction.get_type()->is_plain_scalar()) return too_costly;
  switch (instruction.opcode()) {
    case Op::trunc:
    case Op::ptrtoint:
    case Op::inttoptr:
    case Op::freeze: return 0;
    case Op::sdiv:
    case Op::srem: return is_power_of_two(integer_or_splat(instruction.get_operand(1))->bits()) ? 2 : too_costly;
    case Op::udiv:
    case Op::urem:
    case Op::fdiv:
    case Op::frem: return too_costly;
    case Op::call:
      return instruction.intrinsic() >= Intrinsic::abs && instruction.intrinsic() <= Intrinsic::umax ? 2 : too_costly;
    case Op::load:
    case Op::mul: return 2;
    default: return 1;
  }
}

/// The cost of running a block whether or not it is entered.
unsigned speculation_cost(const BasicBlock& block) {
  if (block.address_label() || block.get_instructions().size() > length_limit) return too_costly;
  unsigned cost = 0;
  for (const Instruction& instruction : block.get_instructions()) {
    if (!instruction.isTerminator()) cost += speculation_cost(instruction);
  }
  return cost;
}

unsigned select_cost(Value* condition, Value* if_true, Value* if_false) {
  if (if_true == if_false || if_true->is<UndefValue>() || if_false->is<UndefValue>()) return 0;
  if (!if_true->get_type()->is_plain_scalar()) return too_costly;
  if (!if_true->get_type()->is_floating_point()) return if_true->get_type()->is_int1_type() ? 2 : 1;
  // Only a minimum or maximum of floats is one instruction.
  return partner_of(as_op(condition, Op::fcmp), if_true) == if_false ? 1 : too_costly;
}

/// Whether it tests the lowest bit of anything but a counter or a field of flags, which no predictor can foresee.
bool is_coin_toss(Value* condition) {
  const Instruction* compare = as_op(condition, Op::icmp);
  const WithConstant masked = compare ? with_constant(compare->get_operand(0), Op::and_) : WithConstant{};
  if (!masked || (masked.bits & ~sign_bit(width_of(masked.operand))) != 1) return false;
  const auto is_step = [&](Instruction* user) { return with_constant(user, Op::add).operand == masked.operand; };
  return masked.operand->is_local() && !masked.operand->is<LoadInst>() &&
         !(masked.operand->is<PhiInst>() && std::ranges::any_of(masked.operand->users(), is_step));
}

bool convert_to_selects(BasicBlock* block, std::vector<Value*>& made) {
  Instruction* branch = block->get_terminator();
  // Each side is an arm that leads to the join, or else the edge from the block itself.
  BasicBlock* sides[] = {branch->successor(0), branch->successor(1)};
  BasicBlock* join = jump_target(sides[0]) == sides[1]   ? sides[1]
                     : jump_target(sides[1]) == sides[0] ? sides[0]
                                                         : jump_target(sides[0]);
  if (!join || sides[0] == sides[1] || has_wide_phis(join)) return false;
  unsigned cost = 0;
  for (BasicBlock*& side : sides) {
    if (side == block || (side != join && (jump_target(side) != join || !side->has_one_use()))) return false;
    if (side == join) side = block;
    if (side != block) cost += speculation_cost(*side);
  }
  Value* condition = branch->get_operand(0);
  for (const PhiInst& phi : join->phis()) {
    if (cost < too_costly) cost += select_cost(condition, phi.value_for(sides[0]), phi.value_for(sides[1]));
  }
  if (cost > (cost < too_costly && is_coin_toss(condition) ? coin_toss_cost_limit : cost_limit)) return false;

  for (BasicBlock* side : sides) {
    if (side != block) move_body_before(side, branch);
  }
  Inserter inserter(branch);
  for (PhiInst& phi : join->phis()) {
    Value* chosen = inserter.select(condition, phi.value_for(sides[0]), phi.value_for(sides[1]));
    for (const BasicBlock* side : sides) phi.remove_incoming(phi.index_of(side));
    phi.add_phi_pair_operand(chosen, block);
    if (as_op(chosen, Op::select)) made.push_back(chosen);
  }
  inserter.branch(join);
  branch->erase();
  for (BasicBlock* side : sides) {
    if (side != block) side->erase();
  }
  // That may make an arm of this block. Longer ones are left, or a chain of them would be moved again and again.
  if (can_absorb_successor(block) && join->get_instructions().size() <= length_limit) absorb_successor(block);
  return true;
}

/// Whether `first || second` is one test.
bool can_unite(const Comparison& first, const Comparison& second) {
  const auto one = as_membership(first), two = as_membership(second);
  if (one && two && one->subject == two->subject) return one->range.united_with(two->range).has_value();
  const WithConstant left = with_constant(first.left, Op::and_), right = with_constant(second.left, Op::and_);
  const auto tests_any_bit = [](const Comparison& test, const WithConstant& masked) {
    return is_null(test.right) &&
           (test.predicate == Predicate::ne || (test.predicate == Predicate::eq && is_power_of_two(masked.bits)));
  };
  return left && right && left.operand == right.operand && !(left.bits & right.bits) && tests_any_bit(first, left) &&
         tests_any_bit(second, right);
}

/// Whether a block that two tests lead to is an arm that can become selects once they are one.
bool is_cheap_arm(const BasicBlock* arm, const BasicBlock* join) {
  const Operand* second_edge = arm->first_use()->next_use();
  return jump_target(arm) == join && !second_edge->next_use() && speculation_cost(*arm) <= 2 && has_phis(join) &&
         !join->get_instructions().front().next()->is_phi() &&
         join->get_instructions().front().get_type()->is_word_integer();
}

/// if (a) goto shared; if (b) goto shared; => if (a || b) goto shared;
bool merge_tests(BasicBlock* block, unsigned side, std::vector<Value*>& made) {
  Instruction* first = block->get_terminator();
  BasicBlock *shared = first->successor(side), *next = first->successor(1 - side);
  Instruction* second = next->get_terminator();
  if (next == block || next == shared || !next->has_one_use() || !is_conditional_branch(second) ||
      second->successor(0) == second->successor(1))
    return false;
  const bool second_is_true = second->successor(0) == shared;
  if (!second_is_true && second->successor(1) != shared) return false;
  Instruction *one = as_op(first->get_operand(0), Op::icmp), *two = as_op(second->get_operand(0), Op::icmp);
  if (!one || !two) return false;
  if (!can_unite(Comparison::of(*one, side == 0), Comparison::of(*two, second_is_true)) &&
      !is_cheap_arm(shared, second->successor(second_is_true)))
    return false;
  if (speculation_cost(*next) > 3 || has_wide_phis(shared) || !phis_agree(shared, block, next)) return false;

  Inserter inserter(second);
  const auto leads_to_shared = [&](const Instruction& compare, bool truth) {
    const Comparison test = Comparison::of(compare, truth);
    return inserter.compare(test.predicate, test.left, test.right);
  };
  Value* earlier = leads_to_shared(*one, side == 0);
  Value* either = inserter.select(earlier, boolean(earlier, true), leads_to_shared(*two, second_is_true));
  if (!second_is_true) second->as<BranchInst>()->swap_successors();
  second->set_operand(0, either);
  made.insert(made.end(), {first->get_operand(0), two, either});
  second->set_numbers(inserter.function(), {});
  keep_only_successor(block, next);
  absorb_successor(block);
  return true;
}

}  // namespace

Change form_selects(Function& function, PassContext& context) {
  const std::vector<BasicBlock*>& order = context.order();
  std::vector<Value*> made;
  bool changed = false;
  // Inner branches come first.
  for (size_t index = order.size(); index-- > 0;) {
    BasicBlock* block = order[index];
    if (block->empty() || !is_conditional_branch(block->get_terminator())) continue;
    const bool may_convert = !is_biased(*block->get_terminator());
    if (may_convert && convert_to_selects(block, made)) {
      changed = true;
    } else if (merge_tests(block, 0, made) || merge_tests(block, 1, made)) {
      changed = true;
      if (may_convert) convert_to_selects(block, made);
    }
  }
  if (!made.empty()) Rewriter(function, context.facts()).run_on(made);
  return control_flow_if(changed);
}

}  // namespace lightir
