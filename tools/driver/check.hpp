#pragma once

#include <string>
#include <vector>

namespace lightc {

struct CheckedProgram {
  std::string name;
  std::string module;    // As text, for lli.
  std::string compiled;  // The linked program.
  std::string runtime;   // The path of its archive.
  std::vector<std::string> arguments;
  bool has_status;  // False where `main` returns no integer.
};

/// Runs the program under lli and as compiled, both on this process's standard input, and prints whether they agree.
/// Throws an Error where lli is missing, or cannot run the module.
bool check_against_lli(const CheckedProgram& program);

}  // namespace lightc
