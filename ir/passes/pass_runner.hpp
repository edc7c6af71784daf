#pragma once

#include <string_view>

#include "ir/passes/interprocedural/program.hpp"
#include "ir/passes/pass.hpp"
#include "ir/support/function_ref.hpp"

namespace lightir {

/// The rows of passes.def.
enum class Pass : uint8_t {
#define PASS(function, name, needs) function,
#include "ir/passes/passes.def"
#undef PASS
};

/// In the order of Pass.
ArrayView<std::string_view> function_pass_names();

/// Gives every run of a pass its timing, verification, dump and place in a bisection.
class PassRunner {
 public:
  explicit PassRunner(Program& program) : program_(program), options_(program.options) {}

  /// For any work on one function, which says what it changed.
  Change run(std::string_view name, Function& function, PassContext& context, FunctionRef<Change()> work);
  /// Skips a pass that has already seen the function as it is. Says whether any changed it.
  bool run(ArrayView<Pass> passes, Function& function, PassContext& context);
  void run(std::string_view name, ModulePass* pass);

  /// Calls `work` with a context for the function, unless that is not to be optimised.
  void work_on(Function& function, FunctionRef<void(PassContext&)> work);

 private:
  bool is_allowed(std::string_view name, const Function* function);
  void report_change(std::string_view name, Function& function) const;

  Program& program_;
  const OptimizeOptions& options_;
  int64_t runs_ = 0;  // Counted only in a bisection, which has one thread.
};

}  // namespace lightir
