// Integers of odd and of large widths, as words: one i32 below 32 bits, else as many i64 as it takes. The bits above
// the integer's width are zero, so unsigned operations take the words as they are, and signed ones extend the top word
// first.
#include <algorithm>
#include <bit>

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

/// Beyond this, a multiplication is a loop, as its code would grow with the square of the width.
constexpr size_t most_words_multiplied_inline = 8;

size_t word_count(Type* type) { return (type->bits() + 63) / 64; }

Type* word_type(Builder& ir, Type* type) {
  return type->is_plain_scalar() ? type : ir.integer_type(type->bits() < 32 ? 32 : 64);
}

/// The bits of the top word that are not the integer's.
unsigned spare_bits(Builder& ir, Type* type) { return word_count(type) * word_type(ir, type)->bits() - type->bits(); }

Values words_of(Builder& ir, Value* value, bool is_signed) {
  Values words = ir.parts(value);
  const unsigned spare = spare_bits(ir, value->get_type());
  if (is_signed) words.back() = ir.ashr(ir.shl(words.back(), spare), spare);
  return words;
}

/// From words whose spare bits may be set.
Value* wrap(Builder& ir, Type* type, Values words) {
  words.back() = ir.bit_and(words.back(), low_mask(word_type(ir, type)->bits() - spare_bits(ir, type)));
  return ir.bundle(type, words);
}

Value* convert(Builder& ir, Value* value, Type* type, bool is_signed) {
  Values words = words_of(ir, value, is_signed);
  words.resize(std::min(words.size(), word_count(type)));
  words[0] = ir.resize(words[0], word_type(ir, type), is_signed);
  if (words.size() < word_count(type))
    words.resize(word_count(type), is_signed ? ir.sign_of(words.back()) : ir.int64(0));
  return is_signed || type->bits() < value->get_type()->bits() ? wrap(ir, type, words) : ir.bundle(type, words);
}

/// Adds or subtracts in place. Returns the carry or borrow as a word.
Value* accumulate(Builder& ir, Op opcode, Value*& word, Value* operand) {
  Value* const old = word;
  word = ir.binary(opcode, old, operand);
  if (is_zero(operand) || (opcode == Op::add && is_zero(old))) return Constant::zero(word->get_type());
  Value* carry =
      opcode == Op::add ? ir.compare(Predicate::ult, word, operand) : ir.compare(Predicate::ult, old, operand);
  return ir.resize(carry, word->get_type());
}

Values add_words(Builder& ir, Op opcode, Values left, const Values& right) {
  Value* carry = Constant::zero(left[0]->get_type());
  for (size_t i = 0; i < left.size(); ++i) {
    Value* first = accumulate(ir, opcode, left[i], right[i]);
    carry = ir.bit_or(first, accumulate(ir, opcode, left[i], carry));
  }
  return left;
}

bool is_sign_extended_word(const Values& words) {
  if (words.size() != 2) return false;
  const auto* low = words[0]->try_as<ConstantInt>();
  const auto* high = words[1]->try_as<ConstantInt>();
  if (low && high) return high->signed_value() == low->signed_value() >> 63;
  const Instruction* sign = as_op(words[1], Op::ashr);
  const auto* amount = sign ? sign->get_operand(1)->try_as<ConstantInt>() : nullptr;
  return amount && amount->bits() == 63 && sign->get_operand(0) == words[0];
}

/// The low and the high word.
Values full_product(Builder& ir, Value* left, Value* right, bool is_signed) {
  Type* pair = StructType::get(&ir.module(), {left->get_type(), left->get_type()});
  Value* product = ir.instruction(is_signed ? Opcode::imul_wide : Opcode::mul_wide, pair, {left, right});
  return {ir.raw().extract_value(product, {0}), ir.raw().extract_value(product, {1})};
}

