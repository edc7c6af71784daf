// Instructions in AT&T syntax. An instruction is written straight into the buffer, from pieces of fixed size.
#include <algorithm>

#include "codegen/emit/assembly_text.hpp"

namespace lightir::x86 {

namespace {

constexpr size_t longest_instruction = 128;  // Without its symbol.

/// A short text that is copied whole, whatever its length.
template <size_t capacity>
struct Piece {
  std::array<char, capacity - 1> text{};
  uint8_t size = 0;

  constexpr Piece() = default;
  constexpr Piece(std::string_view first, std::string_view second) : size(first.size() + second.size()) {
    std::ranges::copy(second, std::ranges::copy(first, text.begin()).out);
  }
  char* write(char* at) const {
    std::memcpy(at, this, capacity);
    return at + size;
  }
};

struct Spellings {
  Spellings() {
    for (unsigned log2 = 0; log2 < registers.size(); ++log2) {
      for (Register reg = 0; reg < register_count; ++reg)
        registers[log2][reg] = {"%", register_name(reg, reg < xmm0 ? std::min(1 << log2, 8) : 1 << log2)};
    }
  }
  std::array<std::array<Piece<8>, register_count>, 6> registers;
};

class FunctionPrinter {
 public:
  FunctionPrinter(AssemblyText& text, const MachineFunction& machine, size_t index)
      : text_(text), machine_(machine), function_(*machine.source), index_(index) {}

  void print(int level) {
    text_.put('\n');
    text_.put_section(section_of(function_, text_.symbols()));
    text_.put_definition(function_, "function", alignment_of(machine_, level));
    print_line(function_.debug_position);
    text_.put("\t.cfi_startproc\n");
    for (const uint32_t block : machine_.layout) print_block(block);
    text_.put("\t.cfi_endproc\n\t.size\t");
    text_.put_symbol(function_);
    text_.put(", .-");
    text_.put_symbol(function_);
    text_.put('\n');
    print_data();
  }

 private:
  void put_label(std::string_view kind, uint32_t number) {
    text_.put(text_.symbols().label_prefix(), index_, kind, number);
  }

  void print_block(uint32_t index) {
    const MachineBlock& block = machine_.blocks[index];
    if (block.aligned) text_.put_alignment(block_alignment);
    if (block.address_label) {
      text_.put_address_label(function_, block.address_label);
      text_.put(":\n");
    }
    if (block.labelled) {
      put_label("_", index);
      text_.put(":\n");
    }
    const auto code = machine_.code(block);
    for (size_t at = 0; at < code.size(); ++at) {
      // A `skip` goes back by three instructions or forward by one.
      if (at + 2 < code.size() && code[at + 2].opcode == Opcode::skip && code[at + 2].immediate < 0) text_.put("1:\n");
      code[at].info().has(OpcodeInfo::pseudo) ? print_pseudo(code[at]) : print_instruction(code[at]);
      if (at > 0 && code[at - 1].opcode == Opcode::skip && code[at - 1].immediate > 0) text_.put("1:\n");
    }
  }

  void print_line(uint32_t number) {
    const DebugPosition& position = function_.get_module()->debug_info.positions[number];
    if (position.file == 0 || std::exchange(last_position_, number) == number) return;
    text_.put("\t.loc\t", position.file, ' ', position.line, ' ', position.column, '\n');
  }

  void print_pseudo(const MachineInstruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::line: return print_line(instruction.immediate);
      case Opcode::skip:
        return text_.put("\tj", condition_name(instruction.condition), instruction.immediate < 0 ? "\t1b\n" : "\t1f\n");
      case Opcode::inline_assembly:
        if (const std::string& own = machine_.effects[instruction.immediate].text; !own.empty())
          text_.put("#APP\n\t", own, "\n#NO_APP\n");
        return;
      case Opcode::thread_address:  // The linker rewrites exactly this sequence.
        text_.put("\tdata16 leaq\t");
        text_.put_symbol(*machine_.symbols[instruction.symbol]);
        return text_.put("@tlsgd(%rip), %rdi\n\t.value\t0x6666\n\trex64 call\t__tls_get_addr@PLT\n");
      default: break;
    }
    text_.put('\t', instruction.info().mnemonic, ' ');
    const bool has_register = instruction.registers[1] != no_register;
    if (has_register) text_.put('%', register_name(instruction.registers[1], 8));
    if (instruction.opcode != Opcode::cfi_restored) text_.put(has_register ? ", " : "", instruction.immediate);
    text_.put('\n');
  }

  void print_instruction(const MachineInstruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    const bool is_vex = info.uses_vex(machine_.avx);
    at_ = text_.reserve(longest_instruction);
    *at_++ = '\t';
    if (is_vex && !info.encoding.vex_only) *at_++ = 'v';
    for (const char letter : info.mnemonic) {
      if (letter == '*') {
        at_ = std::ranges::copy(condition_name(instruction.condition), at_).out;
      } else {
        *at_++ = letter == '?' ? "bwlq"[std::countr_zero(instruction.width)] : letter;
      }
    }
    *at_++ = '\t';
    const bool has_operands = info.has_result() || info.operands[1].place != OperandInfo::absent;
    if (has_operands) {
      write_operands(instruction, is_vex);
      at_ -= 2;
    } else if (instruction.has_address()) {
      write_target(instruction);
    } else {
      --at_;
    }
    *at_++ = '\n';
    text_.advance_to(at_);
  }

