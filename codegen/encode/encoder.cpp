// Encodes instructions from their rows in the table, in two steps. First the row and the operands give the Fields of
// the instruction, and a few rules swap those for a shorter form. Then the fields are written in the order of Intel's
// manual (volume 2, chapter 2): prefixes, REX or VEX, opcode, ModRM, SIB, displacement, immediate.
#include "codegen/encode/encoder.hpp"

#include <algorithm>
#include <cstring>

namespace lightir::x86 {

namespace {

/// What a row says about its operands, turned round: which operand each field takes.
struct Roles {
  uint8_t reg = no_operand, rm = no_operand, vex = no_operand, in_opcode = no_operand, in_immediate = no_operand;
  uint8_t sized_operands = 0;  // One bit for each general register of the instruction's width,
  uint8_t byte_operands = 0;   // and for each that is always a byte.
  bool has_sized_vector = false;
  bool has_condition = false;

  Roles() = default;
  explicit Roles(const OpcodeInfo& row) : has_condition(row.mnemonic.find('*') != std::string_view::npos) {
    for (uint8_t i = 0; i < explicit_operands; ++i) {
      switch (row.operands[i].place) {
        case OperandInfo::reg_field: reg = i; break;
        case OperandInfo::rm_field: rm = i; break;
        case OperandInfo::vex_field: vex = i; break;
        case OperandInfo::in_opcode: in_opcode = i; break;
        case OperandInfo::in_immediate: in_immediate = i; break;
        default: continue;
      }
      sized_operands |= (row.operands[i].kind == 'i') << i;
      byte_operands |= (row.operands[i].kind == 'b') << i;
      has_sized_vector = has_sized_vector || row.operands[i].kind == 'v';
    }
  }
};

const auto roles_table = [] {
  std::array<Roles, static_cast<size_t>(Opcode::count)> table;
  std::ranges::transform(opcode_table, table.begin(), [](const OpcodeInfo& row) { return Roles(row); });
  return table;
}();

struct Fields {
  uint8_t prefix, map, opcode;
  uint8_t reg = 0, rm = 0, vex = 0;  // Register numbers from 0 to 15. Without ModRM, `rm` goes into the opcode.
  uint8_t immediate_size = 0;
  bool has_modrm = false, is_memory = false, is_vex = false, is_wide = false, needs_rex = false;
  int64_t immediate = 0;
};

void choose_immediate(const MachineInstruction& instruction, unsigned width, Fields& fields) {
  const Encoding::Immediate kind = instruction.info().encoding.immediate;
  fields.immediate = kind == Encoding::quad ? instruction.wide_immediate() : instruction.immediate;
  fields.immediate_size = kind == Encoding::quad ? 8 : kind == Encoding::byte ? 1 : std::min(width, 4U);
  if (kind == Encoding::sized_or_byte && width > 1 && fits_signed(sign_extend(fields.immediate, 8 * width), 8)) {
    fields.opcode += 2;
    fields.immediate_size = 1;
  }
}

Fields fields_of(const MachineInstruction& instruction, const Roles& roles, bool avx) {
  const OpcodeInfo& row = instruction.info();
  const Encoding& encoding = row.encoding;
  const auto number = [&](unsigned operand) { return static_cast<uint8_t>(instruction.registers[operand] % 16); };
  const unsigned width = roles.sized_operands ? instruction.width : 4;

  Fields fields{encoding.prefix, encoding.map, encoding.opcode[0]};
  fields.is_vex = row.uses_vex(avx);
  fields.is_wide = encoding.wide || width == 8;
  if (encoding.byte_form && width == 1) --fields.opcode;
  if (roles.has_condition) fields.opcode += static_cast<uint8_t>(instruction.condition);
  if (roles.rm != no_operand) {
    fields.has_modrm = true;
    fields.is_memory = instruction.registers[roles.rm] == no_register;
    fields.rm = number(roles.vex == 0 && !fields.is_vex ? 0 : roles.rm);
    fields.reg = roles.reg != no_operand ? number(roles.reg) : encoding.extension;
  } else if (roles.in_opcode != no_operand) {
    fields.rm = number(roles.in_opcode);
  }
  if (roles.vex != no_operand) fields.vex = number(roles.vex);
  if (row.has(OpcodeInfo::merges)) fields.vex = number(0);

  // Without REX, the numbers of spl, bpl, sil and dil mean ah, ch, dh and bh.
  for (unsigned bytes = roles.byte_operands | (width == 1 ? roles.sized_operands : 0); bytes; bytes &= bytes - 1) {
    const Register reg = instruction.registers[std::countr_zero(bytes)];
    fields.needs_rex = fields.needs_rex || (reg >= rsp && reg <= rdi);
  }
  if (encoding.immediate != Encoding::none) choose_immediate(instruction, width, fields);
  if (roles.in_immediate != no_operand) {
    fields.immediate = number(roles.in_immediate) << 4;
    fields.immediate_size = 1;
  }
  return fields;
}

void reverse_direction(Fields& fields, uint8_t opcode) {
  std::swap(fields.reg, fields.rm);
  fields.opcode = opcode;
}

void drop_modrm(Fields& fields, uint8_t opcode) {
  fields.opcode = opcode;
  fields.has_modrm = false;
  fields.reg = 0;
}

/// For the one-byte map, where bit 0 of most opcodes tells a byte from a wider operand.
void choose_general_form(Fields& fields) {
  const uint8_t size_bit = fields.opcode & 1, family = fields.opcode & ~1;
  if (family == 0xC0 && fields.immediate == 1) {  // shl $1, x  ->  shl x
    fields.opcode += 0x10;
    fields.immediate_size = 0;
  }
  if (fields.is_memory || !fields.has_modrm) return;
  // Between two registers, `mov` and the arithmetic have two equal forms.
  if (family == 0x8A || (family < 0x40 && family % 8 == 2)) return reverse_direction(fields, fields.opcode - 2);
  if (family == 0xC6 && !fields.is_wide) return drop_modrm(fields, 0xB0 + 8 * size_bit);
  if (fields.rm != rax) return;
  if (family == 0x80) return drop_modrm(fields, 8 * fields.reg + 4 + size_bit);       // add $imm, %eax
  if (family == 0xF6 && fields.reg == 0) return drop_modrm(fields, 0xA8 + size_bit);  // test $imm, %eax
}

/// For the map 0F.
void choose_vector_form(Fields& fields) {
  // movq has forms for memory that need no W.
  if (fields.is_memory && fields.is_wide && fields.prefix == 0x66 && (fields.opcode == 0x6E || fields.opcode == 0x7E)) {
    fields.is_wide = false;
    fields.prefix = fields.opcode == 0x6E ? 0xF3 : 0x66;
    fields.opcode = fields.opcode == 0x6E ? 0x7E : 0xD6;
  }
  // The two-byte VEX has no bit for a high register in ModRM.rm, so a move may be shorter the other way round.
  if (fields.is_memory || ((fields.opcode & ~1) != 0x10 && fields.opcode != 0x28)) return;
  if (fields.opcode == 0x11) reverse_direction(fields, 0x10);
  if (fields.is_vex && fields.rm >= 8 && fields.reg < 8) reverse_direction(fields, fields.opcode + 1);
}

class InstructionWriter {
 public:
  InstructionWriter(const MachineInstruction& instruction, const Roles& roles, const Fields& fields, char* out)
      : instruction_(instruction), roles_(roles), fields_(fields), start_(out), next_(out) {}

