// The command's habits: where its output goes, what it passes on, and how it fails.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

const std::string program = "define i32 @main() {\n  ret i32 7\n}\n";

std::string repeated(const std::string& text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

class Driver : public testing::Test {
 protected:
  Driver() { scratch.write("prog.ll", program); }
  Result lightc_with(const std::string& words, const std::string& input = "") const {
    return run(Command{lightc()} + split_words(words), {input, scratch.folder()});
  }
  Command files() const { return split_words(must_run({"ls", "-A", scratch.folder()})); }
  void expect_failure(const std::string& words, int status, const std::string& cause) const {
    const Command before = files();
    const Result result = lightc_with(words);
    EXPECT_EQ(result.status, status) << words;
    EXPECT_THAT(result.errors, HasSubstr(cause)) << words;
    EXPECT_EQ(files(), before) << words;
  }
  void expect_refused(const std::string& contents, const std::string& cause) const {
    scratch.write("bad.ll", contents);
    expect_failure("bad.ll", 1, cause);
  }

  Scratch scratch;
};

TEST_F(Driver, NamesItsOutputAfterTheInput) {
  for (const char* flags : {"", "-c", "--emit=exe", "--emit=ir"}) EXPECT_EQ(lightc_with("prog.ll "s + flags).status, 0);
  EXPECT_EQ(files(), (Command{"prog", "prog.ll", "prog.o", "prog.opt.ll", "prog.s"}));
  EXPECT_EQ(run({scratch.path("prog")}).status, 7);
  EXPECT_EQ(lightc_with("-S -", program).output, read_file(scratch.path("prog.s")));
  EXPECT_EQ(lightc_with("-filetype=obj prog.ll -o -").output, read_file(scratch.path("prog.o")));
}

TEST_F(Driver, RunPassesOnArgumentsStreamsAndSignals) {
  scratch.write("echo.ll", R"(
    declare i32 @puts(ptr)
    declare i32 @getchar()
    declare i32 @fflush(ptr)
    declare i32 @raise(i32)
    define i32 @main(i32 %count, ptr %arguments) {
      %place = getelementptr ptr, ptr %arguments, i32 2
      %second = load ptr, ptr %place
      call i32 @puts(ptr %second)
      call i32 @fflush(ptr null)
      %signal = call i32 @getchar()
      call i32 @raise(i32 %signal)
      ret i32 %count
    })");
  const Result ended = lightc_with("--run echo.ll -- -o --help", "\0"s);
  EXPECT_EQ(ended.output, "--help\n");
  EXPECT_EQ(ended.status, 3);
  EXPECT_EQ(lightc_with("--run echo.ll -- a b", "\12").status, 128 + 10);
  EXPECT_EQ(files(), (Command{"echo.ll", "prog.ll"}));
}

TEST_F(Driver, LinksSeveralInputs) {
  scratch.write("main.ll", "declare i32 @one()\ndefine i32 @main() {\n %r = call i32 @one()\n ret i32 %r\n}");
  scratch.write("one.ll", "declare i32 @two()\ndefine i32 @one() {\n %r = call i32 @two()\n ret i32 %r\n}");
  scratch.write("two.c", "int two(void) { return 9; }");
  EXPECT_EQ(lightc_with("--run main.ll one.ll two.c").status, 9);
  must_run(split_words("cc -c two.c"), {.folder = scratch.folder()});
  must_run(split_words("ar rc libtwo.a two.o"), {.folder = scratch.folder()});
  EXPECT_EQ(lightc_with("--run main.ll one.ll -L. -ltwo -fno-integrated-as").status, 9);
  expect_failure("--emit=exe main.ll", 1,
                 "main.ll:1:13: error: '@one' is declared, but no input or library defines it");
  expect_failure("--run one.ll two.c", 1, "no function '@main'");
}

TEST_F(Driver, AWrongCommandLineGivesStatusTwo) {
  expect_failure("", 2, "no input");
  expect_failure("prog.ll -O4", 2, "'4' is not one of");
  expect_failure("prog.ll --frobnicate", 2, "--frobnicate");
  expect_failure("prog.ll -march=z80", 2, "x86-64-v3");
  expect_failure("prog.ll -mtriple=aarch64-linux-gnu", 2, "x86_64-linux-gnu");
  expect_failure("prog.ll --passes=polish", 2, "there is no pass 'polish'");
  expect_failure("prog.ll prog.ll", 2, "several inputs");
  expect_failure("prog.ll -o ./prog.ll", 2, "would overwrite an input");
  EXPECT_EQ(read_file(scratch.path("prog.ll")), program);
}

TEST_F(Driver, NamesWhatIsWrongWithAFile) {
  expect_failure("absent.ll", 1, "No such file");
  expect_failure(".", 1, "Is a directory");
  expect_refused("#include <stdio.h>\nint main() {}\n", "looks like C");
  expect_refused("BC\xC0\xDE\x35\x14", "bitcode");
  expect_refused(
      "\xFF\xFE"
      "d\0e\0f\0"s,
      "UTF-16");
  expect_refused(program.substr(0, 28), "never closed");
  expect_refused("@s = constant [2 x i8] c\"a", "never closed");
  expect_refused("define i32 @f(i32* %p) {\n %x = load i32* %p\n ret i32 %x\n}", "LLVM 3.7");
  expect_refused("@x = global i32 \x1B[2J]", "found '?'");
  scratch.write("empty.ll", "");
  expect_failure("--run empty.ll", 1, "'empty.ll' is empty");
}

TEST_F(Driver, TakesTextAsEditorsSaveIt) {
  scratch.write("saved.ll", "\xEF\xBB\xBF; \xD6\xD0\0 \" {\r\ndefine\ti32 @main()\r\n{\r\n\tret i32 7 ; }\r\n}"s);
  const Result result = lightc_with("--run --strict saved.ll");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.errors, "");
  expect_refused("; Old Macs end lines so.\rdefine i32 @main() {\r  ret void\r}\r", "bad.ll:3:3: error");
}

