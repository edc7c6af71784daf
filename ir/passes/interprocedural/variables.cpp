// What can be learnt of global variables from all their uses, and of pointer arguments from all the calls.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/interprocedural/program.hpp"

namespace lightir {

namespace {

constexpr uint64_t zero_constant_limit = 4096;  // Larger zeros take no room in the file while they stay writable.
constexpr size_t call_limit = 32;

void note_users_changed(const GlobalValue& global, Program& program) {
  for (const Operand* use : program.uses(global)) program.body(*use->user()->get_function()).note_change();
}

PointerUses follow_variable(const GlobalVariable& variable, const Program& program) {
  PointerUses uses{.captured = !program.knows_all_uses(variable) || !variable.section.empty()};
  for (const Operand* use : program.uses(variable)) {
    if (!uses.captured) follow_use(*use, uses);
  }
  return uses;
}

/// Whether at this call the argument is the only way in which the callee touches its object, or nothing writes there.
bool is_distinct(const CallInst& call, const Argument& parameter, const Effects& effects, const ModuleFacts& facts) {
  const Value* object = underlying_object(call.argument(parameter.get_arg_no()));
  if (!is_identified_object(object)) return false;
  const bool is_written = !parameter.has(Argument::no_write);
  Reach others = effects.writes;
  if (is_written) others |= effects.reads;
  const auto* global = object->try_as<GlobalVariable>();
  if (global ? (others.globals & facts.variable(*global).bit) || (others.escaped && facts.variable(*global).captured)
             : others.escaped)
    return false;
  return std::ranges::all_of(parameter.get_parent()->get_args(), [&](const Argument& other) {
    if (&other == &parameter || !other.get_type()->is_pointer_type() || (!is_written && other.has(Argument::no_write)))
      return true;
    const Value* other_object = underlying_object(call.argument(other.get_arg_no()));
    return other_object != object && is_identified_object(other_object);
  });
}

}  // namespace

void internalize(Program& program) {
  // The C library calls these, if a program defines them.
  static constexpr std::string_view interposed[] = {"main", "malloc",        "calloc",   "realloc",
                                                    "free", "aligned_alloc", "memalign", "posix_memalign"};
  if (!program.module.defines("main") || !program.module.assembly.empty()) return;
  const auto hide = [](GlobalValue& global) {
    if (global.linkage != Linkage::external || global.is_declaration() || global.retained || !global.section.empty())
      return;
    if (std::ranges::find(interposed, global.name()) != std::end(interposed) || global.name().starts_with('_')) return;
    global.linkage = Linkage::internal;
    global.visibility = Visibility::default_;
    global.dso_local = true;
  };
  for (Function& function : program.module.get_functions()) hide(function);
  for (GlobalVariable& variable : program.module.get_global_variable()) hide(variable);
}

void analyze_variables(Program& program) {
  ModuleFacts& facts = program.facts;
  facts.captured_globals = facts.exposed_globals = 0;
  for (GlobalVariable& variable : program.module.get_global_variable()) {
    if (variable.is_const()) continue;
    const PointerUses uses = follow_variable(variable, program);
    const ModuleFacts::Variable found{facts.variable(variable).bit, uses.captured, uses.captured || uses.passed,
                                      uses.captured || uses.read};
    facts.set_variable(variable, found);
    if (found.captured) facts.captured_globals |= found.bit;
    if (found.passed) facts.exposed_globals |= found.bit;
    if (uses.captured || (uses.read && uses.written)) continue;
    const bool is_large_zero = variable.get_init()->is_zero() && variable.value_type()->size() > zero_constant_limit;
    if (!uses.written && !is_large_zero) variable.set_const(true);
    note_users_changed(variable, program);
  }
}

// Callers come first, so that their own arguments count as distinct. Calls of the function itself are taken on trust
// until one fails.
void infer_distinct_arguments(Program& program) {
  std::vector<Argument*> candidates;
  for (size_t index = program.bottom_up().size(); index-- > 0;) {
    Function& function = *program.bottom_up()[index];
    const Effects effects = program.facts.effects(function);
    if (effects.writes.is_empty() || effects.writes.escaped || program.uses(function).size() > call_limit) continue;
    if (function.get_function_type()->is_variadic() || !program.knows_all_calls(function)) continue;
    candidates.clear();
    for (Argument& argument : function.get_args()) {
      if (!argument.get_type()->is_pointer_type() || is_identified_object(&argument) ||
          !argument.has(Argument::no_capture))
        continue;
      argument.set_flags(argument.flags() | Argument::no_alias);
      candidates.push_back(&argument);
    }
    const auto fails = [&](Argument* argument) {
      const auto holds_at = [&](const Operand* use) {
        return is_distinct(*use->user()->as<CallInst>(), *argument, effects, program.facts);
      };
      if (std::ranges::all_of(program.uses(function), holds_at)) return false;
      argument->set_flags(argument->flags() & ~Argument::no_alias);
      return true;
    };
    while (std::erase_if(candidates, fails) != 0) continue;
    if (!candidates.empty()) program.body(function).settled_passes = 0;
  }
}

// A scalar that only `main` touches can live in its frame, provided that `main` runs once.
void localize_variables(Program& program) {
  GlobalValue* found = program.module.find_global("main");
  auto* main = found ? found->try_as<Function>() : nullptr;
  if (!main || main->is_declaration() || !is_optimizable(*main)) return;
  if (!program.options.whole_program || !program.uses(*main).empty() || program.is_named_elsewhere(*main)) return;
  for (const Body::Reference& reference : program.body(*main).references) {
    if (reference.global->is<Function>() && reference.global->as<Function>()->has(Attributes::returns_twice)) return;
  }
  for (GlobalVariable& variable : program.module.get_global_variable()) {
    const auto is_plain_access = [&](const Operand* use) {
      return use->get() == &variable && is_access_through(*use) && use->user()->is_simple() &&
             use->user()->get_function() == main && accessed_type(*use->user()) == variable.value_type();
    };
    if (!variable.value_type()->is_plain_scalar() || !program.knows_all_uses(variable) || !variable.section.empty())
      continue;
    if (!std::ranges::all_of(program.uses(variable), is_plain_access)) continue;
    Inserter inserter(main->get_entry_block()->get_instructions().first());
    AllocaInst* slot = inserter.stack_slot(variable.value_type());
    inserter.store(variable.get_init(), slot);
    for (Operand* use : program.uses(variable)) use->set(slot);
    program.body(*main).note_change();
  }
}

}  // namespace lightir
