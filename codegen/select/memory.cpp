// Loads, stores, updates in place, atomics and block copies.
#include "codegen/select/selector.hpp"

namespace lightir::x86 {

namespace {

std::optional<Opcode> arithmetic_family(Op opcode) {
  switch (opcode) {
    case Op::add: return Opcode::add;
    case Op::sub: return Opcode::sub;
    case Op::and_: return Opcode::bit_and;
    case Op::or_: return Opcode::bit_or;
    case Op::xor_: return Opcode::bit_xor;
    default: return std::nullopt;
  }
}

}  // namespace

void Selector::select_load(Instruction& load) {
  const Type* type = load.get_type();
  const Address address = address_of(load.get_operand(0));
  if (is_x87(type)) {
    emit({Opcode::fld, 0}, address);
    return pop_x87(load);
  }
  const Register to = result(load);
  if (type->is_int1_type()) {
    const Register byte = emit(make_load(general, 1, temporary(4), address)).registers[0];
    emit(Opcode::bit_and_immediate, 4, to, byte).with(1);
  } else if (type->get_type_id() == Type::HalfTyID) {
    const Register bits = emit(make_load(general, 2, temporary(4), address)).registers[0];
    emit(Opcode::movd_to_vector, 4, to, bits);
  } else {
    emit(make_load(class_for(type), type->size(), to, address));
  }
}

void Selector::select_store(StoreInst& store) {
  Value* value = store.get_rval();
  if (store.is_simple() && select_update(store)) return;
  store_value(address_of(store.get_lval()), value, value->get_type()->size());
  if (store.ordering() == Ordering::seq_cst) emit(Opcode::mfence, 0);
}

void Selector::store_value(const Address& address, Value* value, unsigned bytes) {
  const Type* type = value->get_type();
  std::optional<int32_t> immediate = as_immediate(value);
  if (const auto* real = value->try_as<ConstantFP>()) {
    const int64_t bits = sign_extend(real->bits(), type->bits());
    if (fits_signed(bits, 32)) immediate = static_cast<int32_t>(bits);
  }
  if (immediate) {
    emit({Opcode::store_immediate, bytes}, address).with(*immediate);
  } else if (is_x87(type)) {
    push_x87(value);
    emit({Opcode::fstp, 0}, address);
  } else if (type->get_type_id() == Type::HalfTyID) {
    const Register from = in_register(value);
    const Register bits = emit(Opcode::movd_from_vector, 4, temporary(4), from).registers[0];
    emit(make_store(general, 2, address, bits));
  } else {
    emit(make_store(class_for(type), bytes, address, in_register(value)));
  }
}

/// store (op (load p), x), p  ->  op x, (p)
bool Selector::select_update(StoreInst& store) {
  auto* operation = store.get_rval()->try_as<Instruction>();
  if (!operation || !operation->has_one_use() || operation->get_type()->bits() < 8) return false;
  const std::optional<Opcode> family = arithmetic_family(operation->opcode());
  if (!family) return false;
  const unsigned width = operation->get_type()->size();
  for (unsigned side = 0; side < (operation->is_commutative() ? 2U : 1U); ++side) {
    const Instruction* load = as_op(operation->get_operand(side), Op::load);
    if (!load || load->get_operand(0) != store.get_lval() || !foldable_load(operation->get_operand(side), width))
      continue;
    const Address address = address_of(store.get_lval());
    Value* other = operation->get_operand(1 - side);
    if (const std::optional<int32_t> immediate = as_immediate(other)) {
      emit({*family + 2, width}, address).with(*immediate);
    } else {
      emit({*family + 1, width, no_register, no_register, in_register(other)}, address);
    }
    return true;
  }
  return false;
}

void Selector::select_atomic(Instruction& atomic) {
  if (atomic.opcode() == Op::fence) {
    if (atomic.ordering() == Ordering::seq_cst) emit(Opcode::mfence, 0);
    return;
  }
  const Address address = address_of(atomic.get_operand(0));
  const unsigned width = atomic.get_operand(1)->get_type()->size();
  Register operand = in_register(atomic.get_operand(1));
  if (const auto* update = atomic.try_as<AtomicRmwInst>()) {
    if (update->operation() == AtomicOperation::sub) operand = emit(Opcode::neg, 8, temporary(8), operand).registers[0];
    emit({update->operation() == AtomicOperation::xchg ? Opcode::xchg : Opcode::xadd, width, result(atomic), operand},
         address);
    return;
  }
  const Register replacement = in_register(atomic.get_operand(2));
  copy_to(rax, operand);
  emit({Opcode::cmpxchg, width, no_register, no_register, replacement}, address);
  for (const Instruction* part : atomic.users()) {
    if (part->numbers()[0] == 0) {
      emit(Opcode::copy, register_width(part->get_type()), result(*part), rax);
    } else {
      emit(Opcode::set, 1, result(*part)).when(Condition::e);
    }
  }
}

void Selector::copy_memory(const Address& to, const Address& from, uint64_t size) {
  constexpr uint64_t largest_inline_copy = 256;
  if (size > largest_inline_copy) {
    const Register target = address_register(to);
    copy_to(rsi, address_register(from));
    copy_to(rdi, target);
    emit(make_integer(rcx, size));
    emit(Opcode::rep_movsb, 0);
    return;
  }
  for (uint64_t done = 0; done < size;) {
    const unsigned width = std::bit_floor(std::min<uint64_t>(size - done, 16));
    const RegisterClass kind = width == 16 ? vector : general;
    const Register piece = machine_.add_register(kind, std::max(width, 4U));
    emit(make_load(kind, width, piece, from.plus(static_cast<int32_t>(done))));
    emit(make_store(kind, width, to.plus(static_cast<int32_t>(done)), piece));
    done += width;
  }
}

/// memcpy and memset, where the library's may not be called.
void Selector::select_string_operation(CallInst& call) {
  const bool copies = call.argument(1)->get_type()->is_pointer_type();
  const Register target = in_register(call.argument(0));
  const Register contents = in_register(call.argument(1));
  copy_to(rcx, extended(call.argument(2), false, 8));
  copy_to(rdi, target);
  copy_to(copies ? rsi : rax, contents);
  emit(copies ? Opcode::rep_movsb : Opcode::rep_stosb, 0);
}

}  // namespace lightir::x86
