// Vectors of any shape. Those with lanes of i8 to i64, ptr, float or double fill registers: one of 128 bits if that is
// enough, else as many of the widest as it takes. Lanes past the last hold anything, which is harmless as no
// operation that could trap runs on them. Other vectors are kept lane by lane, and masks as builder.hpp says.
#pragma once

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {

using ShuffleMask = std::vector<int32_t>;  // -1 for any lane.

inline bool is_mask(Type* type) { return type->is_vector_type() && type->element()->bits() == 1; }
inline unsigned lane_bits(Type* type) { return type->scalar()->bits(); }
inline unsigned lane_bits(Value* value) { return lane_bits(value->get_type()); }
inline unsigned lane_count(Type* type) { return static_cast<unsigned>(type->element_count()); }
inline unsigned lane_count(Value* value) { return lane_count(value->get_type()); }
/// 0 for lanes of 8 bits up to 3 for 64, as the families of the instruction table are ordered.
inline int lane_order(Type* type) { return static_cast<int>(floor_log2(lane_bits(type))) - 3; }
inline bool fills_registers(Type* vector) {
  return vector->element()->is_plain_scalar() && lane_bits(vector) > 1 && lane_count(vector) > 1;
}

/// The value as this machine instruction, or null.
inline Instruction* as_machine(Value* value, Opcode opcode) {
  auto* target = value->try_as<TargetInst>();
  return target && target->machine_opcode() == static_cast<uint32_t>(opcode) ? target : nullptr;
}
inline bool is_all_ones(Value* value) {
  const ConstantInt* constant = integer_or_splat(value);
  return constant && constant->is_all_ones();
}

/// The parts of a vector that is no mask. Pointers in registers are i64.
struct Layout {
  Layout(Builder& ir, Type* vector);
  bool is_scalar() const { return !part->is_vector_type(); }

  Type* part;
  unsigned lanes;  // In each part.
  unsigned count;
};

/// Chooses among the rest.
Value* lower_vector_operation(Builder& ir, Instruction& instruction);

// registers.cpp
using PartOperation = std::function<Value*(Type* type, const Values& operands)>;
Values split_vector_constant(Builder& ir, Constant* constant);
/// Applies `operation` to each register. The vectors among the operands have the layout of `type`.
Value* by_registers(Builder& ir, Type* type, ArrayView<Value*> operands, const PartOperation& operation);
/// A register of `bits` with these lanes.
Type* register_of(Type* lane, unsigned bits = 128);
Value* half_of(Builder& ir, Value* wide_register, bool upper);
Value* join_halves(Builder& ir, Type* type, Value* low, Value* high);
/// The 128-bit pieces that hold the lanes of a vector that fills registers.
Values pieces_of(Builder& ir, Value* vector);
/// Spare pieces are ignored, and missing ones are undefined.
Value* from_pieces(Builder& ir, Type* type, Values pieces);

// lanes.cpp
Value* by_lanes(Builder& ir, Type* type, ArrayView<Value*> operands, const PartOperation& operation);
/// The instruction on each lane.
Value* by_lanes(Builder& ir, Instruction& instruction);
Value* extract_lane(Builder& ir, Value* vector, unsigned lane);
Value* insert_lane(Builder& ir, Value* vector, Value* scalar, unsigned lane);
Value* build_vector(Builder& ir, Type* type, ArrayView<Value*> lanes);
Value* splat(Builder& ir, Type* type, Value* scalar);
/// The scalar that is known to be in all lanes, or null.
Value* splat_source(Builder& ir, Value* vector);
/// A 128-bit register with the scalar in its first lane.
Value* scalar_to_register(Builder& ir, Value* scalar);
/// The first bits of a register, as a plain scalar.
Value* register_to_scalar(Builder& ir, Value* source, Type* type);
Value* lower_extractelement(Builder& ir, Instruction& instruction);
Value* lower_insertelement(Builder& ir, Instruction& instruction);

// masks.cpp
/// The lane width with which LLVM passes a mask.
unsigned default_mask_bits(Type* mask);
/// The lane width that a mask has or will have, or 0 if it has none of its own.
unsigned natural_mask_bits(Builder& ir, Value* mask);
/// The mask as integers of `bits`, or of its own width for 0.
Value* mask_lanes(Builder& ir, Value* mask, unsigned bits = 0);
/// The mask whose lanes these are.
Value* as_mask(Builder& ir, Value* lanes);
/// The top bit of each lane, in an integer with a bit for each.
Value* gather_sign_bits(Builder& ir, Value* vector);
/// Lanes of `if_true` where those of `mask` are -1, and of `if_false` where they are 0, in one register.
Value* blend_register(Builder& ir, Value* mask, Value* if_true, Value* if_false);
Value* lower_vector_compare(Builder& ir, Instruction& compare);
Value* lower_vector_select(Builder& ir, Instruction& select);
Value* lower_mask_logic(Builder& ir, Instruction& instruction);
/// The x of a register that is `~x`, or null.
Value* inverted_register(Value* value);

// arithmetic.cpp
Value* lower_vector_arithmetic(Builder& ir, Instruction& instruction);
Value* multiply_high_lanes(Builder& ir, Value* left, Value* right, bool is_signed);

// shifts.cpp
Value* shift_lanes(Builder& ir, Op opcode, Value* value, Value* amount);

// casts.cpp
Value* lower_vector_cast(Builder& ir, Instruction& cast);
/// For lanes that are all 0 or -1.
Value* resize_mask_lanes(Builder& ir, Value* lanes, Type* type);

// bitcasts.cpp
Value* lower_vector_bitcast(Builder& ir, Value* value, Type* type);

// shuffles.cpp and register_shuffles.cpp
Value* shuffle_vectors(Builder& ir, Value* first, Value* second, ArrayView<int32_t> mask);
/// Of two registers of the result's size. Each number picks a lane of `type`.
Value* shuffle_registers(Builder& ir, Type* type, Value* first, Value* second, ArrayView<int32_t> mask);
/// The lanes from `first` on.
Value* slice(Builder& ir, Value* vector, unsigned first, unsigned count);

// memory.cpp
Value* lower_vector_load(Builder& ir, Instruction& load);
void lower_vector_store(Builder& ir, Instruction& store);
Value* lower_vector_address(Builder& ir, GetElementPtrInst& address);
Value* lower_masked_read(Builder& ir, const IntrinsicCall& call);
Value* lower_masked_write(Builder& ir, const IntrinsicCall& call);

// x86_intrinsics.cpp
Value* lower_x86_intrinsic(Builder& ir, CallInst& call);

}  // namespace lightir::x86
