// Gives a nest a copy in which 32-bit indices do not wrap and their checks do not fail, and runs that copy when one
// test before the nest shows as much.
//
// The pass flags the arithmetic as if it could not wrap, which makes indices polynomials, and bounds each over the
// whole nest. The bounds rest on the flags and yet prove them: the first instruction to wrap would do so on exact
// operands, in an iteration that the bounds cover.
//
// A check is a comparison of such polynomials with an arm that does not go on, or that makes a call if the value is
// negative. Nothing is assumed of that call: the quick copy never makes it.
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

namespace {

constexpr unsigned max_height = 4;
constexpr unsigned max_versioned_size = 400;
constexpr size_t max_check_clauses = 24;

/// A branch, and the successor that it takes when all is well.
struct Check {
  Instruction* branch;
  unsigned passes;

  BasicBlock* failure() const { return branch->successor(1 - passes); }
};

bool is_sign_test(const Instruction& compare) {
  return (compare.predicate() == Predicate::sgt && is_integer(compare.get_operand(1), -1)) ||
         (compare.predicate() == Predicate::slt && is_integer(compare.get_operand(1), 0));
}

bool reports_something(const BasicBlock& block) {
  const Instruction& first = block.get_instructions().front();
  return block.single_predecessor() && first.is_call() && first.is_void() && first.intrinsic() == Intrinsic::none;
}

bool never_goes_on(const BasicBlock* block) {
  for (unsigned jumps = 0; jumps < 3 && jump_target(block); ++jumps) block = jump_target(block);
  return block->get_terminator()->opcode() == Op::unreachable;
}

std::optional<Check> find_check(const BasicBlock& block) {
  Instruction* branch = block.get_terminator();
  if (!branch->is_br() || branch->successor_count() != 2 || !as_op(branch->get_operand(0), Op::icmp)) return {};
  for (const unsigned fails : {0, 1}) {
    const BasicBlock& arm = *branch->successor(fails);
    const auto& compare = *branch->get_operand(0)->as<Instruction>();
    const bool is_for_negative = is_sign_test(compare) && fails == (compare.predicate() == Predicate::sgt);
    if ((is_for_negative && reports_something(arm)) || never_goes_on(&arm)) return Check{branch, 1 - fails};
  }
  return {};
}

class NestVersioner {
 public:
  NestVersioner(const Loop& nest, Evolution& evolution, AliasAnalysis& aliases)
      : nest_(nest), evolution_(evolution), aliases_(aliases), requirements_(evolution) {}

  /// Finds what can be had by a test before the nest, and says whether that is worth a copy.
  bool plan(bool is_last_chance) {
    for (const BasicBlock* block : nest_.blocks) {
      if (const auto check = find_check(*block)) checks_.push_back(*check);
    }
    if (makes_other_calls() && (!is_last_chance || checks_.empty())) return false;
    hoist_loads();
    flag_indices();
    const bool all_flagged = bound_flagged();
    const size_t found = checks_.size();
    std::erase_if(checks_, [&](const Check& check) { return !require_passing(check); });
    const bool is_complete = all_flagged && checks_.size() == found;
    const bool gains = !checks_.empty() || !flagged_.empty();
    if (gains && requirements_.clauses().size() <= max_check_clauses &&
        (is_complete || (is_last_chance && loads_.empty())) && is_sound_) {
      return true;
    }
    undo([](Value* value) { return value; });
    for (const auto& [load, hoisted] : loads_) hoisted->erase();
    return false;
  }

  void apply(LoopEditor& editor) {
    if (!requirements_.empty()) {
      Inserter inserter(nest_.preheader()->get_terminator());
      mark_as_likely_true(editor.version(nest_, Expander(evolution_, inserter).check(requirements_)));
      undo([&](Value* value) { return editor.copies()[value]; });
    }
    for (const Check& check : checks_) {
      check.branch->set_operand(0, ConstantInt::get(check.passes == 0, check.branch->get_module()));
    }
  }

 private:
  bool is_failure(const BasicBlock* block) const {
    return std::ranges::any_of(checks_, [&](const Check& check) {
      return check.failure()->single_predecessor() && evolution_.dominators().dominates(check.failure(), block);
    });
  }

  bool makes_other_calls() const {
    return any_instruction(nest_, [&](const Instruction& instruction) {
      return instruction.is_call() && instruction.intrinsic() == Intrinsic::none &&
             !is_failure(instruction.get_parent());
    });
  }

  /// Bounds and strides are often global variables, which only the failing calls might change. Their uses in the nest
  /// move to loads before it, which stands only if every check goes.
  void hoist_loads() {
    if (checks_.empty()) return;
    any_instruction(nest_, [&](Instruction& load) {
      if (!load.is_load() || !load.get_operand(0)->is<Constant>() || !is_safe_to_speculate(load)) return false;
      const bool may_change = any_instruction(nest_, [&](const Instruction& writer) {
        return writer.may_write_memory() && !is_failure(writer.get_parent()) &&
               aliases_.may_write(writer, MemoryAccess::of(load));
      });
      if (may_change) return false;
      const auto same = std::ranges::find_if(loads_, [&](const auto& other) {
        return other.first->get_operand(0) == load.get_operand(0) && other.first->get_type() == load.get_type();
      });
      Instruction* hoisted = same != loads_.end() ? same->second : load.clone(*load.get_function());
      if (same == loads_.end()) {
        hoisted->insert_before(nest_.preheader()->get_terminator());
        loads_.emplace_back(&load, hoisted);
      }
      for (Operand& use : load.uses()) {
        if (!nest_.contains(use.user()->get_parent())) continue;
        moved_uses_.push_back({use.user(), use.index(), &load});
        use.set(hoisted);
      }
      return false;
    });
  }

