// Machine IR: flat arrays of fixed-size instructions, reused from function to function.
//
// Until registers are allocated it is in SSA form, and every instruction has three addresses. A physical register
// appears only for a short way within one block: between a copy and the instruction that needs it, or the reverse.
// The flags are never live from one block to the next.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "codegen/machine/opcodes.hpp"
#include "ir/core/module.hpp"

namespace lightir::x86 {

/// What a displacement is counted from. `symbol` says which one.
enum class Anchor : uint8_t {
  none,            // The instruction has no address.
  registers,       // Only the base and the index.
  spill,           // Only within the allocator: the slot of a variable.
  slot,            // MachineFunction::slots. This and the next two become `registers` when the frame is laid out.
  incoming,        // The arguments on the stack.
  above_outgoing,  // The end of the room for outgoing arguments, where a variable-size alloca begins.
  thread,          // The segment fs.
  symbol,          // MachineFunction::symbols. This and all below are relative to rip, and have no base or index.
  got,             // A symbol's entry in the global offset table.
  thread_offset,   // The entry there for a thread-local symbol's offset.
  pool,            // MachineFunction::pool.
  table,           // MachineFunction::tables.
  block,           // The target of a jump.
};

struct Address {
  Anchor anchor = Anchor::registers;
  uint8_t scale = 1;
  Register base = no_register;
  Register index = no_register;
  int32_t displacement = 0;
  uint32_t symbol = 0;

  static Address at(Register base, int32_t displacement = 0) { return {.base = base, .displacement = displacement}; }
  static Address of(Anchor anchor, uint32_t symbol, int32_t displacement = 0) {
    return {.anchor = anchor, .displacement = displacement, .symbol = symbol};
  }
  Address plus(int32_t bytes) const {
    Address moved = *this;
    moved.displacement += bytes;
    return moved;
  }
  bool operator==(const Address&) const = default;
};

struct MachineInstruction {
  /// Indices of `registers`. The operand that memory replaces has no register, and neither has one tied to it.
  enum Position : uint8_t { result, first, second, third, base, index };
  static constexpr uint32_t no_origin = ~uint32_t{0};

  std::array<Register, 6> registers{no_register, no_register, no_register, no_register, no_register, no_register};
  int32_t immediate = 0;     // With `own_effects`, an index into MachineFunction::effects.
  int32_t displacement = 0;  // Of movabs, the high half of the immediate.
  uint32_t symbol = 0;
  uint32_t origin = no_origin;  // After allocation, its index before.
  Opcode opcode = Opcode::copy;
  uint8_t width = 8;  // In bytes.
  Condition condition = Condition::o;
  Anchor anchor = Anchor::none;
  uint8_t scale = 1;
  bool commuted = false;  // By the allocator.

  MachineInstruction() = default;
  MachineInstruction(Opcode opcode, unsigned width, Register to = no_register, Register from = no_register,
                     Register other = no_register)
      : registers{to, from, other, no_register, no_register, no_register}, opcode(opcode), width(width) {}

  const OpcodeInfo& info() const { return describe(opcode); }
  bool has_address() const { return anchor != Anchor::none; }
  Address address() const { return {anchor, scale, registers[base], registers[index], displacement, symbol}; }
  int64_t wide_immediate() const { return int64_t{displacement} << 32 | static_cast<uint32_t>(immediate); }

  MachineInstruction& at(const Address& address) {
    anchor = address.anchor;
    scale = address.scale;
    registers[base] = address.base;
    registers[index] = address.index;
    displacement = address.displacement;
    symbol = address.symbol;
    return *this;
  }
  MachineInstruction& with(int64_t value) {
    immediate = static_cast<int32_t>(value);
    return *this;
  }
  MachineInstruction& when(Condition value) {
    condition = value;
    return *this;
  }
};
static_assert(sizeof(MachineInstruction) == 48);

constexpr uint32_t no_block = ~uint32_t{0};

/// A run of one of the function's arrays.
struct Run {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  template <typename Vector>
  auto in(Vector& vector) const {
    return std::span(vector.data() + begin, size());
  }
};

/// There is at most one edge from a block to another.
struct Edge {
  uint32_t source;
  uint32_t target;
  float frequency;
  Run phi_moves;
};

struct PhiMove {
  Register to;
  Register from;
};

struct MachineBlock {
  /// Jumps to successors are implied until the blocks are laid out.
  enum Exit : uint8_t {
    leaves,    // No successor.
    jumps,     // One.
    branches,  // To the first successor on `condition`, else to the second.
    by_table,  // Its last instruction is a jump_indirect, through a jump table
    by_label,  // or to a block's address label.
  };
  Run instructions;
  Run edges;
  Run incoming;  // Of MachineFunction::incoming.
  uint32_t dominator = no_block;
  uint32_t loop = no_block;        // The header of the innermost loop round it.
  uint32_t loop_end = 0;           // For a header, the first block after its loop, which is one run of blocks.
  uint32_t outer_loop = no_block;  // For a header.
  uint32_t address_label = 0;
  float frequency = 1;  // The entry's is 1.
  Exit exit = leaves;
  Condition condition = Condition::o;
  bool labelled = false;  // Something jumps to it.
  bool aligned = false;

