// Inputs too large or too odd to keep as files.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

using testing::HasSubstr;

std::string repeated(const std::string& piece, int count) {
  std::string text;
  for (int i = 0; i < count; i++) text += piece;
  return text;
}

Result run_sysy(const std::string& text) {
  const Scratch scratch;
  return run({lightc(), "-O0", "--run", scratch.write("program.sy", text)});
}

TEST(FrontEnd, TakesLongChainsWithoutRecursion) {
  const std::string sum = "int main() { int x = 1; putint(x" + repeated(" + x", 50000) + ");";
  const std::string choice =
      repeated("if (x == 0) putint(0); else ", 20000) + "putint(x" + repeated(" && x", 20000) + ");";
  EXPECT_EQ(run_sysy(sum + choice + "}").output, "500011");
}

TEST(FrontEnd, TakesDeepNestingUpToItsLimit) {
  const std::string inner = "putint(" + repeated("x + (", 900) + "x" + repeated(")", 900) + ");";
  EXPECT_EQ(run_sysy("int main() { int x = 1;" + repeated("{", 900) + inner + repeated("}", 901)).output, "901");
  for (const std::string& body : {repeated("{", 100000) + repeated("}", 100000), repeated("- ", 100000) + "1;",
                                  repeated("while (1) ", 100000) + ";"}) {
    EXPECT_THAT(run_sysy("int main() {" + body + "}").errors, HasSubstr("nested more than 1000 levels"));
  }
}

TEST(FrontEnd, NamesEachFaultInTheText) {
  const std::pair<std::string, std::string> cases[] = {
      {"int x;", "no function 'main'"},
      {"int main() { /* ", "this comment never ends"},
      {"int main() { putf(\"a); }", "this string does not end"},
      {"int main() { putf(\"\\q\"); }", "unknown escape"},
      {"int main() { return 09; }", "'9' is no octal digit"},
      {"int main() { return 99999999999; }", "does not fit in an int"},
      {"#include <stdio.h>", "there is no preprocessor"},
      {"int main() { return 1 ? 2 : 3; }", "'?' means nothing"},
      {"int \xe5\x90\x8d;", "the byte 0xe5"},
      {"int main() { return (1; }", "expected ')', but found ';'"},
      {"int main() { return 1 +; }", "expected an expression"},
      {"int main() { else", "expected a statement"},
      {"int main() {", "expected '}'"},
      {"void v; int main() {}", "cannot be void"},
      {"int main(int count) {}", "'main' takes no parameters"},
      {"int a[0]; int main() {}", "must be positive"},
      {"const int c; int main() {}", "needs an initial value"},
      {"int a[2] = 1; int main() {}", "needs braces"},
      {"int a[2]; int main() { a[1][1]; }", "has 2 subscripts"},
  };
  for (const auto& [text, message] : cases) {
    const Result result = run_sysy(text);
    EXPECT_EQ(result.status, 1) << text;
    EXPECT_THAT(result.errors, HasSubstr(message)) << text;
  }
}

}  // namespace
}  // namespace harness