  /// Flags the 32-bit arithmetic that leads from counters to addresses, checks and exits.
  void flag_indices() {
    std::vector<Value*> pending;
    any_instruction(nest_, [&](const Instruction& instruction) {
      if (instruction.is_load() || instruction.is_store()) pending.push_back(MemoryAccess::of(instruction).address);
      const BasicBlock* block = instruction.get_parent();
      if (instruction.is_br() && is_exiting(block, *nest_.forest->loop_of(block)))
        pending.push_back(instruction.get_operand(0));
      return false;
    });
    for (const Check& check : checks_) pending.push_back(check.branch->get_operand(0));
    absl::flat_hash_set<const Instruction*> seen;
    while (!pending.empty()) {
      auto* instruction = pending.back()->try_as<Instruction>();
      pending.pop_back();
      if (!instruction || nest_.is_invariant(instruction) || instruction->is_load() || !seen.insert(instruction).second)
        continue;
      const Op opcode = instruction->opcode();
      const bool can_wrap = opcode == Op::add || opcode == Op::sub || opcode == Op::mul || opcode == Op::shl;
      if (can_wrap && instruction->get_type()->is_int32_type() && !instruction->has(Instruction::no_signed_wrap)) {
        instruction->add_flags(Instruction::no_signed_wrap);
        flagged_.push_back(instruction);
      }
      for (Value* operand : instruction->get_operands()) pending.push_back(operand);
    }
  }

  bool require_within_type(const Polynomial& value) {
    return requirements_.require(requirements_.lowest(value) - INT32_MIN) &&
           requirements_.require(INT32_MAX - requirements_.highest(value));
  }

  /// Takes back each flag that cannot be proved. Others may have rested on it, so all are then bounded again.
  /// False if one that a counter feeds was lost, which a smaller nest might keep.
  bool bound_flagged() {
    constexpr unsigned max_rounds = 4;
    bool is_complete = true;
    for (unsigned round = 0; round < max_rounds && !is_sound_; ++round) {
      evolution_.focus(nest_);
      requirements_ = Requirements(evolution_);
      std::vector<Instruction*> lost;
      for (Instruction* instruction : flagged_) {
        const Polynomial value = evolution_.unwrapped(*instruction, Reading::as_signed);
        if (require_within_type(value)) continue;
        lost.push_back(instruction);
        is_complete &= !is_regular_further_in(value, *instruction);
      }
      for (Instruction* instruction : lost) instruction->drop_flags(Instruction::no_signed_wrap);
      std::erase_if(flagged_,
                    [](const Instruction* instruction) { return !instruction->has(Instruction::no_signed_wrap); });
      is_sound_ = lost.empty();
    }
    return is_complete;
  }

  bool is_regular_further_in(const Polynomial& value, const Instruction& place) {
    const Loop& loop = *nest_.forest->loop_of(place.get_parent());
    return &loop != &nest_ && evolution_.counted_exit(loop) && evolution_.stride(value, loop).is_valid();
  }

  bool require_passing(const Check& check) {
    const auto& compare = *check.branch->get_operand(0)->as<Instruction>();
    const Predicate predicate = check.passes == 0 ? compare.predicate() : inverse(compare.predicate());
    if (is_equality(predicate) || !compare.get_operand(0)->get_type()->is_word_integer()) return false;
    const Polynomial left = evolution_.of(compare.get_operand(0), Reading::as_signed);
    const Polynomial right = evolution_.of(compare.get_operand(1), Reading::as_signed);
    const bool is_below = predicate == Predicate::ult || predicate == Predicate::ule;
    Requirements more = requirements_;
    if (!more.require(more.lowest(margin(predicate, left, right)))) return false;
    if (is_unsigned(predicate) && !more.require(more.lowest(is_below ? left : right))) return false;
    requirements_ = more;
    return true;
  }

  /// Takes back the flags and the moved uses, in the nest or in its copy.
  template <typename Map>
  void undo(Map map) {
    for (Instruction* instruction : flagged_)
      map(instruction)->template as<Instruction>()->drop_flags(Instruction::no_signed_wrap);
    for (const MovedUse& use : moved_uses_)
      map(use.user)->template as<Instruction>()->set_operand(use.index, map(use.load));
  }

  struct MovedUse {
    Instruction* user;
    unsigned index;
    Instruction* load;
  };

  const Loop& nest_;
  Evolution& evolution_;
  AliasAnalysis& aliases_;
  Requirements requirements_;
  std::vector<Check> checks_;
  std::vector<Instruction*> flagged_;
  /// A load in the nest and its copy before it.
  std::vector<std::pair<Instruction*, Instruction*>> loads_;
  std::vector<MovedUse> moved_uses_;
  bool is_sound_ = false;
};

}  // namespace

Change version_checks(Function& function, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  LoopEditor editor(function, context.dominators());
  const Loop* versioned = nullptr;
  Change change = Change::none;
  for (const Loop* loop : simple_loops(context.loops(), max_height)) {
    if ((versioned && versioned->contains(loop)) || is_rarely_run(*loop, context.dominators())) continue;
    if (!has_induction(*loop) || copy_size(*loop, max_versioned_size) > max_versioned_size) continue;
    NestVersioner versioner(*loop, evolution, aliases);
    if (!editor.close(*loop)) continue;
    change |= Change::instructions;
    if (!versioner.plan(loop->is_innermost())) continue;
    remark_on(*loop, context, true, "indices are checked once, before the loop");
    versioner.apply(editor);
    versioned = loop;
    change = Change::control_flow;
  }
  return change;
}

}  // namespace lightir