  Encoded write() {
    const Encoding& encoding = instruction_.info().encoding;
    if (instruction_.anchor == Anchor::thread) put(0x64);
    fields_.is_vex ? write_vex() : write_legacy_prefixes(encoding.lock);
    put(fields_.opcode + (fields_.has_modrm ? 0 : fields_.rm % 8));
    if (encoding.length == 2) put(encoding.opcode[1]);
    if (fields_.is_memory) {
      write_address();
    } else if (fields_.has_modrm) {
      put_triple(3, fields_.reg, fields_.rm);
    } else if (instruction_.has_address()) {
      put_relative_field();
    }
    put_number(fields_.immediate, fields_.immediate_size);
    result_.length = next_ - start_;
    return result_;
  }

 private:
  void put(unsigned byte) { *next_++ = static_cast<char>(byte); }
  void put_number(int64_t number, unsigned size) {
    std::memcpy(next_, &number, sizeof number);
    next_ += size;
  }
  /// ModRM and SIB have the same shape.
  void put_triple(unsigned high, unsigned middle, unsigned low) { put(high << 6 | middle % 8 << 3 | low % 8); }
  void put_relative_field() {
    result_.relative_field = next_ - start_;
    put_number(0, 4);
  }

  /// The bits R, X and B. That of `no_register` is clear.
  unsigned extension_bits() const {
    static_assert((no_register & 8) == 0);
    if (!fields_.is_memory) return (fields_.reg & 8) >> 1 | fields_.rm >> 3;
    return (fields_.reg & 8) >> 1 | (instruction_.registers[MachineInstruction::index] & 8) >> 2 |
           (instruction_.registers[MachineInstruction::base] & 8) >> 3;
  }

