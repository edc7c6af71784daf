// Chooses, in each nest, the loops whose vectorisation saves most. plan.hpp says how a loop is vectorised.
#include <algorithm>
#include <ranges>

#include "ir/passes/loop/edit.hpp"
#include "ir/passes/vector/plan.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

constexpr unsigned max_height = 4;

class Vectorizer {
 public:
  Vectorizer(Function& function, PassContext& context)
      : context_(context),
        is_thorough_(context.level() >= 3),
        aliases_(function, context.facts()),
        evolution_(context.dominators(), context.loops()),
        editor_(function, context.dominators()),
        choices_(context.loops().loops().size()) {}

  Change run() {
    const std::vector<const Loop*> loops = simple_loops(context_.loops(), is_thorough_ ? max_height : 1);
    for (const Loop* loop : std::views::reverse(loops)) weigh(*loop);
    const Loop* chosen = nullptr;
    for (const Loop* loop : loops) {
      if (chosen && chosen->contains(loop)) {
        remark_on(*loop, context_, true, "runs in the lanes of an outer loop");
      } else if (choices_[loop->id].obstacle.empty() && vectorize(*loop)) {
        chosen = loop;
      } else if (context_.wants_remarks()) {
        remark_on(*loop, context_, false, formatted("not vectorised: {}", choices_[loop->id].obstacle));
      }
    }
    return chosen ? Change::control_flow : change_;
  }

 private:
  struct Choice {
    Obstacle obstacle = "it is not in a simple form";
    /// In one run of the loop, by vectorising it or else the best of the loops in it.
    double saving = 0;
  };

  Obstacle prepare(VectorPlan& plan) {
    const Loop& loop = plan.loop;
    const unsigned max_size = is_thorough_ ? 300 : 60;
    if (is_rarely_run(loop, context_.dominators())) return "it seldom runs, or only a few times";
    if (has_calls(loop)) return "it makes a call";
    if (copy_size(loop, max_size) > max_size) return "it is too large";
    for (const BasicBlock* block : loop.blocks.drop_front()) {
      if (loop.forest->is_header(block) && editor_.close(*loop.forest->loop_of(block))) change_ = Change::instructions;
    }
    evolution_.focus(loop);
    return make_plan(plan, aliases_, context_);
  }

  void weigh(const Loop& loop) {
    Choice& choice = choices_[loop.id];
    VectorPlan plan(loop, evolution_);
    choice.obstacle = prepare(plan);
    for (const Loop* inner : loop.children) choice.saving += choices_[inner->id].saving;
    if (choice.saving > 0) {
      if (!choice.obstacle.empty()) evolution_.focus(loop);
      choice.saving *= expected_trips(loop, evolution_);
    }
    if (!choice.obstacle.empty()) return;
    const PlanCost cost = estimate_cost(plan);
    if (cost.scalar < cost.vector * (is_thorough_ && loop.is_innermost() ? 1.15 : 1.4)) {
      choice.obstacle = "vectors would gain too little";
    } else if (cost.scalar - cost.vector <= choice.saving) {
      choice.obstacle = "its inner loops gain more";
    } else {
      choice.saving = cost.scalar - cost.vector;
    }
  }

  /// The plan is made afresh, as the loops before this one have changed.
  bool vectorize(const Loop& loop) {
    VectorPlan plan(loop, evolution_);
    choices_[loop.id].obstacle = prepare(plan);
    if (!choices_[loop.id].obstacle.empty()) return false;
    if (!plan.is_search) editor_.close(loop);
    if (context_.wants_remarks()) {
      remark_on(loop, context_, true,
                formatted("vectorised: {} x {} lanes, {} checks at run time", plan.parts, plan.lanes,
                          plan.requirements.clauses().size()));
    }
    widen_loop(plan, is_thorough_);
    return true;
  }

  PassContext& context_;
  const bool is_thorough_;
  AliasAnalysis aliases_;
  Evolution evolution_;
  LoopEditor editor_;
  std::vector<Choice> choices_;
  Change change_ = Change::none;
};

}  // namespace

Change vectorize_loops(Function& function, PassContext& context) {
  return function.has(Attributes::optimize_size) ? Change::none : Vectorizer(function, context).run();
}

}  // namespace lightir