TEST_F(Driver, RefusesDeepNestingWithoutOverflowingItsStack) {
  constexpr size_t depth = 200'000;
  const std::string cause = "deeper than the limit";
  expect_refused("@x = external global " + repeated("[1 x ", depth) + "i8" + repeated("]", depth), cause);
  expect_refused("@x = global i64 " + repeated("add (i64 1, i64 ", depth) + "1" + repeated(")", depth), cause);
  for (const bool is_defined_before_use : {true, false}) {
    std::string chain = "%t0 = type { i8 }\n";
    for (size_t i = 1; i < depth; ++i) {
      const size_t level = is_defined_before_use ? i : depth - i;
      chain += "%t" + std::to_string(level) + " = type { %t" + std::to_string(level - 1) + " }\n";
    }
    expect_refused(chain, cause);
  }
}

TEST_F(Driver, RefusesAnObjectThatWouldFillTheDisk) {
  scratch.write("huge.ll", "@x = global { i8, [9000000000 x i8] } { i8 1, [9000000000 x i8] zeroinitializer }");
  expect_failure("-c huge.ll", 1, "more than the limit of 4 GiB");
}

TEST_F(Driver, AFailureLeavesTheEarlierOutput) {
  scratch.write("prog.s", "earlier");
  const Result full = run({"prlimit", "--fsize=20", "sh", "-c", "\"$0\" prog.ll 2>&1 | cut -c 15-33", lightc()},
                          {.folder = scratch.folder()});
  EXPECT_THAT(full.output, HasSubstr("cannot write"));
  scratch.write("prog.ll", "define i32 @main() {\n  ret i64 0\n}\n");
  expect_failure("prog.ll", 1, "prog.ll:2:3: error:");
  EXPECT_EQ(read_file(scratch.path("prog.s")), "earlier");
  EXPECT_EQ(files(), (Command{"prog.ll", "prog.s"}));
}

TEST_F(Driver, WritesThroughLinksAndIntoDevices) {
  scratch.write("real.s", "");
  must_run({"ln", "-s", "real.s", scratch.path("link.s")});
  EXPECT_EQ(lightc_with("prog.ll -o link.s").status, 0);
  EXPECT_THAT(read_file(scratch.path("real.s")), HasSubstr("main:"));
  expect_failure("prog.ll -o /dev/full", 1, "No space left");
  expect_failure("prog.ll -o absent/prog.s", 1, "cannot write 'absent/prog.s'");
}

TEST_F(Driver, NamesAMissingTool) {
  const auto without_tools = [&](const std::string& words) {
    return run(Command{"env", "PATH=" + scratch.folder(), lightc()} + split_words(words), {.folder = scratch.folder()});
  };
  EXPECT_THAT(without_tools("-c -fno-integrated-as prog.ll").errors, HasSubstr("cannot run 'as'"));
  EXPECT_THAT(without_tools("--run prog.ll").errors, HasSubstr("cannot run 'cc'"));
  EXPECT_EQ(without_tools("-c prog.ll").status, 0);
}

TEST_F(Driver, ShowsTheSameErrorsOnAnyNumberOfThreads) {
  std::string functions;
  for (int i = 0; i < 3000; ++i) {
    functions += "define i32 @f" + std::to_string(i) + "() {\n  ret " + (i % 97 == 50 ? "i64" : "i32") + " 0\n}\n";
  }
  scratch.write("many.ll", functions);
  const std::string alone = lightc_with("-O0 -j1 many.ll").errors;
  EXPECT_THAT(alone, HasSubstr("'@f1893' returns i32"));
  for (const char* flags : {"-O0 -j8", "-O2 -j8"}) EXPECT_EQ(lightc_with("many.ll "s + flags).errors, alone);
}

TEST_F(Driver, DebugLinesPointIntoTheModule) {
  must_run({lightc(), "-g", "-O0", "--emit=exe", scratch.path("prog.ll")});
  EXPECT_THAT(must_run({"objdump", "-dl", "--disassemble=main", scratch.path("prog")}), HasSubstr("prog.ll:2"));
}

}  // namespace
}  // namespace harness
