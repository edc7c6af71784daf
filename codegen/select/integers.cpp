// Integer arithmetic and casts, and the instructions that the legaliser chose.
#include <algorithm>

#include "codegen/select/selector.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir::x86 {

namespace {

Address times(Register reg, int64_t factor) {
  return {.scale = static_cast<uint8_t>(factor - 1), .base = reg, .index = reg};
}
bool is_lea_factor(int64_t factor) { return factor == 3 || factor == 5 || factor == 9; }

}  // namespace

void Selector::select_arithmetic(Instruction& instruction, Opcode family) {
  const Type* type = instruction.get_type();
  if (type->is_int1_type() && (family == Opcode::add || family == Opcode::sub)) family = Opcode::bit_xor;
  const unsigned width = register_width(type);
  const Register to = result(instruction);
  Value* left = instruction.get_operand(0);
  Value* right = instruction.get_operand(1);
  if (family != Opcode::sub && !as_immediate(right) &&
      (left->is<Constant>() || (foldable_load(left, width) && !foldable_load(right, width)))) {
    std::swap(left, right);
  }
  const std::optional<int32_t> immediate = as_immediate(right);
  if (family == Opcode::sub && is_integer(left, 0)) {
    emit(Opcode::neg, width, to, in_register(right));
  } else if (family == Opcode::bit_xor && immediate == -1) {
    emit(Opcode::bit_not, width, to, in_register(left));
  } else if (family == Opcode::sub && immediate && *immediate != INT32_MIN) {
    emit(Opcode::add_immediate, width, to, in_register(left)).with(-*immediate);
  } else if (immediate) {
    emit(family + 2, width, to, in_register(left)).with(*immediate);
  } else {
    const Register first = in_register(left);
    emit({family, width, to, first}, source(right, width));
  }
}

/// Sums that one lea or one add with carry computes.
bool Selector::select_add_specially(Instruction& add) {
  if (add.get_type()->is_int1_type()) return false;
  const unsigned width = register_width(add.get_type());
  const Instruction* sum = &add;
  Address address;
  if (const std::optional<int32_t> immediate = as_immediate(add.get_operand(1))) {
    address.displacement = *immediate;
    sum = foldable(add.get_operand(0), Op::add);
    if (!sum || sum->get_operand(1)->is<Constant>() || foldable_load(sum->get_operand(0), width) ||
        foldable_load(sum->get_operand(1), width))
      return false;
  }
  for (unsigned side = 0; side < 2; ++side) {
    Value* other = sum->get_operand(1 - side);
    const Instruction* shift = foldable(sum->get_operand(side), Op::shl);
    const auto* count = shift ? shift->get_operand(1)->try_as<ConstantInt>() : nullptr;
    if (count && count->bits() <= 3) {
      address.base = in_register(other);
      add_register(address, in_register(shift->get_operand(0)), 1 << count->bits());
      emit({Opcode::lea, width, result(add)}, address);
      return true;
    }
    const Instruction* widened = sum == &add ? foldable(sum->get_operand(side), Op::zext) : nullptr;
    const Instruction* compare = widened ? foldable(widened->get_operand(0), Op::icmp) : nullptr;
    if (compare && compare->predicate() == Predicate::ult && compare->get_operand(0)->get_type()->bits() > 1 &&
        !compare->get_operand(0)->is<Constant>() && !as_immediate(compare->get_operand(1)).has_value()) {
      const Register first = in_register(other);
      compare_integers(*compare);
      emit(Opcode::adc_immediate, width, result(add), first);
      return true;
    }
  }
  if (sum == &add) return false;
  address.base = in_register(sum->get_operand(0));
  address.index = in_register(sum->get_operand(1));
  emit({Opcode::lea, width, result(add)}, address);
  return true;
}

bool Selector::select_and_specially(Instruction& instruction) {
  const unsigned bits = instruction.get_type()->bits();
  const unsigned width = register_width(instruction.get_type());
  const Register to = result(instruction);
  if (const auto* mask = instruction.get_operand(1)->try_as<ConstantInt>()) {
    Value* value = instruction.get_operand(0);
    if (mask->bits() == UINT8_MAX || mask->bits() == UINT16_MAX || mask->bits() == UINT32_MAX) {
      const unsigned bytes = std::bit_width(mask->bits()) / 8;
      emit({bytes == 1 ? Opcode::movzb : bytes == 2 ? Opcode::movzw : Opcode::mov, 4, to}, source(value, bytes));
      return true;
    }
    if (bits < 64 || mask->bits() > UINT32_MAX) return false;
    emit(Opcode::bit_and_immediate, 4, to, in_register(value)).with(mask->signed_value());
    return true;
  }
  for (unsigned side = 0; side < 2 && bits >= 32 && has(Features::bmi); ++side) {
    Value* other = instruction.get_operand(1 - side);
    const Instruction* inverted = foldable(instruction.get_operand(side), Op::xor_);
    const Instruction* decremented = foldable(instruction.get_operand(side), Op::add);
    if (inverted && is_integer(inverted->get_operand(1), -1)) {
      const Register first = in_register(inverted->get_operand(0));
      emit({Opcode::andn, width, to, first}, source(other, width));
      return true;
    }
    if (decremented && is_integer(decremented->get_operand(1), -1) && decremented->get_operand(0) == other) {
      emit(Opcode::blsr, width, to, in_register(other));
      return true;
    }
  }
  return false;
}

