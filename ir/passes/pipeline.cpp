// The order of the passes. Each function is first cleaned up by itself. Then functions are simplified from the callees
// upward, each after inlining, so that a caller sees how small its callees really are. What survives goes through
// the loop passes and is prepared for the code generator. Facts about the whole module are gathered between the stages.
#include "ir/passes/pipeline.hpp"

#include <algorithm>

#include "ir/core/cfg.hpp"
#include "ir/passes/interprocedural/inliner.hpp"
#include "ir/passes/loop/stage.hpp"
#include "ir/passes/pass_runner.hpp"
#include "ir/support/format.hpp"
#include "ir/support/pass_times.hpp"

namespace lightir {

namespace {

// clang-format off
constexpr Pass clean_up[] = {
    Pass::split_aggregates, Pass::combine, Pass::simplify_cfg, Pass::split_aggregates,
};
constexpr Pass finish_quickly[] = {
    Pass::combine, Pass::simplify_cfg, Pass::remove_dead_code,
};
constexpr Pass simplification[] = {
    Pass::split_aggregates, Pass::combine, Pass::simplify_cfg, Pass::split_aggregates, Pass::thread_jumps,
    Pass::number_values, Pass::propagate_ranges, Pass::remove_dead_stores, Pass::thread_jumps, Pass::combine,
    Pass::simplify_cfg, Pass::remove_tail_recursion, Pass::form_switches, Pass::merge_common, Pass::form_selects,
};
constexpr Pass before_loops[] = {
    Pass::remove_dead_code,
};
constexpr Pass after_regrouping[] = {
    Pass::normalize_loops, Pass::hoist_invariants,
};
constexpr Pass finish[] = {
    Pass::expand_square_roots, Pass::form_tables, Pass::simplify_cfg, Pass::vectorize_straight_line,
    Pass::remove_dead_code, Pass::merge_stores, Pass::sink, Pass::mark_tail_calls,
};
// clang-format on

struct NamedModulePass {
  std::string_view name;
  ModulePass* run;
};
constexpr NamedModulePass module_passes[] = {
    {"propagate_arguments", propagate_arguments}, {"infer_effects", infer_effects},
    {"analyze_variables", analyze_variables},     {"infer_distinct_arguments", infer_distinct_arguments},
    {"localize_variables", localize_variables},
};
constexpr std::string_view inliner_name = "inline";

using BodyLoader = std::function<void(Function&, unsigned)>;

class Optimizer {
 public:
  Optimizer(Module& module, const OptimizeOptions& options, const Scheduler& scheduler)
      : program_(module, options, scheduler), options_(options), runner_(program_) {}

  void run(const BodyLoader& load_body) {
    const std::vector<Function*> functions = program_.definitions();
    prepare_module();
    if (!options_.passes.empty()) {
      load(functions, load_body, [](Function& function) { remove_unreachable_blocks(function); });
      for (const std::string& name : options_.passes) run_named(name);
    } else if (options_.level < 2) {
      load(functions, load_body, [&](Function& function) { optimize_quickly(function); });
    } else {
      load(functions, load_body, [&](Function& function) { clean(function); });
      study_module(true);
      inline_calls(true);
      study_module(options_.level >= 3);
      if (options_.level >= 3) runner_.run("localize_variables", localize_variables);
      for_each(program_.definitions(), [&](Function& function, PassContext& context) { complete(function, context); });
      refresh();
    }
    program_.module.adopt_private_constants();
    if (options_.remarks) gather_remarks(functions);
  }

 private:
  void complete(Function& function, PassContext& context) {
    function.renumber();
    runner_.run(simplification, function, context);
    if (context.level() >= 3 && runner_.run({Pass::inline_recursion}, function, context))
      runner_.run(simplification, function, context);
    if (runner_.run({Pass::propagate_constants}, function, context)) runner_.run(simplification, function, context);
    runner_.run(before_loops, function, context);
    optimize_loops(runner_, function, context);
    if (context.level() >= 3) runner_.run({Pass::expand_remainders}, function, context);
    if (runner_.run({Pass::reassociate}, function, context)) runner_.run(after_regrouping, function, context);
    runner_.run(finish, function, context);
    program_.collect_references(function);
  }

  void prepare_module() {
    if (options_.level == 0 && options_.passes.empty()) return;
    recognize_library(program_);
    if (options_.whole_program && options_.level >= 2) internalize(program_);
    unsigned count = 0;
    for (const GlobalVariable& variable : program_.module.get_global_variable()) {
      if (!variable.is_const()) program_.facts.set_variable(variable, {uint64_t{1} << count++ % 64});
    }
  }

  void load(const std::vector<Function*>& functions, const BodyLoader& load_body, FunctionRef<void(Function&)> then) {
    program_.scheduler.run(functions.size(), [&](size_t index, unsigned worker) {
      Function& function = *functions[index];
      if (load_body) load_body(function, worker);
      if (options_.observer) options_.observer("input", function);
      then(function);
    });
  }

