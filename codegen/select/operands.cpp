// Values as operands. The bits of a register above its value are garbage, except that an i1 is 0 or 1 in its low byte.
#include "codegen/select/selector.hpp"

namespace lightir::x86 {

namespace {

constexpr unsigned longest_cast_chain = 8;

bool only_reinterprets(Op opcode) {
  return opcode == Op::trunc || (opcode >= Op::ptrtoint && opcode <= Op::bitcast) || opcode == Op::freeze;
}

}  // namespace

/// The value whose register also holds this one.
Value* Selector::resolve(Value* value) const {
  for (unsigned steps = 0; steps < longest_cast_chain; ++steps) {
    const auto* instruction = value->try_as<Instruction>();
    if (!instruction || !is_free_cast(*instruction)) break;
    value = instruction->get_operand(0);
  }
  return value;
}

bool Selector::is_free_cast(const Instruction& cast) const {
  switch (cast.opcode()) {
    case Op::trunc:
    case Op::ptrtoint: return cast.get_type()->bits() > 1;
    case Op::inttoptr: return cast.get_operand(0)->get_type()->bits() == 64;
    case Op::bitcast: return class_for(cast.get_type()) == class_for(cast.get_operand(0)->get_type());
    case Op::freeze: return true;
    case Op::zext: return has_zeros_above(cast.get_operand(0));
    default: return false;
  }
}

/// Whether all 64 bits of its register hold the value, zero-extended. A 32-bit operation clears the upper half.
bool Selector::has_zeros_above(const Value* value) const {
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction) return value->is<ConstantInt>() || value->is<UndefValue>();
  const Op opcode = instruction->opcode();
  if (opcode == Op::load || opcode == Op::zext) return true;
  if (opcode == Op::phi) return !values_[value->id()].has_garbage_above;
  if (value->get_type()->bits() == 32) {
    return instruction->isBinary() || opcode == Op::sext || opcode == Op::select || opcode == Op::target;
  }
  // Narrow values are shifted right, divided and masked as zero-extended 32-bit ones.
  const auto* mask = opcode == Op::and_ ? instruction->get_operand(1)->try_as<ConstantInt>() : nullptr;
  return opcode == Op::lshr || opcode == Op::udiv || opcode == Op::urem || (mask && mask->signed_value() >= 0);
}

/// A phi has zeros above unless garbage can reach it, perhaps through other phis.
void Selector::find_phis_with_garbage() {
  std::vector<const Instruction*> pending;
  const auto spoil = [&](const Instruction* phi) {
    if (!std::exchange(values_[phi->id()].has_garbage_above, true)) pending.push_back(phi);
  };
  for (const BasicBlock* block : order_) {
    for (const PhiInst& phi : block->phis()) {
      for (unsigned i = 0; i < phi.incoming_count() && phi.get_type()->bits() < 64; ++i) {
        if (!has_zeros_above(phi.incoming_value(i))) spoil(&phi);
      }
    }
  }
  while (!pending.empty()) {
    const Instruction* phi = pending.back();
    pending.pop_back();
    for (const Instruction* user : phi->users()) {
      if (user->is_phi()) spoil(user);
    }
  }
}

Register Selector::in_register(Value* value) {
  value = resolve(value);
  if (auto* constant = value->try_as<Constant>()) return constant_register(constant);
  if (is_needed(*value)) return values_[value->id()].reg;
  if (const Address* home = value->get_type()->is_pointer_type() ? home_of(value) : nullptr)
    return address_register(*home);
  return values_[value->id()].reg = temporary(value->get_type());
}

Register Selector::result(const Instruction& instruction) {
  return is_needed(instruction) ? values_[instruction.id()].reg : temporary(instruction.get_type());
}

Register Selector::extended(Value* value, bool is_signed, unsigned width) {
  if (value->get_type()->size() >= width || (!is_signed && has_zeros_above(value))) return in_register(value);
  if (const auto* constant = value->try_as<ConstantInt>())
    return integer_register(constant->signed_value() & low_mask(8 * width));
  const Register wide = temporary(width);
  extend_into(wide, value, is_signed, width);
  return wide;
}

void Selector::extend_into(Register to, Value* value, bool is_signed, unsigned width) {
  const unsigned bits = value->get_type()->bits();
  if (bits == 1 && is_signed) {
    const Register bit = extended(value, false, width);
    emit(Opcode::neg, width, to, bit);
    return;
  }
  const Opcode opcode = bits == 32   ? (is_signed ? Opcode::movsl : Opcode::mov)
                        : bits == 16 ? (is_signed ? Opcode::movsw : Opcode::movzw)
                                     : (is_signed ? Opcode::movsb : Opcode::movzb);
  emit({opcode, is_signed ? width : 4, to}, source(value, value->get_type()->size()));
}

/// The load that gives `value`, if the current instruction may read that many of its bytes in its place.
LoadInst* Selector::foldable_load(Value* value, unsigned bytes, unsigned alignment) const {
  auto* instruction = value->try_as<Instruction>();
  for (unsigned steps = 0; instruction && !instruction->is_load(); ++steps) {
    if (steps == longest_cast_chain || !instruction->has_one_use() || !only_reinterprets(instruction->opcode()) ||
        !is_free_cast(*instruction)) {
      return nullptr;
    }
    instruction = instruction->get_operand(0)->try_as<Instruction>();
  }
  if (!instruction || instruction->get_parent() != current_->get_parent() || !instruction->has_one_use() ||
      !instruction->is_simple() || is_needed(*instruction) || instruction->get_type()->store_size() < bytes ||
      instruction->get_type()->bits() == 1 || instruction->alignment() < alignment) {
    return nullptr;
  }
  return memory_is_unchanged_since(*instruction) ? instruction->as<LoadInst>() : nullptr;
}

bool Selector::memory_is_unchanged_since(const Instruction& load) const {
  constexpr unsigned farthest = 24;
  const Instruction* between = load.next();
  for (unsigned steps = 0; between != current_; between = between->next()) {
    // Across any call, an address would have to stay alive in place of the value.
    if (!between || ++steps > farthest ||
        (between->opcode() >= Op::load && (between->is_call() || between->may_write_memory())))
      return false;
  }
  return true;
}

Selector::Source Selector::source(Value* value, unsigned bytes, unsigned alignment) {
  if (const LoadInst* load = foldable_load(value, bytes, alignment)) return address_of(load->get_lval());
  return in_register(value);
}

Instruction* Selector::foldable(Value* value, Op opcode) const {
  Instruction* instruction = as_op(value, opcode);
  return instruction && instruction->has_one_use() && instruction->get_parent() == current_->get_parent() ? instruction
                                                                                                          : nullptr;
}

bool Selector::is_in_current_loop(const Instruction& instruction) const {
  return machine_.blocks[index_of(instruction.get_parent())].loop == block_->loop;
}

std::optional<int32_t> Selector::as_immediate(const Value* value) {
  if (const auto* constant = value->try_as<ConstantInt>()) {
    const int64_t number =
        constant->get_type()->bits() == 1 ? static_cast<int64_t>(constant->bits()) : constant->signed_value();
    return fits_signed(number, 32) ? std::optional(static_cast<int32_t>(number)) : std::nullopt;
  }
  const bool is_null = value->is<ConstantZero>() || value->is<UndefValue>();
  return is_null && class_for(value->get_type()) == general ? std::optional(0) : std::nullopt;
}

}  // namespace lightir::x86
