// Keeps in a register what invariant_motion.cpp must leave in memory, in innermost loops:
//
//   - A location that other accesses might touch, where their ranges can be proved or checked to miss it. The check
//     stands before the outermost loop that allows it, so that the nest stays whole.
//   - One that is stored only sometimes. It is then stored after the loop only if it has changed.
//   - One that is also read only sometimes, and only to add to it. The loop then sums from zero.
#include <algorithm>

#include "ir/analysis/dependence.hpp"
#include "ir/core/cfg.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"
#include "ir/passes/loop/promotion.hpp"

namespace lightir {

namespace {

constexpr unsigned max_size = 200;
constexpr size_t max_clauses = 6;

/// Whether its accesses are pairs of a load and a store that add to it.
bool is_only_added_to(const LoopVariable& variable) {
  if (!variable.type->is_word_integer() || variable.accesses.size() % 2 != 0) return false;
  for (size_t i = 0; i < variable.accesses.size(); i += 2) {
    const Instruction* load = variable.accesses[i];
    const Instruction* store = variable.accesses[i + 1];
    if (!load->is_load() || !load->has_one_use() || !store->is_store() || load->get_parent() != store->get_parent())
      return false;
    const Instruction* sum = load->first_use()->user();
    const bool adds = sum->is_add() || (sum->is_sub() && sum->get_operand(0) == load);
    if (!adds || !sum->has_one_use() || store->get_operand(0) != sum) return false;
  }
  return true;
}

class GuardedPromotion {
 public:
  GuardedPromotion(Function& function, PassContext& context)
      : context_(context),
        aliases_(function, context.facts()),
        evolution_(context.dominators(), context.loops()),
        editor_(function, context.dominators()),
        updater_(function) {}

  Change run() {
    Change change = Change::none;
    for (const Loop* loop : hot_inner_loops(context_)) {
      if ((versioned_ && versioned_->contains(loop)) || !only_exit(*loop) || has_calls(*loop)) continue;
      std::vector<LoopVariable> variables = find_loop_variables(*loop, context_.dominators(), aliases_);
      std::erase_if(variables, [](const LoopVariable& variable) {
        return !variable.type->is_plain_scalar() || (!variable.is_readable && !is_only_added_to(variable));
      });
      if (variables.empty() || !rule_out_conflicts(*loop, variables)) continue;
      BasicBlock* exit = only_exit(*loop);
      if (!exit) exit = split_edge_out(*loop);
      for (const LoopVariable& variable : variables) promote(variable, *loop, exit);
      remark_on(*loop, context_, true, "kept memory in a register");
      change = Change::control_flow;
    }
    return change;
  }

 private:
  static BasicBlock* split_edge_out(const Loop& loop) {
    Instruction* branch = loop.latch()->get_terminator();
    return split_edge(branch, branch->successor(0) == loop.header);
  }

  bool find_requirements(const Loop& scope, ArrayView<LoopVariable> variables, Requirements& requirements) {
    evolution_.focus(scope);
    requirements = Requirements(evolution_);
    Dependences dependences(evolution_, aliases_, requirements);
    for (const LoopVariable& variable : variables) {
      for (const Instruction* conflict : variable.conflicts) {
        if (!dependences.are_disjoint(*variable.accesses[0], *conflict)) return false;
      }
    }
    return requirements.clauses().size() <= max_clauses;
  }

  /// Over a whole nest, only different arrays are likely to lie apart.
  static bool conflicts_are_with_other_pointers(ArrayView<LoopVariable> variables) {
    return std::ranges::all_of(variables, [](const LoopVariable& variable) {
      return std::ranges::none_of(variable.conflicts, [&](const Instruction* conflict) {
        return underlying_object(MemoryAccess::of(*conflict).address) == underlying_object(variable.memory.address);
      });
    });
  }

  bool can_version(const Loop& scope) const {
    return has_simple_form(scope) && !(last_changed_ && scope.contains(last_changed_)) &&
           copy_size(scope, max_size) <= max_size;
  }

  bool rule_out_conflicts(const Loop& loop, ArrayView<LoopVariable> variables) {
    Requirements requirements(evolution_);
    if (!find_requirements(loop, variables, requirements)) return false;
    const Loop* scope = &loop;
    if (!requirements.empty()) {
      const bool may_widen = conflicts_are_with_other_pointers(variables);
      while (may_widen && scope->parent && can_version(*scope->parent) &&
             find_requirements(*scope->parent, variables, requirements)) {
        scope = scope->parent;
      }
      if (!can_version(*scope) || !editor_.close(*scope) || !find_requirements(*scope, variables, requirements))
        return false;
      Inserter inserter(scope->preheader()->get_terminator());
      mark_as_likely_true(editor_.version(*scope, Expander(evolution_, inserter).check(requirements)));
      versioned_ = scope;
    }
    last_changed_ = &loop;
    return true;
  }

  void promote(const LoopVariable& variable, const Loop& loop, BasicBlock* exit) {
    Value* initial = Constant::zero(variable.type);
    if (variable.is_readable) {
      initial = load_variable(variable, loop.preheader()->get_terminator());
    } else {
      for (const Instruction* access : variable.accesses) {
        if (access->is_load()) access->first_use()->user()->drop_flags(Instruction::poison_flags);
      }
    }
    Value* final = replace_accesses(variable, loop, initial, {exit}, updater_)[0];
    Instruction* position = exit->first_non_phi();
    if (variable.is_surely_stored && variable.is_readable) return void(store_variable(variable, final, position));

    Inserter inserter(position);
    const auto as_bits = [&](Value* value) {
      if (!variable.type->is_floating_point()) return value;
      return inserter.cast(Op::bitcast, value, inserter.module().get_int_type(variable.type->bits()));
    };
    Value* has_changed = inserter.compare(Predicate::ne, as_bits(final), as_bits(initial));
    Instruction* first = variable.is_readable ? nullptr : load_variable(variable, position);
    Instruction* store = store_variable(variable, first ? inserter.binary(Op::add, first, final) : final, position);
    make_conditional(first ? first : store, store, has_changed);
  }

  PassContext& context_;
  AliasAnalysis aliases_;
  Evolution evolution_;
  LoopEditor editor_;
  SsaUpdater updater_;
  const Loop* versioned_ = nullptr;
  const Loop* last_changed_ = nullptr;
};

}  // namespace

Change promote_with_guards(Function& function, PassContext& context) {
  return GuardedPromotion(function, context).run();
}

}  // namespace lightir