Values multiply_words(Builder& ir, const Values& left, const Values& right) {
  const bool is_unsigned = left.size() == 2 && is_zero(left[1]) && is_zero(right[1]);
  if (!is_unsigned && is_sign_extended_word(left) && is_sign_extended_word(right)) {
    return full_product(ir, left[0], right[0], true);
  }
  Value* const zero = Constant::zero(left[0]->get_type());
  Values product(left.size(), zero);
  for (size_t i = 0; i < left.size(); ++i) {
    Value* carry = zero;
    for (size_t j = 0; i + j < left.size() && !is_zero(left[i]); ++j) {
      const bool has_high = i + j + 1 < left.size() && !is_zero(right[j]);
      const Values term =
          has_high ? full_product(ir, left[i], right[j], false) : Values{ir.mul(left[i], right[j]), zero};
      Value* high = ir.add(term[1], accumulate(ir, Op::add, product[i + j], term[0]));
      carry = ir.add(high, accumulate(ir, Op::add, product[i + j], carry));
    }
  }
  return product;
}

Value* multiply(Builder& ir, Value* left, Value* right) {
  Type* type = left->get_type();
  const size_t count = word_count(type);
  if (count <= most_words_multiplied_inline) return wrap(ir, type, multiply_words(ir, ir.parts(left), ir.parts(right)));
  return ir.repeat({Constant::zero(type), left, right, ir.int32(count)}, [&](Values& state) {
    Values digit(count, ir.int64(0));
    digit[0] = ir.parts(state[1])[0];
    Value* term = wrap(ir, type, multiply_words(ir, digit, ir.parts(state[2])));
    state = {ir.add(state[0], term), ir.lshr(state[1], 64), ir.shl(state[2], 64), ir.sub(state[3], 1)};
    return ir.compare(Predicate::ne, state[3], 0);
  })[0];
}

/// Shifts within words first, and then by whole words, once for each higher bit of the amount.
Values shift_words(Builder& ir, Op opcode, Values words, Value* amount) {
  const size_t count = words.size();
  if (count == 1) return {ir.binary(opcode, words[0], amount)};
  const bool leftward = opcode == Op::shl;
  if (leftward) std::ranges::reverse(words);
  Value* fill = opcode == Op::ashr ? ir.sign_of(words.back()) : ir.int64(0);
  for (size_t i = 0; i + 1 < count; ++i) {
    words[i] = leftward ? ir.intrinsic(Intrinsic::fshl, fill->get_type(), {words[i], words[i + 1], amount})
                        : ir.intrinsic(Intrinsic::fshr, fill->get_type(), {words[i + 1], words[i], amount});
  }
  words.back() = ir.binary(opcode, words.back(), ir.bit_and(amount, 63));
  for (size_t step = 1; step < count; step *= 2) {
    Value* moves = ir.compare(Predicate::ne, ir.bit_and(amount, 64 * step), 0);
    for (size_t i = 0; i < count; ++i) words[i] = ir.select(moves, i + step < count ? words[i + step] : fill, words[i]);
  }
  if (leftward) std::ranges::reverse(words);
  return words;
}

/// One bit a round. The dividend leaves a register at the top, as the quotient enters it at the bottom.
Value* divide_long(Builder& ir, Value* dividend, Value* divisor, bool wants_remainder) {
  Type* type = dividend->get_type();
  const Values result = ir.repeat({dividend, Constant::zero(type), ir.int32(type->bits())}, [&](Values& state) {
    Value* remainder = ir.bit_or(ir.shl(state[1], 1), ir.lshr(state[0], type->bits() - 1));
    Value* fits = ir.compare(Predicate::uge, remainder, divisor);
    state = {ir.bit_or(ir.shl(state[0], 1), ir.resize(fits, type)),
             ir.select(fits, ir.sub(remainder, divisor), remainder), ir.sub(state[2], 1)};
    return ir.compare(Predicate::ne, state[2], 0);
  });
  return result[wants_remainder];
}

/// Its exponent, or -1.
int constant_power_of_two(const Values& words) {
  int exponent = -1;
  for (size_t i = 0; i < words.size(); ++i) {
    if (is_zero(words[i])) continue;
    const auto* word = words[i]->try_as<ConstantInt>();
    if (exponent >= 0 || !word || !is_power_of_two(word->bits())) return -1;
    exponent = static_cast<int>(64 * i + floor_log2(word->bits()));
  }
  return exponent;
}