  bool is_header() const { return loop_end != 0; }
};

struct VirtualRegister {
  static constexpr uint32_t not_constant = ~uint32_t{0};
  RegisterClass kind = RegisterClass::general;
  uint8_t width = 8;  // Of its spill slot. Wider reads of a general register see zeros above.
  /// A constant has no definition in any block. This entry of MachineFunction::constants makes it, wherever it is
  /// needed.
  uint32_t constant = not_constant;

  bool is_constant() const { return constant != not_constant; }
};

/// The physical registers of a call, a return or the like.
struct Effects {
  RegisterSet uses = 0;
  RegisterSet results = 0;    // With those that it only destroys.
  bool wide_vectors = false;  // A 256-bit value is among the uses.
  std::string text;           // Of inline assembly.
};

struct FrameSlot {
  uint32_t size;
  uint32_t alignment;  // At most 16.
  uint32_t accesses = 0;
  int32_t offset = 0;
};

struct PoolEntry {
  const Constant* constant;
  uint32_t size;  // Also its alignment. The constant is padded with zeros.
};

/// Each entry is the 64-bit address of an edge's target.
struct JumpTable {
  std::vector<uint32_t> edges;
};

struct MachineFunction {
  const Function* source = nullptr;
  Features features;
  bool avx = false;

  std::vector<MachineInstruction> instructions;
  std::vector<MachineBlock> blocks;  // In reverse postorder; then those that later stages put on edges.
  std::vector<uint32_t> layout;      // The blocks to emit, in their order.
  std::vector<Edge> edges;
  std::vector<uint32_t> incoming;  // Edges, by target. Only until allocation ends.
  std::vector<PhiMove> phi_moves;
  std::vector<VirtualRegister> registers;  // By Register, so the first few are unused.
  std::vector<MachineInstruction> constants;
  std::vector<Effects> effects;
  std::vector<FrameSlot> slots;
  std::vector<const Constant*> symbols;  // Globals and block addresses.
  std::vector<PoolEntry> pool;
  std::vector<JumpTable> tables;

  uint32_t outgoing_size = 0;
  bool has_calls = false;
  bool calls_returns_twice = false;
  bool moves_stack_pointer = false;
  bool needs_frame_pointer = false;
  bool uses_wide_vectors = false;
  RegisterSet written = 0;  // After allocation, every register that it or a callee may change.

  /// Empties it for the next function, and keeps its memory.
  void reset(const Function& function, Features function_features);

  bool has_frame_pointer() const {
    return needs_frame_pointer || moves_stack_pointer || source->has(Attributes::realign_stack);
  }

  Register add_register(RegisterClass kind, unsigned width) {
    registers.push_back({kind, static_cast<uint8_t>(width)});
    return registers.size() - 1;
  }
  uint32_t add_slot(uint32_t size, uint32_t alignment) {
    slots.push_back({size, alignment});
    return slots.size() - 1;
  }
  /// Sends an edge through a new, empty block, and returns that.
  uint32_t split_edge(uint32_t edge);

  std::span<const MachineInstruction> code(const MachineBlock& block) const {
    return block.instructions.in(instructions);
  }
  uint32_t successor(const MachineBlock& block, unsigned index = 0) const {
    return edges[block.edges.begin + index].target;
  }
  RegisterSet fixed_uses(const MachineInstruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    return info.has(OpcodeInfo::own_effects) ? effects[instruction.immediate].uses : info.fixed_uses;
  }
  RegisterSet fixed_results(const MachineInstruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    return info.has(OpcodeInfo::own_effects) ? effects[instruction.immediate].results : info.fixed_results;
  }
};

inline bool is_call(Opcode opcode) {
  return opcode == Opcode::call || opcode == Opcode::call_indirect || opcode == Opcode::thread_address;
}
inline bool leaves_function(Opcode opcode) {
  return opcode == Opcode::ret || opcode == Opcode::tail_call || opcode == Opcode::tail_call_indirect;
}

/// Plain moves of `width` bytes, for a register of either class.
MachineInstruction make_load(RegisterClass kind, unsigned width, Register to, const Address& from);
MachineInstruction make_store(RegisterClass kind, unsigned width, const Address& to, Register from);
/// The shortest instruction that puts `value` in a general register and leaves the flags alone.
MachineInstruction make_integer(Register to, uint64_t value);

}  // namespace lightir::x86
