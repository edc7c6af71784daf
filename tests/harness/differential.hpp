// Compares what lightc makes of a module with what a reference does.
#pragma once

#include <string>

#include "tests/harness/process.hpp"

namespace harness {

// Runs the module at every level, with few registers, and through GNU as. Each run must give
// the reference's standard output and status.
void expect_same_behaviour(const std::string& module_path, const Result& reference, const std::string& input = "");

// The same, with lli as the reference; it also runs the optimised IR as printed. Returns what lli gave.
Result expect_agrees_with_lli(const std::string& module_path, const std::string& input = "");

}  // namespace harness
