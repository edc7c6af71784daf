#include "ir/verify/type_rules.hpp"

#include <algorithm>

#include "ir/core/constant_fold.hpp"
#include "ir/core/module.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

uint64_t lane_count(const Type* type) { return type->is_vector_type() ? type->element_count() : 0; }

bool is_valid_cast(Op opcode, Type* from_type, Type* to_type) {
  const Type *from = from_type->scalar(), *to = to_type->scalar();
  if (opcode == Op::bitcast) {
    return from_type->bits() != 0 && from_type->bits() == to_type->bits() &&
           from->is_pointer_type() == to->is_pointer_type();
  }
  if (lane_count(from_type) != lane_count(to_type)) return false;
  switch (opcode) {
    case Op::trunc: return from->is_integer_type() && to->is_integer_type() && from->bits() > to->bits();
    case Op::zext:
    case Op::sext: return from->is_integer_type() && to->is_integer_type() && from->bits() < to->bits();
    case Op::fptrunc: return from->is_floating_point() && to->is_floating_point() && from->bits() > to->bits();
    case Op::fpext: return from->is_floating_point() && to->is_floating_point() && from->bits() < to->bits();
    case Op::fptosi:
    case Op::fptoui: return from->is_floating_point() && to->is_integer_type();
    case Op::sitofp:
    case Op::uitofp: return from->is_integer_type() && to->is_floating_point();
    case Op::ptrtoint: return from->is_pointer_type() && to->is_integer_type();
    default: return from->is_integer_type() && to->is_pointer_type();
  }
}

/// The cast that someone most likely wants between two types.
std::optional<Op> usual_cast(Type* from, Type* to) {
  const bool is_flag = from->scalar()->is_int1_type();
  for (const Op opcode : {is_flag ? Op::zext : Op::sext, is_flag ? Op::uitofp : Op::sitofp, Op::trunc, Op::fptrunc,
                          Op::fpext, Op::fptosi, Op::ptrtoint, Op::inttoptr, Op::bitcast}) {
    if (is_valid_cast(opcode, from, to)) return opcode;
  }
  return std::nullopt;
}

Problem bad_cast(Op opcode, Type* from, Type* to) {
  Problem problem{formatted("{} cannot turn {} into {}", spelling(opcode), from->print(), to->print())};
  if (same_type(from, to)) {
    problem.help = "the value has this type already, so use it as it is";
  } else if (const auto usual = usual_cast(from, to)) {
    problem.help = formatted("{} does that", spelling(*usual));
  }
  return problem;
}

/// The operation on the other kind of number, if there is one.
std::string counterpart_help(Op opcode, Type* type) {
  if (type->is_pointer_type()) return opcode == Op::fcmp ? "write icmp" : "addresses are computed by getelementptr";
  if (!type->scalar()->is_integer_type() && !type->scalar()->is_floating_point()) return "";
  constexpr std::pair<Op, Op> pairs[] = {{Op::add, Op::fadd},  {Op::sub, Op::fsub},  {Op::mul, Op::fmul},
                                         {Op::sdiv, Op::fdiv}, {Op::udiv, Op::fdiv}, {Op::srem, Op::frem},
                                         {Op::urem, Op::frem}, {Op::icmp, Op::fcmp}};
  for (const auto& [integer, real] : pairs) {
    if (opcode == integer || opcode == real) return formatted("write {}", spelling(opcode == real ? integer : real));
  }
  return "";
}

Problem differing(Op opcode, const Type* first, const Type* second) {
  return {
      formatted("{} needs one type throughout, but has {} and {}", spelling(opcode), first->print(), second->print())};
}

std::optional<Problem> check_select(Type* result, ArrayView<Type*> operands) {
  if (!operands[0]->is_int1_type() && operands[0] != condition_type(result)) {
    return Problem{formatted("the condition of select is {}, but must be i1", operands[0]->print())};
  }
  if (!same_type(operands[1], operands[2])) return differing(Op::select, operands[1], operands[2]);
  if (!same_type(operands[1], result)) return differing(Op::select, operands[1], result);
  return std::nullopt;
}

Problem indexes_too_deep(Type* source, Type* reached, Value* base) {
  Problem problem{
      formatted("getelementptr has too many indices for {}: {} has no elements", source->print(), reached->print()),
      "the first index steps over whole objects of the first type, and each further one goes inside"};
  Type* object = base->is<AllocaInst>()    ? base->as<AllocaInst>()->get_alloca_type()
                 : base->is<GlobalValue>() ? base->as<GlobalValue>()->value_type()
                                           : source;
  if (object != source) {
    problem.help = formatted("the base is a {0}*, not a {1}*, so start with: getelementptr {0}, ptr", object->print(),
                             source->print());
  }
  return problem;
}

}  // namespace

bool same_shape(const Type* left, const Type* right) {
  if (left->get_type_id() != right->get_type_id() || left->element_count() != right->element_count()) return false;
  if (left->is_pointer_type()) return true;
  return (left->is_array_type() || left->is_vector_type()) && same_type(left->element(), right->element());
}

