// The lowerings. Each takes an illegal instruction, emits what replaces it, and returns its value: null if it has
// none, or the instruction itself if that was made legal in place.
#pragma once

#include "codegen/legalize/builder.hpp"
#include "codegen/legalize/legalize.hpp"

namespace lightir::x86 {

inline bool is_zero(Value* value) { return value->is<Constant>() && value->as<Constant>()->is_zero(); }

/// Chooses among the rest.
Value* lower(Builder& ir, Instruction& instruction);

// aggregates.cpp
Value* lower_aggregate_operation(Builder& ir, Instruction& instruction);
bool is_kept_in_memory(Type* type);
/// Its parts are the phi's own copy, and the slot to which its predecessors store.
Value* phi_in_memory(Builder& ir, Type* type);
Values split_aggregate_constant(Builder& ir, Constant* constant);

// calls.cpp
LegalEntry lower_arguments(Builder& ir);
bool is_legal(const Signature& signature, Features features);
Value* lower_call(Builder& ir, CallInst& call);
Value* lower_return(Builder& ir, Instruction& instruction);

// variadic.cpp
Value* lower_va_arg(Builder& ir, Instruction& instruction);

// atomics.cpp
Value* lower_atomic(Builder& ir, Instruction& instruction);

// integers.cpp
Value* lower_integer_operation(Builder& ir, Instruction& instruction);
Values split_integer_constant(Builder& ir, Constant* constant);
/// An integer of any width, or a vector of them, that has bits `first` up to but without `end` set.
Constant* bit_range(Type* type, unsigned first, unsigned end);

// division.cpp
/// Null unless the divisor is a constant, the same in all lanes, for which multiplying pays.
Value* divide_by_constant(Builder& ir, Instruction& division);
/// The upper half of the full product, of integers of at most 64 bits or vectors of them.
Value* multiply_high(Builder& ir, Value* left, Value* right, bool is_signed);

// known_bits.cpp. These look a few instructions back, and speak of every lane of a vector.
unsigned leading_zeros(Builder& ir, Value* integer);
/// How many of the top bits are the same; at least 1.
unsigned sign_bits(Builder& ir, Value* integer);

// floats.cpp
Value* lower_float_operation(Builder& ir, Instruction& instruction);
/// A call of the maths library's function for the type of the first argument, such as `sinf` for "sin".
Value* call_maths(Builder& ir, std::string_view name, ArrayView<Value*> arguments);
/// Extends or rounds a float, or each in a vector.
Value* convert_float(Builder& ir, Value* value, Type* type);
/// For a type that holds each half of the integer exactly, so that only their sum rounds.
Value* unsigned_halves_to_float(Builder& ir, Value* value, Type* type);
/// For results that fit the unsigned type, by way of conversions to its signed one.
Value* float_to_unsigned(Builder& ir, Value* value, Type* type);
/// How libgcc's names spell a floating-point type.
std::string_view machine_mode(Type* type);

struct FloatFormat {
  explicit FloatFormat(Type* type);
  /// The bits of a positive power of two, or of infinity where the format has none so large.
  Constant* power_bits(int exponent) const;
  Constant* infinity_bits() const { return power_bits(bias + 1); }

  Type* integer_type;  // Of as many bits, in the shape of the type.
  unsigned bits;
  unsigned precision;       // With the leading one.
  unsigned exponent_shift;  // x86_fp80 stores its leading one.
  int bias;
};
Value* power_of_two(Type* type, int exponent);
/// The sign bit, or all others, as an operand for `andps` and its kin.
Value* sign_mask(Builder& ir, Type* type, bool inverted = false);

// intrinsics.cpp, with the tables of the files named after each kind
struct IntrinsicCall {
  Intrinsic id;
  Type* type;
  Values arguments;
  uint16_t flags = 0;

  Value* operator[](size_t index) const { return arguments[index]; }
};
struct IntrinsicRule {
  Intrinsic id;
  Value* (*lower)(Builder& ir, const IntrinsicCall& call);
};
Value* lower_intrinsic(Builder& ir, const IntrinsicCall& call);
/// The rule of an intrinsic that only passes its operand on.
inline Value* first_argument(Builder&, const IntrinsicCall& call) { return call[0]; }
/// The intrinsic on each lane of its vector arguments.
Value* call_by_lanes(Builder& ir, const IntrinsicCall& call);
/// The value of an argument that LLVM requires to be a constant.
uint64_t immediate_argument(Builder& ir, const IntrinsicCall& call, size_t index);
ArrayView<IntrinsicRule> integer_intrinsics();
ArrayView<IntrinsicRule> bit_intrinsics();
ArrayView<IntrinsicRule> float_intrinsics();
ArrayView<IntrinsicRule> memory_intrinsics();
ArrayView<IntrinsicRule> vector_intrinsics();

// memory_intrinsics.cpp
void copy_memory(Builder& ir, Value* destination, Value* source, uint64_t size, uint16_t flags = 0);
void clear_memory(Builder& ir, Value* destination, uint64_t size, uint16_t flags = 0);

}  // namespace lightir::x86
