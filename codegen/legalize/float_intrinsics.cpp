// Floating-point intrinsics that no one instruction computes. Most expansions serve scalars and vectors alike.
#include <cmath>

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

bool is_sse(Type* type) { return type->scalar()->is_float_type() || type->scalar()->is_double_type(); }

Value* magnitude(Builder& ir, Value* value) { return ir.intrinsic(Intrinsic::fabs, value->get_type(), {value}); }
Value* with_sign(Builder& ir, Value* value, Value* sign) {
  return ir.intrinsic(Intrinsic::copysign, value->get_type(), {value, sign});
}
Value* is_nan(Builder& ir, Value* value) { return ir.compare(Predicate::f_uno, value, value); }
Value* has_sign_bit(Builder& ir, Value* value) { return ir.compare(Predicate::slt, ir.bits_of(value), 0); }

Value* real_constant(Type* type, double number) {
  Constant* lane = ConstantFP::get(type->scalar(), number);
  return type->is_vector_type() ? Constant::splat(type, lane) : lane;
}

/// The C library's function of the same name.
Value* library(Builder& ir, const IntrinsicCall& call) {
  if (call.type->is_vector_type()) return call_by_lanes(ir, call);
  return call_maths(ir, describe(call.id).name, call.arguments);
}

/// For a half, the same on `wider` floats.
Value* promoted(Builder& ir, IntrinsicCall call, Type* wider) {
  Type* const half = call.type;
  call.type = wider;
  for (Value*& argument : call.arguments) {
    if (argument->get_type() == half) argument = convert_float(ir, argument, wider);
  }
  return convert_float(ir, lower_intrinsic(ir, call), half);
}

Value* lower_fabs(Builder& ir, const IntrinsicCall& call) {
  if (is_x87(call.type)) return ir.raw().call(call.id, call.type, call.arguments);
  return ir.machine(Opcode::andps, call.type, {call[0], sign_mask(ir, call.type, true)});
}

Value* lower_copysign(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  if (is_x87(type)) {
    Value* size = magnitude(ir, call[0]);
    return ir.select(has_sign_bit(ir, call[1]), ir.create(Op::fneg, type, {size}), size);
  }
  Value* sign = ir.machine(Opcode::andps, type, {call[1], sign_mask(ir, type)});
  const bool is_positive = call[0]->is<Constant>() && leading_zeros(ir, ir.bits_of(call[0])) > 0;
  return ir.machine(Opcode::orps, type, {sign, is_positive ? call[0] : magnitude(ir, call[0])});
}

Value* lower_canonicalize(Builder& ir, const IntrinsicCall& call) {
  return ir.create(Op::fmul, call.type, {call[0], power_of_two(call.type, 0)});
}

Value* lower_sqrt(Builder& ir, const IntrinsicCall& call) {
  if (call.type->bits() == 16) return promoted(ir, call, ir.module().get_float_type());
  return is_x87(call.type) ? ir.raw().call(call.id, call.type, call.arguments) : library(ir, call);
}

Value* lower_fma(Builder& ir, const IntrinsicCall& call) {
  return call.type->bits() == 16 ? promoted(ir, call, ir.module().get_double_type()) : library(ir, call);
}

/// Fused only where the function itself asks for FMA, so that `-march` never changes a result.
Value* lower_fmuladd(Builder& ir, const IntrinsicCall& call) {
  if (is_sse(call.type) && ir.function().features.has(Features::fma)) {
    return ir.intrinsic(Intrinsic::fma, call.type, call.arguments);
  }
  return ir.binary(Op::fadd, ir.binary(Op::fmul, call[0], call[1]), call[2]);
}

Value* lower_extremum(Builder& ir, const IntrinsicCall& call) {
  const Intrinsic id = call.id;
  const bool is_minimum = id == Intrinsic::minnum || id == Intrinsic::minimum || id == Intrinsic::minimumnum;
  Value* left = call[0];
  Value* right = call[1];
  // This is `left` where they are equal or either is a NaN.
  Value* result = ir.select(ir.compare(is_minimum ? Predicate::f_olt : Predicate::f_ogt, right, left), right, left);
  if (id != Intrinsic::minnum && id != Intrinsic::maxnum && !(call.flags & Instruction::no_signed_zeros)) {
    Value* negative = has_sign_bit(ir, right);
    Value* zero = is_minimum ? ir.select(negative, right, left) : ir.select(negative, left, right);
    result = ir.select(ir.compare(Predicate::f_oeq, left, right), zero, result);
  }
  if (call.flags & Instruction::no_nans) return result;
  const bool keeps_nan = id == Intrinsic::minimum || id == Intrinsic::maximum;
  return ir.select(is_nan(ir, keeps_nan ? right : left), right, result);
}

