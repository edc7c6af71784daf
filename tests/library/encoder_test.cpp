// Every row of the instruction table, with varied operands, must come out of the encoder as it does of GNU as.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "codegen/emit/emitter.hpp"
#include "codegen/lightc.hpp"
#include "tests/harness/process.hpp"

namespace lightir::x86 {
namespace {

constexpr int samples_for_each_width = 24;

bool is_among(Opcode opcode, std::initializer_list<Opcode> opcodes) { return std::ranges::count(opcodes, opcode) > 0; }

std::vector<unsigned> widths_of(Opcode opcode, bool avx) {
  const OpcodeInfo& row = describe(opcode);
  const auto has_kind = [&](char kind) { return std::ranges::count(row.operands, kind, &OperandInfo::kind) > 0; };
  using enum Opcode;
  if (is_among(opcode, {vextractf128, vinsertf128, vperm2f128, vpermd, vpermq})) return {32};
  if (has_kind('v')) return row.uses_vex(avx) ? std::vector{16U, 32U} : std::vector{16U};
  if (!has_kind('i')) return {8};
  if (row.encoding.byte_form) return {1, 2, 4, 8};
  if (row.encoding.vex_only || row.has_vector_operand || is_among(opcode, {movzw, movsw, bswap, crc32})) return {4, 8};
  return {2, 4, 8};
}

class InstructionSampler {
 public:
  MachineInstruction sample(Opcode opcode, unsigned width, bool avx) {
    const OpcodeInfo& row = describe(opcode);
    MachineInstruction instruction(opcode, width);
    instruction.when(static_cast<Condition>(below(16)));
    for (unsigned i = 0; i < explicit_operands; ++i) {
      if (row.operands[i].place == OperandInfo::absent) continue;
      // The accumulator has short forms of its own.
      instruction.registers[i] = (row.operands[i].is_general() ? rax : xmm0) + (below(4) == 0 ? 0 : below(16));
    }
    if (row.memory_operand != no_operand && (row.has(OpcodeInfo::memory_only) || below(2))) {
      instruction.registers[row.memory_operand] = no_register;
      instruction.at(address(opcode, width));
    }
    if (row.is_two_address(avx)) instruction.registers[1] = instruction.registers[0];
    if (is_among(opcode, {Opcode::call, Opcode::tail_call})) instruction.at(Address::of(Anchor::symbol, 0));
    if (is_among(opcode, {Opcode::jump, Opcode::jump_if})) instruction.at(Address::of(Anchor::block, 0));
    if (row.has_immediate()) instruction.with(immediate(row.encoding.immediate, width));
    if (opcode == Opcode::movabs) instruction.displacement = number();
    return instruction;
  }

 private:
  unsigned below(unsigned bound) { return random_() % bound; }
  int32_t number() {
    constexpr int32_t edges[] = {0, 1, -1, 8, 127, 128, -128, -129, 255, 32767, -32768, INT32_MAX, INT32_MIN};
    return below(5) ? edges[below(std::size(edges))] : static_cast<int32_t>(random_());
  }
  int64_t immediate(Encoding::Immediate kind, unsigned width) {
    if (kind == Encoding::byte) return below(3) ? below(width == 1 ? 8 : 256) : 1;
    return sign_extend(number(), 8 * std::min(width, 4U));
  }
  Address address(Opcode opcode, unsigned width) {
    const unsigned choice = below(12);
    if (choice == 0) return Address::of(Anchor::symbol, 0, number() / 2);
    if (choice == 1 && width == 8) return Address::of(Anchor::got, 0);
    if (choice == 2 && opcode != Opcode::lea) return Address::of(Anchor::thread, 0, number());
    Address result = Address::at(choice == 3 ? no_register : below(16), number());
    if (const Register index = below(16); index != rsp && (choice == 3 || below(2))) {
      result.index = index;
      result.scale = 1 << below(4);
    }
    return result;
  }

  std::mt19937 random_{1};
};

/// One function for each row, in which `skip` and the like do not occur.
std::vector<std::string> emit_all_rows(decltype(make_object_emitter) make_emitter, bool avx) {
  Module module("rows", Module::Pointers::opaque);
  FunctionType* type = FunctionType::get(module.get_void_type(), {});
  const Function* outside = Function::create(type, "outside", &module);
  std::vector<std::pair<Opcode, Function*>> rows;
  for (auto opcode = Opcode{}; opcode != Opcode::count; opcode = opcode + 1) {
    if (describe(opcode).has(OpcodeInfo::pseudo)) continue;
    rows.emplace_back(opcode, Function::create(type, "row" + std::to_string(static_cast<int>(opcode)), &module));
    rows.back().second->set_defined(true);
    rows.back().second->alignment = 1;
  }
  const Symbols symbols(module, false);
  const CodegenOptions options;
  const Scheduler scheduler(1);
  const auto emitter = make_emitter({module, symbols, options, scheduler, rows.size()});

  InstructionSampler sampler;
  MachineFunction machine;
  for (size_t index = 0; const auto& [opcode, function] : rows) {
    machine.reset(*function, {avx ? Features::level3 : 0});
    machine.symbols = {outside};
    for (const unsigned width : widths_of(opcode, avx)) {
      // Enough jumps back to the start that the later ones are long.
      const int count = samples_for_each_width * (is_among(opcode, {Opcode::jump, Opcode::jump_if}) ? 4 : 1);
      for (int i = 0; i < count; ++i) machine.instructions.push_back(sampler.sample(opcode, width, avx));
    }
    machine.blocks = {{.instructions = {0, static_cast<uint32_t>(machine.instructions.size())}, .labelled = true}};
    machine.layout = {0};
    emitter->add_function(index++, machine, 0);
  }
  return emitter->finish();
}

/// Bytes, mnemonics and relocations. Versions of `as` differ in how they pad, so padding is left out.
std::vector<std::string> disassemble(const std::string& object) {
  const harness::Scratch scratch;
  std::istringstream listing(harness::must_run({"objdump", "-drw", "--no-addresses", scratch.write("rows.o", object)}));
  std::vector<std::string> lines;
  for (std::string line; std::getline(listing, line);) {
    const bool is_padding = line.find("nop") != std::string::npos || line.starts_with("\t66 90");
    if (line.starts_with('\t') && !is_padding) lines.push_back(line);
  }
  return lines;
}

class EveryRow : public testing::TestWithParam<bool> {};

TEST_P(EveryRow, IsEncodedAsTheAssemblerDoes) {
  const std::vector<std::string> ours = disassemble(Compiled{emit_all_rows(make_object_emitter, GetParam())}.joined());
  const std::vector<std::string> theirs = disassemble(assemble(emit_all_rows(make_assembly_emitter, GetParam())));
  ASSERT_GT(theirs.size(), static_cast<size_t>(Opcode::count) * samples_for_each_width / 2);
  const auto [our_line, their_line] = std::ranges::mismatch(ours, theirs);
  const auto shown = [](auto line, const auto& lines) { return line == lines.end() ? "the end" : *line; };
  EXPECT_EQ(shown(our_line, ours), shown(their_line, theirs));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAvx, EveryRow, testing::Bool());

}  // namespace
}  // namespace lightir::x86
