// Each file below tests/expect states how to run lightc on it, and what must come out (docs/testing.md).
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "tests/harness/cases.hpp"
#include "tests/harness/process.hpp"

namespace harness {
namespace {

struct Invocation {
  Command flags;
  std::string prefix;  // Of its FileCheck lines.
  int status = 0;
};

std::vector<Invocation> read_invocations(const std::string& path) {
  std::vector<Invocation> invocations;
  for (const Directive& directive : read_directives(path)) {
    if (directive.name == "RUN") {
      invocations.push_back({split_words(directive.value), directive.argument.empty() ? "CHECK" : directive.argument});
    } else if (directive.name == "STATUS" && !invocations.empty()) {
      invocations.back().status = std::stoi(directive.value);
    }
  }
  return invocations;
}

// Runs in the file's folder, so that messages hold its bare name.
Result invoke(const std::string& path, const Command& flags) {
  const size_t slash = path.rfind('/');
  Command command = {lightc(), path.substr(slash + 1)};
  const auto writes_no_code = [](const std::string& flag) { return flag == "--run" || flag == "--check"; };
  if (std::ranges::none_of(flags, writes_no_code)) command = command + Command{"-o", "-"};
  return run(command + flags, {.folder = path.substr(0, slash)});
}

std::string as_comment(const std::string& text) {
  std::string comment;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) comment += (line.empty() ? ";" : "; ") + line + "\n";
  return comment;
}

// The expected text follows an `EXACT:` line, to the end of the file.
void expect_exact(const std::string& path, const std::string& text) {
  const std::string marker = "\n; EXACT:\n";
  const std::string source = read_file(path);
  const size_t position = source.find(marker);
  ASSERT_NE(position, std::string::npos) << "RUN(EXACT) needs a last section that starts with" << marker;
  const size_t start = position + marker.size();
  if (std::getenv("LIGHTC_UPDATE")) {
    write_file(path, source.substr(0, start) + as_comment(text));
  } else {
    EXPECT_EQ(source.substr(start), as_comment(text)) << "Set LIGHTC_UPDATE=1 to accept the new output.";
  }
}

void expect_patterns(const std::string& path, const std::string& prefix, const std::string& text) {
  const Result result = run({llvm_tool("FileCheck"), "--allow-empty", "--check-prefixes=" + prefix, path}, {text});
  EXPECT_EQ(result.status, 0) << result.errors;
}

void check_expectations(const std::string& path) {
  const std::vector<Invocation> invocations = read_invocations(path);
  ASSERT_FALSE(invocations.empty()) << path << " has no RUN line";
  for (const Invocation& invocation : invocations) {
    SCOPED_TRACE("lightc " + path + " " + join_words(invocation.flags));
    const Result result = invoke(path, invocation.flags);
    ASSERT_EQ(result.status, invocation.status) << result.errors;
    if (invocation.prefix == "EXACT") {
      expect_exact(path, result.errors + result.output);
    } else {
      expect_patterns(path, invocation.prefix, result.errors + result.output);
    }
  }
}

const bool registered = register_cases("expect", check_expectations);

}  // namespace
}  // namespace harness
