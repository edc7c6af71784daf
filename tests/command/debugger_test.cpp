#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

TEST(Debugger, BreaksStepsAndShowsABacktraceAtEveryLevel) {
  const Scratch scratch;
  const std::string module = scratch.write("steps.ll", R"(declare void @output(i32)
define i32 @inner(i32 %x) noinline {
  call void @output(i32 %x)
  call void @output(i32 7)
  ret i32 %x
}
define i32 @main(i32 %count) {
  %result = call i32 @inner(i32 %count)
  %status = sub i32 %result, %count
  ret i32 %status
}
)");
  for (const char* level : {"-O0", "-O1", "-O2", "-O3"}) {
    SCOPED_TRACE(level);
    must_run({lightc(), level, "-g", "--emit=exe", module, "-o", scratch.path("steps")});
    const Result session = run({"gdb", "-nx", "-batch", "-ex", "break steps.ll:3", "-ex", "run", "-ex", "next", "-ex",
                                "backtrace", scratch.path("steps")});
    EXPECT_THAT(session.output,
                testing::ContainsRegex("#0 [^\n]*inner [^\n]*steps.ll:4\n#1 [^\n]*main [^\n]*steps.ll:8"));
  }
}

}  // namespace
}  // namespace harness
