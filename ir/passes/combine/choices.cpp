// Rules for selects, phis, branches and switches.
#include <absl/container/inlined_vector.h>

#include "ir/passes/combine/rules.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned phi_entry_limit = 32;

Value* simplify_with_first(const Instruction& instruction, Value* first) {
  Value* const operands[] = {first, instruction.get_operands().back()};
  return simplify_with_operands(instruction, {operands, instruction.get_num_operand()});
}

Instruction* copy_with_first(const Instruction& instruction, Value* first, Instruction* position, Rewriter& rewriter) {
  Instruction* copy = instruction.clone(rewriter.function());
  copy->set_operand(0, first);
  copy->insert_before(position);
  rewriter.revisit(copy);
  return copy;
}

Value* fold_into_select(Instruction& instruction, const Instruction& select, Rewriter& rewriter) {
  if (!select.get_operand(0)->get_type()->is_int1_type()) return nullptr;
  Value* arms[] = {simplify_with_first(instruction, select.get_operand(1)),
                   simplify_with_first(instruction, select.get_operand(2))};
  if (!arms[0] || !arms[1]) {
    // A test of one arm is still a gain, as it leaves a conjunction.
    if (!instruction.is_cmp() || !select.has_one_use() || (!arms[0] && !arms[1])) return nullptr;
    const unsigned open = arms[0] ? 1 : 0;
    arms[open] = copy_with_first(instruction, select.get_operand(1 + open), &instruction, rewriter);
  } else if (!select.has_one_use() && !instruction.is_cmp()) {
    return nullptr;
  }
  return rewriter.select(select.get_operand(0), arms[0], arms[1]);
}

Value* fold_into_phi(Instruction& instruction, const PhiInst& phi, Rewriter& rewriter) {
  if (!phi.has_one_use() || phi.incoming_count() > phi_entry_limit || phi.get_parent() != instruction.get_parent())
    return nullptr;
  absl::InlinedVector<Value*, 4> results;
  for (unsigned i = 0; i < phi.incoming_count(); ++i) {
    Value* incoming = phi.incoming_value(i);
    if (!incoming->is<Constant>() && !instruction.is_cmp()) return nullptr;
    results.push_back(simplify_with_first(instruction, incoming));
    if (!results.back()) return nullptr;
  }
  PhiInst* merged = Inserter(phi.get_parent()).phi(instruction.get_type(), phi.incoming_count());
  for (unsigned i = 0; i < phi.incoming_count(); ++i) merged->add_phi_pair_operand(results[i], phi.incoming_block(i));
  rewriter.revisit(merged);
  return merged;
}

Value* select_constants(Value* condition, ConstantInt& if_true, ConstantInt& if_false, Rewriter& rewriter) {
  Type* type = if_true.get_type();
  // c ? C + 1 : C => zext(c) + C
  if (is_integer(&if_true, if_false.bits() + 1))
    return rewriter.binary(Op::add, rewriter.cast(Op::zext, condition, type), &if_false);
  // c ? -1 : 0 => sext(c)
  if (if_true.is_all_ones() && if_false.bits() == 0) return rewriter.cast(Op::sext, condition, type);
  // c ? C : C + 1 => zext(!c) + C
  if (is_integer(&if_false, if_true.bits() + 1))
    return rewriter.binary(Op::add, rewriter.cast(Op::zext, rewriter.invert(condition), type), &if_true);
  return nullptr;
}

/// a < b ? a : b => min(a, b)
Value* find_extremum(Comparison test, Value* if_true, Value* if_false, Rewriter& rewriter) {
  if (test.left != if_true) {
    std::swap(if_true, if_false);
    test.predicate = inverse(test.predicate);
  }
  if (test.left != if_true || is_equality(test.predicate)) return nullptr;
  if (test.right != if_false) {
    // `x < C + 1` is the canonical form of `x <= C`.
    const auto chosen = as_membership(test);
    const auto inclusive =
        as_membership({predicate_for(outcomes(test.predicate) ^ 1, is_signed(test.predicate)), test.left, if_false});
    if (!chosen || !inclusive || !chosen->range.contains(inclusive->range) || !inclusive->range.contains(chosen->range))
      return nullptr;
  }
  const bool is_least = outcomes(test.predicate) & 4;
  const Intrinsic extremum = is_signed(test.predicate) ? (is_least ? Intrinsic::smin : Intrinsic::smax)
                                                       : (is_least ? Intrinsic::umin : Intrinsic::umax);
  return rewriter.call(extremum, if_true->get_type(), {if_true, if_false});
}