/// Without SSE4.1. Adding a power of two that leaves no bit for the fraction rounds to a neighbouring integer.
Value* lower_rounding(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  if (!is_sse(type)) return library(ir, call);
  Value* size = magnitude(ir, call[0]);
  Value* value = call.id == Intrinsic::trunc ? size : call[0];
  Value* limit = power_of_two(type, static_cast<int>(FloatFormat(type).precision) - 1);
  Value* shifter = call.id == Intrinsic::trunc ? limit : with_sign(ir, limit, value);
  Value* result = ir.binary(Op::fsub, ir.binary(Op::fadd, value, shifter), shifter);

  const Opcode compare = Opcode::cmpss + (type->scalar()->is_double_type() + 2 * type->is_vector_type());
  const auto where_less = [&](Value* left, Value* right) { return ir.machine(compare, type, {left, right}, 1); };
  const auto one_where = [&](Value* mask) { return ir.machine(Opcode::andps, type, {mask, power_of_two(type, 0)}); };
  if (call.id == Intrinsic::ceil) result = ir.binary(Op::fadd, result, one_where(where_less(result, value)));
  if (call.id == Intrinsic::floor || call.id == Intrinsic::trunc) {
    result = ir.binary(Op::fsub, result, one_where(where_less(value, result)));
  }
  return ir.select(ir.compare(Predicate::f_olt, size, limit), with_sign(ir, result, call[0]), call[0]);
}

/// Adds the largest number below one half, as one half itself would round 0.49999... up.
Value* lower_round(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  if (!is_sse(type)) return library(ir, call);
  const double nearly_half = 0.5 - std::ldexp(0.5, -static_cast<int>(FloatFormat(type).precision));
  Value* moved = ir.binary(Op::fadd, call[0], with_sign(ir, real_constant(type, nearly_half), call[0]));
  return ir.intrinsic(Intrinsic::trunc, type, {moved});
}

Value* lower_round_to_integer(Builder& ir, const IntrinsicCall& call) {
  Type* source = call[0]->get_type();
  const bool away = call.id == Intrinsic::lround || call.id == Intrinsic::llround;
  if (!away && is_sse(source) && !source->is_vector_type() && call.type->bits() <= 64) {
    const Opcode opcode = source->is_float_type() ? Opcode::cvtss2si : Opcode::cvtsd2si;
    return ir.resize(ir.machine(opcode, ir.module().get_int64_type(), {call[0]}), call.type);
  }
  return ir.cast(Op::fptosi, ir.intrinsic(away ? Intrinsic::round : Intrinsic::rint, source, {call[0]}), call.type);
}

Value* lower_saturating_conversion(Builder& ir, const IntrinsicCall& call) {
  Type* source = call[0]->get_type();
  const bool is_signed = call.id == Intrinsic::fptosi_sat;
  const unsigned width = call.type->scalar()->bits();
  const unsigned value_bits = width - is_signed;
  Value* limit = power_of_two(source, static_cast<int>(value_bits));
  Value* result = ir.create(is_signed ? Op::fptosi : Op::fptoui, call.type, {call[0]});
  result = ir.select(ir.compare(Predicate::f_oge, call[0], limit), bit_range(call.type, 0, value_bits), result);
  if (!is_signed) return ir.select(ir.compare(Predicate::f_ogt, call[0], Constant::zero(source)), result, 0);
  Value* too_low = ir.compare(Predicate::f_ole, call[0], ir.create(Op::fneg, source, {limit}));
  return ir.select(is_nan(ir, call[0]), 0, ir.select(too_low, bit_range(call.type, value_bits, width), result));
}

/// Without the sign, the classes are ranges of the bits: zero, subnormal, normal, infinite, signalling NaN, quiet NaN.
Value* lower_class_test(Builder& ir, const IntrinsicCall& call) {
  const FloatFormat format(call[0]->get_type());
  Type* type = format.integer_type;
  const uint64_t wanted = immediate_argument(ir, call, 1);
  Value* infinity = format.infinity_bits();
  Value* sign = bit_range(type, format.bits - 1, format.bits);
  Value* const starts[] = {Constant::zero(type),
                           Constant::integer(type, 1),
                           format.power_bits(1 - format.bias),
                           infinity,
                           ir.add(infinity, 1),
                           ir.bit_or(infinity, bit_range(type, format.precision - 2, format.precision - 1)),
                           sign};
  // The bit of the test mask for each range, for positive and for negative values.
  constexpr unsigned positive_bits[] = {6, 7, 8, 9, 0, 1};
  constexpr unsigned negative_bits[] = {5, 4, 3, 2, 0, 1};
  const auto in_ranges = [&](Value* bits, const unsigned* class_bits) {
    Value* result = Constant::zero(call.type);
    for (unsigned first = 0; first < 6; ++first) {
      unsigned end = first;
      while (end < 6 && (wanted >> class_bits[end] & 1)) ++end;
      if (end == first) continue;
      Value* length = ir.sub(starts[end], starts[first]);
      result = ir.bit_or(result, ir.compare(Predicate::ult, ir.sub(bits, starts[first]), length));
      first = end;
    }
    return result;
  };
  Value* bits = ir.bits_of(call[0]);
  bool ignores_sign = true;
  for (unsigned i = 0; i < 4; ++i) ignores_sign &= (wanted >> positive_bits[i] & 1) == (wanted >> negative_bits[i] & 1);
  if (ignores_sign) return in_ranges(ir.bit_and(bits, ir.invert(sign)), positive_bits);
  return ir.bit_or(in_ranges(bits, positive_bits), in_ranges(ir.bit_xor(bits, sign), negative_bits));
}

