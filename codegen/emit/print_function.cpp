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

/// How to write the instructions of one row, worked out once.
struct Form {
  struct Operand {
    uint8_t position;
    uint8_t width_log2;  // Of its register, or `own_width`.
  };
  static constexpr uint8_t own_width = 0xff;

  Piece<24> stem;
  bool has_condition = false;
  bool has_suffix = false;
  uint8_t count = 0;
  std::array<Operand, explicit_operands + 1> operands{};

  Form() = default;
  Form(const OpcodeInfo& info, bool avx)
      : stem(info.uses_vex(avx) && !info.encoding.vex_only ? "\tv" : "\t",
             info.mnemonic.substr(0, info.mnemonic.find_first_of("*?"))),
        has_condition(info.mnemonic.find('*') != std::string_view::npos),
        has_suffix(info.mnemonic.ends_with('?')) {
    for (uint8_t position = explicit_operands; position-- > 0;) {
      const OperandInfo& shape = info.operands[position];
      if (shape.place == OperandInfo::absent || (position == 1 && info.is_two_address(avx))) continue;
      const bool varies = shape.register_width(8) != shape.register_width(32);
      operands[count++] = {position, static_cast<uint8_t>(varies ? own_width : floor_log2(shape.register_width(8)))};
    }
    // xadd's destination is its memory, and not its result.
    if (&info == &describe(Opcode::xadd)) std::swap(operands[0], operands[1]);
    if (!info.uses_vex(avx) || !info.has(OpcodeInfo::merges)) return;
    operands[count] = operands[count - 1];
    ++count;
  }
};

struct Spellings {
  explicit Spellings(bool avx) {
    for (unsigned log2 = 0; log2 < registers.size(); ++log2) {
      for (Register reg = 0; reg < register_count; ++reg)
        registers[log2][reg] = {"%", register_name(reg, reg < xmm0 ? std::min(1 << log2, 8) : 1 << log2)};
    }
    for (size_t code = 0; code < conditions.size(); ++code)
      conditions[code] = {"", condition_name(static_cast<Condition>(code))};
    for (size_t row = 0; row < forms.size(); ++row) forms[row] = {opcode_table[row], avx};
  }
  template <bool avx>
  static const Spellings& get() {
    static const Spellings spellings(avx);
    return spellings;
  }

  std::array<std::array<Piece<8>, register_count>, 6> registers;
  std::array<Piece<4>, 16> conditions;
  std::array<Form, opcode_table.size()> forms;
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

  /// The cursor is passed along and returned, as a member would be reloaded after every character.
  void print_instruction(const MachineInstruction& instruction) {
    const Form& form = spellings_.forms[static_cast<size_t>(instruction.opcode)];
    char* at = form.stem.write(text_.reserve(longest_instruction));
    if (form.has_condition) at = spellings_.conditions[static_cast<size_t>(instruction.condition)].write(at);
    if (form.has_suffix) *at++ = "bwlq"[std::countr_zero(instruction.width)];
    if (form.count || instruction.has_address()) {
      *at++ = '\t';
      at = form.count ? write_operands(at, instruction, form) : write_target(at, instruction);
    }
    *at++ = '\n';
    text_.advance_to(at);
  }

  char* write_operands(char* at, const MachineInstruction& instruction, const Form& form) {
    const OpcodeInfo& info = instruction.info();
    const auto separate = [](char* end) { return static_cast<char*>(std::memcpy(end, ", ", 2)) + 2; };
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::call_indirect || opcode == Opcode::tail_call_indirect || opcode == Opcode::jump_indirect)
      *at++ = '*';
    if (info.has_immediate()) {
      *at++ = '$';
      at = separate(write_number(
          at, info.encoding.immediate == Encoding::quad ? instruction.wide_immediate() : instruction.immediate));
    }
    if (info.fixed_uses == set_of(rcx)) at = separate(spellings_.registers[0][rcx].write(at));
    for (const auto& [position, width_log2] : std::span(form.operands.data(), form.count)) {
      const Register reg = instruction.registers[position];
      const unsigned size = width_log2 == Form::own_width ? std::countr_zero(instruction.width) : width_log2;
      at = separate(reg == no_register ? write_address(at, instruction) : spellings_.registers[size][reg].write(at));
    }
    return at - 2;
  }

  static char* write_number(char* at, int64_t number) { return std::to_chars(at, at + 24, number).ptr; }
  char* write_pointer(char* at, Register reg) const { return spellings_.registers[3][reg].write(at); }

  /// Runs `put`, which may write any amount through the buffer.
  template <typename Put>
  char* write_long(char* at, Put put) {
    text_.advance_to(at);
    put();
    return text_.reserve(longest_instruction);
  }

  char* write_target(char* at, const MachineInstruction& instruction) {
    return write_long(at, [&] {
      if (instruction.anchor == Anchor::block) return put_label("_", instruction.symbol);
      const auto& callee = *machine_.symbols[instruction.symbol]->as<GlobalValue>();
      text_.put_symbol(callee);
      if (text_.symbols().reach(callee) != Symbols::Reach::direct) text_.put("@PLT");
    });
  }

  char* write_address(char* at, const MachineInstruction& instruction) {
    if (instruction.anchor >= Anchor::symbol) return write_long(at, [&] { put_relative_address(instruction); });
    const Address address = instruction.address();
    if (address.anchor == Anchor::thread) at = std::copy_n("%fs:", 4, at);
    const bool has_registers = address.base != no_register || address.index != no_register;
    if (address.displacement || !has_registers) at = write_number(at, address.displacement);
    if (!has_registers) return at;
    *at++ = '(';
    if (address.base != no_register) at = write_pointer(at, address.base);
    if (address.index != no_register) {
      *at++ = ',';
      at = write_pointer(at, address.index);
    }
    if (address.scale > 1) {
      *at++ = ',';
      *at++ = static_cast<char>('0' + address.scale);
    }
    *at++ = ')';
    return at;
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

  AssemblyText& text_;
  const MachineFunction& machine_;
  const Function& function_;
  size_t index_;
  const Spellings& spellings_ = machine_.avx ? Spellings::get<true>() : Spellings::get<false>();
  uint32_t last_position_ = 0;
};

}  // namespace

void print_function(AssemblyText& text, const MachineFunction& machine, size_t index, int level) {
  FunctionPrinter(text, machine, index).print(level);
}

}  // namespace lightir::x86
