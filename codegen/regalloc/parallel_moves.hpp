#pragma once

#include <vector>

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// Set in the `origin` of an instruction that makes a constant; the rest is the constant's virtual register.
constexpr uint32_t remade_constant = uint32_t{1} << 31;
MachineInstruction remake(const MachineFunction& machine, Register constant, Register into);

/// A physical register, or a frame slot.
using Place = uint32_t;
constexpr Place slot_place(uint32_t slot) { return first_virtual + slot; }

/// Orders moves that are meant to happen at once. Each place is the target of at most one.
class ParallelMoves {
 public:
  explicit ParallelMoves(MachineFunction& machine) : machine_(machine) {}
  void start_function() { scratch_slots_.clear(); }

  /// `read` bytes come from the source, and a slot is written with `written` bytes.
  void add(Place to, Place from, RegisterClass kind, unsigned read, unsigned written);
  void add_constant(Place to, Register constant, unsigned written);
  bool empty() const { return moves_.empty() && constants_.empty(); }
  /// Appends the moves to the function's instructions. `spare` registers hold nothing that is needed afterwards.
  void emit(RegisterSet spare);

 private:
  struct Move {
    Place to;
    Place from;  // For a constant, its virtual register.
    RegisterClass kind;
    uint8_t read;
    uint8_t written;
  };
  struct PlaceState {
    uint32_t readers = 0;
    Move* writer = nullptr;
  };

  void emit_chain(Move* move);
  void break_cycle(Move& start);
  void emit_move(const Move& move);
  /// Calls `use(reg)` with a register of that class, which it saves and restores if none is spare.
  template <typename Use>
  void with_temporary(RegisterClass kind, Use use);
  uint32_t scratch_slot(unsigned which);
  unsigned widest(RegisterClass kind) const;

  MachineFunction& machine_;
  std::vector<Move> moves_;
  std::vector<Move> constants_;
  std::vector<PlaceState> places_;
  std::vector<uint32_t> scratch_slots_;
  RegisterSet spare_ = 0;
};

}  // namespace lightir::x86