Value* divide(Builder& ir, Instruction& division) {
  Type* type = division.get_type();
  Value* left = division.get_operand(0);
  Value* right = division.get_operand(1);
  const Op opcode = division.opcode();
  const bool is_signed = opcode == Op::sdiv || opcode == Op::srem;
  const bool is_remainder = opcode == Op::srem || opcode == Op::urem;
  const auto in_type = [&](Type* other) {
    Value* result = ir.like(division, other, {ir.resize(left, other, is_signed), ir.resize(right, other, is_signed)});
    return ir.resize(result, type);
  };
  if (type->bits() == 1) return is_remainder ? Constant::zero(type) : left;
  if (type->is_plain_scalar()) return divide_by_constant(ir, division);
  if (type->bits() < 64) return in_type(word_type(ir, type));
  if (const int exponent = constant_power_of_two(ir.parts(right)); exponent >= 0 && !is_signed) {
    return is_remainder ? ir.bit_and(left, bit_range(type, 0, exponent)) : ir.lshr(left, exponent);
  }
  if (type->bits() < 128) return in_type(ir.integer_type(128));
  if (type->bits() == 128) {
    constexpr std::string_view names[] = {"__divti3", "__udivti3", "__modti3", "__umodti3"};
    return ir.call_library(names[opcode - Op::sdiv], type, {left, right});
  }
  if (!is_signed) return divide_long(ir, left, right, is_remainder);
  const auto with_sign = [&](Value* value, Value* sign) { return ir.sub(ir.bit_xor(value, sign), sign); };
  Value* left_sign = ir.sign_of(left);
  Value* right_sign = ir.sign_of(right);
  Value* result = divide_long(ir, with_sign(left, left_sign), with_sign(right, right_sign), is_remainder);
  return with_sign(result, is_remainder ? left_sign : ir.bit_xor(left_sign, right_sign));
}

Value* compare_words(Builder& ir, Predicate predicate, const Values& left, const Values& right) {
  if (left.size() == 1) return ir.compare(predicate, left[0], right[0]);
  if (is_equality(predicate)) {
    Value* difference = ir.int64(0);
    for (size_t i = 0; i < left.size(); ++i) difference = ir.bit_or(difference, ir.bit_xor(left[i], right[i]));
    return ir.compare(predicate, difference, 0);
  }
  const int distance = static_cast<int>(Predicate::sgt) - static_cast<int>(Predicate::ugt);
  const Predicate lower =
      is_signed(predicate) ? static_cast<Predicate>(static_cast<int>(predicate) - distance) : predicate;
  // No word is below 0 or above -1, so against those the higher words decide alone.
  Value* neutral = ir.int64(lower == Predicate::ult || lower == Predicate::uge ? 0 : -1);
  Value* result = nullptr;
  for (size_t i = 0; i < left.size(); ++i) {
    const bool is_top = i + 1 == left.size();
    if (!result && !is_top && right[i] == neutral) continue;
    Value* here = ir.compare(is_top ? predicate : lower, left[i], right[i]);
    result = result ? ir.select(ir.compare(Predicate::eq, left[i], right[i]), result, here) : here;
  }
  return result;
}

/// Calls `visit(access, offset)` for the plain integers that cover the bytes of `type`.
template <typename Visit>
void for_each_access(Builder& ir, Type* type, Visit visit) {
  for (uint64_t offset = 0; offset < type->store_size();) {
    const uint64_t size = std::bit_floor(std::min<uint64_t>(type->store_size() - offset, 8));
    visit(ir.integer_type(8 * size), offset);
    offset += size;
  }
}

Value* load_words(Builder& ir, Instruction& load) {
  Type* type = load.get_type();
  Type* word = word_type(ir, type);
  Values words(word_count(type), Constant::zero(word));
  for_each_access(ir, type, [&](Type* access, uint64_t offset) {
    Value* address = ir.offset(load.get_operand(0), offset);
    Value* piece = ir.load(access, address, alignment_at(load.alignment(), offset), load.flags());
    words[offset / 8] = ir.bit_or(words[offset / 8], ir.shl(ir.resize(piece, word), offset % 8 * 8));
  });
  return type->bits() % 8 ? wrap(ir, type, words) : ir.bundle(type, words);
}

void store_words(Builder& ir, Instruction& store) {
  const Values words = ir.parts(store.get_operand(0));
  for_each_access(ir, store.get_operand(0)->get_type(), [&](Type* access, uint64_t offset) {
    Value* piece = ir.resize(ir.lshr(words[offset / 8], offset % 8 * 8), access);
    ir.store(piece, ir.offset(store.get_operand(1), offset), alignment_at(store.alignment(), offset), store.flags());
  });
}

