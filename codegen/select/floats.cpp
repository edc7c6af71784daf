// Scalar floating point. Each x86_fp80 lives in a slot of its own, and visits the x87 stack for one operation at a
// time. Phis and selects carry its 16 bytes in a vector register.
#include "codegen/select/selector.hpp"

namespace lightir::x86 {

void Selector::select_float_arithmetic(Instruction& instruction) {
  Type* type = instruction.get_type();
  const int which = instruction.opcode() - Op::fadd;
  if (is_x87(type)) {
    for (Value* operand : instruction.get_operands()) push_x87(operand);
    emit(instruction.opcode() == Op::fneg ? Opcode::fchs : Opcode::faddp + which, 0);
    return pop_x87(instruction);
  }
  const unsigned width = type->size();
  Value* left = instruction.get_operand(0);
  if (instruction.opcode() == Op::fneg) {
    const Register sign =
        constant_register(Constant::splat(VectorType::get(type, 16 / width), ConstantFP::get(type, -0.0)));
    emit(Opcode::xorps, 16, result(instruction), in_register(left), sign);
    return;
  }
  Value* right = instruction.get_operand(1);
  if (instruction.is_commutative() &&
      (left->is<Constant>() || (foldable_load(left, width) && !foldable_load(right, width)))) {
    std::swap(left, right);
  }
  const Register first = in_register(left);
  emit({Opcode::addss + (4 * which + (width == 8)), width, result(instruction), first}, source(right, width));
}

void Selector::select_float_cast(Instruction& cast) {
  Value* value = cast.get_operand(0);
  const Type* from = value->get_type();
  const Type* type = cast.get_type();
  if (is_free_cast(cast)) return select_cast(cast);
  if (is_x87(from) || is_x87(type)) return select_x87_cast(cast);
  const Register to = result(cast);
  switch (cast.opcode()) {
    case Op::fpext:
    case Op::fptrunc:
      emit({from->is_float_type() ? Opcode::cvtss2sd : Opcode::cvtsd2ss, 16, to}, source(value, from->size()));
      return;
    case Op::sitofp:
    case Op::uitofp: {
      // An unsigned number converts as a wider signed one.
      const bool is_signed = cast.opcode() == Op::sitofp;
      const unsigned width = !is_signed && from->bits() == 32 ? 8 : register_width(from);
      emit({type->is_float_type() ? Opcode::cvtsi2ss : Opcode::cvtsi2sd, width, to},
           from->size() == width ? source(value, width) : extended(value, is_signed, width));
      return;
    }
    case Op::fptosi:
    case Op::fptoui: {
      const unsigned width = cast.opcode() == Op::fptoui && type->bits() == 32 ? 8 : register_width(type);
      const Register whole = type->is_int1_type() ? temporary(4) : to;
      emit({from->is_float_type() ? Opcode::cvttss2si : Opcode::cvttsd2si, width, whole}, source(value, from->size()));
      if (whole != to) emit(Opcode::bit_and_immediate, 4, to, whole).with(1);
      return;
    }
    default: {
      const unsigned width = register_width(type);
      emit((width == 8 ? Opcode::movq_to_vector : Opcode::movd_to_vector) + (class_for(type) == general), width, to,
           in_register(value));
    }
  }
}

Address Selector::x87_address(Value* value) {
  while (const Instruction* frozen = as_op(value, Op::freeze)) value = frozen->get_operand(0);
  if (const auto* constant = value->try_as<Constant>()) return pool_address(constant, 16);
  const Address* home = home_of(value);
  return home ? *home : set_home(*value, Address::of(Anchor::slot, machine_.add_slot(16, 16)));
}

void Selector::push_x87(Value* value) { emit({Opcode::fld, 0}, x87_address(value)); }

void Selector::pop_x87(Value& value) {
  const Address home = x87_address(&value);
  emit({Opcode::fstp, 0}, home);
  if (is_needed(value)) emit(make_load(vector, 16, values_[value.id()].reg, home));
}

/// Stores a value that was made in a vector register.
void Selector::settle_x87(Instruction& instruction) {
  emit(make_store(vector, 16, x87_address(&instruction), in_register(&instruction)));
}

void Selector::select_x87_cast(Instruction& cast) {
  Value* value = cast.get_operand(0);
  const Type* other = is_x87(cast.get_type()) ? value->get_type() : cast.get_type();
  const Address scratch = Address::of(Anchor::slot, machine_.add_slot(16, 8));
  if (is_x87(cast.get_type())) {
    store_value(scratch, value, other->size());
    emit({other->is_integer_type() ? Opcode::fild
          : other->is_float_type() ? Opcode::fld_float
                                   : Opcode::fld_double,
          0},
         scratch);
    return pop_x87(cast);
  }
  push_x87(value);
  if (other->is_integer_type()) {
    // The conversion rounds as the control word says, so that is set to truncate meanwhile.
    constexpr int toward_zero = 0xc00;
    const Address saved = scratch.plus(8);
    const Address changed = scratch.plus(10);
    emit({Opcode::fnstcw, 0}, saved);
    const Register word = emit(make_load(general, 2, temporary(4), saved)).registers[0];
    const Register truncating = emit(Opcode::bit_or_immediate, 4, temporary(4), word).with(toward_zero).registers[0];
    emit(make_store(general, 2, changed, truncating));
    emit({Opcode::fldcw, 0}, changed);
    emit({Opcode::fistp, 0}, scratch);
    emit({Opcode::fldcw, 0}, saved);
  } else {
    emit({other->is_float_type() ? Opcode::fstp_float : Opcode::fstp_double, 0}, scratch);
  }
  emit(make_load(class_for(other), other->size(), result(cast), scratch));
}

}  // namespace lightir::x86