  /// Each is followed by a comma and a space.
  void write_operands(const MachineInstruction& instruction, bool is_vex) {
    const OpcodeInfo& info = instruction.info();
    const auto separate = [&] { at_ = std::copy_n(", ", 2, at_); };
    if (instruction.opcode == Opcode::call_indirect || instruction.opcode == Opcode::tail_call_indirect ||
        instruction.opcode == Opcode::jump_indirect)
      *at_++ = '*';
    if (info.has_immediate()) {
      *at_++ = '$';
      write_number(info.encoding.immediate == Encoding::quad ? instruction.wide_immediate() : instruction.immediate);
      separate();
    }
    if (info.fixed_uses == set_of(rcx)) {
      write_register(rcx, 1);
      separate();
    }
    const bool skips_first = info.is_two_address(machine_.avx);
    for (unsigned turn = 0; turn < explicit_operands; ++turn) {
      // The last operand comes first, except that xadd's destination is its memory and not its result.
      const unsigned operand = instruction.opcode == Opcode::xadd ? turn : explicit_operands - 1 - turn;
      const OperandInfo& shape = info.operands[operand];
      if (shape.place == OperandInfo::absent || (operand == 1 && skips_first)) continue;
      for (unsigned times = operand == 0 && is_vex && info.has(OpcodeInfo::merges) ? 2 : 1; times > 0; --times) {
        const Register reg = instruction.registers[operand];
        reg == no_register ? write_address(instruction) : write_register(reg, shape.register_width(instruction.width));
        separate();
      }
    }
  }

  void write_number(int64_t number) { at_ = std::to_chars(at_, at_ + 24, number).ptr; }
  void write_register(Register reg, unsigned width) {
    at_ = spellings_.registers[std::countr_zero(width)][reg].write(at_);
  }

  /// Runs `put`, which may write any amount through the buffer.
  template <typename Put>
  void write_long(Put put) {
    text_.advance_to(at_);
    put();
    at_ = text_.reserve(longest_instruction);
  }

  void write_target(const MachineInstruction& instruction) {
    write_long([&] {
      if (instruction.anchor == Anchor::block) return put_label("_", instruction.symbol);
      const auto& callee = *machine_.symbols[instruction.symbol]->as<GlobalValue>();
      text_.put_symbol(callee);
      if (text_.symbols().reach(callee) != Symbols::Reach::direct) text_.put("@PLT");
    });
  }

  void write_address(const MachineInstruction& instruction) {
    if (instruction.anchor >= Anchor::symbol) return write_long([&] { put_relative_address(instruction); });
    const Address address = instruction.address();
    if (address.anchor == Anchor::thread) at_ = std::copy_n("%fs:", 4, at_);
    const bool has_registers = address.base != no_register || address.index != no_register;
    if (address.displacement || !has_registers) write_number(address.displacement);
    if (!has_registers) return;
    *at_++ = '(';
    if (address.base != no_register) write_register(address.base, 8);
    if (address.index != no_register) {
      *at_++ = ',';
      write_register(address.index, 8);
      if (address.scale > 1) at_ = std::ranges::copy(std::array{',', static_cast<char>('0' + address.scale)}, at_).out;
    }
    *at_++ = ')';
  }

  void put_relative_address(const MachineInstruction& instruction) {
    if (instruction.anchor == Anchor::pool || instruction.anchor == Anchor::table) {
      put_label(instruction.anchor == Anchor::pool ? "_constant" : "_table", instruction.symbol);
    } else if (instruction.anchor == Anchor::symbol) {
      text_.put_near_symbol(*machine_.symbols[instruction.symbol]);
    } else {
      text_.put_symbol(*machine_.symbols[instruction.symbol]);
      text_.put(instruction.anchor == Anchor::got ? "@GOTPCREL" : "@gottpoff");
    }
    if (instruction.displacement) text_.put(instruction.displacement < 0 ? "" : "+", instruction.displacement);
    text_.put("(%rip)");
  }

  void print_data() {
    const auto begin_object = [&](const Section& section, unsigned alignment, std::string_view kind, uint32_t number) {
      text_.put_section(section);
      text_.put_alignment(alignment);
      put_label(kind, number);
      text_.put(":\n");
    };
    for (uint32_t number = 0; const PoolEntry& entry : machine_.pool) {
      begin_object(section_of(entry, function_), entry.size, "_constant", number++);
      write_constant(*entry.constant, entry.size, function_.location, text_);
    }
    for (uint32_t number = 0; const JumpTable& table : machine_.tables) {
      begin_object(section_of_jump_tables(function_), 8, "_table", number++);
      for (const uint32_t edge : table.edges) {
        text_.put("\t.quad\t");
        put_label("_", machine_.edges[edge].target);
        text_.put('\n');
      }
    }
  }

  static inline const Spellings spellings_;
  AssemblyText& text_;
  const MachineFunction& machine_;
  const Function& function_;
  size_t index_;
  char* at_ = nullptr;
  uint32_t last_position_ = 0;
};

}  // namespace

void print_function(AssemblyText& text, const MachineFunction& machine, size_t index, int level) {
  FunctionPrinter(text, machine, index).print(level);
}

}  // namespace lightir::x86
