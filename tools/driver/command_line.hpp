#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lightc {

/// What the user asked for, as it was written.
struct CommandLine {
  std::vector<std::string> inputs;
  std::string output;
  std::string emit;  // asm, ir, dot, obj or exe; empty where it runs the program.
  bool run = false;
  bool check = false;
  std::string explain;
  std::string explain_function;
  std::vector<std::string> program_arguments;
  int level = 2;
  std::string march;
  std::string mtriple;
  unsigned threads = 0;
  std::vector<std::string> libraries;
  std::vector<std::string> library_folders;
  bool print_runtime = false;
  bool strict = false;
  bool debug = false;
  bool remarks = false;
  bool external_assembler = false;
  bool verify = false;
  bool time_passes = false;
  std::string print_after;
  std::vector<std::string> passes;
  int64_t bisect = -1;
  std::string registers;

  bool executes() const { return run || check; }
  bool links() const { return executes() || emit == "exe"; }
};

inline constexpr int usage_status = 2;

/// Gives an exit status where there is nothing more to do: after the help, or a message about a mistake.
std::optional<int> parse_command_line(std::vector<std::string> arguments, CommandLine& command);

/// Reports a mistake in the command line, and gives the status for it.
int usage_error(const std::string& message);

}  // namespace lightc
