#include "codegen/legalize/legality.hpp"

#include <algorithm>

#include "codegen/legalize/legalize.hpp"

namespace lightir::x86 {
namespace {

bool is_sse_float(const Type* type) { return type->is_float_type() || type->is_double_type(); }
bool lives_in_vector_register(const Type* type) {
  return type->is_vector_type() || (type->is_floating_point() && !is_x87(type));
}

bool has_legal_types(const Instruction& instruction, Features features) {
  for (Value* operand : instruction.get_operands()) {
    if (operand->is<BasicBlock>()) continue;
    if (!is_legal(operand->get_type(), features) || needs_instructions(operand)) return false;
  }
  return instruction.is_void() || is_legal(instruction.get_type(), features);
}

}  // namespace

bool is_legal(Type* type, Features features) {
  if (type->is_plain_scalar() || type->is_floating_point()) return true;
  if (!type->is_vector_type()) return false;
  Type* lane = type->element();
  return lane->is_plain_scalar() && !lane->is_pointer_type() && lane->bits() > 1 &&
         (type->bits() == 128 || type->bits() == features.vector_bits());
}

bool needs_instructions(Value* constant) {
  if (constant->is<ConstantExpr>()) return true;
  if (!constant->is<ConstantAggregate>() || !constant->get_type()->is_vector_type()) return false;
  const OperandValues lanes = constant->as<Constant>()->get_operands();
  return std::any_of(lanes.begin(), lanes.end(),
                     [](Value* lane) { return lane->kind() >= Value::Kind::constant_address; });
}

bool detail::is_selectable(Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::va_start:
    case Intrinsic::threadlocal_address:
    case Intrinsic::stacksave:
    case Intrinsic::stackrestore:
    case Intrinsic::trap:
    case Intrinsic::debugtrap:
    case Intrinsic::prefetch:
    case Intrinsic::readcyclecounter:
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end: return true;
    default: return false;
  }
}

bool detail::is_legal_with_other_types(const Instruction& instruction, Features features) {
  if (!has_legal_types(instruction, features)) return false;
  Type* type = instruction.get_type();
  Type* source = instruction.get_num_operand() ? instruction.get_operand(0)->get_type() : type;
  switch (instruction.opcode()) {
    case Op::phi:
    case Op::freeze:
    case Op::ret:
    case Op::target: return true;
    case Op::call: return instruction.intrinsic() == Intrinsic::none;
    case Op::load:
    case Op::store: return instruction.ordering() == Ordering::not_atomic;
    case Op::select: return !source->is_vector_type();
    case Op::bitcast: return lives_in_vector_register(type) && lives_in_vector_register(source);
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fdiv:
    case Op::fneg:
    case Op::fcmp: return is_x87(source);
    case Op::fpext: return is_x87(type) && is_sse_float(source);
    case Op::fptrunc: return is_x87(source) && is_sse_float(type);
    case Op::sitofp: return is_x87(type) && source->bits() == 64;
    case Op::fptosi: return is_x87(source) && type->bits() == 64;
    default: return false;
  }
}

}  // namespace lightir::x86