void Selector::select_multiply(Instruction& multiply) {
  if (multiply.get_type()->is_int1_type()) return select_arithmetic(multiply, Opcode::bit_and);
  const unsigned width = register_width(multiply.get_type());
  Value* left = multiply.get_operand(0);
  Value* right = multiply.get_operand(1);
  if (left->is<ConstantInt>() || (!right->is<ConstantInt>() && foldable_load(left, width))) std::swap(left, right);
  const Register first = in_register(left);
  if (const auto* factor = right->try_as<ConstantInt>())
    return multiply_by_constant(result(multiply), first, factor->signed_value(), width);
  emit({Opcode::imul, width, result(multiply), first}, source(right, width));
}

/// Two single-cycle instructions beat the multiplier's three cycles.
void Selector::multiply_by_constant(Register to, Register from, int64_t factor, unsigned width) {
  const auto bits = static_cast<uint64_t>(factor);
  const unsigned zeros = factor > 0 ? std::countr_zero(bits) : 0;
  const int64_t odd = factor >> zeros;
  const auto shifted = [&](Register reg, unsigned count, Register into) {
    return emit(Opcode::shl, width, into, reg).with(count).registers[0];
  };
  const auto tripled = [&](Register reg, int64_t by, Register into) {
    return emit({Opcode::lea, width, into}, times(reg, by)).registers[0];
  };
  if (factor == 1) {
    emit(Opcode::mov, width, to, from);
  } else if (factor == -1) {
    emit(Opcode::neg, width, to, from);
  } else if (odd == 1) {
    shifted(from, zeros, to);
  } else if (is_lea_factor(factor)) {
    tripled(from, factor, to);
  } else if (is_lea_factor(odd)) {
    shifted(tripled(from, odd, temporary(width)), zeros, to);
  } else if (factor > 0 && block_->loop != no_block && (is_power_of_two(bits - 1) || is_power_of_two(bits + 1))) {
    const bool adds = is_power_of_two(bits - 1);
    const Register nearest = shifted(from, floor_log2(bits + 1), temporary(width));
    emit(adds ? Opcode::add : Opcode::sub, width, to, nearest, from);
  } else if (fits_signed(factor, 32)) {
    emit(Opcode::imul_immediate, width, to, from).with(factor);
  } else {
    emit(Opcode::imul, width, to, from, integer_register(factor));
  }
}

void Selector::select_division(Instruction& division) {
  const bool is_signed = division.opcode() == Op::sdiv || division.opcode() == Op::srem;
  const unsigned width = register_width(division.get_type());
  const Register dividend = extended(division.get_operand(0), is_signed, width);
  const Source divisor = division.get_type()->bits() >= 32 ? source(division.get_operand(1), width)
                                                           : extended(division.get_operand(1), is_signed, width);
  copy_to(rax, dividend);
  is_signed ? emit(width == 8 ? Opcode::cqto : Opcode::cltd, 0) : emit(make_integer(rdx, 0));
  emit({is_signed ? Opcode::idiv : Opcode::div, width}, divisor);
  const auto take = [&](const Instruction& wanted) {
    emit(Opcode::copy, width, result(wanted), wanted.opcode() == Op::sdiv || wanted.opcode() == Op::udiv ? rax : rdx);
  };
  take(division);
  if (const Instruction* partner = partner_division(division); partner && is_needed(*partner)) take(*partner);
}

/// The later remainder that goes with a quotient, or the reverse, which the same instruction gives.
const Instruction* Selector::partner_division(const Instruction& division) const {
  const auto found = earlier_divisions_.find(&division);
  return found == earlier_divisions_.end() ? nullptr : found->second;
}

/// Hands a division to an earlier one with the same operands, if there is one close by.
bool Selector::share_division(Instruction& division) {
  constexpr unsigned farthest = 16;
  const auto wanted = static_cast<Op>(Op::sdiv + ((division.opcode() - Op::sdiv) ^ 2));
  Instruction* earlier = division.previous();
  for (unsigned steps = 0; earlier && steps < farthest && !partner_division(division);
       ++steps, earlier = earlier->previous()) {
    if (earlier->opcode() != wanted || !std::ranges::equal(earlier->get_operands(), division.get_operands())) continue;
    if (!earlier_divisions_.try_emplace(earlier, &division).second) return false;
    in_register(earlier);
    return true;
  }
  return false;
}

