// The format is that of DWARF's section 6.4, with the changes of the x86-64 ABI's "EH_FRAME sections".
#include "codegen/encode/unwind_table.hpp"

#include "codegen/encode/bytes.hpp"

namespace lightir::x86 {

namespace {

/// DW_CFA_*. The last three hold a small operand in their low bits.
enum Rule : uint8_t {
  advance1 = 0x02,
  advance2 = 0x03,
  advance4 = 0x04,
  define_frame = 0x0C,
  define_frame_offset = 0x0E,
  advance = 0x40,
  saved = 0x80,
  restored = 0xC0,
};

constexpr int slot_size = 8;
constexpr uint8_t return_address_column = 16;

uint8_t dwarf_number(Register reg) {
  constexpr std::array<uint8_t, 8> first_eight{0, 2, 1, 3, 7, 6, 4, 5};
  return reg < first_eight.size() ? first_eight[reg] : reg;
}

void append_advance(std::string& rules, uint32_t distance) {
  if (distance == 0) return;
  if (distance < 0x40) return append<uint8_t>(rules, advance + distance);
  const unsigned size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
  append<uint8_t>(rules, size == 1 ? advance1 : size == 2 ? advance2 : advance4);
  rules.append(reinterpret_cast<const char*>(&distance), size);
}

/// Pads an entry with rules that do nothing, and fills in the length with which it starts.
void close_entry(ElfSection& table, size_t start) {
  patch(table.bytes, start, static_cast<int64_t>(table.align(4) - start - 4));
}

/// What all functions share: on entry the return address is on top of the stack.
void add_common_entry(ElfSection& table) {
  constexpr uint8_t version = 1, relative_32_bit_addresses = 0x1B;
  table.align(8);
  table.append_zeros(8);  // The length, and the mark of a common entry.
  append_bytes(table.bytes, {version, 'z', 'R', 0});
  append_unsigned(table.bytes, 1);         // The unit of distances in code,
  append_signed(table.bytes, -slot_size);  // and on the stack.
  append_bytes(table.bytes, {return_address_column, 1, relative_32_bit_addresses});
  append_bytes(table.bytes, {define_frame, dwarf_number(rsp), slot_size, saved + return_address_column, 1});
  close_entry(table, 0);
}

}  // namespace

void append_frame_rule(std::string& rules, uint32_t distance, const MachineInstruction& rule) {
  append_advance(rules, distance);
  const uint8_t column = dwarf_number(rule.registers[MachineInstruction::first]);
  switch (rule.opcode) {
    case Opcode::cfi_frame: append_bytes(rules, {define_frame, column}); return append_unsigned(rules, rule.immediate);
    case Opcode::cfi_frame_offset:
      append_bytes(rules, {define_frame_offset});
      return append_unsigned(rules, rule.immediate);
    case Opcode::cfi_saved:
      append<uint8_t>(rules, saved + column);
      return append_unsigned(rules, rule.immediate / -slot_size);
    case Opcode::cfi_restored: return append<uint8_t>(rules, restored + column);
    default: internal_error("a pseudo-instruction reached the encoder");
  }
}

void add_unwind_entry(ElfSection& table, const ElfSection& code, uint64_t start, uint32_t size,
                      std::string_view rules) {
  if (table.bytes.empty()) add_common_entry(table);
  const size_t entry = table.bytes.size();
  table.append_zeros(4);
  append<uint32_t>(table.bytes, entry + 4);  // The way back to the common entry.
  table.relocate(table.bytes.size(), R_X86_64_PC32, code.symbol, static_cast<int64_t>(start));
  table.append_zeros(4);
  append(table.bytes, size);
  append_unsigned(table.bytes, 0);  // No further data.
  table.bytes += rules;
  close_entry(table, entry);
}

}  // namespace lightir::x86
