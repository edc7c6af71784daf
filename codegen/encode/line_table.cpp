// DWARF 4: section 6.2 for the lines, and 7.5 for the unit.
#include "codegen/encode/line_table.hpp"

#include "codegen/encode/bytes.hpp"

namespace lightir::x86 {

namespace {

constexpr uint16_t dwarf_version = 4;

/// DW_LNS_*. From `first_special` on, one byte advances both the line and the address, and adds a row.
enum Step : uint8_t {
  extended = 0,
  advance_address = 2,
  advance_line = 3,
  set_file = 4,
  set_column = 5,
  first_special = 13
};
enum ExtendedStep : uint8_t { end_sequence = 1, set_address = 2 };
constexpr int lowest_line_step = -5, line_steps = 14;

/// Fills in a length of four bytes at `start`, which counts all that follows it.
void close_length(ElfSection& section, size_t start) {
  patch(section.bytes, start, static_cast<int64_t>(section.size() - start - 4));
}

}  // namespace

void LineTable::add_function(const ElfSection& code, uint64_t start, const AssembledFunction& function) {
  if (function.lines.empty()) return;
  const uint64_t first = start + function.lines[0].offset;
  Sequence& sequence = sequences_.try_emplace(code.index, Sequence{&code, first, first}).first->second;
  for (const auto& [offset, position] : function.lines) add_row(sequence, start + offset, info_.positions[position]);
}

void LineTable::add_row(Sequence& sequence, uint64_t address, DebugPosition position) const {
  std::string& program = sequence.program;
  const auto step = [&](Step kind, uint64_t operand) {
    append(program, kind);
    append_unsigned(program, operand);
  };
  if (position.file != sequence.position.file) step(set_file, position.file);
  if (position.column != sequence.position.column) step(set_column, position.column);
  int64_t lines = int64_t{position.line} - sequence.position.line;
  if (lines < lowest_line_step || lines >= lowest_line_step + line_steps) {
    append(program, advance_line);
    append_signed(program, std::exchange(lines, 0));
  }
  const uint64_t special = first_special + lines - lowest_line_step;
  uint64_t bytes = address - sequence.address;
  if (special + bytes * line_steps > UINT8_MAX) step(advance_address, std::exchange(bytes, 0));
  append<uint8_t>(program, special + bytes * line_steps);
  sequence.address = address;
  sequence.position = position;
}

void LineTable::write(ElfFile& file) {
  if (sequences_.empty()) return;
  ElfSection& lines = file.section({".debug_line"});
  write_lines(lines);
  write_unit(file, lines);
}

void LineTable::write_lines(ElfSection& lines) {
  std::string& out = lines.bytes;
  lines.append_zeros(4);
  append(out, dwarf_version);
  const size_t header = out.size();
  lines.append_zeros(4);
  // Instructions are counted in bytes, each is one operation, and each row starts a statement.
  append_bytes(out, {1, 1, 1, static_cast<uint8_t>(lowest_line_step), line_steps, first_special});
  append_bytes(out, {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});  // How many operands each standard step has.
  append_bytes(out, {0});                                   // No folders, as each file has its whole path.
  for (size_t number = 1; number < info_.files.size(); ++number) {
    const std::string path = info_.files[number].path();
    append_c_string(out, path.empty() || path[0] == '\0' ? "<unknown>" : path);
    append_bytes(out, {0, 0, 0});  // Its folder, time and size.
  }
  append_bytes(out, {0});
  close_length(lines, header);

  for (const auto& [index, sequence] : sequences_) {
    append_bytes(out, {extended, 9, set_address});
    lines.append_address(*sequence.code, sequence.start, 8);
    out += sequence.program;
    append(out, advance_address);
    append_unsigned(out, sequence.code->size() - sequence.address);
    append_bytes(out, {extended, 1, end_sequence});
  }
  close_length(lines, 0);
}

void LineTable::write_unit(ElfFile& file, const ElfSection& lines) const {
  ElfSection& ranges = file.section({".debug_ranges"});
  for (const auto& [index, sequence] : sequences_) {
    ranges.append_address(*sequence.code, sequence.start, 8);
    ranges.append_address(*sequence.code, sequence.code->size(), 8);
  }
  ranges.append_zeros(16);

  enum : uint8_t { compile_unit = 0x11, no_children = 0 };
  enum Attribute : uint8_t {
    name = 0x03,
    line_table = 0x10,
    base_address = 0x11,
    language = 0x13,
    producer = 0x25,
    address_ranges = 0x55
  };
  enum Form : uint8_t { address = 0x01, two_bytes = 0x05, string = 0x08, section_offset = 0x17 };
  ElfSection& abbreviations = file.section({".debug_abbrev"});
  append_bytes(abbreviations.bytes,
               {1, compile_unit, no_children, line_table, section_offset, base_address, address, address_ranges,
                section_offset, name, string, producer, string, language, two_bytes, 0, 0, 0});

  constexpr uint16_t assembly_language = 0x8001;  // So that a debugger expects no variables or types.
  ElfSection& unit = file.section({".debug_info"});
  unit.append_zeros(4);
  append(unit.bytes, dwarf_version);
  unit.append_address(abbreviations, 0, 4);
  append_bytes(unit.bytes, {8, 1});  // The size of an address, and the abbreviation's number.
  unit.append_address(lines, 0, 4);
  unit.append_zeros(8);
  unit.append_address(ranges, 0, 4);
  append_c_string(unit.bytes, info_.files[1].path());
  append_c_string(unit.bytes, "lightc");
  append(unit.bytes, assembly_language);
  close_length(unit, 0);
}

}  // namespace lightir::x86
