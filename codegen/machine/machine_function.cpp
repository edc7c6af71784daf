#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

namespace {

Opcode vector_load(unsigned width) { return width == 4 ? Opcode::movss : width == 8 ? Opcode::movsd : Opcode::movups; }

}  // namespace

void MachineFunction::reset(const Function& function, Features function_features) {
  source = &function;
  features = function_features;
  avx = features.has(Features::avx);
  const auto clear = [](auto&... vectors) { (vectors.clear(), ...); };
  clear(instructions, blocks, layout, edges, incoming, phi_moves, constants, effects, slots, symbols, pool, tables);
  registers.assign(first_virtual, {});
  outgoing_size = written = 0;
  has_calls = calls_returns_twice = moves_stack_pointer = needs_frame_pointer = uses_wide_vectors = false;
}

uint32_t MachineFunction::split_edge(uint32_t edge) {
  const uint32_t middle = blocks.size();
  const uint32_t onward = edges.size();
  const Edge old = edges[edge];
  edges.push_back({middle, old.target, old.frequency, old.phi_moves});
  edges[edge].target = middle;
  edges[edge].phi_moves = {};
  blocks.push_back({.edges = {onward, onward + 1},
                    .dominator = old.source,
                    .frequency = old.frequency,
                    .exit = MachineBlock::jumps});
  // The label must move too. Only one block jumps to it.
  if (blocks[old.source].exit == MachineBlock::by_label) {
    std::swap(blocks[middle].address_label, blocks[old.target].address_label);
  }
  return middle;
}

MachineInstruction make_load(RegisterClass kind, unsigned width, Register to, const Address& from) {
  if (kind == RegisterClass::vector) return MachineInstruction(vector_load(width), width, to).at(from);
  if (width < 4) return MachineInstruction(width == 1 ? Opcode::movzb : Opcode::movzw, 4, to).at(from);
  return MachineInstruction(Opcode::mov, width, to).at(from);
}

MachineInstruction make_store(RegisterClass kind, unsigned width, const Address& to, Register from) {
  const Opcode opcode = kind == RegisterClass::vector ? vector_load(width) + 1 : Opcode::store;
  return MachineInstruction(opcode, width, no_register, from).at(to);
}

MachineInstruction make_integer(Register to, uint64_t value) {
  const auto signed_value = static_cast<int64_t>(value);
  if (value <= UINT32_MAX) return MachineInstruction(Opcode::mov_immediate, 4, to).with(signed_value);
  if (fits_signed(signed_value, 32)) return MachineInstruction(Opcode::store_immediate, 8, to).with(signed_value);
  MachineInstruction wide = MachineInstruction(Opcode::movabs, 8, to).with(signed_value);
  wide.displacement = static_cast<int32_t>(signed_value >> 32);
  return wide;
}

}  // namespace lightir::x86
