#pragma once

#include <memory>

#include "ir/core/module.hpp"

namespace lightir {

/// A copy in the form that passes and the code generator need: opaque pointers, canonical constants, complete phis
/// and globals with distinct names. The original keeps its meaning, but its values are numbered afresh.
/// Throws an Error where an operand is null or lies outside its function or module.
std::unique_ptr<Module> clone_module(Module& original);

}  // namespace lightir
