#include "tests/harness/differential.hpp"

#include <gtest/gtest.h>

#include "tests/harness/same_object.hpp"

namespace harness {
namespace {

void expect_result(const Command& command, const Result& reference, const std::string& input) {
  const Result result = run(command, {.input = input});
  EXPECT_EQ(result.status, reference.status) << join_words(command) << "\n" << result.errors;
  EXPECT_EQ(result.output, reference.output) << join_words(command);
}

}  // namespace

void expect_same_behaviour(const std::string& module_path, const Result& reference, const std::string& input) {
  const Command compile = {lightc(), "--verify", module_path};
  for (const char* flags : {"-O0 -march=x86-64", "-O1 -march=x86-64", "-O2 -march=x86-64", "-O3 -march=x86-64",
                            "-O3 -march=native", "-O0 --registers=few", "-O2 --registers=few"}) {
    expect_result(compile + split_words(flags) + Command{"--run"}, reference, input);
  }

  // As assembly, the module is also no longer known to be the whole program.
  const Scratch scratch;
  must_run(compile + Command{"-O2", "-o", scratch.path("program.s")});
  must_run({"cc", "-Wl,--fatal-warnings", "-Wa,--fatal-warnings", scratch.path("program.s"), runtime_archive(), "-lm",
            "-o", scratch.path("program")});
  expect_result({scratch.path("program")}, reference, input);
  // From -O2 loops are padded. Which jumps `as` then leaves short depends on the functions before them.
  expect_same_object_as_assembler(module_path, {"-O1", "-g", "-march=x86-64-v3"});
}

Result expect_agrees_with_lli(const std::string& module_path, const std::string& input) {
  Result reference = run(lli(module_path), {.input = input});
  if (reference.errors.find("lli: ") != std::string::npos || reference.errors.find("Stack dump") != std::string::npos) {
    ADD_FAILURE() << "lli cannot run " << module_path << "\n" << reference.errors;
    return reference;
  }
  expect_same_behaviour(module_path, reference, input);
  if (is_llvm_14()) return reference;

  const Scratch scratch;
  must_run({lightc(), "-O3", "--emit=ir", module_path, "-o", scratch.path("printed.ll")});
  expect_result(lli(scratch.path("printed.ll")), reference, input);
  return reference;
}

}  // namespace harness
