// Comparisons and selections. A mask keeps the lane width of the comparison that made it, until a user needs another.
#include <algorithm>
#include <bit>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

constexpr unsigned search_depth = 3;

unsigned find_mask_bits(Builder& ir, Value* mask, unsigned depth) {
  if (Builder::is_bundle(mask)) return lane_bits(ir.parts(mask)[0]);
  auto* instruction = mask->try_as<Instruction>();
  if (!instruction || depth == 0) return 0;
  if (instruction->is_cmp() || instruction->is_fcmp()) {
    Type* compared = instruction->get_operand(0)->get_type();
    return fills_registers(compared) ? lane_bits(compared) : 0;
  }
  for (Value* operand : instruction->get_operands()) {
    const unsigned bits = operand->get_type() == mask->get_type() ? find_mask_bits(ir, operand, depth - 1) : 0;
    if (bits) return bits;
  }
  return 0;
}

Value* equal_lanes(Builder& ir, Value* left, Value* right) {
  Type* type = left->get_type();
  if (lane_bits(type) == 64 && !ir.has(Features::sse41)) {
    Value* halves = ir.machine(Opcode::pcmpeqd, type, {left, right});
    return ir.bit_and(ir.machine(Opcode::pshufd, type, {halves}, 0b10'11'00'01), halves);
  }
  constexpr Opcode opcodes[] = {Opcode::pcmpeqb, Opcode::pcmpeqw, Opcode::pcmpeqd, Opcode::pcmpeqq};
  return ir.machine(opcodes[lane_order(type)], type, {left, right});
}

Value* greater_lanes(Builder& ir, Value* left, Value* right) {
  Type* type = left->get_type();
  if (lane_bits(type) < 64 || ir.has(Features::sse42))
    return ir.machine(Opcode::pcmpgtb + lane_order(type), type, {left, right});
  if (is_zero(left)) return ir.sign_of(right);
  // The sign of the difference, flipped where the subtraction overflowed.
  Value* difference = ir.sub(right, left);
  return ir.sign_of(ir.bit_xor(ir.bit_and(ir.bit_xor(left, right), ir.bit_xor(difference, right)), difference));
}

Value* compare_integers(Builder& ir, Predicate predicate, Value* left, Value* right) {
  Type* type = left->get_type();
  const unsigned width = lane_bits(type);
  switch (predicate) {
    case Predicate::eq: return equal_lanes(ir, left, right);
    case Predicate::sgt: return greater_lanes(ir, left, right);
    case Predicate::slt:
    case Predicate::ult:
    case Predicate::uge: return compare_integers(ir, swapped(predicate), right, left);
    case Predicate::ugt:
    case Predicate::ule: break;
    default: return ir.invert(compare_integers(ir, inverse(predicate), left, right));
  }
  Value* result = nullptr;
  bool says_greater = true;
  if (leading_zeros(ir, left) > 0 && leading_zeros(ir, right) > 0) {
    result = greater_lanes(ir, left, right);
  } else if (width == 8 || (width < 64 && ir.has(Features::sse41))) {
    result = equal_lanes(ir, ir.intrinsic(Intrinsic::umin, type, {left, right}), left);
    says_greater = false;
  } else {
    result = greater_lanes(ir, ir.bit_xor(left, sign_bit(width)), ir.bit_xor(right, sign_bit(width)));
  }
  return says_greater == (predicate == Predicate::ugt) ? result : ir.invert(result);
}

Value* compare_floats(Builder& ir, Predicate predicate, Value* left, Value* right) {
  Type* type = ir.with_integer(left->get_type(), lane_bits(left));
  // By the immediate of `cmpps`.
  constexpr Predicate native[] = {Predicate::f_oeq, Predicate::f_olt, Predicate::f_ole, Predicate::f_uno,
                                  Predicate::f_une, Predicate::f_uge, Predicate::f_ugt, Predicate::f_ord};
  if (const auto* found = std::ranges::find(native, predicate); found != std::end(native)) {
    return ir.machine(lane_bits(type) == 32 ? Opcode::cmpps : Opcode::cmppd, type, {left, right}, found - native);
  }
  const auto part = [&](Predicate other) { return compare_floats(ir, other, left, right); };
  switch (predicate) {
    case Predicate::f_false: return Constant::zero(type);
    case Predicate::f_true: return Constant::integer(type, -1);
    case Predicate::f_one: return ir.bit_and(part(Predicate::f_une), part(Predicate::f_ord));
    case Predicate::f_ueq: return ir.bit_or(part(Predicate::f_oeq), part(Predicate::f_uno));
    default: return compare_floats(ir, swapped(predicate), right, left);
  }
}

/// a < b ? a : b  ->  minps a, b, which gives b for a NaN and for equal zeros too.
Value* select_as_extremum(Builder& ir, Value* mask, Value* if_true, Value* if_false) {
  Instruction* compare = ir.origin(mask, Op::fcmp);
  if (!compare) return nullptr;
  Predicate predicate = compare->predicate();
  if (predicate == Predicate::f_uge || predicate == Predicate::f_ule) {
    predicate = inverse(predicate);
    std::swap(if_true, if_false);
  }
  if (compare->get_operand(0) == if_false && compare->get_operand(1) == if_true) {
    predicate = swapped(predicate);
  } else if (compare->get_operand(0) != if_true || compare->get_operand(1) != if_false) {
    return nullptr;
  }
  if (predicate != Predicate::f_olt && predicate != Predicate::f_ogt) return nullptr;
  const Opcode opcode = predicate == Predicate::f_olt ? Opcode::minps : Opcode::maxps;
  return ir.machine(opcode + (lane_bits(if_true) == 64), if_true->get_type(), {if_true, if_false});
}

/// The lane width at which several masks meet: that of the first which has one.
unsigned common_mask_bits(Builder& ir, OperandValues masks) {
  for (Value* mask : masks) {
    if (const unsigned bits = is_mask(mask->get_type()) ? natural_mask_bits(ir, mask) : 0) return bits;
  }
  return default_mask_bits(masks.back()->get_type());
}

}  // namespace

unsigned default_mask_bits(Type* mask) { return std::clamp(128 / std::bit_ceil(lane_count(mask)), 8U, 64U); }

unsigned natural_mask_bits(Builder& ir, Value* mask) { return find_mask_bits(ir, mask, search_depth); }

Value* mask_lanes(Builder& ir, Value* mask, unsigned bits) {
  Type* type = mask->get_type();
  if (auto* constant = mask->try_as<Constant>()) {
    Type* lanes = ir.with_integer(type, bits ? bits : default_mask_bits(type));
    return ir.cast(Op::sext, constant, lanes);
  }
  Value* lanes = ir.parts(mask)[0];
  if (bits == 0 || bits == lane_bits(lanes)) return lanes;
  return resize_mask_lanes(ir, lanes, ir.with_integer(type, bits));
}

Value* as_mask(Builder& ir, Value* lanes) { return ir.bundle(ir.with_integer(lanes->get_type(), 1), {lanes}); }

Value* gather_sign_bits(Builder& ir, Value* vector) {
  Type* type = ir.integer_type(lane_count(vector));
  Type* word = ir.module().get_int32_type();
  if (lane_count(vector) == 1) return ir.compare(Predicate::slt, extract_lane(ir, vector, 0), 0);
  if (lane_bits(vector) == 16 || ir.parts(vector).size() > 1) {
    if (lane_bits(vector) > 8) vector = resize_mask_lanes(ir, vector, ir.with_integer(vector->get_type(), 8));
  }
  const unsigned width = lane_bits(vector);
  const Opcode opcode = width == 8 ? Opcode::pmovmskb : width == 32 ? Opcode::movmskps : Opcode::movmskpd;
  Value* result = Constant::zero(type);
  unsigned done = 0;
  for (Value* part : ir.parts(vector)) {
    Value* bits = ir.machine(opcode, word, {part});
    // A full register leaves no stray bits, so they are the word of an odd integer as they stand.
    const bool is_clean = lane_count(part) == type->bits() && type->bits() < 8;
    result = ir.bit_or(result, ir.shl(is_clean ? ir.bundle(type, {bits}) : ir.resize(bits, type), done));
    done += lane_count(part);
  }
  return result;
}

Value* inverted_register(Value* value) {
  Instruction* difference = as_machine(value, Opcode::pxor);
  return difference && is_all_ones(difference->get_operand(1)) ? difference->get_operand(0) : nullptr;
}

Value* blend_register(Builder& ir, Value* mask, Value* if_true, Value* if_false) {
  Type* type = if_true->get_type();
  if (Value* opposite = inverted_register(mask)) return blend_register(ir, opposite, if_false, if_true);
  if (is_zero(if_false)) return ir.machine(Opcode::pand, type, {if_true, mask});
  if (is_zero(if_true)) return ir.machine(Opcode::pandn, type, {mask, if_false});
  if (is_all_ones(if_true)) return ir.machine(Opcode::por, type, {if_false, mask});
  if (ir.has(Features::avx)) {
    const Opcode opcode = type->element()->is_floating_point() ? Opcode::blendvps : Opcode::vpblendvb;
    return ir.machine(lane_bits(mask) >= 32 ? opcode : Opcode::vpblendvb, type, {if_false, if_true, mask});
  }
  Value* kept = ir.machine(Opcode::pand, type, {if_true, mask});
  return ir.machine(Opcode::por, type, {ir.machine(Opcode::pandn, type, {mask, if_false}), kept});
}

Value* lower_vector_compare(Builder& ir, Instruction& compare) {
  Value* left = compare.get_operand(0);
  Value* right = compare.get_operand(1);
  Type* type = left->get_type();
  if (is_mask(type)) {
    // As -1, a true lane is the largest unsigned and the smallest signed value, just as the i1 is.
    const unsigned bits = common_mask_bits(ir, compare.get_operands());
    return ir.compare(compare.predicate(), mask_lanes(ir, left, bits), mask_lanes(ir, right, bits));
  }
  if (!fills_registers(type)) return by_lanes(ir, compare);
  if (compare.is_fcmp()) return as_mask(ir, compare_floats(ir, compare.predicate(), left, right));
  Type* integers = ir.with_integer(type, lane_bits(type));
  left = ir.cast(Op::ptrtoint, left, integers);
  return as_mask(ir, compare_integers(ir, compare.predicate(), left, ir.cast(Op::ptrtoint, right, integers)));
}

Value* lower_vector_select(Builder& ir, Instruction& select) {
  Type* type = select.get_type();
  Value* condition = select.get_operand(0);
  Value* if_true = select.get_operand(1);
  Value* if_false = select.get_operand(2);
  if (is_mask(type)) {
    const unsigned bits = common_mask_bits(ir, select.get_operands());
    return as_mask(ir, ir.select(condition, mask_lanes(ir, if_true, bits), mask_lanes(ir, if_false, bits)));
  }
  if (!condition->get_type()->is_vector_type()) {
    return by_registers(ir, type, {if_true, if_false},
                        [&](Type*, const Values& parts) { return ir.select(condition, parts[0], parts[1]); });
  }
  if (!fills_registers(type)) return by_lanes(ir, select);
  if (auto* constant = condition->try_as<Constant>()) {
    ShuffleMask mask(lane_count(type));
    for (size_t i = 0; i < mask.size(); ++i)
      mask[i] = static_cast<int32_t>(constant->element(i)->is_zero() ? mask.size() + i : i);
    return ir.shuffle(if_true, if_false, mask);
  }
  if (Value* extremum = select_as_extremum(ir, condition, if_true, if_false)) return extremum;
  return by_registers(ir, type, {mask_lanes(ir, condition, lane_bits(type)), if_true, if_false},
                      [&](Type*, const Values& parts) { return blend_register(ir, parts[0], parts[1], parts[2]); });
}

Value* lower_mask_logic(Builder& ir, Instruction& instruction) {
  Op opcode = instruction.opcode();
  if (opcode == Op::add || opcode == Op::sub) opcode = Op::xor_;
  if (opcode == Op::mul) opcode = Op::and_;
  if (opcode < Op::and_) return by_lanes(ir, instruction);
  const unsigned bits = common_mask_bits(ir, instruction.get_operands());
  Value* left = mask_lanes(ir, instruction.get_operand(0), bits);
  return as_mask(ir, ir.binary(opcode, left, mask_lanes(ir, instruction.get_operand(1), bits)));
}

}  // namespace lightir::x86
