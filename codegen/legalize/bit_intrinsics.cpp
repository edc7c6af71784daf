// Counting, reversing and rotating bits. An integer that is no machine word is taken word by word.
#include <algorithm>

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

unsigned width_of(Type* type) { return type->scalar()->bits(); }
bool is_word(Type* type) { return type->is_integer_type(32) || type->is_integer_type(64); }
uint64_t in_every_byte(uint8_t byte) { return byte * uint64_t{0x0101010101010101}; }

/// The smallest type of whole words that holds the integer.
Type* whole_words(Builder& ir, Type* type) {
  return ir.integer_type(type->bits() <= 32 ? 32 : align_up(type->bits(), 64));
}

Value* lower_ctpop(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  if (!type->is_vector_type() && !is_word(type)) {
    const Values words = ir.parts(ir.resize(call[0], whole_words(ir, type)));
    Value* sum = Constant::zero(words[0]->get_type());
    for (Value* word : words) sum = ir.add(sum, ir.intrinsic(call.id, word->get_type(), {word}));
    return ir.resize(sum, type);
  }
  Value* counts = ir.sub(call[0], ir.bit_and(ir.lshr(call[0], 1), in_every_byte(0x55)));
  counts = ir.add(ir.bit_and(counts, in_every_byte(0x33)), ir.bit_and(ir.lshr(counts, 2), in_every_byte(0x33)));
  counts = ir.bit_and(ir.add(counts, ir.lshr(counts, 4)), in_every_byte(0x0f));
  if (!type->is_vector_type()) return ir.lshr(ir.mul(counts, in_every_byte(1)), width_of(type) - 8);
  for (unsigned step = 8; step < width_of(type); step *= 2) counts = ir.add(counts, ir.shl(counts, step));
  return ir.lshr(counts, width_of(type) - 8);
}

Value* count_zeros_in_lanes(Builder& ir, Value* value, bool leading) {
  Type* type = value->get_type();
  if (!leading) return ir.intrinsic(Intrinsic::ctpop, type, {ir.bit_and(ir.invert(value), ir.sub(value, 1))});
  for (unsigned step = 1; step < width_of(type); step *= 2) value = ir.bit_or(value, ir.lshr(value, step));
  return ir.intrinsic(Intrinsic::ctpop, type, {ir.invert(value)});
}

Value* count_zeros_in_words(Builder& ir, const IntrinsicCall& call, bool leading) {
  Type* whole = whole_words(ir, call.type);
  const unsigned padding = whole->bits() - call.type->bits();
  Value* value = ir.resize(call[0], whole);
  Values words = ir.parts(leading ? value : ir.bit_or(value, bit_range(whole, call.type->bits(), whole->bits())));
  if (!leading) std::ranges::reverse(words);
  Type* word = words[0]->get_type();
  Value* zero_is_poison = ConstantInt::get(true, &ir.module());
  Value* count = ir.intrinsic(call.id, word, {words[0], !leading && padding ? zero_is_poison : call[1]});
  for (size_t i = 1; i < words.size(); ++i) {
    Value* here = ir.intrinsic(call.id, word, {words[i], zero_is_poison});
    count = ir.select(ir.compare(Predicate::eq, words[i], 0), ir.add(count, 64), here);
  }
  return ir.resize(ir.sub(count, leading ? padding : 0), call.type);
}

Value* lower_zero_count(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  const bool leading = call.id == Intrinsic::ctlz;
  if (type->is_vector_type()) return count_zeros_in_lanes(ir, call[0], leading);
  if (!is_word(type)) return count_zeros_in_words(ir, call, leading);
  // Older processors run `tzcnt` as `bsf`, which differs only for zero.
  Value* count = leading ? ir.bit_xor(ir.machine(Opcode::bsr, type, {call[0]}), type->bits() - 1)
                         : ir.machine(Opcode::tzcnt, type, {call[0]});
  const auto* zero_is_poison = call[1]->try_as<ConstantInt>();
  if (zero_is_poison && zero_is_poison->bits()) return count;
  return ir.select(ir.compare(Predicate::eq, call[0], 0), type->bits(), count);
}

Value* reverse_words(Builder& ir, const IntrinsicCall& call) {
  Type* whole = whole_words(ir, call.type);
  Values words = ir.parts(ir.resize(call[0], whole));
  std::ranges::reverse(words);
  for (Value*& word : words) word = ir.intrinsic(call.id, word->get_type(), {word});
  return ir.resize(ir.lshr(ir.bundle(whole, words), whole->bits() - call.type->bits()), call.type);
}