/// x < 0 ? 0 - x : x => abs(x)
Value* find_absolute(const Comparison& test, Value* if_true, Value* if_false, Rewriter& rewriter) {
  const bool when_negative =
      test.predicate == Predicate::slt && (is_integer(test.right, 0) || is_integer(test.right, 1));
  const bool when_positive =
      test.predicate == Predicate::sgt && (is_integer(test.right, 0) || is_integer(test.right, -1));
  if (when_positive) std::swap(if_true, if_false);
  if ((!when_negative && !when_positive) || if_false != test.left || negated_value(if_true) != if_false) return nullptr;
  const bool overflow_is_poison = if_true->as<Instruction>()->has(Instruction::no_signed_wrap);
  return rewriter.call(Intrinsic::abs, if_false->get_type(), {if_false, boolean(if_false, overflow_is_poison)});
}

Value* select_truth(Instruction& select, Rewriter& rewriter) {
  Value *condition = select.get_operand(0), *if_true = select.get_operand(1), *if_false = select.get_operand(2);
  // c ? false : x => !c && x, and c ? x : true => !c || x
  if (is_integer(if_true, 0) || is_integer(if_false, 1)) {
    if (is_integer(if_true, 0) && is_integer(if_false, 1)) return rewriter.invert(condition);
    const Instruction* compare = as_single_use(condition, Op::icmp);
    if (!compare) return nullptr;
    return rewriter.select(
        rewriter.compare(inverse(compare->predicate()), compare->get_operand(0), compare->get_operand(1)), if_false,
        if_true);
  }
  // c ? c : x => c || x, and c ? x : c => c && x
  if (if_true == condition) return rewriter.set_operand(select, 1, boolean(condition, true));
  if (if_false == condition) return rewriter.set_operand(select, 2, boolean(condition, false));
  if (Value* merged = combine_junction(select, rewriter)) return merged;
  // a && b => a & b, where b cannot be poison
  const Junction junction = as_junction(&select);
  if (!junction || !is_well_defined(junction.second)) return nullptr;
  return rewriter.binary(junction.is_and ? Op::and_ : Op::or_, junction.first, junction.second);
}

/// c ? x + 1 : x => x + zext(c), and c ? x - 1 : x => x - zext(c)
Value* count_conditionally(Instruction& select, Rewriter& rewriter) {
  for (unsigned side = 1; side <= 2; ++side) {
    const WithConstant step = with_constant(select.get_operand(side), Op::add);
    if (!step || !step.has_one_use() || step.operand != select.get_operand(3 - side)) continue;
    if (step.signed_value() != 1 && step.signed_value() != -1) continue;
    Value* taken = side == 1 ? select.get_operand(0) : rewriter.invert(select.get_operand(0));
    return rewriter.binary(step.bits == 1 ? Op::add : Op::sub, step.operand,
                           rewriter.cast(Op::zext, taken, select.get_type()), step.instruction->flags() & nsw);
  }
  return nullptr;
}

/// c ? x + a : x + b => x + (c ? a : b)
Value* factor_arms(Instruction& select, Rewriter& rewriter) {
  const auto* first = select.get_operand(1)->try_as<Instruction>();
  const auto* second = select.get_operand(2)->try_as<Instruction>();
  if (!first || !second || !first->has_one_use() || !second->has_one_use()) return nullptr;
  if ((!first->isBinary() && !first->is_cast()) || is_division(first->opcode()) || !first->same_operation(*second))
    return nullptr;
  const unsigned varying = first->isBinary() && first->get_operand(0) == second->get_operand(0);
  if (first->isBinary() && first->get_operand(1 - varying) != second->get_operand(1 - varying)) return nullptr;
  Value *one = first->get_operand(varying), *other = second->get_operand(varying);
  if (one->get_type() != other->get_type() ||
      one->get_type()->is_floating_point() != select.get_type()->is_floating_point())
    return nullptr;
  if (is_shift(first->opcode()) && varying == 1) return nullptr;  // A shift by a constant is cheaper.
  Value* chosen = rewriter.select(select.get_operand(0), one, other);
  Instruction* result = rewriter.insert(first->clone(rewriter.function()));
  result->set_flags(first->flags() & second->flags());
  result->set_operand(varying, chosen);
  return result;
}

}  // namespace