/// A switch on several words becomes one on the number of the case that matches.
void narrow_switch(Builder& ir, Instruction& instruction) {
  Value* value = instruction.get_operand(0);
  const bool is_one_word = word_count(value->get_type()) == 1;
  Value* selector = is_one_word ? ir.parts(value)[0] : ir.int32(0);
  for (unsigned i = 2; i < instruction.get_num_operand(); i += 2) {
    Value* label = instruction.get_operand(i);
    if (!is_one_word) selector = ir.select(ir.compare(Predicate::eq, value, label), i / 2, selector);
    instruction.set_operand(i, is_one_word ? ir.parts(label)[0] : ir.int32(i / 2));
  }
  instruction.set_operand(0, selector);
}

Value* word_by_word(Builder& ir, Instruction& instruction) {
  const unsigned first = instruction.opcode() == Op::select;
  Values operands = instruction.get_operands();
  std::vector<Values> words;
  for (Value* operand : operands) words.push_back(ir.parts(operand));
  Values result;
  for (size_t i = 0; i < words.back().size(); ++i) {
    for (size_t j = first; j < operands.size(); ++j) operands[j] = words[j][i];
    result.push_back(ir.like(instruction, operands.back()->get_type(), operands));
  }
  return ir.bundle(instruction.get_type(), result);
}

}  // namespace

Constant* bit_range(Type* type, unsigned first, unsigned end) {
  if (type->is_vector_type()) return Constant::splat(type, bit_range(type->element(), first, end));
  std::string bytes(type->store_size(), 0);
  for (unsigned bit = first; bit < end; ++bit) bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | 1 << bit % 8);
  return Constant::from_bytes(type, bytes);
}

Values split_integer_constant(Builder& ir, Constant* constant) {
  Type* type = constant->get_type();
  std::vector<uint64_t> bits(word_count(type));
  constant->read_bytes(0, type->store_size(), reinterpret_cast<char*>(bits.data()));
  Values words;
  for (const uint64_t word : bits) words.push_back(ConstantInt::get(word_type(ir, type), word));
  return words;
}

Value* lower_integer_operation(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Type* word = ir.module().get_int64_type();
  const Op opcode = instruction.opcode();
  Value* left = instruction.get_operand(0);
  Value* right = instruction.get_operands().back();
  if (is_division(opcode)) return divide(ir, instruction);
  switch (opcode) {
    case Op::add:
    case Op::sub: return wrap(ir, type, add_words(ir, opcode, ir.parts(left), ir.parts(right)));
    case Op::mul: return multiply(ir, left, right);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: {
      const Values words = shift_words(ir, opcode, words_of(ir, left, opcode == Op::ashr), ir.parts(right)[0]);
      return opcode == Op::lshr ? ir.bundle(type, words) : wrap(ir, type, words);
    }
    case Op::and_:
    case Op::or_:
    case Op::xor_:
    case Op::select:
    case Op::freeze: return word_by_word(ir, instruction);
    case Op::icmp: {
      const bool extends = is_signed(instruction.predicate());
      return compare_words(ir, instruction.predicate(), words_of(ir, left, extends), words_of(ir, right, extends));
    }
    case Op::trunc:
    case Op::zext:
    case Op::sext: return convert(ir, left, type, opcode == Op::sext);
    case Op::bitcast: return left;
    case Op::ptrtoint: return ir.resize(ir.cast(opcode, left, word), type);
    case Op::inttoptr: return ir.cast(opcode, ir.resize(left, word), type);
    case Op::load: return load_words(ir, instruction);
    case Op::store: store_words(ir, instruction); return nullptr;
    case Op::switch_: narrow_switch(ir, instruction); return &instruction;
    case Op::alloca:
    case Op::getelementptr:
      for (Operand& slot : instruction.operand_slots()) {
        if (!slot.get()->get_type()->is_plain_scalar()) slot.set(ir.resize(slot.get(), word, instruction.is_gep()));
      }
      return &instruction;
    default: ir.refuse("`" + std::string(spelling(opcode)) + "` of `" + left->get_type()->print() + "`");
  }
}

}  // namespace lightir::x86
