#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ir/analysis/loops.hpp"
#include "ir/passes/pipeline.hpp"

namespace lightir {

class ModuleFacts;

/// What a pass changed. `control_flow` covers any new, erased or redirected block or edge.
enum class Change : uint8_t { none, instructions, control_flow };

inline Change operator|(Change a, Change b) { return a > b ? a : b; }
inline Change& operator|=(Change& a, Change b) { return a = a | b; }
inline Change instructions_if(bool changed) { return changed ? Change::instructions : Change::none; }
inline Change control_flow_if(bool changed) { return changed ? Change::control_flow : Change::none; }

/// What a pass gets beside its function. One context serves a run of passes on one function.
class PassContext {
 public:
  PassContext(Function& function, const OptimizeOptions& options, const ModuleFacts& facts,
              std::vector<Remark>* remarks)
      : function_(function), options_(options), facts_(facts), remarks_(remarks) {}

  int level() const { return options_.level; }
  /// Those of `-march` together with the function's own.
  Features features() const { return {options_.features.flags | function_.features.flags}; }
  const ModuleFacts& facts() const { return facts_; }

  /// Computed on request, and kept until a pass returns Change::control_flow or calls `invalidate`.
  const DominatorTree& dominators() {
    if (!dominators_) dominators_ = std::make_unique<DominatorTree>(function_);
    return *dominators_;
  }
  /// The reachable blocks in reverse postorder, for a pass that needs no more than that.
  const std::vector<BasicBlock*>& order() {
    if (dominators_) return dominators_->reverse_postorder();
    if (order_.empty()) order_ = reverse_postorder(function_);
    return order_;
  }
  const LoopForest& loops() {
    if (!loops_) loops_ = std::make_unique<LoopForest>(function_, dominators());
    return *loops_;
  }
  /// For a pass that has changed the graph and needs the analyses again. References to the old ones dangle.
  void invalidate() {
    loops_.reset();
    dominators_.reset();
    order_.clear();
  }

  /// Ask before composing a remark's text.
  bool wants_remarks() const { return remarks_; }
  void remark(const Instruction& place, bool applied, std::string text) {
    if (!remarks_) return;
    remarks_->push_back(
        {function_.get_name(), current_pass, place.location(), place.debug_position(), applied, std::move(text)});
  }

  std::string_view current_pass;

 private:
  Function& function_;
  const OptimizeOptions& options_;
  const ModuleFacts& facts_;
  std::vector<Remark>* remarks_;
  std::unique_ptr<DominatorTree> dominators_;
  std::unique_ptr<LoopForest> loops_;
  std::vector<BasicBlock*> order_;
};

/// Every pass has this signature. It finds no unreachable block (but emptied ones whose address is taken), as the
/// pipeline removes them after each Change::control_flow.
using FunctionPass = Change(Function& function, PassContext& context);

#define PASS(function, name, needs) FunctionPass function;
#include "ir/passes/passes.def"
#undef PASS

}  // namespace lightir
