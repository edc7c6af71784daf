#pragma once

#include "ir/verify/type_rules.hpp"
#include "ir/verify/verify.hpp"

namespace lightir {

/// The first rule that an instruction breaks, leaving aside where its operands are defined.
std::optional<Problem> find_problem(const Instruction& instruction, Form form);

/// `%x`, `@g` or a constant, as a message shows it.
std::string name_in_message(const Value& value);

}  // namespace lightir
