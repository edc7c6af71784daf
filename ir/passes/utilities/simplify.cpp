#include "ir/passes/utilities/simplify.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/conditions.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/constant_fold.hpp"

namespace lightir {

namespace {

bool is_undefined(const Value* value) { return value->is<UndefValue>(); }

Value* simplify_with_constant(Op opcode, Value* left, Value* right, const ConstantInt& constant) {
  if (constant.bits() == 0) {
    if (opcode == Op::mul || opcode == Op::and_) return right;  // x * 0 => 0
    return is_division(opcode) ? nullptr : left;                // x + 0 => x
  }
  if (constant.is_all_ones()) {
    if (opcode == Op::and_) return left;  // x & -1 => x
    if (opcode == Op::or_) return right;  // x | -1 => -1
  }
  if (constant.bits() != 1) return nullptr;
  if (opcode == Op::mul || opcode == Op::sdiv || opcode == Op::udiv) return left;  // x * 1 => x
  return is_division(opcode) ? Constant::zero(left->get_type()) : nullptr;         // x % 1 => 0
}

/// For a commutative opcode, this is tried both ways round.
Value* simplify_cancellation(Op opcode, Value* left, Value* right) {
  const auto* inner = left->try_as<Instruction>();
  if (!inner || !inner->isBinary()) return nullptr;
  Value* other = partner_of(inner, right);
  if (!other) return nullptr;
  const Op inner_opcode = inner->opcode();
  const bool inverts = inner_opcode == Op::xor_ && is_integer(other, -1);
  switch (opcode) {
    case Op::add: return inner_opcode == Op::sub && inner->get_operand(1) == right ? other : nullptr;  // a - x + x => a
    case Op::sub: return inner_opcode == Op::add ? other : nullptr;                                    // a + x - x => a
    case Op::xor_: return inner_opcode == Op::xor_ ? other : nullptr;                                  // a ^ x ^ x => a
    case Op::and_:
    case Op::or_:
      if (inverts) return Constant::integer(left->get_type(), opcode == Op::or_ ? -1 : 0);  // ~x & x => 0
      if (inner_opcode == opcode) return left;                                              // a & x & x => a & x
      return inner_opcode == Op::and_ || inner_opcode == Op::or_ ? right : nullptr;         // (a | x) & x => x
    case Op::srem:
    case Op::urem: return inner_opcode == opcode && inner->get_operand(1) == right ? left : nullptr;  // a % x % x
    default: return nullptr;
  }
}

Value* simplify_floating(Op opcode, Value* left, Value* right) {
  const auto* constant = right->try_as<ConstantFP>();
  if (!constant || (!left->get_type()->is_float_type() && !left->get_type()->is_double_type())) return nullptr;
  const double value = constant->to_double();
  if (opcode == Op::fmul || opcode == Op::fdiv) return value == 1 ? left : nullptr;  // x * 1.0 => x
  const bool is_neutral = opcode != Op::frem && value == 0 && std::signbit(value) == (opcode == Op::fadd);
  return is_neutral ? left : nullptr;  // x + -0.0 => x
}

Value* simplify_phi(const PhiInst& phi) {
  Value* only = nullptr;
  bool has_undefined = false;
  for (unsigned i = 0; i < phi.incoming_count(); ++i) {
    Value* value = phi.incoming_value(i);
    if (value == &phi || value == only) continue;
    if (is_undefined(value)) {
      has_undefined = true;
    } else if (only) {
      return nullptr;
    } else {
      only = value;
    }
  }
  if (!only) return UndefValue::get(phi.get_type());
  const auto* instruction = only->try_as<Instruction>();
  const bool dominates =
      !has_undefined || !instruction || (instruction->get_parent() && !instruction->get_parent()->previous());
  return dominates ? only : nullptr;
}

Value* simplify_cast(Op opcode, Value* source, Type* type) {
  if (source->get_type() == type) return source;
  if (auto* constant = source->try_as<Constant>()) return fold_cast(opcode, constant, type);
  const auto* inner = source->try_as<CastInst>();
  if (!inner || inner->get_operand(0)->get_type() != type) return nullptr;
  bool undoes = false;
  switch (opcode) {
    case Op::trunc: undoes = inner->opcode() == Op::zext || inner->opcode() == Op::sext; break;
    case Op::fptrunc: undoes = inner->opcode() == Op::fpext; break;
    case Op::bitcast: undoes = inner->opcode() == Op::bitcast; break;
    case Op::ptrtoint: undoes = inner->opcode() == Op::inttoptr && type->bits() == width_of(source); break;
    case Op::inttoptr: undoes = inner->opcode() == Op::ptrtoint && type->bits() == width_of(source); break;
    default: break;
  }
  return undoes ? inner->get_operand(0) : nullptr;
}

Value* simplify_select(Value* condition, Value* if_true, Value* if_false) {
  if (const ConstantInt* constant = integer_or_splat(condition)) return constant->bits() ? if_true : if_false;
  if (if_true == if_false || is_undefined(if_false) || is_undefined(condition)) return if_true;
  if (is_undefined(if_true)) return if_false;
  if (condition->get_type() == if_true->get_type() && is_integer(if_true, 1) && is_integer(if_false, 0))
    return condition;
  const Instruction* compare = as_op(condition, Op::icmp);
  if (compare && is_equality(compare->predicate()) && partner_of(compare, if_true) == if_false &&
      if_true->get_type()->is_integer_type()) {
    return compare->predicate() == Predicate::eq ? if_false : if_true;  // a == b ? a : b => b
  }
  return nullptr;
}

Value* simplify_address(const GetElementPtrInst& address, ArrayView<Value*> operands) {
  if (!address.get_type()->is_pointer_type()) return nullptr;
  if (operands.size() != 2) return std::ranges::all_of(operands.drop_front(), is_null) ? operands[0] : nullptr;
  const ConstantInt* index = as_integer(operands[1]);
  if (!index) return nullptr;
  const uint64_t offset = index->signed_value() * address.source_type()->size();
  if (offset == 0) return operands[0];
  auto* base = operands[0]->try_as<Constant>();
  return base ? fold_offset(base, static_cast<int64_t>(offset)) : nullptr;
}

Value* simplify_load(const Instruction& load, Value* address) {
  if (!address->is<Constant>() || !load.is_simple()) return nullptr;
  const auto [base, offset] = strip_constant_offsets(address);
  const auto* global = base->try_as<GlobalVariable>();
  return global && global->has_fixed_contents() ? fold_load(global->get_init(), offset, load.get_type()) : nullptr;
}

Value* simplify_extraction(Value* aggregate, ArrayView<int32_t> indices) {
  constexpr unsigned chain_limit = 32;
  for (unsigned steps = 0; steps < chain_limit && !indices.empty(); ++steps) {
    if (const auto* constant = aggregate->try_as<Constant>()) {
      aggregate = constant->element(indices.front());
      indices = indices.drop_front();
      if (!aggregate) return nullptr;
      continue;
    }
    const Instruction* insertion = as_op(aggregate, Op::insertvalue);
    if (!insertion) return nullptr;
    const ArrayView<int32_t> place = insertion->numbers();
    const auto [in_place, in_indices] = std::ranges::mismatch(place, indices);
    if (in_place == place.end()) {
      aggregate = insertion->get_operand(1);
      indices = indices.drop_front(place.size());
    } else if (in_indices == indices.end()) {
      return nullptr;
    } else {
      aggregate = insertion->get_operand(0);
    }
  }
  return indices.empty() ? aggregate : nullptr;
}

Value* simplify_lane(Value* vector, Value* lane) {
  const ConstantInt* index = as_integer(lane);
  if (!index || index->bits() >= vector->get_type()->element_count()) return nullptr;
  if (const auto* constant = vector->try_as<Constant>()) return constant->element(index->bits());
  const Instruction* insertion = as_op(vector, Op::insertelement);
  return insertion && insertion->get_operand(2) == lane ? insertion->get_operand(1) : nullptr;
}

std::optional<uint64_t> evaluate_intrinsic(Intrinsic intrinsic, ArrayView<Value*> arguments) {
  const auto argument = [&](unsigned index) { return arguments[index]->as<ConstantInt>()->bits(); };
  const unsigned width = width_of(arguments[0]);
  const uint64_t first = argument(0);
  const auto choose = [&](Predicate predicate) {
    return evaluate_compare(predicate, first, argument(1), width) ? first : argument(1);
  };
  switch (intrinsic) {
    case Intrinsic::abs: return first & sign_bit(width) ? 0 - first : first;
    case Intrinsic::smin: return choose(Predicate::slt);
    case Intrinsic::smax: return choose(Predicate::sgt);
    case Intrinsic::umin: return choose(Predicate::ult);
    case Intrinsic::umax: return choose(Predicate::ugt);
    case Intrinsic::ctpop: return std::popcount(first);
    case Intrinsic::ctlz: return width - std::bit_width(first);
    case Intrinsic::cttz: return std::min<unsigned>(std::countr_zero(first), width);
    case Intrinsic::bswap: return __builtin_bswap64(first) >> (64 - width);
    case Intrinsic::fshl:
    case Intrinsic::fshr: {
      const unsigned count = argument(2) % width;
      if (count == 0) return intrinsic == Intrinsic::fshl ? first : argument(1);
      const unsigned leftward = intrinsic == Intrinsic::fshl ? count : width - count;
      return first << leftward | argument(1) >> (width - leftward);
    }
    default: return std::nullopt;
  }
}

Value* simplify_call(const Instruction& call, ArrayView<Value*> arguments) {
  const Intrinsic intrinsic = call.intrinsic();
  if (intrinsic <= Intrinsic::unknown || arguments.empty()) return nullptr;
  if (intrinsic >= Intrinsic::smin && intrinsic <= Intrinsic::umax && arguments[0] == arguments[1]) return arguments[0];
  Type* type = call.get_type();
  if (intrinsic == Intrinsic::is_constant) return as_integer(arguments[0]) ? ConstantInt::get(type, 1) : nullptr;
  if (const auto* real = arguments[0]->try_as<ConstantFP>(); real && intrinsic == Intrinsic::fabs) {
    return ConstantFP::from_bits(type, real->bits() & low_mask(type->bits() - 1));
  }
  if (!type->is_word_integer() || !std::ranges::all_of(arguments, as_integer)) return nullptr;
  const std::optional<uint64_t> result = evaluate_intrinsic(intrinsic, arguments);
  return result ? ConstantInt::get(type, *result) : nullptr;
}

std::optional<bool> compare_pointers(Predicate predicate, Value* left, Value* right) {
  if (!is_equality(predicate)) return std::nullopt;
  if (is_null(right)) return is_non_zero(left) ? std::optional(predicate == Predicate::ne) : std::nullopt;
  const BaseAndOffset first = strip_constant_offsets(left), second = strip_constant_offsets(right);
  if (first.base == second.base) return (first.offset == second.offset) == (predicate == Predicate::eq);
  // Stack slots with lifetimes may share an address, and so may constants.
  const auto is_inside_unique_object = [](Value* address, Value* object) {
    const auto* global = object->try_as<GlobalVariable>();
    return !(global && global->unnamed_address) && is_dereferenceable(address, 1);
  };
  if ((first.base->is<Constant>() || second.base->is<Constant>()) && is_inside_unique_object(left, first.base) &&
      is_inside_unique_object(right, second.base)) {
    return predicate == Predicate::ne;
  }
  return std::nullopt;
}

}  // namespace

Value* simplify_binary(Op opcode, Value* left, Value* right) {
  if (left->is<Constant>()) {
    if (right->is<Constant>()) {
      if (Constant* folded = fold_binary(opcode, left->as<Constant>(), right->as<Constant>())) return folded;
    } else if (is_commutative(opcode)) {
      std::swap(left, right);
    } else if (is_null(left) && (is_shift(opcode) || is_division(opcode))) {
      return left;  // 0 << x => 0
    }
  }
  if (opcode >= Op::fadd) return simplify_floating(opcode, left, right);
  if (const ConstantInt* constant = integer_or_splat(right)) {
    if (Value* result = simplify_with_constant(opcode, left, right, *constant)) return result;
  } else if (left == right) {
    if (opcode == Op::and_ || opcode == Op::or_) return left;
    if (opcode == Op::sub || opcode == Op::xor_) return Constant::zero(left->get_type());
  }
  if (Value* result = simplify_cancellation(opcode, left, right)) return result;
  return is_commutative(opcode) ? simplify_cancellation(opcode, right, left) : nullptr;
}

Value* simplify_compare(Predicate predicate, Value* left, Value* right) {
  if (left->is<Constant>()) {
    if (!right->is<Constant>()) return simplify_compare(swapped(predicate), right, left);
    if (Constant* folded = fold_compare(predicate, left->as<Constant>(), right->as<Constant>())) return folded;
  }
  Type* type = left->get_type();
  if (predicate < Predicate::eq || type->is_vector_type()) return nullptr;
  std::optional<bool> result;
  if (left == right) {
    result = evaluate_compare(predicate, 0, 0, 1);
  } else if (type->is_pointer_type()) {
    result = compare_pointers(predicate, left, right);
  } else if (const ConstantInt* constant = as_integer(right)) {
    // zext(c) != 0 => c
    Value* truth = source_of(left, Op::zext);
    if (truth && width_of(truth) == 1 && predicate == Predicate::ne && constant->bits() == 0) return truth;
    result = compare_ranges(predicate, signed_range(left, 1), {constant->signed_value(), constant->signed_value()});
  }
  return result ? boolean(left, *result) : nullptr;
}

Value* simplify_with_operands(const Instruction& instruction, ArrayView<Value*> operands) {
  const Op opcode = instruction.opcode();
  if (instruction.isBinary()) return simplify_binary(opcode, operands[0], operands[1]);
  if (instruction.is_cast()) return simplify_cast(opcode, operands[0], instruction.get_type());
  switch (opcode) {
    case Op::icmp:
    case Op::fcmp: return simplify_compare(instruction.predicate(), operands[0], operands[1]);
    case Op::fneg:
      return operands[0]->is<Constant>() ? fold_negation(operands[0]->as<Constant>())
                                         : source_of(operands[0], Op::fneg);
    case Op::select: return simplify_select(operands[0], operands[1], operands[2]);
    case Op::freeze:
      if (is_undefined(operands[0])) return Constant::zero(instruction.get_type());
      return is_well_defined(operands[0]) ? operands[0] : nullptr;
    case Op::getelementptr: return simplify_address(*instruction.as<GetElementPtrInst>(), operands);
    case Op::extractvalue: return simplify_extraction(operands[0], instruction.numbers());
    case Op::extractelement: return simplify_lane(operands[0], operands[1]);
    case Op::load: return simplify_load(instruction, operands[0]);
    case Op::call: return simplify_call(instruction, operands.drop_front());
    default: return nullptr;
  }
}

Value* simplify_instruction(const Instruction& instruction) {
  if (const auto* phi = instruction.try_as<PhiInst>()) return simplify_phi(*phi);
  constexpr unsigned operand_limit = 4;
  const unsigned count = instruction.get_num_operand();
  if (count > operand_limit || instruction.is_void()) return nullptr;
  Value* operands[operand_limit];
  for (unsigned i = 0; i < count; ++i) operands[i] = instruction.get_operand(i);
  Value* result = simplify_with_operands(instruction, {operands, count});
  return result == &instruction ? nullptr : result;
}

bool erase_if_dead(Value* value) {
  auto* first = value->try_as<Instruction>();
  if (!first || !is_trivially_dead(*first)) return false;
  absl::InlinedVector<Instruction*, 8> dead{first};
  while (!dead.empty()) {
    Instruction* instruction = dead.back();
    dead.pop_back();
    for (Operand& operand : instruction->operand_slots()) {
      auto* source = operand.get()->try_as<Instruction>();
      operand.set(nullptr);
      if (source && is_trivially_dead(*source)) dead.push_back(source);
    }
    instruction->erase();
  }
  return true;
}

}  // namespace lightir
