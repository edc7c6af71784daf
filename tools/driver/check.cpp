#include "tools/driver/check.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "codegen/process.hpp"
#include "ir/core/names.hpp"
#include "ir/support/error.hpp"
#include "ir/support/format.hpp"

namespace lightc {

namespace {

using namespace lightir;

/// The newest reads the most, and Debian puts the version in the name.
std::string find_lli() {
  constexpr int newest = 40, oldest = 14;
  const char* path = std::getenv("PATH");
  for (int version = newest; path && version >= oldest; --version) {
    std::string name = formatted("lli-{}", version);
    for (const auto folder : std::views::split(std::string_view(path), ':')) {
      if (access(formatted("{}/{}", std::string_view(folder.begin(), folder.end()), name).c_str(), X_OK) == 0)
        return name;
    }
  }
  return "lli";
}

/// The part of a line round `offset`, in quotes.
std::string line_at(std::string_view output, size_t offset) {
  constexpr size_t context = 50;
  const size_t start = std::max(output.substr(0, offset).rfind('\n') + 1, offset - std::min(offset, context));
  if (start == output.size()) return "(the output ends)";
  const size_t end = std::min(std::min(output.find('\n', offset), output.size()) + 1, offset + context);
  std::string quoted = "\"";
  append_escaped(quoted, output.substr(start, end - start));
  return quoted + '"';
}

std::string describe_difference(std::string_view expected, std::string_view actual) {
  const auto offset = static_cast<size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  const std::string_view same = expected.substr(0, offset);
  return formatted("the output differs at line {}, byte {}\n  lli:    {}\n  lightc: {}\n",
                   std::ranges::count(same, '\n') + 1, offset - (same.rfind('\n') + 1) + 1, line_at(expected, offset),
                   line_at(actual, offset));
}

}  // namespace

bool check_against_lli(const CheckedProgram& program) {
  const std::string input = isatty(STDIN_FILENO) ? "" : read_to_end(STDIN_FILENO, "<stdin>");
  std::list<MemoryFile> files;
  const auto run = [&](std::vector<std::string> command, const std::string& contents) {
    command.push_back(files.emplace_back(program.name, Pieces{contents}).path());
    command.insert(command.end(), program.arguments.begin(), program.arguments.end());
    return run_process(command, files, input, "install LLVM; on Debian and Ubuntu its package is llvm");
  };
  const std::string lli = find_lli();
  const ProcessResult expected = run({lli, "--extra-archive=" + program.runtime}, program.module);
  if (expected.status != 0 && expected.output.empty() && expected.errors.find(lli + ": ") != std::string::npos) {
    throw Error(formatted("{} cannot run the module:\n{}", lli,
                          expected.errors.substr(0, expected.errors.find_last_not_of('\n') + 1)));
  }
  const ProcessResult actual = run({}, program.compiled);

  std::string report;
  if (actual.output != expected.output) report += describe_difference(expected.output, actual.output);
  if (program.has_status && actual.status != expected.status) {
    report += formatted("the status differs\n  lli:    {}\n  lightc: {}\n", expected.status, actual.status);
  }
  const bool agrees = report.empty();
  if (agrees) {
    report = formatted("lightc and {} agree: {} bytes of output{}\n", lli, actual.output.size(),
                       program.has_status ? formatted(", and status {}", actual.status) : "");
  }
  write_file("-", {report});
  return agrees;
}

}  // namespace lightc
