// The instruction table, which the selector, the allocator, the printer and the encoder all read.
// instructions.def explains its columns.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "codegen/machine/registers.hpp"

namespace lightir::x86 {

enum class Opcode : uint16_t {
#define INSTRUCTION(name, ...) name,
#include "codegen/machine/instructions.def"
#undef INSTRUCTION
  count,
};

/// The result, then up to three inputs.
constexpr unsigned explicit_operands = 4;
constexpr uint8_t no_operand = 0xff;

struct OperandInfo {
  enum Place : char {
    absent = '-',
    reg_field = 'r',
    rm_field = 'm',
    tied = 't',
    vex_field = 'v',
    in_opcode = 'o',
    in_immediate = '4',
  };
  Place place = absent;
  char kind = '-';

  constexpr bool is_general() const {
    return kind == 'i' || kind == 'b' || kind == 'w' || kind == 'l' || kind == 'q' || kind == '1' || kind == '2';
  }
  /// The width that names its register, in an instruction of this width.
  constexpr unsigned register_width(unsigned width) const {
    if (kind == '1' || kind == '2') return 4;
    return is_general() || kind == 'v' ? memory_width(width) : 16;
  }
  /// The bytes that its memory form touches.
  constexpr unsigned memory_width(unsigned width) const {
    switch (kind) {
      case 'b':
      case 'B':
      case '1': return 1;
      case 'w':
      case 'W':
      case '2': return 2;
      case 'l':
      case 's': return 4;
      case 'q':
      case 'd': return 8;
      case 'x': return 16;
      case 'h': return width / 2;
      case 'f': return width / 4;
      case 'e': return width / 8;
      default: return width;
    }
  }
};

struct Encoding {
  enum Immediate : uint8_t { none, byte, sized, sized_or_byte, quad };
  uint8_t prefix = 0;  // 0x66, 0xf2 or 0xf3.
  uint8_t map = 0;     // 1, 2 and 3 for 0F, 0F38 and 0F3A.
  uint8_t length = 0;
  std::array<uint8_t, 2> opcode{};
  uint8_t extension = no_operand;  // The /digit in the reg field.
  Immediate immediate = none;
  bool wide = false;
  bool byte_form = false;
  bool vex_only = false;
  bool lock = false;
};

struct OpcodeInfo {
  enum Flag : uint16_t {
    commutative = 1 << 0,
    sets_flags = 1 << 1,
    reads_flags = 1 << 2,
    zero_sign_flags = 1 << 3,  // Leaves ZF and SF as a test of its result would.
    register_only = 1 << 4,
    memory_only = 1 << 5,
    unaligned = 1 << 6,    // Takes unaligned memory without VEX too.
    merges = 1 << 7,       // Keeps the upper lanes of its result, and so waits for them.
    own_effects = 1 << 8,  // Its fixed registers are in MachineFunction::effects.
    pseudo = 1 << 9,       // Has no encoding of its own.
  };

  std::string_view mnemonic;
  std::array<OperandInfo, explicit_operands> operands;
  Encoding encoding;
  uint16_t flags = 0;
  uint8_t memory_operand = no_operand;  // The operand that memory may replace.
  bool has_vector_operand = false;
  RegisterSet fixed_uses = 0;
  RegisterSet fixed_results = 0;

  bool has(Flag flag) const { return flags & flag; }
  bool has_result() const { return operands[0].place != OperandInfo::absent; }
  bool has_immediate() const { return encoding.immediate != Encoding::none; }
  /// `avx` says whether the function may use it; then every vector instruction does.
  bool uses_vex(bool avx) const { return encoding.vex_only || (avx && has_vector_operand); }
  /// Whether the result overwrites the first input.
  bool is_two_address(bool avx) const {
    if (operands[1].place == OperandInfo::tied) return true;
    return !uses_vex(avx) &&
           (operands[0].place == OperandInfo::vex_field || operands[1].place == OperandInfo::vex_field);
  }
};

extern const std::array<OpcodeInfo, static_cast<size_t>(Opcode::count)> opcode_table;

inline const OpcodeInfo& describe(Opcode opcode) { return opcode_table[static_cast<size_t>(opcode)]; }

/// A later row of the same family, such as `add_immediate` for `add` and 2.
constexpr Opcode operator+(Opcode opcode, int rows) { return static_cast<Opcode>(static_cast<int>(opcode) + rows); }

}  // namespace lightir::x86
