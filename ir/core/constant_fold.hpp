// Arithmetic on constants. Each function gives null where it cannot tell, or where the operation would trap.
#pragma once

#include <optional>

#include "ir/core/constant.hpp"

namespace lightir {

/// On zero-extended integers of `width` bits. Nothing for division by zero, INT_MIN / -1 and over-wide shifts.
std::optional<uint64_t> evaluate_binary(Op opcode, uint64_t left, uint64_t right, unsigned width);
bool evaluate_compare(Predicate predicate, uint64_t left, uint64_t right, unsigned width);

// These take integers of up to 64 bits, floats, doubles, and vectors of them.
Constant* fold_binary(Op opcode, Constant* left, Constant* right);
Constant* fold_compare(Predicate predicate, Constant* left, Constant* right);
Constant* fold_cast(Op opcode, Constant* value, Type* type);
Constant* fold_negation(Constant* value);
/// `pointer` moved by some bytes. Never null.
Constant* fold_offset(Constant* pointer, int64_t offset);
/// What a load of `type` reads at `offset` in an object that holds `contents`.
Constant* fold_load(Constant* contents, int64_t offset, Type* type);

/// i1, or a vector of them in the shape of `operand`.
Type* condition_type(Type* operand);

}  // namespace lightir
