// Shifts of vectors. x86 shifts no bytes, no i64 arithmetically, and before AVX2 all lanes by the same amount only.
#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

/// For lanes of 16 bits or more. `amount` is a scalar.
Value* shift_uniformly(Builder& ir, Op opcode, Value* value, Value* amount) {
  Type* type = value->get_type();
  const Opcode family = opcode == Op::shl ? Opcode::psllw : opcode == Op::lshr ? Opcode::psrlw : Opcode::psraw;
  const Opcode immediate_form = family + 2 * (lane_order(type) - 1);
  if (const auto* constant = amount->try_as<ConstantInt>()) {
    return ir.machine(immediate_form, type, {value}, static_cast<int64_t>(std::min<uint64_t>(constant->bits(), 64)));
  }
  Value* count = scalar_to_register(ir, amount);
  return by_registers(ir, type, {value}, [&](Type* part, const Values& parts) {
    return ir.machine(immediate_form + 1, part, {parts[0], count});
  });
}

/// Shifts pairs of bytes, and clears the bits that crossed over.
Value* shift_bytes(Builder& ir, Op opcode, Value* value, unsigned amount) {
  Value* shifted = ir.machine(opcode == Op::shl ? Opcode::psllw : Opcode::psrlw, value->get_type(), {value}, amount);
  return ir.bit_and(shifted, opcode == Op::shl ? 0xff << amount : 0xff >> amount);
}

/// Shifts logically, and extends the sign from where it has landed.
Value* shift_with_sign(Builder& ir, Value* value, Value* amount) {
  Type* type = value->get_type();
  const unsigned width = lane_bits(type);
  const ConstantInt* constant = integer_or_splat(amount);
  if (constant && constant->bits() == width - 1) {
    if (width == 8 || ir.has(Features::sse42)) return mask_lanes(ir, ir.compare(Predicate::slt, value, 0), width);
    return ir.machine(Opcode::pshufd, type, {ir.machine(Opcode::psrad, type, {value}, 31)}, 0b11'11'01'01);
  }
  Value* sign = ir.lshr(bit_range(type, width - 1, width), amount);
  return ir.sub(ir.bit_xor(ir.lshr(value, amount), sign), sign);
}

/// One conditional shift for each bit of the amount.
Value* shift_in_steps(Builder& ir, Op opcode, Value* value, Value* amount) {
  for (unsigned step = 1; step < lane_bits(value); step *= 2) {
    Value* applies = ir.compare(Predicate::eq, ir.bit_and(amount, step), step);
    value = ir.select(applies, ir.binary(opcode, value, step), value);
  }
  return value;
}

}  // namespace

Value* shift_lanes(Builder& ir, Op opcode, Value* value, Value* amount) {
  Type* type = value->get_type();
  const unsigned width = lane_bits(type);
  const ConstantInt* constant = integer_or_splat(amount);
  if (constant && constant->bits() >= width) return UndefValue::get(type);
  if (opcode == Op::ashr && leading_zeros(ir, value) > 0) opcode = Op::lshr;
  if (opcode == Op::ashr && (width == 8 || width == 64)) return shift_with_sign(ir, value, amount);
  if (constant && constant->bits() == 1 && opcode == Op::shl) return ir.add(value, value);
  if (constant && width == 8) return shift_bytes(ir, opcode, value, constant->bits());
  if (Value* scalar = width > 8 ? splat_source(ir, amount) : nullptr) return shift_uniformly(ir, opcode, value, scalar);

  if (ir.has(Features::avx2) && width >= 32) {
    const Opcode family = opcode == Op::shl ? Opcode::vpsllvd : opcode == Op::lshr ? Opcode::vpsrlvd : Opcode::vpsravd;
    return ir.machine(family + (width == 64), type, {value, amount});
  }
  if (opcode == Op::shl && amount->is<Constant>() && width < 64) {
    Value* factors = by_lanes(ir, type, {amount}, [&](Type* lane, const Values& lanes) {
      const auto* bits = lanes[0]->try_as<ConstantInt>();
      return ConstantInt::get(lane, bits && bits->bits() < width ? uint64_t{1} << bits->bits() : 0);
    });
    return ir.mul(value, factors);
  }
  if (ir.has(Features::avx2) && width == 16) {
    Type* wide = ir.with_integer(type, 32);
    return ir.resize(ir.binary(opcode, ir.resize(value, wide, opcode == Op::ashr), ir.resize(amount, wide)), type);
  }
  if (width < 32 || (width == 32 && amount->is<Constant>())) return shift_in_steps(ir, opcode, value, amount);
  return by_lanes(ir, type, {value, amount},
                  [&](Type*, const Values& lanes) { return ir.binary(opcode, lanes[0], lanes[1]); });
}

}  // namespace lightir::x86