Value* reverse_within_lanes(Builder& ir, Value* vector, unsigned piece_bits) {
  Type* type = vector->get_type();
  std::vector<int32_t> mask(type->bits() / piece_bits);
  for (size_t i = 0; i < mask.size(); ++i) mask[i] = static_cast<int32_t>(i ^ (width_of(type) / piece_bits - 1));
  return ir.shuffle(ir.bitcast(vector, VectorType::get(ir.integer_type(piece_bits), mask.size())), nullptr, mask);
}

Value* lower_bswap(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  const auto swap_pairs = [&](Value* value) {
    return ir.intrinsic(Intrinsic::fshl, value->get_type(), {value, value, Constant::integer(value->get_type(), 8)});
  };
  if (width_of(type) == 8) return call[0];
  if (!type->is_vector_type()) return type->bits() == 16 ? swap_pairs(call[0]) : reverse_words(ir, call);
  if (ir.has(Features::ssse3)) return ir.bitcast(reverse_within_lanes(ir, call[0], 8), type);
  return ir.bitcast(swap_pairs(reverse_within_lanes(ir, call[0], 16)), type);
}

Value* lower_bitreverse(Builder& ir, const IntrinsicCall& call) {
  if (!call.type->is_vector_type() && !is_word(call.type)) return reverse_words(ir, call);
  Value* value = ir.intrinsic(Intrinsic::bswap, call.type, {call[0]});
  for (const auto& [step, low] : {std::pair{4, 0x0f}, {2, 0x33}, {1, 0x55}}) {
    const uint64_t mask = in_every_byte(low);
    value = ir.bit_or(ir.shl(ir.bit_and(value, mask), step), ir.bit_and(ir.lshr(value, step), mask));
  }
  return value;
}

Value* funnel_by_constant(Builder& ir, Value* high, Value* low, unsigned leftward) {
  Type* type = high->get_type();
  const unsigned rightward = width_of(type) - leftward;
  if (high == low && is_word(type) && ir.has(Features::bmi2)) return ir.machine(Opcode::rorx, type, {high}, rightward);
  if (high == low && type->is_plain_scalar()) return ir.machine(Opcode::rol, type, {high}, leftward);
  if (is_word(type) && !high->is<Constant>() && !low->is<Constant>()) {
    return ir.machine(Opcode::shld, type, {high, low}, leftward);
  }
  return ir.bit_or(ir.shl(high, leftward), ir.lshr(low, rightward));
}

Value* lower_funnel_shift(Builder& ir, const IntrinsicCall& call) {
  Type* type = call.type;
  const unsigned width = width_of(type);
  const bool leftward = call.id == Intrinsic::fshl;
  Value* high = call[0];
  Value* low = call[1];
  if (const ConstantInt* constant = integer_or_splat(call[2]); constant || width == 1) {
    const unsigned amount = constant ? constant->bits() % width : 0;
    return amount == 0 ? call[!leftward] : funnel_by_constant(ir, high, low, leftward ? amount : width - amount);
  }
  if (high == low && type->is_plain_scalar()) {
    return ir.machine(leftward ? Opcode::rol_cl : Opcode::ror_cl, type, {high, call[2]});
  }
  if (is_word(type)) {
    return ir.machine(leftward ? Opcode::shld_cl : Opcode::shrd_cl, type, {call[!leftward], call[leftward], call[2]});
  }
  // Shifting in two steps keeps each below the width.
  Value* amount = ir.binary(Op::urem, call[2], width);
  Value* rest = ir.sub(Constant::integer(type, width - 1), amount);
  if (leftward) return ir.bit_or(ir.shl(high, amount), ir.lshr(ir.lshr(low, 1), rest));
  return ir.bit_or(ir.shl(ir.shl(high, 1), rest), ir.lshr(low, amount));
}

constexpr IntrinsicRule rules[] = {
    {Intrinsic::ctpop, lower_ctpop},           {Intrinsic::ctlz, lower_zero_count},
    {Intrinsic::cttz, lower_zero_count},       {Intrinsic::bswap, lower_bswap},
    {Intrinsic::bitreverse, lower_bitreverse}, {Intrinsic::fshl, lower_funnel_shift},
    {Intrinsic::fshr, lower_funnel_shift},
};

}  // namespace

ArrayView<IntrinsicRule> bit_intrinsics() { return rules; }

}  // namespace lightir::x86