void Selector::select_shift(Instruction& shift) {
  const unsigned bits = shift.get_type()->bits();
  const unsigned width = register_width(shift.get_type());
  const unsigned which = shift.opcode() - Op::shl;
  const Opcode opcode = Opcode::shl + 2 * static_cast<int>(which);
  const Register to = result(shift);
  Value* value = shift.get_operand(0);
  if (bits == 1) return extend_into(to, value, false, width);  // Only a shift by zero is defined.
  const Register from =
      shift.opcode() == Op::shl ? in_register(value) : extended(value, shift.opcode() == Op::ashr, width);

  Value* count = shift.get_operand(1);
  const uint64_t count_mask = 8 * width - 1;
  if (const auto* constant = count->try_as<ConstantInt>()) {
    emit(opcode, width, to, from).with(static_cast<int64_t>(constant->bits() & count_mask));
    return;
  }
  // The processor reads only the low bits of the count.
  for (unsigned steps = 0; steps < 3; ++steps) {
    const auto* step = count->try_as<Instruction>();
    if (!step || !is_in_current_loop(*step) || !step->has_one_use()) break;
    const auto* mask = step->opcode() == Op::and_ ? step->get_operand(1)->try_as<ConstantInt>() : nullptr;
    const bool widens = step->is_zext() || (step->opcode() == Op::sext && step->get_operand(0)->get_type()->bits() > 1);
    if (!widens && !(mask && (mask->bits() & count_mask) == count_mask)) break;
    count = step->get_operand(0);
  }
  const Register amount = in_register(count);
  if (has(Features::bmi2)) {
    emit(Opcode::shlx + static_cast<int>(which), width, to, from, amount);
  } else {
    copy_to(rcx, amount);
    emit(opcode + 1, width, to, from);
  }
}

void Selector::select_cast(Instruction& cast) {
  Value* value = cast.get_operand(0);
  const Register to = result(cast);
  const unsigned width = register_width(cast.get_type());
  if (is_free_cast(cast)) {  // At the end of a chain too long to see through.
    const Register from = in_register(value);
    emit(Opcode::copy, std::min<unsigned>(width, machine_.registers[from].width), to, from);
  } else if (cast.get_type()->is_int1_type()) {
    emit(Opcode::bit_and_immediate, 4, to, in_register(value)).with(1);
  } else {
    extend_into(to, value, cast.opcode() == Op::sext, width);
  }
}

namespace {

unsigned target_width(const TargetInst& instruction, const OpcodeInfo& row) {
  unsigned vector_width = 16;
  unsigned general_width = 0;
  for (unsigned position = 0; position < explicit_operands && position <= instruction.get_num_operand(); ++position) {
    const Type* type = position == 0 ? instruction.get_type() : instruction.get_operand(position - 1)->get_type();
    if (position == row.memory_operand && row.has(OpcodeInfo::memory_only)) continue;
    if (row.operands[position].kind == 'v') vector_width = std::max<unsigned>(vector_width, type->size());
    if (row.operands[position].kind == 'i' && general_width == 0) general_width = type->size();
  }
  return general_width ? general_width : vector_width;
}

}  // namespace

void Selector::select_target(TargetInst& instruction) {
  const auto opcode = static_cast<Opcode>(instruction.machine_opcode());
  const OpcodeInfo& row = describe(opcode);
  MachineInstruction made(opcode, target_width(instruction, row));
  made.with(instruction.immediate());
  std::array<Value*, explicit_operands> inputs{};
  unsigned count = 0;
  if (row.memory_operand == 0 && instruction.is_void()) inputs[0] = instruction.get_operand(count++);
  for (unsigned position = 1; position < explicit_operands; ++position) {
    if (row.operands[position].place != OperandInfo::absent) inputs[position] = instruction.get_operand(count++);
  }

  const unsigned bytes =
      row.memory_operand == no_operand ? 0 : row.operands[row.memory_operand].memory_width(made.width);
  const unsigned alignment = bytes == 16 && !machine_.avx && !row.has(OpcodeInfo::unaligned) ? 16 : 1;
  if (row.has(OpcodeInfo::commutative) && row.memory_operand == 2 && foldable_load(inputs[1], bytes, alignment))
    std::swap(inputs[1], inputs[2]);
  for (unsigned position = 0; position < explicit_operands; ++position) {
    if (!inputs[position]) continue;
    const bool is_address = position == 0 || row.has(OpcodeInfo::memory_only);
    const Source operand = position != row.memory_operand ? Source(in_register(inputs[position]))
                           : is_address                   ? Source(address_of(inputs[position]))
                                                          : source(inputs[position], bytes, alignment);
    if (operand.in_memory()) made.at(operand.address);
    made.registers[position] = operand.reg;
  }

  std::array<Register, 4> fixed{};
  for (unsigned i = count; i < instruction.get_num_operand(); ++i)
    fixed.at(i - count) = in_register(instruction.get_operand(i));
  count = 0;
  for (const Register physical : Each{row.fixed_uses}) copy_to(physical, fixed.at(count++));
  if (row.has_result() && !instruction.is_void()) made.registers[0] = result(instruction);
  emit(made);
  if (instruction.get_type()->is_struct_type()) {
    for (const Instruction* part : instruction.users())
      emit(Opcode::copy, 8, result(*part), part->numbers()[0] ? rdx : rax);
  } else if (!row.has_result() && row.fixed_results && !instruction.is_void()) {
    emit(Opcode::copy, register_width(instruction.get_type()), result(instruction), floor_log2(row.fixed_results));
  }
}

}  // namespace lightir::x86
