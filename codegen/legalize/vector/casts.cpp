// Conversions between vectors. Lanes widen by unpacking or `pmovzx`, and narrow by saturating packs, once their values
// are known or made to fit.
#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

enum class Extension : uint8_t { zero, sign, mask };

/// Applies an instruction that reads the low lanes of a 128-bit register, once for each register of the wider result.
Value* widen_with(Builder& ir, Opcode opcode, Value* value, Type* type) {
  const Layout layout(ir, type);
  const Values pieces = pieces_of(ir, value);
  Values parts;
  for (unsigned i = 0; i < layout.count; ++i) {
    const unsigned offset = i * layout.lanes * lane_bits(value) / 8;
    Value* piece = pieces[offset / 16];
    if (offset % 16 == 8) {
      piece = ir.machine(Opcode::pshufd, piece->get_type(), {piece}, 0b11'10'11'10);
    } else if (offset % 16) {
      piece = ir.machine(Opcode::psrldq, piece->get_type(), {piece}, offset % 16);
    }
    parts.push_back(ir.machine(opcode, layout.part, {piece}));
  }
  return ir.bundle(type, parts);
}

Value* widen(Builder& ir, Value* value, Type* type, Extension extension) {
  const int from = lane_order(value->get_type());
  if (from == lane_order(type)) return value;
  if (ir.has(Features::sse41)) {
    constexpr int first_row[] = {0, 3, 5};
    const Opcode family = extension == Extension::zero ? Opcode::pmovzxbw : Opcode::pmovsxbw;
    return widen_with(ir, family + (first_row[from] + lane_order(type) - from - 1), value, type);
  }
  // A lane that is unpacked with itself has its sign on top, from where one shift extends it.
  if (extension == Extension::sign && lane_bits(value) < 32) {
    Type* shifted = ir.with_integer(type, std::min(lane_bits(type), 32U));
    Value* repeated = widen(ir, value, shifted, Extension::mask);
    return widen(ir, ir.ashr(repeated, lane_bits(shifted) - lane_bits(value)), type, extension);
  }
  Type* doubled = ir.with_integer(type, 2 * lane_bits(value));
  Values pieces;
  for (Value* piece : pieces_of(ir, value)) {
    Value* top = extension == Extension::mask   ? piece
                 : extension == Extension::zero ? Constant::zero(piece->get_type())
                                                : ir.sign_of(piece);
    for (const Opcode half : {Opcode::punpcklbw, Opcode::punpckhbw}) {
      pieces.push_back(ir.machine(half + from, register_of(doubled->element()), {piece, top}));
    }
  }
  return widen(ir, from_pieces(ir, doubled, pieces), type, extension);
}

/// Halves the lanes with an instruction that takes two registers.
Value* pack(Builder& ir, Opcode opcode, Value* value, int64_t immediate = 0) {
  Type* type = ir.with_integer(value->get_type(), lane_bits(value) / 2);
  const Layout layout(ir, type);
  const bool is_wide = layout.part->bits() == 256;
  const Values sources = is_wide ? ir.parts(value) : pieces_of(ir, value);
  Values parts;
  for (size_t i = 0; i < sources.size(); i += 2) {
    Value* packed =
        ir.machine(opcode, layout.part, {sources[i], sources[std::min(i + 1, sources.size() - 1)]}, immediate);
    // The 256-bit form packs each half by itself.
    parts.push_back(is_wide ? ir.machine(Opcode::vpermq, layout.part, {packed}, 0b11'01'10'00) : packed);
  }
  return ir.bundle(type, parts);
}

Value* low_dwords(Builder& ir, Value* value) {
  return lane_bits(value) == 64 ? pack(ir, Opcode::shufps, value, 0b10'00'10'00) : value;
}

/// From 32 or 16 bits, clamping to the signed or the unsigned range of the new lanes.
Value* saturate(Builder& ir, Value* value, Type* type, bool is_signed) {
  if (lane_bits(value) == 32)
    value = pack(ir, is_signed || lane_bits(type) == 8 ? Opcode::packssdw : Opcode::packusdw, value);
  return lane_bits(type) == 8 ? pack(ir, is_signed ? Opcode::packsswb : Opcode::packuswb, value) : value;
}

bool packs_unsigned(Builder& ir, Type* type) { return lane_bits(type) == 8 || ir.has(Features::sse41); }

/// The operand of a minimum or maximum whose other operand is this constant, or null.
Value* bounded_by(Builder& ir, Value* value, Intrinsic id, int64_t bound) {
  auto* call = value ? ir.origin(value)->try_as<CallInst>() : nullptr;
  const ConstantInt* constant = call && call->intrinsic() == id ? integer_or_splat(call->argument(1)) : nullptr;
  return constant && constant->signed_value() == bound ? call->argument(0) : nullptr;
}

/// trunc(clamp(x, low, high))  ->  pack x, where the bounds are those of the narrow type.
Value* narrow_clamped(Builder& ir, Value* value, Type* type) {
  for (const bool is_signed : {true, false}) {
    const auto high = static_cast<int64_t>(low_mask(lane_bits(type) - is_signed));
    const int64_t low = is_signed ? -high - 1 : 0;
    Value* source = bounded_by(ir, bounded_by(ir, value, Intrinsic::smin, high), Intrinsic::smax, low);
    if (!source) source = bounded_by(ir, bounded_by(ir, value, Intrinsic::smax, low), Intrinsic::smin, high);
    if (!source) source = bounded_by(ir, bounded_by(ir, value, Intrinsic::umin, high), Intrinsic::smax, low);
    const bool is_exact = source && (low == 0 || !bounded_by(ir, value, Intrinsic::umin, high));
    if (is_exact && (is_signed || packs_unsigned(ir, type))) return saturate(ir, source, type, is_signed);
  }
  return nullptr;
}

/// The narrow vector of which this is the extension, or null.
Value* extension_source(Builder& ir, Value* value, Type* type, bool is_signed) {
  if (value->is<Constant>()) {
    Value* narrow = ir.resize(value, type);
    return ir.resize(narrow, value->get_type(), is_signed) == value ? narrow : nullptr;
  }
  Instruction* extension = ir.origin(value, is_signed ? Op::sext : Op::zext);
  return extension && extension->get_operand(0)->get_type() == type ? extension->get_operand(0) : nullptr;
}

/// trunc(ext(a) * ext(b) >> width)  ->  the high half of the product
/// trunc(zext(a) + zext(b) + 1 >> 1)  ->  pavg a, b
Value* narrow_shifted(Builder& ir, Value* value, Type* type) {
  auto* shift = ir.origin(value)->try_as<Instruction>();
  if (!shift || (shift->opcode() != Op::lshr && shift->opcode() != Op::ashr)) return nullptr;
  const ConstantInt* amount = integer_or_splat(shift->get_operand(1));
  if (!amount) return nullptr;
  Instruction* product = ir.origin(shift->get_operand(0), Op::mul);
  if (product && amount->bits() == lane_bits(type) && lane_bits(type) > 8) {
    for (const bool is_signed : {true, false}) {
      Value* left = extension_source(ir, product->get_operand(0), type, is_signed);
      Value* right = extension_source(ir, product->get_operand(1), type, is_signed);
      if (left && right) return multiply_high(ir, left, right, is_signed);
    }
  }
  Instruction* sum = ir.origin(shift->get_operand(0), Op::add);
  if (!sum || amount->bits() != 1 || lane_bits(type) > 16) return nullptr;
  for (const int side : {0, 1}) {
    Instruction* inner = ir.origin(sum->get_operand(side), Op::add);
    if (!inner) continue;
    Values terms = {inner->get_operand(0), inner->get_operand(1), sum->get_operand(!side)};
    if (std::erase(terms, Constant::integer(value->get_type(), 1)) != 1) continue;
    for (Value*& term : terms) term = extension_source(ir, term, type, false);
    if (terms[0] && terms[1]) return ir.machine(Opcode::pavgb + lane_order(type), type, terms);
  }
  return nullptr;
}

Value* narrow(Builder& ir, Value* value, Type* type) {
  const unsigned width = lane_bits(type);
  const unsigned dropped = lane_bits(value) - width;
  if (Value* result = narrow_shifted(ir, value, type)) return result;
  if (width == 32) return low_dwords(ir, value);
  if (Value* result = lane_bits(value) < 64 ? narrow_clamped(ir, value, type) : nullptr) return result;
  if (sign_bits(ir, value) > dropped) return saturate(ir, low_dwords(ir, value), type, true);
  const bool is_clear = leading_zeros(ir, value) >= dropped;
  value = low_dwords(ir, value);
  if (packs_unsigned(ir, type)) return saturate(ir, is_clear ? value : ir.bit_and(value, low_mask(width)), type, false);
  return saturate(ir, ir.ashr(ir.shl(value, 16), 16), type, true);
}

/// Applies an instruction that turns a register of doubles into half as many bits.
Value* narrow_doubles(Builder& ir, Opcode opcode, Value* value, Type* type) {
  Type* piece = register_of(type->element());
  const Values sources = ir.parts(value);
  Values pieces;
  for (size_t i = 0; i < sources.size(); ++i) {
    Value* converted = ir.machine(opcode, piece, {sources[i]});
    if (i % 2 == 0 || sources[i]->get_type()->bits() == 256) {
      pieces.push_back(converted);
    } else {
      pieces.back() = ir.machine(Opcode::punpcklqdq, piece, {pieces.back(), converted});
    }
  }
  return from_pieces(ir, type, pieces);
}

/// Each half becomes the fraction of a power of two whose last bit has its weight. Only the final sum rounds.
Value* qwords_to_doubles(Builder& ir, Value* value, Type* type, bool is_signed) {
  const FloatFormat format(type);
  Value* low = ir.bit_or(ir.bit_and(value, low_mask(32)), format.power_bits(52));
  Value* high_base = ir.bit_or(format.power_bits(84), is_signed ? sign_bit(32) : 0);
  Value* high = ir.bit_xor(ir.lshr(value, 32), high_base);
  Value* excess = ir.binary(Op::fadd, ir.bitcast(high_base, type), power_of_two(type, 52));
  return ir.binary(Op::fadd, ir.binary(Op::fsub, ir.bitcast(high, type), excess), ir.bitcast(low, type));
}

Value* integers_to_floats(Builder& ir, Instruction& cast) {
  Type* type = cast.get_type();
  Value* value = cast.get_operand(0);
  const unsigned width = lane_bits(value);
  const bool is_signed =
      cast.opcode() == Op::sitofp || cast.has(Instruction::non_negative) || leading_zeros(ir, value) > 0;
  if (width == 64 && (!is_signed || sign_bits(ir, value) <= 32)) {
    return lane_bits(type) == 64 ? qwords_to_doubles(ir, value, type, is_signed) : by_lanes(ir, cast);
  }
  if (width != 32) return ir.cast(Op::sitofp, ir.resize(value, ir.with_integer(type, 32), is_signed), type);
  if (is_signed)
    return lane_bits(type) == 32 ? ir.machine(Opcode::cvtdq2ps, type, {value})
                                 : widen_with(ir, Opcode::cvtdq2pd, value, type);
  if (lane_bits(type) == 64) {
    return ir.binary(Op::fadd, ir.cast(Op::sitofp, ir.bit_xor(value, sign_bit(32)), type), power_of_two(type, 31));
  }
  return unsigned_halves_to_float(ir, value, type);
}

Value* floats_to_integers(Builder& ir, Instruction& cast) {
  Type* type = cast.get_type();
  Value* value = cast.get_operand(0);
  if (lane_bits(type) == 64) return by_lanes(ir, cast);
  const bool is_signed = cast.opcode() == Op::fptosi;
  // A result that does not fit is poison, so saturating it is right.
  if (lane_bits(type) < 32) {
    Value* dwords = ir.cast(Op::fptosi, value, ir.with_integer(type, 32));
    return is_signed || packs_unsigned(ir, type) ? saturate(ir, dwords, type, is_signed) : ir.resize(dwords, type);
  }
  if (!is_signed) return float_to_unsigned(ir, value, type);
  return lane_bits(value) == 32 ? ir.machine(Opcode::cvttps2dq, type, {value})
                                : narrow_doubles(ir, Opcode::cvttpd2dq, value, type);
}

Value* extend_mask(Builder& ir, Instruction& cast) {
  Type* type = cast.get_type();
  const Op opcode = cast.opcode();
  Value* lanes = mask_lanes(ir, cast.get_operand(0), lane_bits(type));
  if (opcode == Op::sext) return lanes;
  if (opcode == Op::zext) return lane_bits(type) == 8 ? ir.bit_and(lanes, 1) : ir.lshr(lanes, lane_bits(type) - 1);
  if (opcode == Op::inttoptr) return by_lanes(ir, cast);
  Value* one = ir.cast(opcode, Constant::integer(cast.get_operand(0)->get_type(), 1), type);
  return ir.bitcast(ir.bit_and(lanes, ir.bits_of(one)), type);
}

}  // namespace

Value* resize_mask_lanes(Builder& ir, Value* lanes, Type* type) {
  if (!fills_registers(type) || lanes->is<Constant>()) return ir.resize(lanes, type, true);
  if (lane_bits(type) > lane_bits(lanes)) return widen(ir, lanes, type, Extension::mask);
  lanes = low_dwords(ir, lanes);
  return lane_bits(type) == 32 ? lanes : saturate(ir, lanes, type, true);
}

Value* lower_vector_cast(Builder& ir, Instruction& cast) {
  Type* type = cast.get_type();
  Value* value = cast.get_operand(0);
  Type* source = value->get_type();
  const Op opcode = cast.opcode();
  if (is_mask(source) && fills_registers(type)) return extend_mask(ir, cast);
  if (is_mask(type) && opcode == Op::trunc) return ir.compare(Predicate::eq, ir.bit_and(value, 1), 1);
  if (!fills_registers(source) || !fills_registers(type)) return by_lanes(ir, cast);
  switch (opcode) {
    case Op::zext: return widen(ir, value, type, Extension::zero);
    case Op::sext: return widen(ir, value, type, leading_zeros(ir, value) > 0 ? Extension::zero : Extension::sign);
    case Op::trunc: return narrow(ir, value, type);
    case Op::fpext: return widen_with(ir, Opcode::cvtps2pd, value, type);
    case Op::fptrunc: return narrow_doubles(ir, Opcode::cvtpd2ps, value, type);
    case Op::sitofp:
    case Op::uitofp: return integers_to_floats(ir, cast);
    case Op::fptosi:
    case Op::fptoui: return floats_to_integers(ir, cast);
    case Op::ptrtoint: return ir.resize(ir.bundle(ir.with_integer(type, 64), ir.parts(value)), type);
    default: return ir.bundle(type, ir.parts(ir.resize(value, ir.with_integer(type, 64))));
  }
}

}  // namespace lightir::x86
