#include "ir/core/constant_fold.hpp"

#include <cmath>

#include "ir/core/module.hpp"

namespace lightir {

namespace {

/// A float or a double.
const ConstantFP* as_real(const Constant* constant) {
  return constant->get_type()->is_plain_scalar() ? constant->try_as<ConstantFP>() : nullptr;
}

/// Applies `fold(left lane, right lane)` to each lane.
template <typename Fold>
Constant* fold_lanes(Type* type, const Constant* left, const Constant* right, Fold fold) {
  std::vector<Constant*> lanes;
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    Constant* a = left->element(i);
    Constant* b = right->element(i);
    lanes.push_back(a && b ? fold(a, b) : nullptr);
    if (!lanes.back()) return nullptr;
  }
  return Constant::aggregate(type, lanes);
}

/// A double has more than twice a float's precision, so rounding through it changes none of these results.
double evaluate_real(Op opcode, double left, double right) {
  switch (opcode) {
    case Op::fadd: return left + right;
    case Op::fsub: return left - right;
    case Op::fmul: return left * right;
    case Op::fdiv: return left / right;
    default: return std::fmod(left, right);
  }
}

template <typename Integer>
Constant* integer_to_real(Integer value, Type* type) {
  if (!type->is_plain_scalar()) return nullptr;
  return ConstantFP::get(type, type->is_float_type() ? static_cast<float>(value) : static_cast<double>(value));
}

Constant* fold_integer_cast(Op opcode, ConstantInt* value, Type* type) {
  if (opcode == Op::sitofp) return integer_to_real(value->signed_value(), type);
  if (opcode == Op::uitofp) return integer_to_real(value->bits(), type);
  if (opcode == Op::inttoptr) return nullptr;
  if (opcode == Op::sext) return Constant::integer(type, value->signed_value());
  std::string bytes(type->store_size(), 0);
  value->read_bytes(0, bytes.size(), bytes.data());
  return Constant::from_bytes(type, bytes);
}

Constant* fold_real_cast(Op opcode, double value, Type* type) {
  if (opcode == Op::fpext || opcode == Op::fptrunc)
    return type->is_plain_scalar() ? ConstantFP::get(type, value) : nullptr;
  if (!type->is_word_integer()) return nullptr;
  // Out of range the result is poison. Leaving it to the hardware keeps it the same at every level.
  value = std::trunc(value);
  const double limit = std::ldexp(1, static_cast<int>(type->bits()) - (opcode == Op::fptosi));
  if (!(value < limit && value >= (opcode == Op::fptosi ? -limit : 0))) return nullptr;
  return ConstantInt::get(type, value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value));
}

/// The integer that a pointer was made from, or null.
ConstantInt* absolute_address(Constant* pointer) {
  if (pointer->is_zero()) return ConstantInt::get(pointer->get_module()->get_int64_type(), 0);
  const auto* cast = pointer->try_as<ConstantExpr>();
  return cast && cast->opcode() == Op::inttoptr ? cast->get_operand(0)->try_as<ConstantInt>() : nullptr;
}

std::pair<GlobalValue*, int64_t> split_address(Constant* pointer) {
  if (const auto* address = pointer->try_as<ConstantAddress>()) return {address->base(), address->offset()};
  return {pointer->try_as<GlobalValue>(), 0};
}

/// Whether the address lies inside an object that surely exists, and that shares its address with no other.
bool is_inside_own_object(const GlobalValue* global, int64_t offset) {
  if (!global || global->is_replaceable() || global->is<GlobalAlias>()) return false;
  return global->is<Function>() ? offset == 0
                                : offset >= 0 && static_cast<uint64_t>(offset) < global->value_type()->size();
}

std::optional<bool> compare_pointers(Predicate predicate, Constant* left, Constant* right) {
  const ConstantInt* left_number = absolute_address(left);
  const ConstantInt* right_number = absolute_address(right);
  if (left_number && right_number) return evaluate_compare(predicate, left_number->bits(), right_number->bits(), 64);
  if (!is_equality(predicate)) return std::nullopt;
  const auto [left_base, left_offset] = split_address(left);
  const auto [right_base, right_offset] = split_address(right);
  if (left_base && left_base == right_base) return evaluate_compare(predicate, left_offset, right_offset, 64);
  const bool left_solid = is_inside_own_object(left_base, left_offset);
  const bool right_solid = is_inside_own_object(right_base, right_offset);
  const bool mergeable = left_solid && right_solid && (left_base->unnamed_address || right_base->unnamed_address);
  if (!mergeable && (left_solid || left->is_zero()) && (right_solid || right->is_zero()))
    return predicate == Predicate::ne;
  return std::nullopt;
}