  void for_each(std::vector<Function*> functions, FunctionRef<void(Function&, PassContext&)> work) {
    // The largest start first, so that no thread is left with one at the end.
    if (program_.scheduler.workers() > 1) std::ranges::sort(functions, std::greater{}, &Function::value_count);
    program_.scheduler.run(functions.size(), [&](size_t index, unsigned) {
      runner_.work_on(*functions[index], [&](PassContext& context) { work(*functions[index], context); });
    });
  }

  void run_user_pass(const UserPass& pass, Function& function, PassContext& context) {
    runner_.run(pass.name, function, context, [&] { return control_flow_if(pass.run(function)); });
  }

  void optimize_quickly(Function& function) {
    runner_.work_on(function, [&](PassContext& context) {
      if (options_.level > 0) {
        // SSA construction needs the tree anyway.
        if (context.dominators().preorder().size() != function.get_num_basic_blocks())
          remove_unreachable_blocks(function);
        runner_.run(clean_up, function, context);
      }
      for (const UserPass& pass : options_.user_passes) run_user_pass(pass, function, context);
      if (options_.level == 1) runner_.run(finish_quickly, function, context);
    });
  }

  void clean(Function& function) {
    optimize_quickly(function);
    function.renumber();
    program_.collect_references(function);
  }

  void refresh() {
    const StageTimer timer(options_.times, "references");
    program_.refresh();
  }

  void study_module(bool infers_effects) {
    refresh();
    runner_.run("propagate_arguments", propagate_arguments);
    refresh();
    if (infers_effects) runner_.run("infer_effects", infer_effects);
    runner_.run("analyze_variables", analyze_variables);
    runner_.run("infer_distinct_arguments", infer_distinct_arguments);
  }

  void inline_calls(bool simplifies) {
    Inliner inliner(program_);
    program_.scheduler.run_after(inliner.prerequisites(), [&](size_t index, unsigned) {
      Function& function = *program_.bottom_up()[index];
      runner_.work_on(function, [&](PassContext& context) {
        runner_.run(inliner_name, function, context, [&] { return inliner.inline_into(function, context); });
        if (inliner.size_matters(function) && simplifies) {
          runner_.run(simplification, function, context);
          inliner.measure_again(function);
        }
        if (!inliner.is_absorbed(function)) program_.collect_references(function);
      });
    });
  }

  void run_named(const std::string& name) {
    const ArrayView<std::string_view> names = function_pass_names();
    const auto user_pass = std::ranges::find(options_.user_passes, name, &UserPass::name);
    if (const auto* row = std::ranges::find(names, name); row != names.end()) {
      const auto pass = static_cast<Pass>(row - names.begin());
      for_each(program_.definitions(),
               [&](Function& function, PassContext& context) { runner_.run({pass}, function, context); });
    } else if (user_pass != options_.user_passes.end()) {
      for_each(program_.definitions(),
               [&](Function& function, PassContext& context) { run_user_pass(*user_pass, function, context); });
    } else {
      refresh();
      const auto* pass = std::ranges::find(module_passes, name, &NamedModulePass::name);
      name == inliner_name ? inline_calls(false) : runner_.run(pass->name, pass->run);
      refresh();
    }
  }

  void gather_remarks(const std::vector<Function*>& functions) {
    for (const Function* function : functions)
      std::ranges::move(program_.body(*function).remarks, std::back_inserter(*options_.remarks));
  }

  Program program_;
  const OptimizeOptions& options_;
  PassRunner runner_;
};

void check_name(const std::string& name, const OptimizeOptions& options) {
  const std::vector<std::string_view> names = pass_names();
  if (std::ranges::count(names, name) || std::ranges::count(options.user_passes, name, &UserPass::name)) return;
  std::string help = "the passes are";
  for (const std::string_view known : names) help.append(known == names.front() ? " " : ", ").append(known);
  throw Error(formatted("there is no pass named '{}'", name), no_location, help);
}

}  // namespace

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names(function_pass_names().begin(), function_pass_names().end());
  names.push_back(inliner_name);
  for (const NamedModulePass& pass : module_passes) names.push_back(pass.name);
  return names;
}

void optimize(Module& module, const OptimizeOptions& options, const Scheduler& scheduler, const BodyLoader& load_body) {
  for (const std::string& name : options.passes) check_name(name, options);
  if (!options.print_after.empty() && options.print_after != "all") check_name(options.print_after, options);
  const bool needs_order =
      options.bisect >= 0 || !options.print_after.empty() || options.observer || !options.user_passes.empty();
  const Scheduler one_thread(1);
  Optimizer(module, options, needs_order ? one_thread : scheduler).run(load_body);
}

}  // namespace lightir