Value* fold_into_choice(Instruction& instruction, Rewriter& rewriter) {
  const auto* choice = instruction.get_operand(0)->try_as<Instruction>();
  if (!choice || (!choice->is_phi() && choice->opcode() != Op::select)) return nullptr;
  if (instruction.get_num_operand() == 2 && !instruction.get_operand(1)->is<Constant>()) return nullptr;
  if (!instruction.get_type()->is_plain_scalar()) return nullptr;
  return choice->is_phi() ? fold_into_phi(instruction, *choice->as<PhiInst>(), rewriter)
                          : fold_into_select(instruction, *choice, rewriter);
}

Value* combine_select(Instruction& select, Rewriter& rewriter) {
  Value *condition = select.get_operand(0), *if_true = select.get_operand(1), *if_false = select.get_operand(2);
  if (!condition->get_type()->is_int1_type()) return nullptr;
  // !c ? a : b => c ? b : a
  if (Value* opposite = inverted_value(condition)) return rewriter.select(opposite, if_false, if_true);
  // c ? (c ? a : b) : d => c ? a : d
  for (unsigned side = 1; side <= 2; ++side) {
    const Instruction* inner = as_op(select.get_operand(side), Op::select);
    if (inner && inner->get_operand(0) == condition)
      return rewriter.set_operand(select, side, inner->get_operand(side));
  }
  if (select.get_type()->is_int1_type()) return select_truth(select, rewriter);
  if (select.get_type()->is_word_integer()) {
    if (as_integer(if_true) && as_integer(if_false))
      return select_constants(condition, *as_integer(if_true), *as_integer(if_false), rewriter);
    if (const Instruction* compare = as_op(condition, Op::icmp)) {
      if (Value* result = find_extremum(Comparison::of(*compare), if_true, if_false, rewriter)) return result;
      if (Value* result = find_absolute(Comparison::of(*compare), if_true, if_false, rewriter)) return result;
    }
    if (Value* result = count_conditionally(select, rewriter)) return result;
  }
  return factor_arms(select, rewriter);
}

// phi(zext(a), zext(b), 1) => zext(phi(a, b, true)), on truth values
Value* combine_phi(Instruction& instruction, Rewriter& rewriter) {
  const PhiInst& phi = *instruction.as<PhiInst>();
  if (!phi.get_type()->is_word_integer() || width_of(&phi) == 1 || phi.incoming_count() > phi_entry_limit)
    return nullptr;
  const auto truth_of = [](Value* value) -> Value* {
    if (is_integer(value, 0) || is_integer(value, 1)) return boolean(value, is_integer(value, 1));
    const Instruction* extension = as_single_use(value, Op::zext);
    return extension && width_of(extension->get_operand(0)) == 1 ? extension->get_operand(0) : nullptr;
  };
  bool has_extension = false;
  for (unsigned i = 0; i < phi.incoming_count(); ++i) {
    if (!truth_of(phi.incoming_value(i))) return nullptr;
    has_extension |= !as_integer(phi.incoming_value(i));
  }
  if (!has_extension) return nullptr;
  PhiInst* narrow = Inserter(phi.get_parent()).phi(rewriter.module().get_int1_type(), phi.incoming_count());
  for (unsigned i = 0; i < phi.incoming_count(); ++i)
    narrow->add_phi_pair_operand(truth_of(phi.incoming_value(i)), phi.incoming_block(i));
  return rewriter.cast(Op::zext, narrow, phi.get_type());
}

// br !c, a, b => br c, b, a
Value* combine_branch(Instruction& branch, Rewriter& rewriter) {
  Value* opposite = is_conditional_branch(&branch) ? inverted_value(branch.get_operand(0)) : nullptr;
  if (!opposite) return nullptr;
  branch.as<BranchInst>()->swap_successors();
  return rewriter.set_operand(branch, 0, opposite);
}

// switch x + C => switch x
Value* combine_switch(Instruction& instruction, Rewriter& rewriter) {
  auto& choice = *instruction.as<SwitchInst>();
  const WithConstant sum = with_constant(choice.get_condition(), Op::add);
  if (!sum || !sum.has_one_use()) return nullptr;
  for (unsigned i = 0; i < choice.case_count(); ++i) {
    choice.set_operand(2 * i + 2, ConstantInt::get(sum.operand->get_type(), choice.case_value(i)->bits() - sum.bits));
  }
  return rewriter.set_operand(choice, 0, sum.operand);
}

}  // namespace lightir
