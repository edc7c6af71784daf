#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "codegen/lightc.hpp"
#include "ir/text/printer.hpp"
#include "tests/harness/process.hpp"

namespace lightir {
namespace {

std::string reprinted(const std::string& text, unsigned threads = 1) {
  Options options;
  options.threads = threads;
  return print_module(*parse(text, options));
}

TEST(Text, WhatIsPrintedReadsBackTheSameAndPleasesLlvm) {
  int count = 0;
  for (const char* folder : {"tests/programs", "tests/expect/text"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(harness::source_path(folder))) {
      if (file.path().extension() != ".ll") continue;
      const std::string printed = reprinted(harness::read_file(file.path()));
      EXPECT_EQ(reprinted(printed), printed) << file;
      EXPECT_EQ(harness::run({harness::llvm_tool("llvm-as"), "-disable-output"}, {.input = printed}).errors, "")
          << file;
      ++count;
    }
  }
  EXPECT_GT(count, 10);
}

TEST(Text, EveryTruncationIsReadOrRefusedWithAPlace) {
  const std::string text = harness::read_file(harness::source_path("tests/expect/text/instructions.ll"));
  int refused = 0;
  for (size_t size = 0; size < text.find("; EXACT"); ++size) {
    try {
      parse(text.substr(0, size));
    } catch (const Error& error) {
      EXPECT_LE(error.location, size) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

/// Large enough to be cut into parts for several threads.
std::string table_of(const std::string& type, const std::function<std::string(int)>& element, int missing = 0) {
  constexpr int count = 60'000;
  std::string text = "@x = global i8 0\n@table = global [" + std::to_string(count + missing) + " x " + type + "] [";
  for (int i = 0; i < count; ++i) text += (i ? ", " : "") + type + " " + element(i);
  return text + "], align 64\n";
}

TEST(Text, ALargeTableIsTheSameOnAnyNumberOfThreads) {
  const auto number = [](int i) { return std::to_string(i * 7919); };
  for (const std::string& text : {
           table_of("i32", number),
           table_of("{ i32, ptr }", [&](int i) { return "{ i32 " + number(i) + ", ptr @x }"; }),
           // Here a comma and the element's type also stand where no element starts.
           table_of("i64", [&](int i) { return "add (i64 " + number(i) + ", i64 1)"; }),
           table_of("i32", [&](int i) { return number(i) + " ; , i32 5\n"; }),
       }) {
    EXPECT_TRUE(reprinted(text, 4) == reprinted(text, 1)) << text.substr(0, 100);
  }
  EXPECT_THAT([&] { reprinted(table_of("i32", number, 1), 4); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("has 60001 elements, but this gives 60000")));
}

TEST(Text, DebugInformationGivesEachInstructionItsFileAndLine) {
  const auto module = parse(R"(
    define void @f(i32 %n) !dbg !2 {
      #dbg_value(i32 %n, !{}, !DIExpression(), !4)
      ret void, !dbg !4
    }
    !0 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "0)0")
    !1 = !DIFile(filename: "/usr/b.h", directory: "/src")
    !2 = distinct !DISubprogram(name: "f", scope: !0, file: !0, line: 3, flags: DIFlagA | DIFlagB)
    !30 = !DILexicalBlockFile(scope: !2, file: !1, discriminator: 0)
    !4 = !DILocation(line: 12, column: 5, scope: !30))");
  const Function& function = module->get_functions().front();
  const auto place = [&](uint32_t index) {
    const DebugPosition& position = module->debug_info.positions[index];
    return std::tuple(module->debug_info.files[position.file].path(), position.line, position.column);
  };
  EXPECT_EQ(place(function.debug_position), std::tuple("/src/a.c", 3, 0));
  EXPECT_EQ(place(function.get_entry_block()->get_terminator()->debug_position()), std::tuple("/usr/b.h", 12, 5));
}

}  // namespace
}  // namespace lightir
