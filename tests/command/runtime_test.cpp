#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <random>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

std::string link_with_runtime(const Scratch& scratch, const std::string& source) {
  must_run({"cc", "-w", "-fno-builtin", "-I" + source_path("runtime"), source, runtime_archive(), "-o",
            scratch.path("program")});
  return scratch.path("program");
}

Result run_c(const std::string& text, const std::string& input = "") {
  const Scratch scratch;
  return run({link_with_runtime(scratch, scratch.write("program.c", text))}, {.input = input});
}

std::string numbers_to_read() {
  std::string text =
      "I+7 I -2147483648 I4294967298 I9223372036854775807 I9223372036854775808 I-9223372036854775809 I-x I\n\t12,"
      "I99999999999999999999999999 C\xff F1. F.5 F-0 F1e F0x F0x.8p1 Finf Fnan F1e99 F1e-50 F0x1p-149 F0x1.8p-149 "
      "F16777217 F1.00000005960464478 F1.5,F1..2 F0X1P+4 F1e+ F- F1e99999999999 ";
  std::mt19937 random(1);
  for (int i = 0; i < 20000; i++) {
    const auto integer = static_cast<int>(random());
    const double real = integer / static_cast<double>(1ULL << (random() % 50));
    std::array<char, 200> item{};
    std::snprintf(item.data(), item.size(), "I%d F%.*g F%a F%f\n", integer >> (i % 32), i % 18, real, real, real);
    text += item.data();
  }
  return text + "I";
}

TEST(Runtime, ReadsAndPrintsNumbersAsLibcDoes) {
  const Scratch scratch;
  const std::string program = link_with_runtime(scratch, source_path("tests/runtime/against_libc.c"));
  const RunOptions options = {.input = numbers_to_read()};
  const Command ours = split_words(must_run({program}, options));
  const Command theirs = split_words(must_run({program, "libc"}, options));
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < ours.size(); i++) ASSERT_EQ(ours[i], theirs[i]) << "word " << i;
}

TEST(Runtime, ReadsAndPrintsArrays) {
  const Result result = run_c(R"(#include "lightc_runtime.h"
    int main() {
      int integers[4]; float reals[4];
      putarray(getarray(integers), integers);
      putfarray(getfarray(reals), reals);
      putf("%s %d", "end", getint()); putch('!'); putstr("?"); putint(getch());
    })",
                              "3 1 -2 3\n2 1.5 0x1p3");
  EXPECT_EQ(result.output, "3: 1 -2 3\n2: 0x1.8p+0 0x1p+3\nend 0!?-1");
  EXPECT_EQ(result.errors, "");
}

TEST(Runtime, ReportsTimersAtExit) {
  const Result result = run_c(R"(int main() {
      for (int i = 0; i < 40; i++) { _sysy_starttime(3); _sysy_stoptime(45); }
      neg_idx_except();
      return 9;
    })");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "negative index exception\n");
  EXPECT_THAT(result.errors,
              testing::MatchesRegex("(Timer@0003-0045: 0H-0M-[0-9]+S-[0-9]+us\n){40}TOTAL: 0H-0M-[0-9]+S-[0-9]+us\n"));
}

TEST(Runtime, LetsProgramsDefineItsNamesAndLibcs) {
  const Result result = run_c(R"(
    int stdout = 1, putch = 2;
    int exit(int x) { return x; }
    int printf(int x) { return x; }
    int putint(int x) { return x + 1; }
    int getint() { return 100; }
    int main() { int values[2] = {input(), putint(getint())}; putarray(2, values); neg_idx_except(); return 9; })",
                              "5");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "2: 5 101\nnegative index exception\n");
}

TEST(Runtime, NeedsOnlyReservedNames) {
  const Command names = split_words(must_run({"nm", "--undefined-only", "--format=just-symbols", runtime_archive()}));
  EXPECT_THAT(names, testing::Contains("__overflow"));
  EXPECT_THAT(names, testing::Each(testing::MatchesRegex("_[_A-Z].*")));
}

TEST(Runtime, ServesLli) {
  const Scratch scratch;
  const std::string module = scratch.write("module.ll", R"(
    declare i32 @input()
    declare void @output(i32)
    declare void @_sysy_starttime(i32)
    declare void @_sysy_stoptime(i32)
    define i32 @putint(i32 %x) {
      ret i32 %x
    }
    define i32 @main() {
      call void @_sysy_starttime(i32 1)
      %x = call i32 @input()
      %y = call i32 @putint(i32 %x)
      call void @output(i32 %y)
      call void @_sysy_stoptime(i32 2)
      ret i32 0
    })");
  EXPECT_EQ(must_run(lli(module), {.input = "42"}), "42\n");
}

}  // namespace
}  // namespace harness
