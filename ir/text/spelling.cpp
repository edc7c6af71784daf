#include "ir/text/spelling.hpp"

namespace lightir::text {

uint16_t flags_allowed(Op opcode, Type* type) {
  switch (opcode) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::shl:
    case Op::trunc: return Instruction::no_signed_wrap | Instruction::no_unsigned_wrap;
    case Op::sdiv:
    case Op::udiv:
    case Op::lshr:
    case Op::ashr: return Instruction::exact;
    case Op::or_: return Instruction::disjoint;
    case Op::zext:
    case Op::uitofp: return Instruction::non_negative;
    case Op::getelementptr: return Instruction::in_bounds;
    case Op::load:
    case Op::store:
    case Op::atomicrmw:
    case Op::cmpxchg: return Instruction::volatile_;
    case Op::phi:
    case Op::select:
    case Op::call: return type->scalar()->is_floating_point() ? Instruction::fast_math : 0;
    case Op::fptrunc:
    case Op::fpext:
    case Op::fcmp: return Instruction::fast_math;
    default: return opcode >= Op::fadd && opcode <= Op::fneg ? Instruction::fast_math : 0;
  }
}

std::string spell_flags(ArrayView<FlagWord> words, uint32_t flags) {
  std::string result;
  for (const FlagWord& row : words) {
    if ((flags & row.flags) != row.flags) continue;
    (result += ' ') += row.word;
    flags &= ~row.flags;
  }
  return result;
}

}  // namespace lightir::text
