// Scalar floating point that the selector lacks. A half is computed as a float, which has more than twice its
// precision, so that rounding twice does no harm. An fp128 is computed by libgcc.
#include <algorithm>

#include "codegen/legalize/lowering.hpp"
#include "ir/core/constant_fold.hpp"

namespace lightir::x86 {
namespace {

bool is_half(const Type* type) { return type->get_type_id() == Type::HalfTyID; }
bool is_quad(const Type* type) { return type->get_type_id() == Type::Fp128TyID; }

std::string libgcc_name(std::string_view operation, std::string_view first, std::string_view second = {},
                        std::string_view suffix = {}) {
  return std::string("__").append(operation).append(first).append(second).append(suffix);
}

Value* as_float(Builder& ir, Value* half) { return convert_float(ir, half, ir.module().get_float_type()); }

Value* compare_quads(Builder& ir, Predicate predicate, Value* left, Value* right) {
  const auto test = [&](std::string_view name, Predicate against_zero) {
    Value* order = ir.call_library(libgcc_name(name, "tf2"), ir.module().get_int32_type(), {left, right});
    return ir.compare(against_zero, order, 0);
  };
  switch (predicate) {
    case Predicate::f_false: return ConstantInt::get(false, &ir.module());
    case Predicate::f_oeq: return test("eq", Predicate::eq);
    case Predicate::f_ogt: return test("gt", Predicate::sgt);
    case Predicate::f_oge: return test("ge", Predicate::sge);
    case Predicate::f_olt: return test("lt", Predicate::slt);
    case Predicate::f_ole: return test("le", Predicate::sle);
    case Predicate::f_uno: return test("unord", Predicate::ne);
    case Predicate::f_ueq: return ir.bit_or(test("unord", Predicate::ne), test("eq", Predicate::eq));
    default: return ir.invert(compare_quads(ir, inverse(predicate), left, right));
  }
}

Value* change_precision(Builder& ir, Value* value, Type* type) {
  Type* source = value->get_type();
  if (is_half(source) && !type->is_float_type()) return convert_float(ir, as_float(ir, value), type);
  if (ir.has(Features::f16c) && (is_half(source) || (is_half(type) && source->is_float_type()))) {
    constexpr int current_rounding = 4;
    Type* lanes = VectorType::get(ir.module().get_float_type(), 4);
    Value* input = ir.retype(value, lanes);
    return ir.retype(is_half(source) ? ir.machine(Opcode::vcvtph2ps, lanes, {input})
                                     : ir.machine(Opcode::vcvtps2ph, lanes, {input}, current_rounding),
                     type);
  }
  const std::string_view operation = type->bits() > source->bits() ? "extend" : "trunc";
  return ir.call_library(libgcc_name(operation, machine_mode(source), machine_mode(type), "2"), type, {value});
}

Value* unsigned_word_to_float(Builder& ir, Value* value, Type* type) {
  if (!type->is_float_type()) return unsigned_halves_to_float(ir, value, type);
  // A value with its top bit set is halved, keeping the lost bit for rounding, and then gets 1 added to its exponent.
  Value* top = ir.lshr(value, 63);
  Value* bits = ir.bits_of(ir.cast(Op::sitofp, ir.bit_or(ir.lshr(value, top), ir.bit_and(value, top)), type));
  return ir.bitcast(ir.add(bits, ir.shl(ir.resize(top, bits->get_type()), FloatFormat(type).exponent_shift)), type);
}

/// Converts the top 128 bits, the last of which stands for all that follow, and scales the result.
Value* long_integer_to_float(Builder& ir, Value* value, Type* type, bool is_signed) {
  Type* source = value->get_type();
  Value* not_poison = ConstantInt::get(false, &ir.module());
  Value* magnitude = is_signed ? ir.intrinsic(Intrinsic::abs, source, {value, not_poison}) : value;
  Value* zeros = ir.resize(ir.intrinsic(Intrinsic::ctlz, source, {magnitude, not_poison}), ir.integer_type(32));
  Value* excess = ir.intrinsic(Intrinsic::usub_sat, zeros->get_type(), {ir.int32(source->bits() - 128), zeros});
  Value* amount = ir.resize(excess, source);
  Value* top = ir.lshr(magnitude, amount);
  Value* inexact = ir.compare(Predicate::ne, ir.shl(top, amount), magnitude);
  Value* kept = ir.bit_or(ir.resize(top, ir.integer_type(128)), ir.resize(inexact, ir.integer_type(128)));
  Value* result = ir.intrinsic(Intrinsic::ldexp, type, {ir.cast(Op::uitofp, kept, type), excess});
  if (!is_signed) return result;
  return ir.select(ir.compare(Predicate::slt, value, 0), ir.create(Op::fneg, type, {result}), result);
}

/// The type in which an integer of this one is converted.
Type* conversion_type(Builder& ir, Type* integer) { return ir.integer_type(integer->bits() <= 64 ? 64 : 128); }

Value* integer_to_float(Builder& ir, Value* value, Type* type, bool is_signed) {
  const Op opcode = is_signed ? Op::sitofp : Op::uitofp;
  const unsigned bits = value->get_type()->bits();
  // An integer that a float must round is beyond the largest half.
  if (is_half(type)) return convert_float(ir, ir.cast(opcode, value, ir.module().get_float_type()), type);
  if (bits > 128) return long_integer_to_float(ir, value, type, is_signed);
  if (Type* wider = conversion_type(ir, value->get_type()); wider->bits() != bits) {
    return ir.cast(Op::sitofp, ir.resize(value, wider, is_signed), type);
  }
  if (bits == 64 && !is_quad(type)) return unsigned_word_to_float(ir, value, type);
  return ir.call_library(libgcc_name(is_signed ? "float" : "floatun", bits == 64 ? "di" : "ti", machine_mode(type)),
                         type, {value});
}

/// Shifts the significand of the value as an fp128, which holds any other format exactly.
Value* float_to_long_integer(Builder& ir, Value* value, Type* type) {
  Type* quad = ir.module().get_floating_point_type(Type::Fp128TyID);
  const FloatFormat format(quad);
  const unsigned fraction_bits = format.exponent_shift;
  Value* bits = ir.bits_of(convert_float(ir, value, quad));
  Value* fraction = ir.bit_and(bits, bit_range(format.integer_type, 0, fraction_bits));
  Value* significand = ir.bit_or(fraction, bit_range(format.integer_type, fraction_bits, fraction_bits + 1));
  Value* exponent = ir.bit_and(ir.resize(ir.lshr(bits, fraction_bits), ir.integer_type(32)), 2 * format.bias + 1);
  Value* scale = ir.sub(exponent, format.bias + fraction_bits);
  Value* down = ir.intrinsic(Intrinsic::smin, scale->get_type(), {ir.negate(scale), ir.int32(127)});
  Value* magnitude = ir.select(ir.compare(Predicate::slt, scale, 0),
                               ir.resize(ir.lshr(significand, ir.resize(down, format.integer_type)), type),
                               ir.shl(ir.resize(significand, type), ir.resize(scale, type)));
  return ir.select(ir.compare(Predicate::slt, bits, 0), ir.negate(magnitude), magnitude);
}

Value* float_to_integer(Builder& ir, Value* value, Type* type, bool is_signed) {
  Type* source = value->get_type();
  if (is_half(source)) return ir.cast(is_signed ? Op::fptosi : Op::fptoui, as_float(ir, value), type);
  if (type->bits() > 128) return float_to_long_integer(ir, value, type);
  if (Type* wider = conversion_type(ir, type); wider != type) return ir.resize(ir.cast(Op::fptosi, value, wider), type);
  if (type->bits() == 64 && !is_quad(source)) return float_to_unsigned(ir, value, type);
  return ir.call_library(
      libgcc_name(is_signed ? "fix" : "fixuns", machine_mode(source), type->bits() == 64 ? "di" : "ti"), type, {value});
}

Value* reinterpret(Builder& ir, Value* value, Type* type) {
  Type* source = value->get_type();
  if (source == type) return value;
  if (is_x87(source) || is_x87(type)) {
    Value* slot = ir.stack_slot(ir.integer_type(128), 16);
    ir.store(value, slot, 16);
    return ir.load(type, slot, 16);
  }
  Type* lanes = VectorType::get(ir.integer_type(std::min(type->bits(), 64U)), type->bits() == 16 ? 8 : 2);
  if (type->bits() == 128) return ir.bitcast(ir.bitcast(value, lanes), type);
  Type* word = ir.module().get_int32_type();
  if (is_half(type)) return ir.retype(ir.machine(Opcode::movd_to_vector, lanes, {ir.resize(value, word)}), type);
  return ir.resize(ir.machine(Opcode::movd_from_vector, word, {ir.retype(value, lanes)}), type);
}

Value* arithmetic(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Value* left = instruction.get_operand(0);
  Value* right = instruction.get_operand(1);
  if (instruction.opcode() == Op::frem) return call_maths(ir, "fmod", {left, right});
  if (is_half(type))
    return convert_float(ir, ir.binary(instruction.opcode(), as_float(ir, left), as_float(ir, right)), type);
  return ir.call_library(libgcc_name(spelling(instruction.opcode()).substr(1), "tf3"), type, {left, right});
}

}  // namespace

FloatFormat::FloatFormat(Type* type) : bits(type->scalar()->bits()) {
  integer_type = Builder::with_scalar(type, type->get_module()->get_int_type(bits));
  precision = bits == 16 ? 11 : bits == 32 ? 24 : bits == 64 ? 53 : bits == 80 ? 64 : 113;
  exponent_shift = bits == 80 ? precision : precision - 1;
  bias = (1 << (bits - exponent_shift - 2)) - 1;
}

Constant* FloatFormat::power_bits(int exponent) const {
  unsigned __int128 image = std::min(exponent, bias + 1) + bias;
  image <<= exponent_shift;
  if (exponent_shift == precision) image |= sign_bit(precision);
  Constant* lane = Constant::from_bytes(integer_type->scalar(), {reinterpret_cast<const char*>(&image), sizeof image});
  return integer_type->is_vector_type() ? Constant::splat(integer_type, lane) : lane;
}

Value* power_of_two(Type* type, int exponent) {
  if (type->is_vector_type()) return Constant::splat(type, power_of_two(type->element(), exponent)->as<Constant>());
  return fold_cast(Op::bitcast, FloatFormat(type).power_bits(exponent), type);
}

std::string_view machine_mode(Type* type) {
  constexpr std::string_view modes[] = {"sf", "df", "hf", "xf", "tf"};
  return modes[type->get_type_id() - Type::FloatTyID];
}

Value* convert_float(Builder& ir, Value* value, Type* type) {
  return ir.cast(type->bits() > value->get_type()->bits() ? Op::fpext : Op::fptrunc, value, type);
}

Value* unsigned_halves_to_float(Builder& ir, Value* value, Type* type) {
  const int half = static_cast<int>(value->get_type()->scalar()->bits()) / 2;
  Value* high = ir.binary(Op::fmul, ir.cast(Op::sitofp, ir.lshr(value, half), type), power_of_two(type, half));
  return ir.binary(Op::fadd, high, ir.cast(Op::sitofp, ir.bit_and(value, low_mask(half)), type));
}

Value* float_to_unsigned(Builder& ir, Value* value, Type* type) {
  // The machine converts what is too large to the sign bit alone. Then the rest of the value is added to that.
  Value* limit = power_of_two(value->get_type(), static_cast<int>(type->scalar()->bits()) - 1);
  Value* small = ir.create(Op::fptosi, type, {value});
  Value* rest = ir.create(Op::fptosi, type, {ir.binary(Op::fsub, value, limit)});
  return ir.bit_or(small, ir.bit_and(rest, ir.sign_of(small)));
}

Value* call_maths(Builder& ir, std::string_view name, ArrayView<Value*> arguments) {
  Type* type = arguments[0]->get_type();
  if (is_half(type)) {
    Values widened;
    for (Value* argument : arguments)
      widened.push_back(is_half(argument->get_type()) ? as_float(ir, argument) : argument);
    return convert_float(ir, call_maths(ir, name, widened), type);
  }
  // glibc has each function under the name for the matching _FloatN type too.
  constexpr std::string_view suffixes[][2] = {{"f", "f32"}, {"", "f64"}, {}, {"l", "f64x"}, {"f128", "f128"}};
  for (const std::string_view suffix : suffixes[type->get_type_id() - Type::FloatTyID]) {
    const std::string symbol = std::string(name).append(suffix);
    if (!ir.module().defines(symbol)) return ir.call_library(symbol, type, arguments);
  }
  ir.refuse("calling the C library's `" + std::string(name) + "` from a module that defines all its names");
}

Value* lower_float_operation(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Value* value = instruction.get_operand(0);
  switch (const Op opcode = instruction.opcode()) {
    case Op::fneg: return ir.machine(Opcode::xorps, type, {value, sign_mask(ir, type)});
    case Op::fcmp: {
      Value* other = instruction.get_operand(1);
      if (is_quad(value->get_type())) return compare_quads(ir, instruction.predicate(), value, other);
      return ir.compare(instruction.predicate(), as_float(ir, value), as_float(ir, other));
    }
    case Op::fpext:
    case Op::fptrunc: return change_precision(ir, value, type);
    case Op::sitofp:
    case Op::uitofp: {
      const bool is_signed = opcode == Op::sitofp;
      const bool fits_signed =
          !is_signed && (instruction.has(Instruction::non_negative) || leading_zeros(ir, value) > 0);
      return fits_signed ? ir.cast(Op::sitofp, value, type) : integer_to_float(ir, value, type, is_signed);
    }
    case Op::fptosi:
    case Op::fptoui: return float_to_integer(ir, value, type, opcode == Op::fptosi);
    case Op::bitcast: return reinterpret(ir, value, type);
    default: return arithmetic(ir, instruction);
  }
}

Value* sign_mask(Builder& ir, Type* type, bool inverted) {
  const FloatFormat format(type);
  Constant* bits = inverted ? bit_range(format.integer_type, 0, format.bits - 1)
                            : bit_range(format.integer_type, format.bits - 1, format.bits);
  return type->is_vector_type() ? bits : ir.retype(bits, VectorType::get(ir.module().get_int32_type(), 4));
}

}  // namespace lightir::x86
