// Each file below tests/programs is a whole program that must behave as it does under LLVM (docs/testing.md).
#include <gtest/gtest.h>

#include "tests/harness/cases.hpp"
#include "tests/harness/differential.hpp"

namespace harness {
namespace {

struct Program {
  explicit Program(const std::string& path)
      : input(read_companion(path, ".in").value_or("")), output(read_companion(path, ".out")) {
    for (const Directive& directive : read_directives(path)) {
      if (directive.name == "CLANG") clang_flags.push_back(directive.value);
      if (directive.name == "REFERENCE") native_reference = directive.value == "clang";
    }
    if (clang_flags.empty()) clang_flags = {"-O0", "-O2"};
  }

  std::string input;
  std::optional<std::string> output;
  std::vector<std::string> clang_flags;
  bool native_reference = false;
};

// For what lli cannot run, such as inline assembly and thread-local storage.
Result expect_agrees_with_clang(const std::string& module_path, const std::string& input) {
  const Scratch scratch;
  must_run(Command{llvm_tool("clang"), "-w", module_path, runtime_archive(), "-lm", "-o", scratch.path("reference")} +
           split_words(is_llvm_14() ? "-mllvm -opaque-pointers" : ""));
  Result reference = run({scratch.path("reference")}, {.input = input});
  expect_same_behaviour(module_path, reference, input);
  return reference;
}

void check_module(const std::string& module_path, const Program& program) {
  const auto compare = program.native_reference ? expect_agrees_with_clang : expect_agrees_with_lli;
  const Result reference = compare(module_path, program.input);
  if (program.output) {
    EXPECT_EQ(reference.output, *program.output);
  }
}

void check_program(const std::string& path) {
  const Program program(path);
  const Scratch scratch;
  const std::string module_path = scratch.path("module.ll");
  if (path.ends_with(".ll")) {
    check_module(path, program);
  } else if (path.ends_with(".c")) {
    for (const std::string& flags : program.clang_flags) {
      SCOPED_TRACE("clang " + flags);
      must_run(Command{llvm_tool("clang"), "-w", "-S", "-emit-llvm", "-ffp-contract=off", "-I" + source_path("runtime"),
                       path, "-o", module_path} +
               split_words(flags));
      check_module(module_path, program);
    }
  } else {
    ASSERT_TRUE(program.output) << "lli sees only our front end's IR, so the program needs a .out file";
    must_run({lightc(), "-O0", "--emit=ir", path, "-o", module_path});
    check_module(module_path, program);
    EXPECT_EQ(run({lightc(), "--run", path}, {.input = program.input}).output, program.output);
  }
}

const bool programs_registered = register_cases("programs", check_program);

}  // namespace
}  // namespace harness
