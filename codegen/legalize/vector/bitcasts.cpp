// Bitcasts that involve a vector. The general path goes through an integer of all its bits, with the first lane lowest.
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

bool is_in_registers(Type* type) { return type->is_vector_type() && fills_registers(type); }
Type* whole_words(Builder& ir, unsigned bits) {
  return VectorType::get(ir.module().get_int64_type(), (bits + 63) / 64);
}

/// The same registers under another type with the same layout.
Value* retype_registers(Builder& ir, Value* value, Type* type) {
  return by_registers(ir, type, {value}, [](Type*, const Values& parts) { return parts[0]; });
}

Value* to_integer(Builder& ir, Value* vector) {
  Type* source = vector->get_type();
  Type* type = ir.integer_type(source->bits());
  if (is_mask(source)) return gather_sign_bits(ir, mask_lanes(ir, vector));
  if (!fills_registers(source)) {
    Value* result = Constant::zero(type);
    unsigned position = 0;
    for (Value* lane : ir.parts(vector)) {
      result = ir.bit_or(result, ir.shl(ir.resize(ir.bits_of(lane), type), position));
      position += lane_bits(source);
    }
    return result;
  }
  if (type->bits() <= 64) {
    return ir.resize(register_to_scalar(ir, ir.parts(vector)[0], ir.integer_type(type->bits() <= 32 ? 32 : 64)), type);
  }
  Value* lanes = retype_registers(ir, vector, whole_words(ir, type->bits()));
  Values words;
  for (unsigned i = 0; i < lane_count(lanes); ++i) words.push_back(extract_lane(ir, lanes, i));
  return ir.resize(ir.bundle(ir.integer_type(lanes->get_type()->bits()), words), type);
}

/// Every lane gets the piece of the integer that has its bit, and tests that.
Value* integer_to_mask(Builder& ir, Value* integer, Type* type) {
  const unsigned width = default_mask_bits(type);
  const unsigned count = lane_count(type);
  Type* lanes = ir.with_integer(type, width);
  Type* pieces = VectorType::get(lanes->element(), (count + width - 1) / width);
  ShuffleMask spread;
  Values bits;
  for (unsigned i = 0; i < count; ++i) {
    spread.push_back(static_cast<int32_t>(i / width));
    bits.push_back(ConstantInt::get(lanes->element(), uint64_t{1} << i % width));
  }
  Value* source = ir.resize(integer, ir.integer_type(pieces->bits()));
  Value* own_piece =
      count <= width ? splat(ir, lanes, source) : ir.shuffle(ir.bitcast(source, pieces), nullptr, spread);
  Value* own_bit = build_vector(ir, lanes, bits);
  return ir.compare(Predicate::eq, ir.bit_and(own_piece, own_bit), own_bit);
}

Value* from_integer(Builder& ir, Value* integer, Type* type) {
  if (is_mask(type)) return integer_to_mask(ir, integer, type);
  if (!fills_registers(type)) {
    Values lanes;
    for (unsigned position = 0; position < type->bits(); position += lane_bits(type)) {
      lanes.push_back(
          ir.bitcast(ir.resize(ir.lshr(integer, position), ir.integer_type(lane_bits(type))), type->element()));
    }
    return ir.bundle(type, lanes);
  }
  const Values words = ir.parts(integer);
  if (words.size() == 1) return from_pieces(ir, type, {scalar_to_register(ir, words[0])});
  return retype_registers(ir, build_vector(ir, whole_words(ir, type->bits()), words), type);
}

}  // namespace

Value* lower_vector_bitcast(Builder& ir, Value* value, Type* type) {
  Type* source = value->get_type();
  if (source == type) return value;
  if (is_in_registers(source) && is_in_registers(type)) return retype_registers(ir, value, type);
  const auto is_in_xmm = [](Type* scalar) { return scalar->is_floating_point() && scalar->bits() != 80; };
  if (is_in_registers(source) && is_in_xmm(type)) return ir.retype(ir.parts(value)[0], type);
  if (is_in_xmm(source) && is_in_registers(type)) return from_pieces(ir, type, {value});
  if (source->scalar()->is_pointer_type())
    return source->is_vector_type() ? ir.parts(value)[0] : ir.bundle(type, {value});
  Value* integer = source->is_vector_type() ? to_integer(ir, value) : ir.bits_of(value);
  return type->is_vector_type() ? from_integer(ir, integer, type) : ir.bitcast(integer, type);
}

}  // namespace lightir::x86
