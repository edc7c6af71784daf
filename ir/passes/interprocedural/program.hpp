// The module as the interprocedural passes see it. Globals keep no lists of uses, so those are gathered here.
#pragma once

#include <vector>

#include "ir/analysis/module_facts.hpp"
#include "ir/passes/pipeline.hpp"

namespace lightir {

/// What the optimiser keeps for each defined function. Only the thread that works on the function changes it.
struct Body {
  struct Reference {
    GlobalValue* global;
    Operand* operand;  // Null where the global lies deeper in a constant than a plain offset.
  };
  std::vector<Reference> references;
  bool references_are_stale = true;
  uint64_t settled_passes = 0;  // The rows of the pass table that have run since it last changed.
  std::vector<Remark> remarks;

  void note_change() {
    references_are_stale = true;
    settled_passes = 0;
  }
};

class Program {
 public:
  Program(Module& module, const OptimizeOptions& options, const Scheduler& scheduler);

  Body& body(const Function& function) { return bodies_[function.id()]; }
  /// The defined functions, in the module's order.
  std::vector<Function*> definitions() const;
  /// For the thread that works on the function, which can save `refresh` the work.
  void collect_references(Function& function);

  /// Brings the rest of this class up to date, and erases the globals that nothing needs.
  void refresh();
  /// The defined functions, each after those that it names, except in a cycle.
  const std::vector<Function*>& bottom_up() const { return bottom_up_; }
  uint32_t position(const Function& function) const { return globals_[function.id()].position; }
  /// The operands that hold the global, or an address within it.
  ArrayView<Operand*> uses(const GlobalValue& global) const {
    return {uses_.data() + globals_[global.id()].first_use, globals_[global.id()].use_count};
  }
  /// Whether those are all its uses, in this module and any other.
  bool knows_all_uses(const GlobalValue& global) const {
    return global.has_local_linkage() && !is_named_elsewhere(global);
  }
  bool is_named_elsewhere(const GlobalValue& global) const { return globals_[global.id()].is_named_elsewhere; }
  /// Whether they are also all plain calls of it, so that the two sides can be changed together.
  bool knows_all_calls(const Function& function) const;

  Module& module;
  const OptimizeOptions& options;
  const Scheduler& scheduler;
  ModuleFacts facts;

 private:
  struct Global {
    uint32_t first_use = 0, use_count = 0;
    uint32_t position = 0;
    bool is_live = false;
    bool is_named_elsewhere = false;  // By a constant, or by `llvm.used`.
  };
  ArrayView<Body::Reference> references_of(GlobalValue& global);
  void visit_from(GlobalValue& root);
  void erase_dead();

  std::vector<Body> bodies_;  // A variable or alias has one too, for the references of its initialiser.
  std::vector<Global> globals_;
  std::vector<Operand*> uses_;
  std::vector<Function*> bottom_up_;
};

/// Whether passes may change the function.
inline bool is_optimizable(const Function& function) {
  return !function.has(Attributes::optimize_none) && !function.has(Attributes::naked);
}
/// Whether this very body is the one that will run.
inline bool has_exact_definition(const Function& function) {
  return (function.has_local_linkage() || function.linkage == Linkage::external) && is_optimizable(function);
}

/// Gives the declarations of the C library and the runtime their attributes and effects.
void recognize_library(Program& program);
/// For a whole program: gives local linkage to what nothing outside can name.
void internalize(Program& program);

// These need a refreshed Program.
using ModulePass = void(Program& program);
ModulePass propagate_arguments, infer_effects, analyze_variables, infer_distinct_arguments, localize_variables;

}  // namespace lightir
