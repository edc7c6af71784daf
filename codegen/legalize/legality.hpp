// The test for what legalize.hpp promises the selector. It runs on every instruction, so its usual path is inline.
#pragma once

#include "ir/core/module.hpp"

namespace lightir::x86 {

/// Whether one register holds the type. AVX without AVX2 has too few 256-bit operations, so there only the calling
/// convention makes such values.
bool is_legal(Type* type, Features features);
/// Whether a constant must be computed by instructions before it can be an operand.
bool needs_instructions(Value* constant);

namespace detail {
bool is_legal_with_other_types(const Instruction& instruction, Features features);
bool is_selectable(Intrinsic intrinsic);

inline bool is_legal_on_plain_scalars(const Instruction& instruction) {
  Type* type = instruction.get_type();
  switch (instruction.opcode()) {
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem: {
      const auto* divisor = instruction.get_operand(1)->try_as<ConstantInt>();
      return type->bits() > 1 && (!divisor || divisor->bits() == 0);
    }
    case Op::frem:
    case Op::va_arg: return false;
    case Op::uitofp: return instruction.get_operand(0)->get_type()->bits() < 64;
    case Op::fptoui: return type->bits() < 64;
    case Op::load: return instruction.ordering() == Ordering::not_atomic || !type->is_floating_point();
    case Op::store:
      return instruction.ordering() == Ordering::not_atomic ||
             !instruction.get_operand(0)->get_type()->is_floating_point();
    case Op::atomicrmw:
      return instruction.as<AtomicRmwInst>()->operation() <= AtomicOperation::sub && !type->is_floating_point();
    case Op::call: return instruction.intrinsic() == Intrinsic::none || is_selectable(instruction.intrinsic());
    default: return true;
  }
}
}  // namespace detail

/// Whether its result and operands are plain scalars, and no operand is a ConstantExpr.
inline bool works_on_plain_scalars(const Instruction& instruction) {
  for (Value* operand : instruction.get_operands()) {
    if (operand->is<ConstantExpr>()) return false;
    if (!operand->get_type()->is_plain_scalar() && !operand->is<BasicBlock>()) return false;
  }
  return instruction.get_type()->is_plain_scalar() || instruction.is_void();
}

inline bool is_legal(const Instruction& instruction, Features features) {
  return works_on_plain_scalars(instruction) ? detail::is_legal_on_plain_scalars(instruction)
                                             : detail::is_legal_with_other_types(instruction, features);
}

}  // namespace lightir::x86
