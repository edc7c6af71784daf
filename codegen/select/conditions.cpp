// Compares, and what uses the flags. A compare is repeated at each branch or select, so the flags live only briefly.
#include "codegen/select/selector.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir::x86 {

namespace {

Condition integer_condition(Predicate predicate) {
  using enum Condition;
  constexpr Condition conditions[] = {e, ne, a, ae, b, be, g, ge, l, le};
  return conditions[static_cast<unsigned>(predicate) - static_cast<unsigned>(Predicate::eq)];
}

bool takes_two_flags(const Instruction& compare) {
  return compare.predicate() == Predicate::f_oeq || compare.predicate() == Predicate::f_une;
}

/// The immediate of cmpss for a predicate that SSE has.
std::optional<int> mask_predicate(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate order[] = {f_oeq, f_olt, f_ole, f_uno, f_une, f_uge, f_ugt, f_ord};
  for (int i = 0; i < 8; ++i) {
    if (order[i] == predicate) return i;
  }
  return std::nullopt;
}

}  // namespace

/// Only a branch can take a condition that needs two jumps.
Condition Selector::set_flags(Value* condition, bool for_branch) {
  bool is_negated = false;
  auto* instruction = resolve(condition)->try_as<Instruction>();
  if (instruction && instruction->opcode() == Op::xor_ && is_integer(instruction->get_operand(1), 1)) {
    is_negated = true;
    condition = instruction->get_operand(0);
    instruction = resolve(condition)->try_as<Instruction>();
  }
  const auto outcome = [&](Condition result) { return is_negated ? negated(result) : result; };
  // Repeating a compare in a loop that it is outside of would keep two values alive there, in place of one.
  const bool repeats = instruction && (is_in_current_loop(*instruction) ||
                                       (instruction->is_cmp() && instruction->get_operand(1)->is<Constant>()));
  if (repeats && instruction->is_cmp()) return outcome(compare_integers(*instruction));
  if (repeats && instruction->is_fcmp() && (for_branch || !takes_two_flags(*instruction)))
    return outcome(compare_floats(*instruction));
  if (repeats && instruction->opcode() == Op::trunc) {
    emit({Opcode::test_immediate, 1}, source(instruction->get_operand(0), 1)).with(1);
  } else if (const Instruction* both = foldable(condition, Op::and_)) {
    const Register first = in_register(both->get_operand(0));
    emit(Opcode::test, 1, no_register, first, in_register(both->get_operand(1)));
  } else {
    const Register reg = in_register(condition);
    emit(Opcode::test, 1, no_register, reg, reg);
  }
  return outcome(Condition::ne);
}

Condition Selector::compare_integers(const Instruction& compare) {
  Value* left = compare.get_operand(0);
  Value* right = compare.get_operand(1);
  Predicate predicate = compare.predicate();
  const unsigned width = left->get_type()->size();
  if (left->get_type()->is_int1_type() && is_signed(predicate))
    predicate = swapped(predicate);  // True is -1, but held as 1.
  if (as_immediate(left)) {
    std::swap(left, right);
    predicate = swapped(predicate);
  }
  // A compare that is emitted more than once takes no load with it.
  const auto operand = [&](Value* value) {
    return compare.has_one_use() ? source(value, width) : Source(in_register(value));
  };

  std::optional<int32_t> immediate = as_immediate(right);
  if (immediate == 0 && is_equality(predicate) && compare.has_one_use()) {
    if (const std::optional<Condition> any_set = test_bits(left))
      return predicate == Predicate::ne ? *any_set : negated(*any_set);
  }
  if ((immediate == -1 && predicate == Predicate::sgt) || (immediate == 1 && predicate == Predicate::slt)) {
    predicate = predicate == Predicate::sgt ? Predicate::sge : Predicate::sle;
    immediate = 0;
  }
  const Source first = operand(left);
  if (immediate) {
    emit({Opcode::cmp_immediate, width}, first).with(*immediate);
    if (immediate == 0 && predicate == Predicate::slt) return Condition::s;
    if (immediate == 0 && predicate == Predicate::sge) return Condition::ns;
  } else if (first.in_memory()) {
    emit({Opcode::cmp_into, width, no_register, no_register, in_register(right)}, first);
  } else {
    emit({Opcode::cmp, width, no_register, first.reg}, operand(right));
  }
  return integer_condition(predicate);
}

