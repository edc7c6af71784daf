// Branch relaxation. All but jumps and padding is encoded once, into one run of bytes. Each jump starts short, and
// grows if its target is out of reach; as that moves others, this is repeated until none grows (Szymanski, "Assembling
// code for machines with span-dependent instructions", 1978). Then the run is copied, with the spans put in.
#include "codegen/encode/function_assembler.hpp"

#include <elf.h>

#include <algorithm>

#include "codegen/emit/data.hpp"
#include "codegen/encode/bytes.hpp"
#include "codegen/encode/encoder.hpp"
#include "codegen/encode/unwind_table.hpp"

namespace lightir::x86 {

namespace {

constexpr uint8_t short_jump_size = 2;
constexpr uint8_t long_jump_size(bool is_conditional) { return is_conditional ? 6 : 5; }

/// The linker may turn these into instructions that do not read the global offset table.
bool is_relaxable(const MachineInstruction& instruction) {
  const Encoding& encoding = instruction.info().encoding;
  const uint8_t opcode = encoding.opcode[0];
  if (encoding.map != 0 || instruction.width < 4) return false;
  return opcode == 0x8B || opcode == 0x85 || (opcode & ~0x38) == 0x03 ||
         (opcode == 0xFF && (encoding.extension == 2 || encoding.extension == 4));
}

uint8_t relocation_type(const MachineInstruction& instruction, Encoded encoded) {
  if (instruction.anchor == Anchor::thread_offset) return R_X86_64_GOTTPOFF;
  if (instruction.anchor == Anchor::got) {
    return !is_relaxable(instruction) ? R_X86_64_GOTPCREL
           : encoded.has_rex          ? R_X86_64_REX_GOTPCRELX
                                      : R_X86_64_GOTPCRELX;
  }
  const OpcodeInfo& row = instruction.info();
  return row.memory_operand == no_operand ? R_X86_64_PLT32 : R_X86_64_PC32;
}

}  // namespace

AssembledFunction FunctionAssembler::assemble(const MachineFunction& machine, int level) {
  used_ = 0;
  spans_.clear();
  fixups_.clear();
  notes_.clear();
  labels_.resize(machine.blocks.size());
  for (const uint32_t block : machine.layout) add_block(machine, block);
  relax();

  AssembledFunction result{machine.source, alignment_of(machine, level), final_code()};
  result.fixups.reserve(fixups_.size());
  for (const auto& [fixup, spans] : fixups_) result.fixups.emplace_back(fixup).offset += growth_[spans];
  result.pool = machine.pool;
  for (const JumpTable& table : machine.tables) {
    std::vector<uint32_t>& targets = result.tables.emplace_back();
    for (const uint32_t edge : table.edges) targets.push_back(offset_of(labels_[machine.edges[edge].target]));
  }
  describe(machine, result);
  return result;
}

void FunctionAssembler::add_block(const MachineFunction& machine, uint32_t index) {
  const MachineBlock& block = machine.blocks[index];
  const auto code = machine.code(block);
  if (const size_t room = used_ + (code.size() + 1) * encoding_room; room > fixed_.size()) fixed_.resize(2 * room);
  if (block.aligned) add_padding();
  labels_[index] = here();

  // A `skip` goes back by three instructions or forward by one, counted from the next.
  for (size_t at = 0; at < code.size(); ++at) {
    const MachineInstruction& instruction = code[at];
    if (at + 2 < code.size() && code[at + 2].opcode == Opcode::skip && code[at + 2].immediate < 0)
      labels_.push_back(here());
    if (instruction.anchor == Anchor::block) {
      add_jump(instruction, instruction.symbol);
    } else if (!instruction.info().has(OpcodeInfo::pseudo)) {
      add_instruction(machine, instruction);
    } else if (instruction.opcode == Opcode::skip) {
      add_jump(instruction, labels_.size() - (instruction.immediate < 0));
    } else if (instruction.opcode == Opcode::thread_address) {
      add_thread_address(machine.symbols[instruction.symbol]);
    } else if (instruction.opcode != Opcode::inline_assembly) {
      notes_.push_back({here(), &instruction});
    } else if (!machine.effects[instruction.immediate].text.empty()) {
      throw Error("inline assembly needs the system's assembler", machine.source->location, "give -fno-integrated-as");
    }
    if (at > 0 && code[at - 1].opcode == Opcode::skip && code[at - 1].immediate > 0) labels_.push_back(here());
  }
}

void FunctionAssembler::add_padding() {
  const Point before = here();
  spans_.push_back({used_, Span::padding, 0});
  if (notes_.empty()) return;
  // As in GNU as, a line that has no instruction yet starts after the padding.
  auto& [point, note] = notes_.back();
  if (note->opcode == Opcode::line && point.bytes == before.bytes && point.spans == before.spans) point = here();
}

void FunctionAssembler::add_jump(const MachineInstruction& jump, uint32_t label) {
  spans_.push_back({used_, label, short_jump_size, jump.opcode != Opcode::jump, jump.condition});
}

void FunctionAssembler::add_instruction(const MachineFunction& machine, const MachineInstruction& instruction) {
  const Encoded encoded = encode(instruction, machine.avx, &fixed_[used_]);
  if (encoded.relative_field) {
    const bool is_own_data = instruction.anchor == Anchor::pool || instruction.anchor == Anchor::table;
    // The processor counts from the end of the instruction, and the linker from the field.
    fixups_.push_back({{is_own_data ? nullptr : machine.symbols[instruction.symbol], used_ + encoded.relative_field,
                        instruction.displacement - (encoded.length - encoded.relative_field), instruction.symbol,
                        instruction.anchor, relocation_type(instruction, encoded)},
                       here().spans});
  }
  used_ += encoded.length;
}

// The linker rewrites exactly this sequence: data16 leaq x@tlsgd(%rip), %rdi; data16 data16 rex64 call __tls_get_addr
void FunctionAssembler::add_thread_address(const Constant* variable) {
  constexpr std::string_view sequence("\x66\x48\x8D\x3D\0\0\0\0\x66\x66\x48\xE8\0\0\0\0", 16);
  sequence.copy(&fixed_[used_], sequence.size());
  fixups_.push_back({{variable, used_ + 4, -4, 0, Anchor::symbol, R_X86_64_TLSGD}, here().spans});
  fixups_.push_back({{nullptr, used_ + 12, -4, 0, Anchor::symbol, R_X86_64_PLT32}, here().spans});
  used_ += sequence.size();
}

void FunctionAssembler::place_spans() {
  growth_.resize(spans_.size() + 1);
  for (size_t i = 0; i < spans_.size(); ++i) {
    Span& span = spans_[i];
    if (span.label == Span::padding) span.size = (0 - (span.bytes + growth_[i])) % block_alignment;
    growth_[i + 1] = growth_[i] + span.size;
  }
}

void FunctionAssembler::relax() {
  // A chain of jumps can make each round settle only one, so after a few all that remain are made long.
  constexpr unsigned most_rounds = 16;
  bool has_grown = true;
  for (unsigned round = 0; std::exchange(has_grown, false); ++round) {
    place_spans();
    for (size_t i = 0; i < spans_.size(); ++i) {
      Span& span = spans_[i];
      if (span.label == Span::padding || span.size != short_jump_size) continue;
      const int64_t distance = int64_t{offset_of(labels_[span.label])} - (span.bytes + growth_[i + 1]);
      if (fits_signed(distance, 8) && round < most_rounds) continue;
      span.size = long_jump_size(span.is_conditional);
      has_grown = true;
    }
  }
}

std::string FunctionAssembler::final_code() const {
  std::string code(used_ + growth_.back(), '\0');
  uint32_t copied = 0;
  for (size_t i = 0; i < spans_.size(); ++i) {
    const Span& span = spans_[i];
    char* out = std::copy(&fixed_[copied], &fixed_[span.bytes], &code[copied + growth_[i]]);
    copied = span.bytes;
    if (span.label == Span::padding) {
      write_no_operations(out, span.size);
      continue;
    }
    const uint32_t end = span.bytes + growth_[i + 1];
    const int64_t distance = int64_t{offset_of(labels_[span.label])} - end;
    const auto condition = static_cast<uint8_t>(span.condition);
    if (span.size == short_jump_size) {
      out[0] = static_cast<char>(span.is_conditional ? 0x70 + condition : 0xEB);
      out[1] = static_cast<char>(distance);
    } else {
      if (span.is_conditional) *out++ = 0x0F;
      *out = static_cast<char>(span.is_conditional ? 0x80 + condition : 0xE9);
      patch(code, end - 4, distance);
    }
  }
  std::copy(&fixed_[copied], &fixed_[used_], &code[copied + growth_.back()]);
  return code;
}

void FunctionAssembler::describe(const MachineFunction& machine, AssembledFunction& result) const {
  const DebugInfo& debug_info = machine.source->get_module()->debug_info;
  const auto add_line = [&](uint32_t offset, uint32_t position) {
    const bool is_repeated = !result.lines.empty() && result.lines.back().number == position;
    if (debug_info.positions[position].file != 0 && !is_repeated) result.lines.push_back({offset, position});
  };
  add_line(0, machine.source->debug_position);
  uint32_t described = 0;
  for (const auto& [point, instruction] : notes_) {
    const uint32_t offset = offset_of(point);
    if (instruction->opcode == Opcode::line) {
      add_line(offset, instruction->immediate);
    } else {
      append_frame_rule(result.unwind, offset - std::exchange(described, offset), *instruction);
    }
  }
  for (const uint32_t block : machine.layout) {
    if (const uint32_t label = machine.blocks[block].address_label)
      result.address_labels.push_back({offset_of(labels_[block]), label});
  }
}

}  // namespace lightir::x86
