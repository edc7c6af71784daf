// Gives each integer a range in one walk of the dominator tree, narrowed within the subtree of each branch that tests
// it. Comparisons that the ranges or the branches decide become constants, and arithmetic that is shown to be without
// overflow or sign becomes its cheaper form.
//
// A loop's phi gets its range by induction: guess one from its first value, work out what comes back along the back
// edges if the guess holds, and keep the guess if that lies within it.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/conditions.hpp"
#include "ir/analysis/module_facts.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

constexpr uint32_t no_fact = UINT32_MAX;
constexpr unsigned phi_entry_limit = 12;
constexpr unsigned fact_limit = 8;
constexpr int estimate_budget = 24;

bool has_range(const Value* value) { return value->get_type()->is_word_integer(); }

class RangePropagation {
 public:
  RangePropagation(Function& function, PassContext& context, bool expands_remainders)
      : dominators_(context.dominators()),
        module_facts_(context.facts()),
        expands_remainders_(expands_remainders),
        states_(function.value_count()) {}

  bool run() {
    for (BasicBlock* block : dominators_.preorder()) {
      enter(block);
      for (Instruction& instruction : block->get_instructions().erasable()) visit(instruction);
      for (const BasicBlock* successor : block->successors()) feed_phis(block, successor);
    }
    return changed_;
  }

 private:
  struct State {
    IntegerRange range{};
    uint32_t facts = no_fact;         // A list in `facts_`.
    uint32_t dereferenced_until = 0;  // A place in the preorder.
    bool has_range = false;
    uint8_t edges_seen = 0;  // Of a phi, before its turn.
  };
  /// What a branch says of `comparison.left`, and how to forget it.
  struct Fact {
    Comparison comparison;
    uint32_t until;
    State before;
  };

  State& state(const Value* value) {
    if (value->id() >= states_.size()) states_.resize(value->id() + 16);
    return states_[value->id()];
  }

  IntegerRange range_of(Value* value) {
    if (!value->is_local()) return signed_range(value);
    const State& known = state(value);
    return known.has_range ? known.range : IntegerRange::full(width_of(value));
  }

  void set_range(const Value* value, IntegerRange range) {
    state(value).range = range;
    state(value).has_range = true;
  }

  void enter(const BasicBlock* block) {
    position_ = dominators_.preorder_index(block);
    until_ = dominators_.subtree_end(block);
    for (; !facts_.empty() && facts_.back().until <= position_; facts_.pop_back()) {
      State& forgetful = state(facts_.back().comparison.left);
      facts_.back().before.dereferenced_until = forgetful.dereferenced_until;
      forgetful = facts_.back().before;
    }
    const BasicBlock* predecessor = block->single_predecessor();
    if (!predecessor) return;
    if (Value* constant = entering_case(block))
      return assume({Predicate::eq, predecessor->get_terminator()->get_operand(0), constant});
    for_each_edge_condition(predecessor, block, [&](Value* condition, bool truth) {
      if (!condition->has_one_use()) assume({Predicate::eq, condition, boolean(condition, truth)});
      const Instruction* compare = as_op(condition, Op::icmp);
      if (!compare) return;
      assume(Comparison::of(*compare, truth));
      assume(Comparison::of(*compare, truth).reversed());
    });
  }

  void assume(const Comparison& comparison) {
    Value* subject = comparison.left;
    if (!subject->is_local()) return;
    facts_.push_back({comparison, until_, state(subject)});
    state(subject).facts = facts_.size() - 1;
    if (!has_range(subject)) return;
    set_range(subject, range_of(subject).constrained(comparison.predicate, range_of(comparison.right)));
    // A range check, `x + C <u D`, is about x.
    const WithConstant sum = with_constant(subject, Op::add);
    if (!sum || !sum.operand->is_local()) return;
    const auto shifted =
        exact_range(Op::sub, range_of(subject), {sum.signed_value(), sum.signed_value()}, width_of(subject));
    if (!shifted) return;
    facts_.push_back({{Predicate::eq, sum.operand, sum.operand}, until_, state(sum.operand)});
    set_range(sum.operand, range_of(sum.operand).narrowed_to(*shifted));
  }

  IntegerRange range_on_edge(IntegerRange range, const Value* value, const BasicBlock* from, const BasicBlock* to) {
    if (value->is_local())
      for_each_edge_comparison(from, to, [&](const Comparison& known) { constrain(range, value, known); });
    return range;
  }

  void constrain(IntegerRange& range, const Value* value, const Comparison& known) {
    const Comparison fact = known.right == value ? known.reversed() : known;
    if (fact.left == value) range = range.constrained(fact.predicate, range_of(fact.right));
  }

