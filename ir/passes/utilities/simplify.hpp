#pragma once

#include "ir/core/module.hpp"

namespace lightir {

/// A constant or an existing value that may replace the instruction, or null. It changes nothing, and the instruction
/// need not be in a block. For a phi, the answer dominates it.
Value* simplify_instruction(const Instruction& instruction);
/// The same, as if the instruction (not a phi) had these operands.
Value* simplify_with_operands(const Instruction& instruction, ArrayView<Value*> operands);
Value* simplify_binary(Op opcode, Value* left, Value* right);
Value* simplify_compare(Predicate predicate, Value* left, Value* right);

inline bool is_trivially_dead(const Instruction& instruction) {
  return !instruction.has_uses() && !instruction.isTerminator() && !instruction.has_side_effects();
}
/// Erases an instruction that is trivially dead, then the operands that this leaves so. Takes any value.
bool erase_if_dead(Value* value);

}  // namespace lightir