/// `powi` and `ldexp`, whose functions take an int.
Value* lower_with_exponent(Builder& ir, const IntrinsicCall& call) {
  if (call.type->is_vector_type()) return call_by_lanes(ir, call);
  if (call.type->bits() == 16) return promoted(ir, call, ir.module().get_float_type());
  Value* exponent = call[1];
  if (Type* type = exponent->get_type(); type->bits() > 32) {
    exponent = ir.intrinsic(Intrinsic::smin, type, {exponent, Constant::integer(type, INT32_MAX)});
    exponent = ir.intrinsic(Intrinsic::smax, type, {exponent, Constant::integer(type, INT32_MIN)});
  }
  exponent = ir.resize(exponent, ir.module().get_int32_type(), true);
  if (call.id == Intrinsic::ldexp) return call_maths(ir, "ldexp", {call[0], exponent});
  return ir.call_library(std::string("__powi").append(machine_mode(call.type)).append("2"), call.type,
                         {call[0], exponent});
}

/// `frexp` and `modf`, whose functions store their second result.
Value* lower_split(Builder& ir, const IntrinsicCall& call) {
  Type* source = call[0]->get_type();
  if (source->is_vector_type()) return call_by_lanes(ir, call);
  const bool is_frexp = call.id == Intrinsic::frexp;
  Type* stored = is_frexp ? ir.module().get_int32_type() : source->bits() == 16 ? ir.module().get_float_type() : source;
  Value* slot = ir.stack_slot(stored);
  Value* first = call_maths(ir, describe(call.id).name, {call[0], slot});
  Value* second = ir.load(stored, slot, stored->alignment());
  return ir.bundle(call.type, {first, is_frexp ? ir.resize(second, call.type->element(1), true)
                                               : convert_float(ir, second, source)});
}

Value* lower_sincos(Builder& ir, const IntrinsicCall& call) {
  Type* type = call[0]->get_type();
  return ir.bundle(call.type,
                   {ir.intrinsic(Intrinsic::sin, type, {call[0]}), ir.intrinsic(Intrinsic::cos, type, {call[0]})});
}

constexpr IntrinsicRule float_table[] = {
    {Intrinsic::fabs, lower_fabs},
    {Intrinsic::copysign, lower_copysign},
    {Intrinsic::canonicalize, lower_canonicalize},
    {Intrinsic::sqrt, lower_sqrt},
    {Intrinsic::fma, lower_fma},
    {Intrinsic::fmuladd, lower_fmuladd},
    {Intrinsic::minnum, lower_extremum},
    {Intrinsic::maxnum, lower_extremum},
    {Intrinsic::minimum, lower_extremum},
    {Intrinsic::maximum, lower_extremum},
    {Intrinsic::minimumnum, lower_extremum},
    {Intrinsic::maximumnum, lower_extremum},
    {Intrinsic::floor, lower_rounding},
    {Intrinsic::ceil, lower_rounding},
    {Intrinsic::trunc, lower_rounding},
    {Intrinsic::rint, lower_rounding},
    {Intrinsic::nearbyint, lower_rounding},
    {Intrinsic::roundeven, lower_rounding},
    {Intrinsic::round, lower_round},
    {Intrinsic::lround, lower_round_to_integer},
    {Intrinsic::llround, lower_round_to_integer},
    {Intrinsic::lrint, lower_round_to_integer},
    {Intrinsic::llrint, lower_round_to_integer},
    {Intrinsic::fptosi_sat, lower_saturating_conversion},
    {Intrinsic::fptoui_sat, lower_saturating_conversion},
    {Intrinsic::is_fpclass, lower_class_test},
    {Intrinsic::sin, library},
    {Intrinsic::cos, library},
    {Intrinsic::tan, library},
    {Intrinsic::asin, library},
    {Intrinsic::acos, library},
    {Intrinsic::atan, library},
    {Intrinsic::atan2, library},
    {Intrinsic::sinh, library},
    {Intrinsic::cosh, library},
    {Intrinsic::tanh, library},
    {Intrinsic::exp, library},
    {Intrinsic::exp2, library},
    {Intrinsic::exp10, library},
    {Intrinsic::log, library},
    {Intrinsic::log2, library},
    {Intrinsic::log10, library},
    {Intrinsic::pow, library},
    {Intrinsic::powi, lower_with_exponent},
    {Intrinsic::ldexp, lower_with_exponent},
    {Intrinsic::frexp, lower_split},
    {Intrinsic::modf, lower_split},
    {Intrinsic::sincos, lower_sincos},
};

}  // namespace

ArrayView<IntrinsicRule> float_intrinsics() { return float_table; }

}  // namespace lightir::x86
