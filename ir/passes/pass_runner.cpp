#include "ir/passes/pass_runner.hpp"

#include "ir/core/cfg.hpp"
#include "ir/support/format.hpp"
#include "ir/support/pass_times.hpp"

namespace lightir {

namespace {

enum class Needs : uint8_t { anything, loops };

struct Row {
  FunctionPass* run;
  Needs needs;
};

constexpr Row rows[] = {
#define PASS(function, name, needs) {function, Needs::needs},
#include "ir/passes/passes.def"
#undef PASS
};
static_assert(std::size(rows) <= 64, "Body::settled_passes has a bit for each");

constexpr std::string_view names[] = {
#define PASS(function, name, needs) name,
#include "ir/passes/passes.def"
#undef PASS
};

}  // namespace

ArrayView<std::string_view> function_pass_names() { return names; }

bool PassRunner::is_allowed(std::string_view name, const Function* function) {
  if (options_.bisect < 0) return true;
  if (++runs_ > options_.bisect) return false;
  if (options_.log)
    options_.log(formatted("bisect: {} {}{}{}\n", runs_, name, function ? " @" : "", function ? function->name() : ""));
  return true;
}

void PassRunner::report_change(std::string_view name, Function& function) const {
  if (options_.log && (options_.print_after == name || options_.print_after == "all")) {
    options_.log(formatted("; after {}\n{}", name, function.print()));
  }
  if (options_.observer) options_.observer(name, function);
  if (!options_.verify) return;
  try {
    options_.verify(function);
  } catch (const Error& error) {
    internal_error(formatted("{} broke @{}: {}", name, function.name(), error.what()), error.location);
  }
}

Change PassRunner::run(std::string_view name, Function& function, PassContext& context, FunctionRef<Change()> work) {
  if (!is_allowed(name, &function)) return Change::none;
  context.current_pass = name;
  Change change = Change::none;
  {
    const StageTimer timer(options_.times, name);
    change = work();
    if (change == Change::control_flow) {
      context.invalidate();
      if (context.order().size() != function.get_num_basic_blocks()) remove_unreachable_blocks(function);
    }
  }
  if (change == Change::none) return change;
  program_.body(function).note_change();
  report_change(name, function);
  return change;
}

bool PassRunner::run(ArrayView<Pass> passes, Function& function, PassContext& context) {
  bool changed = false;
  for (const Pass pass : passes) {
    const auto index = static_cast<size_t>(pass);
    const uint64_t bit = uint64_t{1} << index;
    if (program_.body(function).settled_passes & bit) continue;
    if (rows[index].needs == Needs::loops && (function.get_num_basic_blocks() == 1 || context.loops().loops().empty()))
      continue;
    const Change change = run(names[index], function, context, [&] { return rows[index].run(function, context); });
    changed |= change != Change::none;
    // Only the combiner goes on until nothing is left for it.
    if (change == Change::none || pass == Pass::combine) program_.body(function).settled_passes |= bit;
  }
  return changed;
}

void PassRunner::run(std::string_view name, ModulePass* pass) {
  if (!is_allowed(name, nullptr)) return;
  {
    const StageTimer timer(options_.times, name);
    pass(program_);
  }
  if (!options_.verify && !options_.observer && options_.print_after.empty()) return;
  for (Function* function : program_.definitions()) {
    if (program_.body(*function).references_are_stale) report_change(name, *function);
  }
}

void PassRunner::work_on(Function& function, FunctionRef<void(PassContext&)> work) {
  if (!is_optimizable(function)) return;
  PassContext context(function, options_, program_.facts,
                      options_.remarks ? &program_.body(function).remarks : nullptr);
  work(context);
}

}  // namespace lightir
