#include "tests/harness/same_object.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

namespace harness {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  std::istringstream stream(text);
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool has(const std::string& line, const char* part) { return line.find(part) != std::string::npos; }

// lightc assembles each function by itself, so a jump to another is always long.
std::string with_long_tail_calls(const std::string& assembly) {
  std::string result;
  for (const std::string& line : lines_of(assembly)) {
    const bool leaves_function =
        line.starts_with("\tjmp\t") && !has(line, "*") && !(has(line, "\t.L") && isdigit(line[7]));
    result += (leaves_function ? "{disp32}" : "") + line + "\n";
  }
  return result;
}

// As a shared library, so that nothing need be defined, and relocations remain to be seen.
Lines describe_linked(const Scratch& scratch, const std::string& object) {
  const std::string library = scratch.path("linked.so");
  must_run({"ld", "--fatal-warnings", "-shared", "-Bsymbolic", "--hash-style=sysv", object, "-o", library});
  Lines facts;
  // Versions of `as` differ in how they pad.
  for (const std::string& line : lines_of(must_run({"objdump", "-dw", "-j", ".text", library}))) {
    if (has(line, "nop") || has(line, "\t66 90")) continue;
    // The slots of local thread-local variables follow the order of the symbol table, which is free.
    facts.push_back(line.substr(0, line.find_first_of(has(line, "data16 lea") ? ":" : "<#")));
  }
  const Command data = split_words("objdump -s -j .rodata -j .data -j .data.rel.ro -j .tdata -j .ldata");
  for (const std::string& line : lines_of(run(data + Command{library}).output)) facts.push_back(line);
  for (const std::string& line : lines_of(must_run({"readelf", "-W", "--debug-dump=frames-interp", library}))) {
    if (line.starts_with("0000000000")) facts.push_back(line);
  }
  for (const std::string& line : lines_of(must_run({"objdump", "-w", "--dwarf=decodedline", library}))) {
    Command words = split_words(line);
    if (words.size() >= 3 && words[2].starts_with("0x"))
      facts.push_back(words[0].substr(words[0].rfind('/') + 1) + " " + words[1] + " " + words[2]);
  }
  for (const Command& tool : {Command{"nm", "-DS"}, Command{"objdump", "-R"}}) {
    Lines sorted = lines_of(run(tool + Command{library}).output);
    std::ranges::sort(sorted);
    facts.insert(facts.end(), sorted.begin(), sorted.end());
  }
  return facts;
}

}  // namespace

void expect_same_object_as_assembler(const std::string& module_path, const Command& flags) {
  const Scratch scratch;
  const Command compile = Command{lightc(), module_path} + flags;
  must_run(compile + Command{"--emit=obj", "-o", scratch.path("ours.o")});
  const std::string assembly = must_run(compile + Command{"-o", "-"});
  const bool goes_through_assembler = has(assembly, "#APP");
  must_run({"as", "-o", scratch.path("theirs.o")},
           {.input = goes_through_assembler ? assembly : with_long_tail_calls(assembly)});

  const Lines ours = describe_linked(scratch, scratch.path("ours.o"));
  const Lines theirs = describe_linked(scratch, scratch.path("theirs.o"));
  const auto [our_line, their_line] = std::ranges::mismatch(ours, theirs);
  EXPECT_EQ(our_line == ours.end() ? "the end" : *our_line, their_line == theirs.end() ? "the end" : *their_line)
      << join_words(compile);
}

}  // namespace harness
