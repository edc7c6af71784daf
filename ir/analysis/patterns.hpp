// Small matchers for the shapes that analyses and rewrite rules look for. Constants are scalars of at most 64 bits.
#pragma once

#include "ir/core/module.hpp"

namespace lightir {

inline ConstantInt* as_integer(Value* value) { return value->try_as<ConstantInt>(); }
inline bool is_integer(const Value* value, int64_t number) {
  const auto* constant = value->try_as<ConstantInt>();
  return constant && constant->bits() == (static_cast<uint64_t>(number) & low_mask(constant->get_type()->bits()));
}
/// The integer 0, null, or a vector of them.
inline bool is_null(const Value* value) { return value->is<ConstantZero>() || is_integer(value, 0); }
inline unsigned width_of(const Value* value) { return value->get_type()->bits(); }
inline ConstantInt* boolean(const Value* any, bool truth) { return ConstantInt::get(truth, any->get_module()); }

/// `operand OP constant`.
struct WithConstant {
  Instruction* instruction = nullptr;
  Value* operand = nullptr;
  uint64_t bits = 0;

  explicit operator bool() const { return instruction; }
  int64_t signed_value() const { return sign_extend(bits, width_of(operand)); }
  bool has_one_use() const { return instruction->has_one_use(); }
  bool has(Instruction::Flag flag) const { return instruction->has(flag); }
};

inline WithConstant with_constant(Value* value, Op opcode) {
  Instruction* instruction = as_op(value, opcode);
  const ConstantInt* constant = instruction ? as_integer(instruction->get_operand(1)) : nullptr;
  if (!constant || (is_shift(opcode) && constant->bits() >= width_of(value))) return {};
  return {instruction, instruction->get_operand(0), constant->bits()};
}

inline Instruction* as_single_use(Value* value, Op opcode) {
  return value->has_one_use() ? as_op(value, opcode) : nullptr;
}
/// The first operand of an instruction with this opcode, or null.
inline Value* source_of(Value* value, Op opcode) {
  const Instruction* instruction = as_op(value, opcode);
  return instruction ? instruction->get_operand(0) : nullptr;
}
/// x, of `xor x, -1`.
inline Value* inverted_value(Value* value) {
  const Instruction* instruction = as_op(value, Op::xor_);
  return instruction && is_integer(instruction->get_operand(1), -1) ? instruction->get_operand(0) : nullptr;
}
/// x, of `sub 0, x`.
inline Value* negated_value(Value* value) {
  const Instruction* instruction = as_op(value, Op::sub);
  return instruction && is_integer(instruction->get_operand(0), 0) ? instruction->get_operand(1) : nullptr;
}
/// The other operand of a binary instruction, if one is `operand`.
inline Value* partner_of(const Instruction* instruction, const Value* operand) {
  if (!instruction) return nullptr;
  if (instruction->get_operand(0) == operand) return instruction->get_operand(1);
  return instruction->get_operand(1) == operand ? instruction->get_operand(0) : nullptr;
}
inline Instruction* as_intrinsic(Value* value, Intrinsic intrinsic) {
  Instruction* call = as_op(value, Op::call);
  return call && call->intrinsic() == intrinsic ? call : nullptr;
}
inline PhiInst* as_phi_of(Value* value, const BasicBlock* block) {
  auto* phi = value->try_as<PhiInst>();
  return phi && phi->get_parent() == block ? phi : nullptr;
}
inline bool is_defined_in(const Value* value, const BasicBlock* block) {
  return value->is<Instruction>() && value->as<Instruction>()->get_parent() == block;
}

/// Whether the operand is the address of a load or store.
inline bool is_access_through(const Operand& use) {
  return use.user()->is_load() || (use.user()->is_store() && use.index() == 1);
}
/// These two take a load or a store.
inline Value* accessed_address(const Instruction& access) { return access.get_operands().back(); }
inline Type* accessed_type(const Instruction& access) {
  return (access.is_store() ? access.get_operand(0) : &access)->get_type();
}

inline bool is_lifetime_marker(const Instruction& instruction) {
  const Intrinsic intrinsic = instruction.intrinsic();
  return intrinsic == Intrinsic::lifetime_start || intrinsic == Intrinsic::lifetime_end;
}
inline Value* marked_object(const Instruction& marker) { return marker.get_operands().back(); }

/// A call of llvm.memcpy, llvm.memmove or llvm.memset that is not volatile.
struct BlockOperation {
  Value* destination = nullptr;
  Value* source = nullptr;  // Null for memset.
  Value* fill = nullptr;    // Null for a copy.
  ConstantInt* size = nullptr;

  explicit operator bool() const { return destination; }
};

inline BlockOperation as_block_operation(const Instruction& call) {
  const Intrinsic intrinsic = call.intrinsic();
  const bool fills = intrinsic == Intrinsic::memset;
  if (!fills && intrinsic != Intrinsic::memcpy && intrinsic != Intrinsic::memmove) return {};
  if (!is_integer(call.get_operand(4), 0)) return {};
  Value* second = call.get_operand(2);
  return {call.get_operand(1), fills ? nullptr : second, fills ? second : nullptr, as_integer(call.get_operand(3))};
}

/// The two conditions of `a && b` or `a || b`, written with and, or or select.
struct Junction {
  Value* first = nullptr;
  Value* second = nullptr;
  bool is_and = false;

  explicit operator bool() const { return first; }
};

inline Junction as_junction(Value* value) {
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction || !value->get_type()->is_int1_type()) return {};
  const OperandValues operands = instruction->get_operands();
  switch (instruction->opcode()) {
    case Op::and_: return {operands[0], operands[1], true};
    case Op::or_: return {operands[0], operands[1], false};
    case Op::select:
      if (is_integer(operands[2], 0)) return {operands[0], operands[1], true};
      return is_integer(operands[1], 1) ? Junction{operands[0], operands[2], false} : Junction{};
    default: return {};
  }
}

inline bool is_conditional_branch(const Instruction* terminator) {
  return terminator->is_br() && terminator->get_num_operand() == 3;
}
/// Where a block goes, if it ends in an unconditional branch.
inline BasicBlock* jump_target(const BasicBlock* block) {
  const Instruction* terminator = block->get_terminator();
  return terminator->is_br() && terminator->get_num_operand() == 1 ? terminator->successor(0) : nullptr;
}

}  // namespace lightir