std::optional<Problem> check_operation(Op opcode, Type* result, ArrayView<Type*> operands) {
  const bool is_cast = opcode >= Op::trunc && opcode <= Op::bitcast;
  const size_t count = opcode == Op::select ? 3 : is_cast || opcode == Op::fneg ? 1 : 2;
  if (operands.size() != count) return Problem{formatted("{} takes {} operands", spelling(opcode), count)};
  Type* type = operands[0];
  if (is_cast)
    return is_valid_cast(opcode, type, result) ? std::nullopt : std::optional(bad_cast(opcode, type, result));
  if (opcode == Op::select) return check_select(result, operands);

  const Type* scalar = type->scalar();
  const bool on_integers = opcode <= Op::xor_ || opcode == Op::icmp;
  if (on_integers ? !scalar->is_integer_type() && !(opcode == Op::icmp && scalar->is_pointer_type())
                  : !scalar->is_floating_point()) {
    return Problem{formatted("{} takes {}, not {}", spelling(opcode),
                             on_integers ? "integers" : "floating-point numbers", type->print()),
                   counterpart_help(opcode, type)};
  }
  if (!same_type(type, operands.back())) return differing(opcode, type, operands.back());
  const Type* expected = opcode == Op::icmp || opcode == Op::fcmp ? condition_type(type) : type;
  if (result != expected) return differing(opcode, expected, result);
  return std::nullopt;
}

std::optional<Problem> check_address(Type* source, ArrayView<Value*> operands) {
  if (!source || !source->is_sized()) return Problem{"getelementptr needs a type whose size is known"};
  if (!operands[0]->get_type()->scalar()->is_pointer_type()) {
    return Problem{
        formatted("the base of getelementptr is {}, but must be a pointer", operands[0]->get_type()->print()),
        "extractvalue takes a member from an array or struct that is not in memory"};
  }
  uint64_t lanes = lane_count(operands[0]->get_type());
  Type* type = source;
  for (size_t i = 1; i < operands.size(); ++i) {
    Type* index_type = operands[i]->get_type();
    if (!index_type->scalar()->is_integer_type()) {
      return Problem{formatted("index {} of getelementptr is {}, but must be an integer", i, index_type->print())};
    }
    if (index_type->is_vector_type()) {
      if (lanes && lanes != lane_count(index_type))
        return Problem{"the vectors in this getelementptr differ in length"};
      lanes = lane_count(index_type);
    }
    if (i == 1) continue;
    if (type->is_struct_type()) {
      const ConstantInt* member = integer_or_splat(operands[i]);
      if (!member) return Problem{formatted("the index of a member of {} must be a constant", type->print())};
      if (member->bits() >= type->element_count()) {
        return Problem{formatted("{} has no member {}", type->print(), member->signed_value()),
                       formatted("it has {}, which count from 0", type->element_count())};
      }
      type = type->element(member->bits());
    } else if (type->is_array_type() || type->is_vector_type()) {
      type = type->element();
    } else {
      return indexes_too_deep(source, type, operands[0]);
    }
  }
  return std::nullopt;
}

Type* address_type(ArrayView<Value*> operands) {
  Type* pointer = operands[0]->get_module()->get_ptr_type();
  for (const Value* operand : operands) {
    if (operand->get_type()->is_vector_type()) return VectorType::get(pointer, operand->get_type()->element_count());
  }
  return pointer;
}

Type* member_type(Type* aggregate, ArrayView<int32_t> indices) {
  Type* type = aggregate;
  for (const int32_t index : indices) {
    if (!type->is_aggregate() || index < 0 || static_cast<uint64_t>(index) >= type->element_count()) return nullptr;
    type = type->element(index);
  }
  return indices.empty() ? nullptr : type;
}

std::string conversion_help(std::string_view value, Type* actual, Type* expected) {
  if (expected->is_label_type() || actual->is_label_type()) return "blocks and values share one set of names";
  if (expected->is_pointer_type()) return "an address comes from alloca, getelementptr or a global";
  const bool is_plain = !value.ends_with('"') && value.size() > 1 && !(value[1] >= '0' && value[1] <= '9');
  const std::string stem = is_plain ? "%" + std::string(value.substr(1)) : "%x";
  const std::string from = actual->print(), to = expected->print();
  if (actual->is_pointer_type()) return formatted("load it first: {}.value = load {}, ptr {}", stem, to, value);
  if (expected->is_int1_type() && actual->is_integer_type()) {
    return formatted("compare it first: {}.true = icmp ne {} {}, 0", stem, from, value);
  }
  const auto cast = usual_cast(actual, expected);
  if (!cast) return "";
  const bool widens = *cast == Op::zext || *cast == Op::sext || *cast == Op::fpext;
  const bool narrows = *cast == Op::trunc || *cast == Op::fptrunc;
  return formatted("{} it first: {}.{} = {} {} {} to {}",
                   widens    ? "widen"
                   : narrows ? "narrow"
                             : "convert",
                   stem,
                   widens    ? "wide"
                   : narrows ? "narrow"
                             : "cast",
                   spelling(*cast), from, value, to);
}

}  // namespace lightir
