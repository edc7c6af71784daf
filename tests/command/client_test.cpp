// The library as other projects take it: the documented examples, an installation, the package and FetchContent.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string example(const std::string& name) { return build_path("examples/" + name); }

void expect_makes_a_program(const std::string& make_program) {
  const Scratch scratch;
  must_run({make_program, scratch.path("square")});
  EXPECT_EQ(must_run({scratch.path("square")}, {.input = "100000"}), "100000 squared is 10000000000\n");
}

void expect_runs_a_program(const std::string& command, const Scratch& scratch) {
  scratch.write("answer.sy", "int main() { putint(6 * 7); }");
  EXPECT_EQ(must_run({command, "--run", "answer.sy"}, {.folder = scratch.folder()}), "42");
}

TEST(Examples, Generator) {
  const Scratch scratch;
  must_run({"cc", scratch.write("program.s", must_run({example("generator")})), "-o", scratch.path("program")});
  EXPECT_EQ(run({scratch.path("program")}).status, 36);
}

TEST(Examples, Generator2020) {
  const Scratch scratch;
  const std::string module = scratch.write("module.ll", must_run({example("generator_2020")}));
  EXPECT_EQ(run(lli(module)).status, 21);
  EXPECT_EQ(run({lightc(), "--run", module}).status, 21);
}

TEST(Examples, CoursePass) {
  const std::string start = "define i32 @f(i32 %x) {\n  %d = sub i32 %x, %x\n";
  EXPECT_THAT(must_run({example("course_pass")}, {start + "  ret i32 %d\n}"}), HasSubstr("ret i32 0"));
  EXPECT_THAT(run({example("course_pass")}, {start + "  ret i32 %e\n}"}).errors, HasSubstr("<input>:3:11: error:"));
}

TEST(Examples, MakeProgram) { expect_makes_a_program(example("make_program")); }

TEST(Examples, AreWhatTheManualShows) {
  std::string sources;
  for (const std::string name : {"generator", "generator_2020", "course_pass", "make_program"}) {
    sources += read_file(source_path("docs/examples/" + name + ".cpp"));
  }
  const std::string manual = read_file(source_path("docs/library.md"));
  const std::string opening = "```cpp\n";
  int shown = 0;
  for (size_t start = 0; (start = manual.find(opening, start)) != std::string::npos; ++shown) {
    start += opening.size();
    EXPECT_THAT(sources, HasSubstr(manual.substr(start, manual.find("```", start) - start)));
  }
  EXPECT_GT(shown, 0);
}

TEST(Installation, WorksAfterAMove) {
  const Scratch scratch;
  const std::string prefix = scratch.path("moved here");
  must_run({"cmake", "--install", build_path(""), "--prefix", scratch.path("first")});
  must_run({"mv", scratch.path("first"), prefix});
  expect_runs_a_program(prefix + "/bin/lightc", scratch);
  EXPECT_THAT(read_file(prefix + "/share/man/man1/lightc.1"), HasSubstr(".TH LIGHTC 1"));

  must_run({"cp", "-r", source_path("docs/examples"), scratch.path("client")});
  must_run({"cmake", "-S", scratch.path("client"), "-B", scratch.path("build"), "-DCMAKE_PREFIX_PATH=" + prefix});
  must_run({"cmake", "--build", scratch.path("build"), "--target", "make_program", "generator"});
  expect_makes_a_program(scratch.path("build/make_program"));
}

TEST(Installation, HasHeadersThatStandAloneInCpp17) {
  const Scratch scratch;
  must_run({"cmake", "--install", build_path(""), "--prefix", scratch.folder()});
  const std::string headers = scratch.path("include/lightir");
  const std::string all =
      scratch.write("all.cpp", must_run({"find", headers, "-name", "*.hpp", "-printf", "#include \"%P\"\\n"}));
  const std::string included = must_run({"c++", "-std=c++17", "-pedantic-errors", "-Wall", "-Wextra", "-Werror",
                                         "-fsyntax-only", "-MD", "-MF", "-", "-I" + headers, all});
  EXPECT_THAT(included, HasSubstr("ir_builder.hpp"));
  for (const char* library : {"/absl/", "/fmt/", "/CLI/"}) EXPECT_THAT(included, Not(HasSubstr(library)));
}

TEST(Installation, ComesAsADebianPackage) {
  const Scratch scratch;
  must_run({"cpack", "--config", build_path("CPackConfig.cmake"), "-B", scratch.folder(), "-D",
            "CPACK_PACKAGE_FILE_NAME=lightc"});
  const std::string package =
      split_words(must_run({"find", scratch.folder(), "-maxdepth", "1", "-name", "*.deb"})).at(0);
  must_run({"dpkg-deb", "--extract", package, scratch.path("root")});
  expect_runs_a_program(scratch.path("root/usr/bin/lightc"), scratch);
  EXPECT_TRUE(file_exists(scratch.path("root/usr/lib/cmake/lightir/lightirConfig.cmake")));
}

// A second build of the library would double the time of the tests, so this compiles the client's side alone.
TEST(Installation, IsNotNeededWithFetchContent) {
  const Scratch scratch;
  const Command git = {"git", "--git-dir=" + scratch.path("lightc.git"), "--work-tree=" + source_path("")};
  must_run({"git", "init", "--bare", "--initial-branch=main", scratch.path("lightc.git")});
  must_run(git + Command{"add", "--all"}, {.folder = source_path("")});
  must_run(git + Command{"-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Snapshot"});
  scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(client CXX)
    include(FetchContent)
    FetchContent_Declare(lightir GIT_REPOSITORY file://${PROJECT_SOURCE_DIR}/lightc.git GIT_TAG main)
    FetchContent_MakeAvailable(lightir)
    add_subdirectory(${lightir_SOURCE_DIR}/docs/examples examples))");
  must_run({"cmake", "-G", "Ninja", "-S", scratch.folder(), "-B", scratch.path("build")});
  must_run({"ninja", "-C", scratch.path("build"), "examples/CMakeFiles/generator.dir/generator.cpp.o"});
  const std::string plan = must_run({"ninja", "-C", scratch.path("build"), "-t", "commands"});
  EXPECT_THAT(plan, HasSubstr("liblightir.a"));
  EXPECT_THAT(plan, Not(HasSubstr("/tests/")));
}

}  // namespace
}  // namespace harness
