#include "ir/core/inserter.hpp"

#include <absl/container/inlined_vector.h>

#include "ir/core/constant_fold.hpp"

namespace lightir {

namespace {

/// The result of an integer operation whose constant right operand decides it, or null.
Value* apply_identity(Op opcode, Value* left, Value* right) {
  const ConstantInt* constant = integer_or_splat(right);
  if (!constant) return nullptr;
  if (constant->is_zero()) {
    if (opcode == Op::mul || opcode == Op::and_) return right;
    return is_division(opcode) ? nullptr : left;
  }
  if (constant->is_all_ones() && opcode == Op::and_) return left;
  if (constant->is_all_ones() && opcode == Op::or_) return right;
  return constant->bits() == 1 && (opcode == Op::mul || opcode == Op::udiv || opcode == Op::sdiv) ? left : nullptr;
}

FunctionType* type_of_call(Type* result, ArrayView<Value*> arguments) {
  absl::InlinedVector<Type*, 6> types;
  for (const Value* argument : arguments) types.push_back(argument->get_type());
  return FunctionType::get(result, types);
}

}  // namespace

void Inserter::move_before(Instruction* position) {
  block_ = position->get_parent();
  position_ = position;
  location_ = position->location();
  debug_position_ = position->debug_position();
}

void Inserter::move_after(Instruction* position) {
  move_before(position);
  position_ = position->is_phi() ? block_->first_non_phi() : position->next();
}

void Inserter::move_to_end(BasicBlock* block) {
  block_ = block;
  position_ = nullptr;
}

Instruction* Inserter::insert(Instruction* instruction) {
  if (instruction->location() == no_location) instruction->set_location(location_, debug_position_);
  block_->get_instructions().insert(position_, instruction);
  return instruction;
}

Instruction* Inserter::create(Op opcode, Type* type, ArrayView<Value*> operands) {
  return insert(Instruction::create(function(), opcode, type, operands));
}

Value* Inserter::binary(Op opcode, Value* left, Value* right, uint16_t flags) {
  if (left->is<Constant>() && right->is<Constant>()) {
    if (Constant* folded = fold_binary(opcode, left->as<Constant>(), right->as<Constant>())) return folded;
  }
  if (is_commutative(opcode) && left->is<Constant>()) std::swap(left, right);
  if (Value* same = apply_identity(opcode, left, right)) return same;
  Instruction* result = create(opcode, left->get_type(), {left, right});
  result->set_flags(flags);
  return result;
}

Value* Inserter::binary_with(Op opcode, Value* left, int64_t right, uint16_t flags) {
  return binary(opcode, left, Constant::integer(left->get_type(), right), flags);
}

Value* Inserter::negate(Value* value) {
  Type* type = value->get_type();
  if (type->scalar()->is_integer_type()) return binary(Op::sub, Constant::zero(type), value);
  Constant* folded = value->is<Constant>() ? fold_negation(value->as<Constant>()) : nullptr;
  return folded ? static_cast<Value*>(folded) : create(Op::fneg, type, {value});
}

Value* Inserter::compare(Predicate predicate, Value* left, Value* right) {
  if (left->is<Constant>() && right->is<Constant>()) {
    if (Constant* folded = fold_compare(predicate, left->as<Constant>(), right->as<Constant>())) return folded;
  } else if (left->is<Constant>()) {
    return compare(swapped(predicate), right, left);
  }
  Instruction* result =
      create(predicate >= Predicate::eq ? Op::icmp : Op::fcmp, condition_type(left->get_type()), {left, right});
  result->set_predicate(predicate);
  return result;
}

Value* Inserter::compare_with(Predicate predicate, Value* left, int64_t right) {
  Type* type = left->get_type();
  return compare(predicate, left, right == 0 ? Constant::zero(type) : Constant::integer(type, right));
}

Value* Inserter::select(Value* condition, Value* if_true, Value* if_false) {
  if (const ConstantInt* known = integer_or_splat(condition)) return known->is_zero() ? if_false : if_true;
  return if_true == if_false ? if_true : create(Op::select, if_true->get_type(), {condition, if_true, if_false});
}

Value* Inserter::cast(Op opcode, Value* value, Type* type) {
  if (value->get_type() == type) return value;
  Constant* folded = value->is<Constant>() ? fold_cast(opcode, value->as<Constant>(), type) : nullptr;
  return folded ? static_cast<Value*>(folded) : create(opcode, type, {value});
}

Value* Inserter::resize(Value* value, Type* type, bool is_signed) {
  return cast(type->bits() < value->get_type()->bits() ? Op::trunc : is_signed ? Op::sext : Op::zext, value, type);
}

Value* Inserter::freeze(Value* value) {
  if (value->is<UndefValue>()) return Constant::zero(value->get_type());
  const bool settled = value->is<ConstantInt>() || value->is<ConstantFP>() || as_op(value, Op::freeze);
  return settled ? value : create(Op::freeze, value->get_type(), {value});
}

Value* Inserter::element_address(Value* base, Value* index, uint64_t stride, uint16_t flags) {
  Type* step = module().get_int8_type();
  Type* type = base->get_type();
  if (const auto* constant = index->try_as<ConstantInt>()) {
    const auto offset = static_cast<int64_t>(constant->signed_value() * stride);
    if (offset == 0) return base;
    if (base->is<Constant>() && type->is_pointer_type()) return fold_offset(base->as<Constant>(), offset);
    index = ConstantInt::get(module().get_int64_type(), offset);
  } else if (stride != 1) {
    step = ArrayType::get(step, stride);
  }
  if (index->get_type()->is_vector_type()) type = VectorType::get(type->scalar(), index->get_type()->element_count());
  auto* result = create(Op::getelementptr, type, {base, index})->as<GetElementPtrInst>();
  result->set_source_type(step);
  result->set_flags(flags);
  return result;
}

Value* Inserter::offset_address(Value* base, int64_t offset, uint16_t flags) {
  return element_address(base, ConstantInt::get(module().get_int64_type(), offset), 1, flags);
}

LoadInst* Inserter::load(Type* type, Value* address, uint64_t alignment) {
  Instruction* result = create(Op::load, type, {address});
  result->set_alignment(alignment ? alignment : type->alignment());
  return result->as<LoadInst>();
}

StoreInst* Inserter::store(Value* value, Value* address, uint64_t alignment) {
  Instruction* result = create(Op::store, module().get_void_type(), {value, address});
  result->set_alignment(alignment ? alignment : value->get_type()->alignment());
  return result->as<StoreInst>();
}

AllocaInst* Inserter::stack_slot(Type* type, uint64_t alignment) {
  auto* slot = Instruction::create(function(), Op::alloca, module().get_ptr_type(), 0U)->as<AllocaInst>();
  slot->set_alloca_type(type);
  slot->set_alignment(alignment ? alignment : type->alignment());
  slot->set_location(location_);
  function().get_entry_block()->add_instr_begin(slot);
  return slot;
}

CallInst* Inserter::call(const Signature* signature, Value* callee, ArrayView<Value*> arguments) {
  Type* type = signature->type->get_return_type();
  auto* result =
      Instruction::create(function(), Op::call, type, static_cast<unsigned>(arguments.size() + 1))->as<CallInst>();
  result->set_signature(signature);
  result->add_operand(callee);
  for (Value* argument : arguments) result->add_operand(argument);
  insert(result);
  return result;
}

CallInst* Inserter::call(Intrinsic intrinsic, Type* result, ArrayView<Value*> arguments) {
  FunctionType* type = type_of_call(result, arguments);
  return call(type->plain_signature(), module().get_intrinsic(intrinsic, type), arguments);
}

CallInst* Inserter::call_library(std::string_view name, Type* result, ArrayView<Value*> arguments) {
  FunctionType* type = type_of_call(result, arguments);
  return call(type->plain_signature(), module().get_library_function(name, type), arguments);
}

Value* Inserter::extract_value(Value* aggregate, ArrayView<int32_t> indices) {
  Type* type = aggregate->get_type();
  Constant* constant = aggregate->try_as<Constant>();
  for (const int32_t index : indices) {
    type = type->element(index);
    if (constant) constant = constant->element(index);
  }
  if (constant) return constant;
  Instruction* result = create(Op::extractvalue, type, {aggregate});
  result->set_numbers(function(), indices);
  return result;
}

Value* Inserter::insert_value(Value* aggregate, Value* member, ArrayView<int32_t> indices) {
  Instruction* result = create(Op::insertvalue, aggregate->get_type(), {aggregate, member});
  result->set_numbers(function(), indices);
  return result;
}

Value* Inserter::extract_element(Value* vector, unsigned lane) {
  if (Constant* known = vector->is<Constant>() ? vector->as<Constant>()->element(lane) : nullptr) return known;
  return create(Op::extractelement, vector->get_type()->scalar(),
                {vector, ConstantInt::get(module().get_int64_type(), lane)});
}

Value* Inserter::insert_element(Value* vector, Value* element, unsigned lane) {
  return create(Op::insertelement, vector->get_type(),
                {vector, element, ConstantInt::get(module().get_int64_type(), lane)});
}

Value* Inserter::shuffle(Value* first, Value* second, ArrayView<int32_t> mask) {
  Type* type = VectorType::get(first->get_type()->scalar(), mask.size());
  Instruction* result = create(Op::shufflevector, type, {first, second ? second : UndefValue::get(first->get_type())});
  result->set_numbers(function(), mask);
  return result;
}

Value* Inserter::splat(Value* element, unsigned lanes) {
  Type* type = VectorType::get(element->get_type(), lanes);
  if (auto* constant = element->try_as<Constant>()) return Constant::splat(type, constant);
  return shuffle(insert_element(UndefValue::get(type), element, 0), nullptr, std::vector<int32_t>(lanes, 0));
}

PhiInst* Inserter::phi(Type* type, unsigned entries) {
  Instruction* result = Instruction::create(function(), Op::phi, type, 2 * entries);
  result->set_location(location_);
  block_->add_instr_begin(result);
  return result->as<PhiInst>();
}

BranchInst* Inserter::branch(BasicBlock* target) {
  return create(Op::br, module().get_void_type(), {target})->as<BranchInst>();
}

BranchInst* Inserter::branch(Value* condition, BasicBlock* if_true, BasicBlock* if_false) {
  return create(Op::br, module().get_void_type(), {condition, if_true, if_false})->as<BranchInst>();
}

Instruction* Inserter::unreachable() { return create(Op::unreachable, module().get_void_type(), {}); }

}  // namespace lightir
