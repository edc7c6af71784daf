#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codegen/encode/elf_file.hpp"
#include "codegen/encode/function_assembler.hpp"

namespace lightir::x86 {

/// Builds .debug_line, which maps addresses to source lines, and the compilation unit through which a debugger finds
/// it.
class LineTable {
 public:
  explicit LineTable(const DebugInfo& info) : info_(info) {}

  /// The functions of a section come in the order of their addresses.
  void add_function(const ElfSection& code, uint64_t start, const AssembledFunction& function);
  /// Adds no section where no function had lines.
  void write(ElfFile& file);

 private:
  /// The rows of one section.
  struct Sequence {
    const ElfSection* code;
    uint64_t start;
    uint64_t address;
    DebugPosition position{1, 1, 0};
    std::string program;
  };
  void add_row(Sequence& sequence, uint64_t address, DebugPosition position) const;
  void write_lines(ElfSection& lines);
  void write_unit(ElfFile& file, const ElfSection& lines) const;

  const DebugInfo& info_;
  std::map<uint16_t, Sequence> sequences_;  // By the section's index.
};

}  // namespace lightir::x86