bool holds_pointer(const Type* type) {
  if (!type->is_struct_type())
    return type->is_pointer_type() || (type->element_count() && holds_pointer(type->element()));
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    if (holds_pointer(type->element(i))) return true;
  }
  return false;
}

/// The member of an array or struct in which `offset` lies.
uint64_t member_at(const Type* type, uint64_t offset) {
  if (type->is_array_type()) return offset / std::max<uint64_t>(type->element()->size(), 1);
  const ArrayView<uint64_t> offsets = static_cast<const StructType*>(type)->offsets();
  return std::upper_bound(offsets.begin(), offsets.end(), offset) - offsets.begin() - 1;
}

}  // namespace

std::optional<uint64_t> evaluate_binary(Op opcode, uint64_t left, uint64_t right, unsigned width) {
  const int64_t signed_left = sign_extend(left, width);
  const int64_t signed_right = sign_extend(right, width);
  if (is_division(opcode) && right == 0) return std::nullopt;
  if ((opcode == Op::sdiv || opcode == Op::srem) && left == sign_bit(width) && signed_right == -1) return std::nullopt;
  if (is_shift(opcode) && right >= width) return std::nullopt;
  const uint64_t mask = low_mask(width);
  switch (opcode) {
    case Op::add: return (left + right) & mask;
    case Op::sub: return (left - right) & mask;
    case Op::mul: return (left * right) & mask;
    case Op::sdiv: return (signed_left / signed_right) & mask;
    case Op::udiv: return left / right;
    case Op::srem: return (signed_left % signed_right) & mask;
    case Op::urem: return left % right;
    case Op::shl: return (left << right) & mask;
    case Op::lshr: return left >> right;
    case Op::ashr: return (signed_left >> right) & mask;
    case Op::and_: return left & right;
    case Op::or_: return left | right;
    case Op::xor_: return left ^ right;
    default: return std::nullopt;
  }
}

bool evaluate_compare(Predicate predicate, uint64_t left, uint64_t right, unsigned width) {
  if (is_signed(predicate)) {
    left ^= sign_bit(width);
    right ^= sign_bit(width);
  }
  switch (predicate) {
    case Predicate::eq: return left == right;
    case Predicate::ne: return left != right;
    case Predicate::ugt:
    case Predicate::sgt: return left > right;
    case Predicate::uge:
    case Predicate::sge: return left >= right;
    case Predicate::ult:
    case Predicate::slt: return left < right;
    default: return left <= right;
  }
}

Constant* fold_binary(Op opcode, Constant* left, Constant* right) {
  Type* type = left->get_type();
  if (type->is_vector_type()) {
    return fold_lanes(type, left, right, [&](Constant* a, Constant* b) { return fold_binary(opcode, a, b); });
  }
  if (left->is<ConstantInt>() && right->is<ConstantInt>()) {
    const auto result =
        evaluate_binary(opcode, left->as<ConstantInt>()->bits(), right->as<ConstantInt>()->bits(), type->bits());
    return result ? ConstantInt::get(type, *result) : nullptr;
  }
  if (!as_real(left) || !as_real(right) || opcode < Op::fadd) return nullptr;
  return ConstantFP::get(type, evaluate_real(opcode, as_real(left)->to_double(), as_real(right)->to_double()));
}

Constant* fold_compare(Predicate predicate, Constant* left, Constant* right) {
  Type* type = left->get_type();
  if (type->is_vector_type()) {
    return fold_lanes(condition_type(type), left, right,
                      [&](Constant* a, Constant* b) { return fold_compare(predicate, a, b); });
  }
  std::optional<bool> result;
  if (left->is<ConstantInt>() && right->is<ConstantInt>()) {
    result =
        evaluate_compare(predicate, left->as<ConstantInt>()->bits(), right->as<ConstantInt>()->bits(), type->bits());
  } else if (as_real(left) && as_real(right)) {
    const double a = as_real(left)->to_double();
    const double b = as_real(right)->to_double();
    const unsigned outcome = a == b ? 1 : a > b ? 2 : a < b ? 4 : 8;
    result = (static_cast<unsigned>(predicate) & outcome) != 0;
  } else if (type->is_pointer_type()) {
    result = compare_pointers(predicate, left, right);
  }
  return result ? ConstantInt::get(*result, type->get_module()) : nullptr;
}

