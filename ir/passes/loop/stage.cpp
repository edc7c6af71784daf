// The order of the loop passes. Clean-up is the dear part, so it runs only after a pass that changed something.
#include "ir/passes/loop/stage.hpp"

namespace lightir {

namespace {

// clang-format off
constexpr Pass preparation[] = {
    Pass::normalize_loops, Pass::merge_recurrences, Pass::rotate_loops, Pass::hoist_invariants, Pass::simplify_inductions,
};
constexpr Pass shrinking[] = {
    Pass::delete_loops, Pass::solve_loops, Pass::unroll_constant_loops,
};
constexpr Pass light_clean_up[] = {
    Pass::combine, Pass::simplify_cfg,
};
constexpr Pass full_clean_up[] = {
    Pass::combine, Pass::simplify_cfg, Pass::number_values, Pass::form_selects, Pass::remove_dead_code, Pass::combine,
    Pass::simplify_cfg,
};
constexpr Pass renewal[] = {
    Pass::normalize_loops, Pass::merge_recurrences, Pass::hoist_invariants, Pass::simplify_inductions,
};
// clang-format on

class LoopStage {
 public:
  LoopStage(PassRunner& runner, Function& function, PassContext& context)
      : runner_(runner), function_(function), context_(context) {}

  void run() {
    simplify();
    if (context_.level() >= 3) restructure();
    run({Pass::normalize_loops, Pass::recognize_idioms, Pass::delete_loops});
    if (run({Pass::vectorize_loops})) {
      run(light_clean_up);
      run({Pass::normalize_loops, Pass::hoist_invariants, Pass::unroll_constant_loops, Pass::number_values});
      run(light_clean_up);
      run({Pass::remove_dead_code, Pass::normalize_loops});
    }
    if (context_.level() >= 3) {
      transform(Pass::forward_stores);
      run({Pass::use_reciprocals});
    }
    if (run({Pass::unroll_short_bodies})) run({Pass::simplify_cfg, Pass::remove_dead_code, Pass::normalize_loops});
    run({Pass::reduce_strength});
  }

 private:
  bool run(ArrayView<Pass> passes) { return runner_.run(passes, function_, context_); }

  void simplify() {
    run(preparation);
    run({Pass::join_stores});
    if (run(shrinking)) {
      run({Pass::combine, Pass::simplify_cfg, Pass::split_aggregates, Pass::number_values, Pass::remove_dead_stores});
      run({Pass::remove_dead_code, Pass::normalize_loops, Pass::hoist_invariants});
      if (run(shrinking)) run({Pass::combine, Pass::simplify_cfg, Pass::split_aggregates, Pass::normalize_loops});
    }
    if (context_.level() >= 3 || run({Pass::unswitch_loops})) {
      run(full_clean_up);
      return;
    }
    // In a large function the loops are a small part, which is not worth another search of the whole.
    constexpr uint32_t small_function = 600;
    run(light_clean_up);
    if (function_.value_count() <= small_function) run({Pass::number_values, Pass::combine});
  }

  /// Runs a pass, and if it changes something, brings the loops back into the state that the next one expects.
  bool transform(Pass pass) {
    if (!run({pass})) return false;
    renew();
    return true;
  }

  void renew() {
    run(full_clean_up);
    if (run(renewal)) run(full_clean_up);
    run({Pass::normalize_loops});
  }

  void restructure() {
    run({Pass::normalize_loops});
    transform(Pass::version_checks);
    transform(Pass::join_stores);
    run(renewal);
    transform(Pass::interchange_loops);
    // A location's register may duplicate a phi that already follows it, which shows once its first load is gone.
    if (run({Pass::promote_with_guards})) {
      run({Pass::number_values, Pass::normalize_loops, Pass::merge_recurrences});
      renew();
    }
    transform(Pass::tile_loops);
    constexpr unsigned max_unswitches = 2;
    for (unsigned round = 0; round < max_unswitches && transform(Pass::unswitch_loops);) ++round;
    transform(Pass::split_loops);
    run({Pass::delete_loops, Pass::solve_loops, Pass::shorten_modular_sums});
    transform(Pass::distribute_triangles);
  }

  PassRunner& runner_;
  Function& function_;
  PassContext& context_;
};

}  // namespace

void optimize_loops(PassRunner& runner, Function& function, PassContext& context) {
  if (function.get_num_basic_blocks() > 1 && !context.loops().loops().empty())
    LoopStage(runner, function, context).run();
}

}  // namespace lightir
