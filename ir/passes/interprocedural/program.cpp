#include "ir/passes/interprocedural/program.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace lightir {

namespace {

constexpr size_t parallel_minimum = 32;

bool may_name_global(const Value* value) { return value->kind() >= Value::Kind::constant_aggregate; }

void add_nested_references(Value* constant, std::vector<Body::Reference>& references) {
  std::vector<Value*> pending{constant};
  absl::flat_hash_set<const Value*> seen;
  while (!pending.empty()) {
    Value* next = pending.back();
    pending.pop_back();
    if (auto* global = next->try_as<GlobalValue>()) {
      references.push_back({global, nullptr});
      continue;
    }
    for (Value* part : next->as<Constant>()->get_operands()) {
      if (may_name_global(part) && (part->is<GlobalValue>() || seen.insert(part).second)) pending.push_back(part);
    }
  }
}

bool is_needed_anyway(const GlobalValue& global) {
  const bool is_discardable = global.has_local_linkage() || global.linkage == Linkage::linkonce ||
                              global.linkage == Linkage::linkonce_odr ||
                              global.linkage == Linkage::available_externally;
  return !is_discardable || global.retained || !global.comdat.empty();
}

}  // namespace

Program::Program(Module& module, const OptimizeOptions& options, const Scheduler& scheduler)
    : module(module), options(options), scheduler(scheduler), bodies_(module.global_count()) {
  facts.grow(module);
}

std::vector<Function*> Program::definitions() const {
  std::vector<Function*> functions;
  for (Function& function : module.get_functions()) {
    if (!function.is_declaration()) functions.push_back(&function);
  }
  return functions;
}

void Program::collect_references(Function& function) {
  Body& state = body(function);
  if (!std::exchange(state.references_are_stale, false)) return;
  state.references.clear();
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const Instruction& instruction : block.get_instructions()) {
      for (Operand& operand : instruction.operand_slots()) {
        Value* value = operand.get();
        if (!may_name_global(value)) continue;
        if (const auto* address = value->try_as<ConstantAddress>()) value = address->base();
        if (!value->is<GlobalValue>()) {
          add_nested_references(value, state.references);
        } else if (!value->is<Function>() || value->as<Function>()->intrinsic() == Intrinsic::none) {
          state.references.push_back({value->as<GlobalValue>(), &operand});
        }
      }
    }
  }
}

ArrayView<Body::Reference> Program::references_of(GlobalValue& global) {
  Body& state = bodies_[global.id()];
  if (auto* function = global.try_as<Function>()) {
    collect_references(*function);
  } else if (std::exchange(state.references_are_stale, false)) {
    Constant* contents =
        global.is<GlobalAlias>() ? global.as<GlobalAlias>()->aliasee : global.as<GlobalVariable>()->get_init();
    if (contents && may_name_global(contents)) add_nested_references(contents, state.references);
  }
  return state.references;
}

// Calls are followed first, so that a function's address in some table does not put it before its callees.
void Program::visit_from(GlobalValue& root) {
  std::vector<GlobalValue*> later{&root};
  std::vector<std::pair<GlobalValue*, ArrayView<Body::Reference>>> path;
  const auto enter = [&](GlobalValue* global) {
    if (!std::exchange(globals_[global->id()].is_live, true)) path.emplace_back(global, references_of(*global));
  };
  while (!path.empty() || !later.empty()) {
    if (path.empty()) {
      enter(later.back());
      later.pop_back();
    } else if (auto& [global, remaining] = path.back(); !remaining.empty()) {
      const Body::Reference reference = std::exchange(remaining, remaining.drop_front()).front();
      Global& named = globals_[reference.global->id()];
      named.use_count += reference.operand != nullptr;
      named.is_named_elsewhere |= !reference.operand;
      if (named.is_live) continue;
      const bool is_call = reference.operand && reference.operand->index() == 0 && reference.operand->user()->is_call();
      is_call ? enter(reference.global) : later.push_back(reference.global);
    } else {
      if (auto* function = global->try_as<Function>(); function && !function->is_declaration()) {
        globals_[function->id()].position = bottom_up_.size();
        bottom_up_.push_back(function);
      }
      path.pop_back();
    }
  }
}

void Program::erase_dead() {
  for (Function& function : module.get_functions().erasable()) {
    if (globals_[function.id()].is_live) continue;
    function.release_body();
    module.get_functions().erase(&function);
  }
  for (GlobalVariable& variable : module.get_global_variable().erasable()) {
    if (!globals_[variable.id()].is_live) module.get_global_variable().erase(&variable);
  }
}

void Program::refresh() {
  module.adopt_private_constants();
  bodies_.resize(module.global_count());
  facts.grow(module);
  globals_.assign(module.global_count(), {});
  std::erase_if(bottom_up_, [&](const Function* function) { return !body(*function).references_are_stale; });
  if (bottom_up_.size() > parallel_minimum)
    scheduler.run(bottom_up_.size(), [&](size_t index, unsigned) { collect_references(*bottom_up_[index]); });
  bottom_up_.clear();
  const auto add_root = [&](GlobalValue& global) {
    // Assembly may name anything.
    globals_[global.id()].is_named_elsewhere |= global.retained || !module.assembly.empty();
    if (is_needed_anyway(global) || global.is<GlobalAlias>() || !module.assembly.empty()) visit_from(global);
  };
  for (Function& function : module.get_functions()) add_root(function);
  for (GlobalVariable& variable : module.get_global_variable()) add_root(variable);
  for (GlobalAlias& alias : module.get_aliases()) add_root(alias);
  erase_dead();

  uint32_t total = 0;
  for (Global& global : globals_) global.first_use = std::exchange(total, total + std::exchange(global.use_count, 0));
  uses_.resize(total);
  for (const Function* function : bottom_up_) {
    for (const Body::Reference& reference : body(*function).references) {
      Global& named = globals_[reference.global->id()];
      if (reference.operand) uses_[named.first_use + named.use_count++] = reference.operand;
    }
  }
}

bool Program::knows_all_calls(const Function& function) const {
  return knows_all_uses(function) && is_optimizable(function) &&
         std::ranges::all_of(uses(function), [&](const Operand* use) {
           const auto* call = use->user()->try_as<CallInst>();
           return call && use->index() == 0 && use->get() == &function && call->signature() == function.signature() &&
                  !call->has(Instruction::must_tail);
         });
}

}  // namespace lightir