Constant* fold_cast(Op opcode, Constant* value, Type* type) {
  if (value->get_type() == type) return value;
  if (value->is_zero()) return Constant::zero(type);
  if (value->is<UndefValue>()) {
    const bool keeps_any_value = opcode == Op::trunc || opcode >= Op::ptrtoint;
    return keeps_any_value ? UndefValue::get(type) : Constant::zero(type);
  }
  if (opcode == Op::bitcast || (opcode == Op::trunc && value->is<ConstantData>())) return fold_load(value, 0, type);
  if (type->is_vector_type()) {
    return fold_lanes(type, value, value,
                      [&](Constant* lane, Constant*) { return fold_cast(opcode, lane, type->scalar()); });
  }
  if (auto* integer = value->try_as<ConstantInt>()) return fold_integer_cast(opcode, integer, type);
  if (const ConstantFP* real = as_real(value)) return fold_real_cast(opcode, real->to_double(), type);
  if (ConstantInt* address = opcode == Op::ptrtoint ? absolute_address(value) : nullptr) {
    return fold_integer_cast(Op::zext, address, type);
  }
  const auto* inner = value->try_as<ConstantExpr>();
  if (opcode == Op::inttoptr && inner && inner->opcode() == Op::ptrtoint && inner->get_type()->bits() >= 64) {
    return inner->get_operand(0)->as<Constant>();
  }
  return nullptr;
}

Constant* fold_negation(Constant* value) {
  Type* type = value->get_type();
  if (type->is_vector_type())
    return fold_lanes(type, value, value, [](Constant* lane, Constant*) { return fold_negation(lane); });
  const auto* real = value->try_as<ConstantFP>();
  return real ? ConstantFP::from_bits(type, real->bits() ^ sign_bit(type->bits())) : nullptr;
}

Constant* fold_offset(Constant* pointer, int64_t offset) {
  if (offset == 0 || pointer->is<UndefValue>()) return pointer;
  Type* word = pointer->get_module()->get_int64_type();
  if (const auto [base, start] = split_address(pointer); base) {
    return ConstantAddress::get(base, static_cast<int64_t>(static_cast<uint64_t>(start) + offset));
  }
  if (const ConstantInt* address = absolute_address(pointer)) {
    return ConstantExpr::get(Op::inttoptr, pointer->get_type(), {ConstantInt::get(word, address->bits() + offset)});
  }
  return ConstantExpr::get(Op::getelementptr, pointer->get_type(), {pointer, ConstantInt::get(word, offset)});
}

Constant* fold_load(Constant* contents, int64_t offset, Type* type) {
  const uint64_t size = type->store_size();
  uint64_t start = offset;
  if (offset < 0 || start + size > contents->get_type()->store_size()) return nullptr;
  // Descend to the smallest member that holds all the bytes, as an address can only be read whole.
  while (contents->is<ConstantAggregate>() && contents->get_type()->is_aggregate() && contents->get_type() != type &&
         size) {
    const Type* outer = contents->get_type();
    const uint64_t index = member_at(outer, start);
    if (start - outer->element_offset(index) + size > outer->element(index)->store_size()) break;
    start -= outer->element_offset(index);
    contents = contents->element(index);
  }
  if (contents->get_type() == type) return contents;
  if (contents->is_zero()) return Constant::zero(type);
  if (contents->is<UndefValue>()) return UndefValue::get(type);
  if (holds_pointer(type)) return nullptr;
  std::string bytes(size, 0);
  return contents->read_bytes(start, size, bytes.data()) ? Constant::from_bytes(type, bytes) : nullptr;
}

Type* condition_type(Type* operand) {
  Type* truth = operand->get_module()->get_int1_type();
  return operand->is_vector_type() ? VectorType::get(truth, operand->element_count()) : truth;
}

}  // namespace lightir
