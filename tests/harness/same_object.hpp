#pragma once

#include <string>

#include "tests/harness/process.hpp"

namespace harness {

// Links the object that lightc writes, and the one that GNU as makes of its assembly. The two must have the same code,
// data, relocations, exported symbols, unwind rules and line numbers.
void expect_same_object_as_assembler(const std::string& module_path, const Command& flags);

}  // namespace harness