/// For an `and` that is only compared with zero: tests it, and gives the condition for a result that is not.
std::optional<Condition> Selector::test_bits(Value* masked) {
  const Instruction* conjunction = as_op(masked, Op::and_);
  if (!conjunction || !conjunction->has_one_use() || !is_in_current_loop(*conjunction)) return std::nullopt;
  const unsigned width = masked->get_type()->size();
  const auto test_bit = [&](Value* bits, Value* position) {
    const Register reg = in_register(bits);
    emit(Opcode::bt, register_width(masked->get_type()), no_register, reg, in_register(position));
    return Condition::b;
  };
  for (unsigned side = 0; side < 2; ++side) {
    Value* other = conjunction->get_operand(1 - side);
    const Instruction* bit = foldable(conjunction->get_operand(side), Op::shl);
    if (bit && is_integer(bit->get_operand(0), 1)) return test_bit(other, bit->get_operand(1));
    const Instruction* moved = foldable(conjunction->get_operand(side), Op::lshr);
    if (moved && is_integer(other, 1) && !moved->get_operand(1)->is<Constant>())
      return test_bit(moved->get_operand(0), moved->get_operand(1));
  }

  Value* left = conjunction->get_operand(0);
  Value* right = conjunction->get_operand(1);
  const auto* mask = right->try_as<ConstantInt>();
  if (mask && (mask->bits() <= UINT32_MAX || as_immediate(mask))) {
    // Narrower forms are shorter. In memory any one byte can be tested.
    const unsigned lowest_byte = mask->is_zero() ? 0 : std::countr_zero(mask->bits()) / 8;
    const bool is_one_byte = mask->bits() >> (8 * lowest_byte) <= UINT8_MAX;
    const Source operand = source(left, width);
    if (is_one_byte && (lowest_byte == 0 || operand.in_memory())) {
      emit({Opcode::test_immediate, 1},
           operand.in_memory() ? operand.address.plus(static_cast<int32_t>(lowest_byte)) : operand)
          .with(sign_extend(mask->bits() >> (8 * lowest_byte), 8));
    } else if (width == 2 && operand.in_memory()) {
      emit({Opcode::test_immediate, 2}, operand).with(mask->signed_value());
    } else {
      emit({Opcode::test_immediate, mask->bits() <= UINT32_MAX ? 4U : 8U}, operand)
          .with(static_cast<int64_t>(mask->bits()));
    }
    return Condition::ne;
  }
  if (mask && is_power_of_two(mask->bits())) {
    emit({Opcode::bt_immediate, 8}, source(left, 8)).with(floor_log2(mask->bits()));
    return Condition::b;
  }
  if (foldable_load(right, width)) std::swap(left, right);
  const Register second = in_register(right);
  emit({Opcode::test, width, no_register, no_register, second}, source(left, width));
  return Condition::ne;
}

/// ucomiss sets the flags as an unsigned compare would, and all of ZF, PF and CF for a NaN.
Condition Selector::compare_floats(const Instruction& compare) {
  using enum Predicate;
  Value* left = compare.get_operand(0);
  Value* right = compare.get_operand(1);
  Predicate predicate = compare.predicate();
  if (predicate == f_false || predicate == f_true) {
    emit(Opcode::cmp_immediate, 4, no_register, integer_register(0));
    return predicate == f_true ? Condition::e : Condition::ne;
  }
  if (predicate == f_olt || predicate == f_ole || predicate == f_ugt || predicate == f_uge) {
    std::swap(left, right);
    predicate = swapped(predicate);
  }
  if (is_x87(left->get_type())) {
    push_x87(right);
    push_x87(left);
    emit(Opcode::fucomip, 0);
    emit(Opcode::fpop, 0);
  } else {
    const unsigned width = left->get_type()->size();
    const Register first = in_register(left);
    emit({width == 4 ? Opcode::ucomiss : Opcode::ucomisd, width, no_register, first},
         compare.has_one_use() ? source(right, width) : in_register(right));
  }
  switch (predicate) {
    case f_oeq: return Condition::e_and_np;
    case f_une: return Condition::ne_or_p;
    case f_ogt: return Condition::a;
    case f_oge: return Condition::ae;
    case f_ult: return Condition::b;
    case f_ule: return Condition::be;
    case f_one: return Condition::ne;
    case f_ueq: return Condition::e;
    case f_ord: return Condition::np;
    default: return Condition::p;
  }
}

void Selector::materialise_compare(Register to, const Instruction& compare) {
  const Condition condition = compare.is_cmp() ? compare_integers(compare) : compare_floats(compare);
  const auto set = [&](Register reg, Condition when) { return emit(Opcode::set, 1, reg).when(when).registers[0]; };
  if (condition < Condition::ne_or_p) {
    set(to, condition);
    return;
  }
  const bool is_equal = condition == Condition::e_and_np;
  const Register zero = set(temporary(4), is_equal ? Condition::e : Condition::ne);
  const Register parity = set(temporary(4), is_equal ? Condition::np : Condition::p);
  emit(is_equal ? Opcode::bit_and : Opcode::bit_or, 1, to, zero, parity);
}

