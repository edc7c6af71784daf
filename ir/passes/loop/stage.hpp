#pragma once

#include "ir/passes/pass_runner.hpp"

namespace lightir {

/// The pipeline's loop stage, for a function that will not be inlined any more.
void optimize_loops(PassRunner& runner, Function& function, PassContext& context);

}  // namespace lightir
