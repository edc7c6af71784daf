#pragma once

#include "codegen/legalize/builder.hpp"

namespace lightir::x86 {

/// For a call of Intrinsic::unknown, which goes by its name. Refuses the names that it does not know.
Value* lower_rare_intrinsic(Builder& ir, CallInst& instruction);

}  // namespace lightir::x86