  void feed_phis(const BasicBlock* block, const BasicBlock* successor) {
    if (dominators_.preorder_index(successor) <= position_) return;
    for (const PhiInst& phi : successor->phis()) {
      if (phi.incoming_count() > phi_entry_limit) return;
      if (!has_range(&phi)) continue;
      Value* value = phi.value_for(block);
      const IntegerRange range = range_on_edge(range_of(value), value, block, successor);
      State& merged = state(&phi);
      merged.range = merged.edges_seen++ ? merged.range.united_with(range) : range;
    }
  }

  /// The range of a value in `block`, which may lie ahead, if the loop's phi has the range that it is given now.
  IntegerRange estimate(Value* value, const BasicBlock* block, const PhiInst& phi) {
    const auto* instruction = value->try_as<Instruction>();
    if (!instruction || (value != &phi && state(value).has_range)) return range_of(value);
    IntegerRange range = range_of(value);
    if (--budget_ < 0) return range;
    if (const auto* merge = value->try_as<PhiInst>()) {
      if (merge->get_parent() != phi.get_parent() && merge->incoming_count() <= phi_entry_limit) {
        range = estimate_entry(*merge, 0, phi);
        for (unsigned i = 1; i < merge->incoming_count(); ++i)
          range = range.united_with(estimate_entry(*merge, i, phi));
      }
    } else {
      range = range_from_operands(*instruction,
                                  [&](Value* operand) { return estimate(operand, instruction->get_parent(), phi); });
    }
    if (!value->has_one_use()) {
      for_each_dominating_comparison(block, instruction->get_parent(), dominators_,
                                     [&](const Comparison& known) { constrain(range, value, known); });
    }
    return range;
  }

  IntegerRange estimate_entry(const PhiInst& merge, unsigned index, const PhiInst& phi) {
    Value* value = merge.incoming_value(index);
    const BasicBlock* from = merge.incoming_block(index);
    return range_on_edge(estimate(value, from, phi), value, from, merge.get_parent());
  }

