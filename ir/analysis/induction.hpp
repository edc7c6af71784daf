// Recurrences that can be read off a header's phi. The loop has a preheader and one latch, so the phi has two entries.
#pragma once

#include <optional>

#include "ir/analysis/loops.hpp"
#include "ir/core/module.hpp"

namespace lightir {

/// Whether the loop has one edge in, from a preheader, and one back edge.
bool has_simple_form(const Loop& loop);

inline unsigned entry_index(const PhiInst& phi, const Loop& loop) { return loop.contains(phi.incoming_block(0)); }
inline Value* entry_value(const PhiInst& phi, const Loop& loop) { return phi.incoming_value(entry_index(phi, loop)); }
inline Value* latch_value(const PhiInst& phi, const Loop& loop) {
  return phi.incoming_value(1 - entry_index(phi, loop));
}

/// An integer or pointer that moves by `scale * step` in each iteration.
struct Induction {
  PhiInst* phi;
  Value* start;
  Instruction* next;
  /// Invariant; null for a constant stride.
  Value* step;
  int64_t scale;
  /// The no_signed_wrap, no_unsigned_wrap and in_bounds flags that every instruction from `phi` to `next` has.
  uint16_t flags;
};
std::optional<Induction> find_induction(PhiInst& phi, const Loop& loop);

/// An integer that is shifted by `amount` bits in each iteration. For `sdiv`, it is divided by that power of two.
struct ShiftRecurrence {
  Value* start;
  Op opcode;
  unsigned amount;
};
std::optional<ShiftRecurrence> find_shift_recurrence(PhiInst& phi, const Loop& loop);

}  // namespace lightir
