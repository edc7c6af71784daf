#include "codegen/machine/opcodes.hpp"

#include <algorithm>

namespace lightir::x86 {

namespace {

constexpr uint8_t hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'A' + 10; }

constexpr void read_encoding_word(std::string_view word, Encoding& encoding) {
  constexpr std::string_view immediates[] = {"", "ib", "iz", "is", "iq"};
  constexpr std::string_view maps[] = {"", "0F", "0F38", "0F3A"};
  const bool before_opcode = encoding.map == 0 && encoding.length == 0;
  if (const auto* immediate = std::ranges::find(immediates, word); immediate != std::end(immediates)) {
    encoding.immediate = static_cast<Encoding::Immediate>(immediate - immediates);
  } else if (const auto* map = std::ranges::find(maps, word); map != std::end(maps) && before_opcode) {
    encoding.map = map - maps;
  } else if (word == "W") {
    encoding.wide = true;
  } else if (word == "byte") {
    encoding.byte_form = true;
  } else if (word == "VEX") {
    encoding.vex_only = true;
  } else if (word == "lock") {
    encoding.lock = true;
  } else if (word[0] == '/') {
    encoding.extension = hex_digit(word[1]);
  } else {
    const bool is_prefix = before_opcode && (word == "66" || word == "F2" || word == "F3");
    (is_prefix ? encoding.prefix : encoding.opcode.at(encoding.length++)) =
        hex_digit(word[0]) << 4 | hex_digit(word[1]);
  }
}

constexpr OpcodeInfo make_row(std::string_view mnemonic, std::string_view operands, std::string_view encoding,
                              unsigned flags = 0, RegisterSet fixed_uses = 0, RegisterSet fixed_results = 0) {
  OpcodeInfo row{.mnemonic = mnemonic,
                 .flags = static_cast<uint16_t>(flags),
                 .fixed_uses = fixed_uses,
                 .fixed_results = fixed_results};
  for (size_t i = 0; 3 * i < operands.size(); ++i) {
    const OperandInfo operand{static_cast<OperandInfo::Place>(operands[3 * i]), operands[3 * i + 1]};
    row.operands.at(i) = operand;
    if (operand.place == OperandInfo::rm_field && !(flags & OpcodeInfo::register_only)) row.memory_operand = i;
    if (operand.place != OperandInfo::absent && !operand.is_general()) row.has_vector_operand = true;
  }
  for (size_t start = 0; start < encoding.size();) {
    const size_t end = std::min(encoding.find(' ', start), encoding.size());
    read_encoding_word(encoding.substr(start, end - start), row.encoding);
    start = end + 1;
  }
  return row;
}

using enum OpcodeInfo::Flag;

}  // namespace

constexpr std::array<OpcodeInfo, static_cast<size_t>(Opcode::count)> opcode_table{
#define INSTRUCTION(name, ...) make_row(__VA_ARGS__),
#include "codegen/machine/instructions.def"
#undef INSTRUCTION
};

}  // namespace lightir::x86
