#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.hpp"
#include "ir/support/scheduler.hpp"

namespace lightir {

class PassTimes;

/// What a pass did at some place, or what stood in its way.
struct Remark {
  std::string function;
  std::string_view pass;
  Location location = no_location;
  uint32_t debug_position = 0;
  bool applied = false;
  std::string text;
};

/// A pass of the library's user. It says whether it changed the function.
struct UserPass {
  std::string name;
  std::function<bool(Function&)> run;
};

/// With `bisect`, `print_after`, `observer` or `user_passes`, the optimiser keeps to one thread.
struct OptimizeOptions {
  int level = 2;
  Features features;
  /// Nothing outside the module names any of its symbols but `main`.
  bool whole_program = false;
  /// What the module declares of the runtime's functions will be lightc's own.
  bool links_runtime = false;
  /// Called after each pass that changed a function, on any thread. It throws an Error if the function is invalid.
  std::function<void(Function&)> verify;
  PassTimes* times = nullptr;
  /// If not empty, these run in place of the level's pipeline.
  std::vector<std::string> passes;
  /// Only this many runs of a pass happen, and `log` is told of each. Negative for no limit.
  int64_t bisect = -1;
  /// A pass's name or "all": `log` gets the function's text after each of its runs that changed it.
  std::string print_after;
  std::function<void(std::string_view text)> log;
  /// Receives the remarks, in the order of the functions.
  std::vector<Remark>* remarks = nullptr;
  /// Called with "input" for each function as it was read, then after each pass that changed it.
  std::function<void(std::string_view pass, Function&)> observer;
  /// These run on each function once it is in SSA form, or where `passes` names them.
  std::vector<UserPass> user_passes;
};

/// Optimises a verified module with opaque pointers. `load_body`, if given, is called once for each defined function
/// just before its first pass, on any thread. Throws an Error if the options name a pass that does not exist.
void optimize(Module& module, const OptimizeOptions& options, const Scheduler& scheduler,
              const std::function<void(Function&, unsigned worker)>& load_body = {});

/// The names that `passes` and `print_after` take.
std::vector<std::string_view> pass_names();

}  // namespace lightir