  void write_legacy_prefixes(bool lock) {
    if (roles_.sized_operands && instruction_.width == 2) put(0x66);
    if (lock) put(0xF0);
    if (fields_.prefix) put(fields_.prefix);
    const unsigned rex = fields_.is_wide << 3 | extension_bits();
    result_.has_rex = rex || fields_.needs_rex;
    if (result_.has_rex) put(0x40 | rex);
    if (fields_.map > 0) put(0x0F);
    if (fields_.map > 1) put(fields_.map == 2 ? 0x38 : 0x3A);
  }

  void write_vex() {
    const unsigned prefix = fields_.prefix == 0x66 ? 1 : fields_.prefix == 0xF3 ? 2 : fields_.prefix == 0xF2 ? 3 : 0;
    const bool is_long = roles_.has_sized_vector && instruction_.width == 32;
    const unsigned last = (fields_.vex ^ 15) << 3 | is_long << 2 | prefix, inverted = extension_bits() ^ 7;
    if (fields_.map == 1 && !fields_.is_wide && inverted % 4 == 3) {
      put(0xC5);
      put(inverted >> 2 << 7 | last);
    } else {
      put(0xC4);
      put(inverted << 5 | fields_.map);
      put(fields_.is_wide << 7 | last);
    }
  }

  // In the place of a base, rsp's number says that a SIB follows, and rbp's with no displacement that there is no base.
  void write_address() {
    const Address address = instruction_.address();
    if (address.anchor >= Anchor::symbol) {
      put_triple(0, fields_.reg, rbp);
      return put_relative_field();
    }
    const bool has_base = address.base != no_register, has_index = address.index != no_register;
    const bool is_bare = address.displacement == 0 && address.base % 8 != rbp;
    const unsigned mode = !has_base || is_bare ? 0 : fits_signed(address.displacement, 8) ? 1 : 2;
    if (has_base && !has_index && address.base % 8 != rsp) {
      put_triple(mode, fields_.reg, address.base);
    } else {
      put_triple(mode, fields_.reg, rsp);
      put_triple(has_index ? std::countr_zero(address.scale) : 0, has_index ? address.index : rsp,
                 has_base ? address.base : rbp);
    }
    put_number(address.displacement, !has_base || mode == 2 ? 4 : mode);
  }

  const MachineInstruction& instruction_;
  const Roles& roles_;
  const Fields& fields_;
  char* start_;
  char* next_;
  Encoded result_{};
};

}  // namespace

Encoded encode(const MachineInstruction& instruction, bool avx, char* out) {
  const Roles& roles = roles_table[static_cast<size_t>(instruction.opcode)];
  Fields fields = fields_of(instruction, roles, avx);
  if (fields.map == 0) choose_general_form(fields);
  if (fields.map == 1 && instruction.info().has_vector_operand) choose_vector_form(fields);
  return InstructionWriter(instruction, roles, fields, out).write();
}

void write_no_operations(char* out, size_t size) {
  using namespace std::string_view_literals;
  constexpr std::array by_length{""sv,
                                 "\x90"sv,
                                 "\x66\x90"sv,
                                 "\x0F\x1F\x00"sv,
                                 "\x0F\x1F\x40\x00"sv,
                                 "\x0F\x1F\x44\x00\x00"sv,
                                 "\x66\x0F\x1F\x44\x00\x00"sv,
                                 "\x0F\x1F\x80\x00\x00\x00\x00"sv,
                                 "\x0F\x1F\x84\x00\x00\x00\x00\x00"sv,
                                 "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00"sv,
                                 "\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00"sv,
                                 "\x66\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00"sv};
  while (size > 0) {
    const std::string_view longest = by_length[std::min(size, by_length.size() - 1)];
    out = std::ranges::copy(longest, out).out;
    size -= longest.size();
  }
}

}  // namespace lightir::x86
