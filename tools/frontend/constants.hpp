// Constant expressions, with the arithmetic of the running program: wrapping ints and single-precision floats.
#pragma once

#include "tools/frontend/syntax.hpp"

namespace lightir::frontend {

Number convert(Number number, Scalar scalar);
bool is_true(Number number);

/// The value of a checked expression whose operands have been evaluated, if it is a constant.
std::optional<Number> evaluate(const Expression& expression);

}  // namespace lightir::frontend