void Selector::select_select(Instruction& select) {
  const Type* type = select.get_type();
  const bool is_general = class_for(type) == general;
  if (is_general ? select_between_constants(select) : select_float_without_branch(select)) return;
  const unsigned width = register_width(type);
  Value* if_true = select.get_operand(1);
  Value* if_false = select.get_operand(2);
  // The side that is tied to the result is best a constant, which is then made right there.
  const bool is_exchanged = if_true->is<Constant>() || (is_general && foldable_load(if_false, width));
  if (is_exchanged) std::swap(if_true, if_false);
  const Register tied = in_register(if_false);
  const Source chosen = is_general ? source(if_true, width) : in_register(if_true);
  const Condition condition = set_flags(select.get_operand(0), false);
  const Register to = is_x87(type) ? in_register(&select) : result(select);
  MachineInstruction& move = is_general ? emit({Opcode::cmov, width, to, tied}, chosen)
                                        : emit(Opcode::vector_cmov, width, to, tied, chosen.reg);
  move.when(is_exchanged ? negated(condition) : condition);
  if (is_x87(type)) settle_x87(select);
}

bool Selector::select_between_constants(Instruction& select) {
  Value* condition = select.get_operand(0);
  const auto* if_true = select.get_operand(1)->try_as<ConstantInt>();
  const auto* if_false = select.get_operand(2)->try_as<ConstantInt>();
  if (select.get_type()->is_int1_type()) {
    // select c, x, false  ->  c & x;  select c, true, x  ->  c | x
    const bool is_and = if_false && if_false->is_zero();
    if (!is_and && !(if_true && !if_true->is_zero())) return false;
    const Register first = in_register(condition);
    emit(is_and ? Opcode::bit_and : Opcode::bit_or, 1, result(select), first,
         in_register(select.get_operand(is_and ? 1 : 2)));
    return true;
  }
  if (!if_true || !if_false || !as_immediate(if_true) || !as_immediate(if_false)) return false;
  // select c, k + 2^n, k  ->  k + (c << n)
  const int64_t difference = if_true->signed_value() - if_false->signed_value();
  const int64_t step = std::abs(difference);
  if (step > 8 || !is_power_of_two(step)) return false;
  const Condition holds = set_flags(condition, false);
  const Register flag = emit(Opcode::set, 1, temporary(4)).when(difference > 0 ? holds : negated(holds)).registers[0];
  const Register bit = emit(Opcode::movzb, 4, temporary(4), flag).registers[0];
  Address sum = Address::at(step <= 2 ? bit : no_register, *as_immediate(difference > 0 ? if_false : if_true));
  if (step > 1) add_register(sum, bit, step == 2 ? 1 : step);
  emit({Opcode::lea, register_width(select.get_type()), result(select)}, sum);
  return true;
}

/// A select between floats on a compare of floats becomes a minimum, a maximum, or a blend by a mask.
bool Selector::select_float_without_branch(Instruction& select) {
  const Instruction* compare = as_op(select.get_operand(0), Op::fcmp);
  const Type* type = select.get_type();
  if (!compare || !type->is_plain_scalar() || compare->get_operand(0)->get_type() != type) return false;
  const unsigned width = type->size();
  const int precision = width == 4 ? 0 : 1;
  // Each of the four ways to write the same choice.
  for (unsigned form = 0; form < 4; ++form) {
    Value* left = compare->get_operand(form & 1);
    Value* right = compare->get_operand(1 - (form & 1));
    Predicate predicate = form & 1 ? swapped(compare->predicate()) : compare->predicate();
    if (form & 2) predicate = inverse(predicate);
    const bool picks_operands =
        select.get_operand(form & 2 ? 2 : 1) == left && select.get_operand(form & 2 ? 1 : 2) == right;
    if (!picks_operands || (predicate != Predicate::f_olt && predicate != Predicate::f_ogt)) continue;
    const Register first = in_register(left);
    emit((predicate == Predicate::f_olt ? Opcode::minss : Opcode::maxss) + precision, width, result(select), first,
         in_register(right));
    return true;
  }

  const bool is_exchanged = !mask_predicate(compare->predicate());
  const std::optional<int> code = mask_predicate(is_exchanged ? swapped(compare->predicate()) : compare->predicate());
  if (!code) return false;
  const Register left = in_register(compare->get_operand(is_exchanged));
  const Register right = in_register(compare->get_operand(!is_exchanged));
  const Register if_true = in_register(select.get_operand(1));
  const Register if_false = in_register(select.get_operand(2));
  const Register mask = emit(Opcode::cmpss + precision, width, temporary(type), left, right).with(*code).registers[0];
  if (machine_.avx) {
    emit(Opcode::blendvps + precision, 16, result(select), if_false, if_true).registers[3] = mask;
    return true;
  }
  const Register kept = emit(Opcode::andps, 16, temporary(type), if_true, mask).registers[0];
  const Register other = emit(Opcode::andnps, 16, temporary(type), mask, if_false).registers[0];
  emit(Opcode::orps, 16, result(select), other, kept);
  return true;
}

}  // namespace lightir::x86
