// --explain, --emit=dot and --check.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

using testing::HasSubstr;
using testing::Not;

// One name is markup, which must stay text.
const std::string sums = R"(
declare void @putint(i32)
declare i32 @getint()
define i32 @"</pre><script>document.title='run'</script>&"(i32 %n) noinline {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br label %"<b>loop"
"<b>loop":
  %i = phi i32 [ 0, %entry ], [ %next, %"<b>loop" ]
  %old = load i32, ptr %slot
  %product = mul i32 %old, %n
  store i32 %product, ptr %slot
  call void @putint(i32 %product)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %"<b>loop", label %end
end:
  ret i32 %product
}
define i32 @main() {
  %n = call i32 @getint()
  %r = call i32 @"</pre><script>document.title='run'</script>&"(i32 %n)
  ret i32 %r
})";

class Inside : public testing::Test {
 protected:
  Inside() { scratch.write("sums.ll", sums); }
  Result lightc_with(const std::string& words, const std::string& input = "") const {
    return run(Command{lightc()} + split_words(words), {input, scratch.folder()});
  }
  std::string page(const std::string& flags) const {
    EXPECT_EQ(lightc_with("sums.ll --explain=page.html " + flags).errors, "");
    return read_file(scratch.path("page.html"));
  }
  static bool is_installed(const std::string& program) {
    return run({program, program == "dot" ? "-V" : "--version"}).status == 0;
  }

  Scratch scratch;
};

TEST_F(Inside, ThePageShowsEachStage) {
  const std::string html = page("-O2 --registers=few");
  EXPECT_THAT(html, HasSubstr("<del>  %slot = alloca i32"));
  for (const char* part :
       {"<ins>", "class=\"loop\"", "class=\"edge back\"", "class=\"spilled\"", "class=\"split\"", "imull"}) {
    EXPECT_THAT(html, HasSubstr(part));
  }
  EXPECT_THAT(html, Not(HasSubstr("<b>")));
  EXPECT_THAT(html, Not(HasSubstr("http")));
  EXPECT_EQ(read_file(scratch.path("sums.s")), lightc_with("sums.ll -O2 --registers=few -o -").output);
}

TEST_F(Inside, ThePageCanBeNarrowed) {
  EXPECT_THAT(page("-O0 --explain-function=main"), Not(HasSubstr("%slot")));
  EXPECT_THAT(lightc_with("sums.ll --explain=page.html --explain-function=mian").errors,
              HasSubstr("did you mean '@main'"));
  EXPECT_EQ(lightc_with("sums.ll --explain=sums.ll").status, 2);
}

TEST_F(Inside, InABrowserAClickOnIrMarksItsAssembly) {
  if (!is_installed("chromium")) GTEST_SKIP() << "chromium is not installed";
  const std::string path = scratch.write("driven.html", page("-O1") + R"(<script>
    [...document.querySelectorAll('.ir > span')].find(line => line.textContent.includes('= mul')).click();
    const marked = [...document.querySelectorAll('.assembly .chosen')].map(line => line.textContent).join();
    document.body.textContent = `${document.title}; ${document.scripts.length} scripts; marked ${marked}`;
    </script>)");
  const std::string shown = must_run({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                      "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                                      "--user-data-dir=" + scratch.path("profile"), "--dump-dom", "file://" + path});
  EXPECT_THAT(shown, HasSubstr("sums.ll at -O1; 2 scripts; marked"));
  EXPECT_THAT(shown, HasSubstr("imull"));
  EXPECT_THAT(shown, Not(HasSubstr("call")));
}

TEST_F(Inside, GraphvizTakesTheGraph) {
  const std::string graph = lightc_with("sums.ll -O0 --emit=dot -o -").output;
  EXPECT_THAT(graph, HasSubstr("f0_1 -> f0_1 [label=\"true\""));
  EXPECT_THAT(graph, HasSubstr("label=\"loop\""));
  if (!is_installed("dot")) GTEST_SKIP() << "Graphviz is not installed";
  const Result drawn = run({"dot", "-Tsvg"}, {.input = graph});
  EXPECT_EQ(drawn.errors, "");
  EXPECT_THAT(drawn.output, HasSubstr("%product = mul i32"));
}

TEST_F(Inside, CheckGivesBothRunsTheSameInput) {
  const Result result = lightc_with("--check sums.ll", "3");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.output, HasSubstr("agree: 4 bytes of output, and status 27"));
  scratch.write("quiet.ll",
                "declare void @output(i32)\ndefine void @main() {\n  call void @output(i32 12)\n  ret void\n}");
  EXPECT_THAT(lightc_with("--check quiet.ll").output, HasSubstr("agree: 3 bytes of output\n"));
}

TEST_F(Inside, CheckShowsTheFirstDifference) {
  scratch.write("lli-40", "#!/bin/sh\nprintf 3928\nexit 5\n");
  must_run({"chmod", "+x", scratch.path("lli-40")});
  const Result result =
      run({"env", "PATH=" + scratch.folder() + ":" + std::getenv("PATH"), lightc(), "--check", "sums.ll"},
          {"3", scratch.folder()});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.output,
            "the output differs at line 1, byte 4\n  lli:    \"3928\"\n  lightc: \"3927\"\n"
            "the status differs\n  lli:    5\n  lightc: 27\n");
}

TEST_F(Inside, CheckSaysWhenLliRefusesTheModule) {
  scratch.write("loose.ll", "@x = global float 2.7\ndefine i32 @main() {\n  ret i32 0\n}\n");
  EXPECT_THAT(lightc_with("--check loose.ll").errors, HasSubstr("cannot run the module"));
}

}  // namespace
}  // namespace harness
