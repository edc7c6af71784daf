// What can be said of one value from the few instructions that make it. Each query looks a bounded depth back.
// Facts about integers take those of at most 64 bits, and hold unless the value is poison.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/core/module.hpp"
#include "ir/support/function_ref.hpp"

namespace lightir {

class DominatorTree;

struct KnownBits {
  uint64_t zeros = 0;  // Within the type's width, as are the ones.
  uint64_t ones = 0;
};
/// Nothing is known of a value of another type.
KnownBits known_bits(Value* value, unsigned depth = 0);
/// How many of the highest bits equal the sign bit, itself included.
unsigned sign_bit_count(Value* value, unsigned depth = 0);

/// The integers from `low` to `high`, read as signed (so true is -1).
struct IntegerRange {
  int64_t low, high;

  static IntegerRange full(unsigned width) {
    return {sign_extend(sign_bit(width), width), static_cast<int64_t>(low_mask(width - 1))};
  }
  bool is_non_negative() const { return low >= 0; }
  bool contains(int64_t value) const { return low <= value && value <= high; }
  bool contains(IntegerRange other) const { return low <= other.low && other.high <= high; }
  IntegerRange united_with(IntegerRange other) const {
    return {low < other.low ? low : other.low, high > other.high ? high : other.high};
  }
  /// Unchanged where the two have nothing in common, which only happens in code that never runs.
  IntegerRange narrowed_to(IntegerRange other) const {
    const IntegerRange common{low > other.low ? low : other.low, high < other.high ? high : other.high};
    return common.low <= common.high ? common : *this;
  }
  /// What remains where `value PREDICATE bound` holds.
  IntegerRange constrained(Predicate predicate, IntegerRange bound) const;
};
/// The result of add, sub, mul or shl, if it cannot overflow as a signed number of this width.
std::optional<IntegerRange> exact_range(Op opcode, IntegerRange left, IntegerRange right, unsigned width);
/// The range of an instruction other than a phi, given a way to ask for those of its operands.
IntegerRange range_from_operands(const Instruction& instruction, FunctionRef<IntegerRange(Value*)> range_of);
std::optional<bool> compare_ranges(Predicate predicate, IntegerRange left, IntegerRange right);
IntegerRange signed_range(Value* value, unsigned depth = 0);
/// Narrowed by the branches that lead to `block`, among its nearest dominators.
IntegerRange signed_range_at(Value* value, const BasicBlock* block, const DominatorTree& dominators);
/// The result that an integer comparison is sure to have in `block`, by ranges and by those branches.
std::optional<bool> decide_compare_at(Predicate predicate, Value* left, Value* right, const BasicBlock* block,
                                      const DominatorTree& dominators);

bool is_non_negative(Value* value);
/// Of an integer or a pointer.
bool is_non_zero(Value* value, unsigned depth = 0);

/// Whether the few instructions that make it show that it is neither poison nor undef.
bool is_well_defined(Value* value, unsigned depth = 0);

/// Whether `size` bytes at the address can be read anywhere in the function without a fault.
bool is_dereferenceable(Value* address, uint64_t size);
/// Whether the instruction has no effect and cannot trap, wherever its operands are available. Whether a load still
/// reads the same value there is the caller's question.
bool is_safe_to_speculate(const Instruction& instruction);
/// False for a call that may exit, jump away or run for ever.
bool always_continues(const Instruction& instruction);

}  // namespace lightir
