// Finds what differs among the lanes.
//
// The steps of a loop are in topological order. A branch on a varying value opens a run of steps that grows until it
// has one way in and one way out. Phis in it and at its end vary too, which may make more branches vary.
#include <algorithm>

#include "ir/passes/vector/plan.hpp"

namespace lightir {

namespace {

class DivergenceFinder {
 public:
  explicit DivergenceFinder(VectorPlan& plan) : plan_(plan) {}

  Obstacle run() {
    if (const Obstacle obstacle = list_steps(plan_.loop); !obstacle.empty()) return obstacle;
    for (const PhiInst& phi : plan_.loop.header->phis()) plan_.varying.insert(&phi);
    for (size_t known = 0; known != plan_.varying.size();) {
      known = plan_.varying.size();
      for (const BasicBlock* block : plan_.loop.blocks) spread(*block);
      mark_level(plan_.loop, false);
    }
    return {};
  }

 private:
  Obstacle list_steps(const Loop& loop) {
    std::vector<Step> steps;
    for (size_t i = 0; i < loop.blocks.size();) {
      BasicBlock* block = loop.blocks[i];
      const Loop* inner = loop.forest->loop_of(block);
      if (inner == &loop) {
        if (!block->get_terminator()->is_br()) return "it has a switch";
        steps.push_back({block, nullptr});
        ++i;
        continue;
      }
      if (!has_simple_form(*inner) || !common_exit(*inner)) return "an inner loop has several exits";
      if (!only_exit(*inner)) {
        if (!inner->is_innermost()) return "an inner loop has several exits";
        plan_.varying.insert(inner->latch());
      }
      if (const Obstacle obstacle = list_steps(*inner); !obstacle.empty()) return obstacle;
      steps.push_back({block, inner});
      i += inner->blocks.size();
    }
    plan_.steps[&loop] = std::move(steps);
    return {};
  }

  void spread(const BasicBlock& block) {
    for (const Instruction& instruction : block.get_instructions()) {
      if (!std::ranges::any_of(instruction.get_operands(), [&](const Value* operand) {
            return operand->is<Instruction>() && plan_.varies(operand);
          })) {
        continue;
      }
      if (!instruction.isTerminator()) plan_.varying.insert(&instruction);
      const Loop* loop = plan_.loop.forest->loop_of(&block);
      if (instruction.isTerminator() && (&block != loop->latch() || !plan_.uniform_count(*loop))) {
        plan_.varying.insert(&block);
      }
    }
  }

  static size_t step_of(const std::vector<Step>& steps, const BasicBlock* block) {
    return std::ranges::find_if(
               steps,
               [&](const Step& step) { return step.inner ? step.inner->contains(block) : step.block == block; }) -
           steps.begin();
  }

  /// Grows the run from `first` to `last`, whose inside is divergent, until no edge enters or leaves that inside.
  static void close_run(const Loop& loop, const std::vector<Step>& steps, size_t& first, size_t& last) {
    for (size_t i = first; i < last || i == first || steps[last].inner;) {
      const Step& step = steps[i];
      if (step.inner) last = std::max(last, step_of(steps, common_exit(*step.inner)));
      for (const BasicBlock* successor : step.block->successors()) {
        if (loop.contains(successor)) last = std::max(last, step_of(steps, successor));
      }
      size_t earliest = first;
      for (const BasicBlock* source : step.block->predecessors()) {
        if (i != first || step.inner) earliest = std::min(earliest, step_of(steps, source));
      }
      i = earliest < first ? first = earliest : i + 1;
    }
  }

  void vary_phis(const BasicBlock* block) {
    for (const PhiInst& phi : block->phis()) plan_.varying.insert(&phi);
  }

  void mark_level(const Loop& loop, bool is_masked) {
    std::vector<Step>& steps = plan_.steps[&loop];
    // Lanes may leave such a loop at any of its blocks, so all of it is one run.
    const bool leaves_anywhere = &loop != &plan_.loop && !only_exit(loop);
    for (size_t i = 1; i < steps.size() && leaves_anywhere; ++i) {
      steps[i].is_divergent = true;
      vary_phis(steps[i].block);
    }
    for (size_t i = 0; i + 1 < steps.size() && !leaves_anywhere; ++i) {
      if (steps[i].inner || !plan_.varies(steps[i].block) || is_exiting(steps[i].block, loop)) continue;
      size_t first = i;
      size_t last = i;
      close_run(loop, steps, first, last);
      for (size_t inside = first + 1; inside <= last; ++inside) {
        if (inside < last) steps[inside].is_divergent = true;
        if (!steps[inside].inner && !steps[inside].block->single_predecessor()) vary_phis(steps[inside].block);
      }
    }
    for (const Step& step : steps) {
      const bool is_ragged = step.inner && plan_.varies(step.inner->latch());
      if (is_ragged) vary_phis(common_exit(*step.inner));
      if (step.inner) mark_level(*step.inner, is_masked || step.is_divergent || is_ragged);
      if (is_masked || step.is_divergent) plan_.masked.insert(step.block);
    }
  }

  VectorPlan& plan_;
};

}  // namespace

bool VectorPlan::is_uniform(const Polynomial& polynomial) const {
  return polynomial.is_valid() && !polynomial.any_symbol([&](Symbol symbol) {
    const Evolution::Meaning meaning = evolution.meaning(symbol);
    if (meaning.value) return varies(meaning.value);
    if (meaning.kind == Evolution::Meaning::counter) return meaning.loop == &loop;
    const CountedExit& counted = *evolution.counted_exit(*meaning.loop);
    return !is_uniform(counted.first) || !is_uniform(counted.bound);
  });
}

const CountedExit* VectorPlan::uniform_count(const Loop& inner) const {
  const CountedExit* counted = &inner != &loop ? only_counted_exit(inner, evolution) : nullptr;
  return counted && counted->width < 64 && is_uniform(counted->span) ? counted : nullptr;
}

Obstacle find_divergence(VectorPlan& plan) { return DivergenceFinder(plan).run(); }

}  // namespace lightir