  /// What the phi can be after one turn, if it starts that turn in `guess`.
  IntegerRange after_one_turn(const PhiInst& phi, IntegerRange first, IntegerRange guess) {
    set_range(&phi, guess);
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      if (dominators_.preorder_index(phi.incoming_block(i)) < position_) continue;
      budget_ = estimate_budget;
      first = first.united_with(estimate_entry(phi, i, phi));
    }
    return first;
  }

  IntegerRange phi_range(const PhiInst& phi) {
    const IntegerRange full = IntegerRange::full(width_of(&phi)), first = state(&phi).range;
    unsigned arrived = state(&phi).edges_seen;
    if (arrived == 0 || first.contains(full)) return full;
    if (arrived == phi.incoming_count()) return first;
    for (const BasicBlock* predecessor : phi.get_parent()->predecessors())
      arrived += dominators_.dominates(phi.get_parent(), predecessor);
    if (arrived != phi.incoming_count()) return full;  // An irreducible loop.
    const IntegerRange sure = after_one_turn(phi, first, full);
    for (const IntegerRange guess :
         {IntegerRange{first.low, sure.high}, {sure.low, first.high}, {std::min<int64_t>(first.low, 0), sure.high}}) {
      if (guess.contains(sure)) continue;
      const IntegerRange result = after_one_turn(phi, first, guess);
      if (guess.contains(result)) return result;
    }
    return sure;
  }

  std::optional<bool> decide(const Comparison& question) {
    if (question.left->is_local()) {
      const State& known = state(question.left);
      if (position_ < known.dereferenced_until && is_null(question.right) && is_equality(question.predicate))
        return question.predicate == Predicate::ne;
      uint32_t at = known.facts;
      for (unsigned count = 0; at != no_fact && count < fact_limit; at = facts_[at].before.facts, ++count) {
        if (const auto result = implied_result(facts_[at].comparison, question)) return result;
      }
    }
    return has_range(question.left)
               ? compare_ranges(question.predicate, range_of(question.left), range_of(question.right))
               : std::nullopt;
  }

  void note_access(const Instruction& access) {
    constexpr int64_t guard_size = 4096;
    const auto [base, offset] = strip_constant_offsets(accessed_address(access));
    if (!base->is_local() || offset < 0 || offset >= guard_size || !access.is_simple()) return;
    state(base).dereferenced_until = std::max(state(base).dereferenced_until, until_);
  }

  void replace(Instruction& instruction, Value* value) {
    instruction.replace_and_erase(value);
    changed_ = true;
  }

  IntegerRange compute_range(const Instruction& instruction) {
    if (const auto* phi = instruction.try_as<PhiInst>()) return phi_range(*phi);
    const IntegerRange range = range_from_operands(instruction, [&](Value* operand) { return range_of(operand); });
    const Function* callee = instruction.is_call() && !instruction.has(Instruction::must_tail)
                                 ? instruction.as<CallInst>()->called_function()
                                 : nullptr;
    return callee ? range.narrowed_to(module_facts_.result_range(*callee)) : range;
  }

  /// x % m => x >= m ? x - m : x, where x is below 2 * m, and likewise above -2 * m
  bool expand_remainder(Instruction& remainder, IntegerRange left, IntegerRange right) {
    const bool is_signed = remainder.opcode() == Op::srem;
    if (right.low <= 0 || left.high / 2 >= right.low || (is_signed ? left.low / 2 <= -right.low : left.low < 0))
      return false;
    Inserter inserter(&remainder);
    Value *value = remainder.get_operand(0), *modulus = remainder.get_operand(1), *result = value;
    if (left.high >= right.low) {
      Value* lowered = inserter.binary(Op::sub, value, modulus);
      result = inserter.select(inserter.compare(Predicate::sge, value, modulus), lowered, result);
    }
    if (left.low <= -right.low) {
      Value* raised = inserter.binary(Op::add, value, modulus);
      result = inserter.select(inserter.compare(Predicate::sle, value, inserter.negate(modulus)), raised, result);
    }
    if (result != value) set_range(result, range_of(&remainder));
    replace(remainder, result);
    return true;
  }

  void visit(Instruction& instruction) {
    if (!instruction.is_phi()) substitute_constants(instruction);
    if (instruction.is_load() || instruction.is_store()) return note_access(instruction);
    if (!has_range(&instruction)) return;
    if (instruction.is_cmp()) {
      if (const auto result = decide(Comparison::of(instruction))) replace(instruction, boolean(&instruction, *result));
      return;
    }
    const IntegerRange range = compute_range(instruction);
    if (range.low == range.high && !instruction.has_side_effects())
      return replace(instruction, ConstantInt::get(instruction.get_type(), range.low));
    set_range(&instruction, range);
    if (instruction.isBinary()) return cheapen_binary(instruction);
    if (instruction.opcode() == Op::sext && range.is_non_negative()) {
      Instruction* extension =
          Inserter(&instruction).create(Op::zext, instruction.get_type(), {instruction.get_operand(0)});
      extension->set_flags(Instruction::non_negative);
      set_range(extension, range);
      replace(instruction, extension);
    }
  }

  void substitute_constants(Instruction& instruction) {
    for (Operand& operand : instruction.operand_slots()) {
      Value* value = operand.get();
      if (value->kind() > Value::Kind::argument) continue;
      const State& known = state(value);
      if (!known.has_range || known.range.low != known.range.high) continue;
      operand.set(ConstantInt::get(value->get_type(), known.range.low));
      changed_ = true;
    }
  }

  void cheapen_binary(Instruction& instruction) {
    const Op opcode = instruction.opcode();
    Value* first = instruction.get_operand(0);
    const IntegerRange left = range_of(first), right = range_of(instruction.get_operand(1));
    if (opcode <= Op::mul || opcode == Op::shl) {
      if (instruction.has(Instruction::no_signed_wrap) || !exact_range(opcode, left, right, width_of(first))) return;
      instruction.add_flags(Instruction::no_signed_wrap);
      changed_ = true;
      return;
    }
    const bool is_remainder = opcode == Op::srem || opcode == Op::urem;
    if (is_remainder && expands_remainders_ && expand_remainder(instruction, left, right)) return;
    if (!left.is_non_negative() || (opcode != Op::ashr && !right.is_non_negative())) return;
    const bool is_low_mask = opcode == Op::and_ && right.low == right.high && is_power_of_two(right.low + uint64_t{1});
    // x % m => x and x & mask => x, where x is below
    if (is_remainder ? left.high < right.low : is_low_mask && left.high <= right.low)
      return replace(instruction, first);
    if (opcode != Op::sdiv && opcode != Op::srem && opcode != Op::ashr) return;
    instruction.set_opcode(opcode == Op::sdiv ? Op::udiv : opcode == Op::srem ? Op::urem : Op::lshr);
    changed_ = true;
  }

  const DominatorTree& dominators_;
  const ModuleFacts& module_facts_;
  const bool expands_remainders_;
  std::vector<State> states_;
  std::vector<Fact> facts_;
  uint32_t position_ = 0, until_ = 0;  // The current block's subtree, in the preorder.
  int budget_ = 0;
  bool changed_ = false;
};

}  // namespace

Change propagate_ranges(Function& function, PassContext& context) {
  return instructions_if(RangePropagation(function, context, false).run());
}

// This comes late, as a remainder says more to the other passes than the selects that replace it.
Change expand_remainders(Function& function, PassContext& context) {
  const auto reduces_sum = [](const Instruction& instruction) {
    return (instruction.opcode() == Op::srem || instruction.opcode() == Op::urem) &&
           instruction.get_operand(0)->is<IBinaryInst>();
  };
  const auto has_one = [&](const BasicBlock& block) {
    return std::ranges::any_of(block.get_instructions(), reduces_sum);
  };
  return instructions_if(std::ranges::any_of(function.get_basic_blocks(), has_one) &&
                         RangePropagation(function, context, true).run());
}

}  // namespace lightir
