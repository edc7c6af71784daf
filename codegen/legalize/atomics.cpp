// Atomic operations beyond the selector's. Floats and vectors go as integers, what x86 has no instruction for is a
// compare-and-swap loop, and 16 bytes need `cmpxchg16b` or else libatomic.
#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

constexpr int c_sequentially_consistent = 5;

struct Exchange {
  Value* old;
  Value* succeeded;
};

class AtomicAccess {
 public:
  AtomicAccess(Builder& ir, Instruction& original, Value* address, Type* type)
      : ir_(ir), original_(original), address_(address), type_(type) {
    const unsigned bits = type->bits();
    if (type->is_aggregate() || bits < 8 || bits > 128 || !is_power_of_two(bits)) {
      ir.refuse("an atomic access of `" + type->print() + "`");
    }
    if (bits == 128 && original.alignment() < 16) ir.refuse("an atomic access of 16 bytes that is not aligned to 16");
    integer_ = type->is_pointer_type() ? type : ir.integer_type(bits);
  }

  Value* load() {
    if (!is_double_word()) return ir_.bitcast(emit(Op::load, integer_, {address_}), type_);
    Value* zero = Constant::zero(integer_);
    if (ir_.has(Features::cx16)) return ir_.bitcast(swap_double_word(zero, zero), type_);
    return ir_.bitcast(ir_.call_library("__atomic_load_16", integer_, {address_, order()}), type_);
  }

  void store(Value* value) {
    if (is_double_word()) {
      update([&](Value*) { return value; });
    } else {
      emit(Op::store, ir_.module().get_void_type(), {ir_.bitcast(value, integer_), address_});
    }
  }

  Exchange compare_and_swap(Value* expected, Value* desired) {
    Type* boolean = ir_.module().get_int1_type();
    if (!is_double_word()) {
      Value* pair =
          emit(Op::cmpxchg, StructType::get(&ir_.module(), {integer_, boolean}), {address_, expected, desired});
      Value* old = ir_.raw().extract_value(pair, {0});
      return {old, ir_.raw().extract_value(pair, {1})};
    }
    Value* old = ir_.has(Features::cx16) ? swap_double_word(expected, desired) : swap_in_library(expected, desired);
    return {old, ir_.compare(Predicate::eq, old, expected)};
  }

  /// Returns the old value.
  Value* update(const std::function<Value*(Value* old)>& compute) {
    Value* guess = ir_.load(integer_, address_, original_.alignment(), Instruction::volatile_);
    const Values result = ir_.repeat({guess}, [&](Values& state) {
      const Exchange exchange =
          compare_and_swap(state[0], ir_.bitcast(compute(ir_.bitcast(state[0], type_)), integer_));
      state[0] = exchange.old;
      return ir_.invert(exchange.succeeded);
    });
    return ir_.bitcast(result[0], type_);
  }

 private:
  bool is_double_word() const { return integer_->bits() == 128; }
  Value* order() { return ir_.int32(c_sequentially_consistent); }

  Instruction* emit(Op opcode, Type* type, ArrayView<Value*> operands) {
    Instruction* access = ir_.raw().create(opcode, type, operands);
    access->set_flags(original_.flags());
    access->set_alignment(original_.alignment());
    access->set_ordering(opcode == Op::cmpxchg ? Ordering::seq_cst : original_.ordering());
    return access;
  }

  Value* swap_in_library(Value* expected, Value* desired) {
    Value* slot = ir_.stack_slot(integer_, 16);
    ir_.store(expected, slot, 16);
    ir_.call_library("__atomic_compare_exchange_16", ir_.module().get_void_type(),
                     {address_, slot, desired, order(), order()});
    return ir_.load(integer_, slot, 16);
  }

  Value* swap_double_word(Value* expected, Value* desired) {
    const Values old = ir_.parts(expected);
    const Values fresh = ir_.parts(desired);
    Type* pair = StructType::get(&ir_.module(), {old[0]->get_type(), old[1]->get_type()});
    Value* swap = ir_.instruction(Opcode::cmpxchg16b, pair, {address_, old[0], fresh[1], old[1], fresh[0]});
    swap->as<Instruction>()->add_flags(Instruction::volatile_);
    return ir_.bundle(integer_, {ir_.raw().extract_value(swap, {0}), ir_.raw().extract_value(swap, {1})});
  }

  Builder& ir_;
  Instruction& original_;
  Value* address_;
  Type* type_;
  Type* integer_;
};

Value* apply(Builder& ir, AtomicOperation operation, Value* old, Value* operand) {
  const auto intrinsic = [&](Intrinsic id) { return ir.intrinsic(id, old->get_type(), {old, operand}); };
  switch (operation) {
    case AtomicOperation::xchg: return operand;
    case AtomicOperation::add: return ir.add(old, operand);
    case AtomicOperation::sub: return ir.sub(old, operand);
    case AtomicOperation::and_: return ir.bit_and(old, operand);
    case AtomicOperation::nand: return ir.invert(ir.bit_and(old, operand));
    case AtomicOperation::or_: return ir.bit_or(old, operand);
    case AtomicOperation::xor_: return ir.bit_xor(old, operand);
    case AtomicOperation::max: return intrinsic(Intrinsic::smax);
    case AtomicOperation::min: return intrinsic(Intrinsic::smin);
    case AtomicOperation::umax: return intrinsic(Intrinsic::umax);
    case AtomicOperation::umin: return intrinsic(Intrinsic::umin);
    case AtomicOperation::fadd: return ir.binary(Op::fadd, old, operand);
    case AtomicOperation::fsub: return ir.binary(Op::fsub, old, operand);
    case AtomicOperation::fmax: return intrinsic(Intrinsic::maxnum);
    case AtomicOperation::fmin: return intrinsic(Intrinsic::minnum);
  }
  internal_error("unknown atomic operation");
}

}  // namespace

Value* lower_atomic(Builder& ir, Instruction& instruction) {
  Value* first = instruction.get_operand(0);
  if (instruction.is_load()) return AtomicAccess(ir, instruction, first, instruction.get_type()).load();
  Value* second = instruction.get_operand(1);
  if (instruction.is_store()) {
    AtomicAccess(ir, instruction, second, first->get_type()).store(first);
    return nullptr;
  }
  AtomicAccess access(ir, instruction, first, second->get_type());
  if (auto* update = instruction.try_as<AtomicRmwInst>()) {
    return access.update([&](Value* old) { return apply(ir, update->operation(), old, second); });
  }
  const Exchange exchange = access.compare_and_swap(second, instruction.get_operand(2));
  return ir.bundle(instruction.get_type(), {exchange.old, exchange.succeeded});
}

}  // namespace lightir::x86
