// Division by a constant, for scalars and vectors alike, as a multiplication by its scaled reciprocal: Granlund and
// Montgomery, "Division by Invariant Integers using Multiplication".
//
// For m = ceil(2^p / d), the error e = m * d - 2^p is below d, and floor(x * m / 2^p) = floor(x / d) whenever
// x * e < 2^p. The smallest such p gives the smallest multiplier.
#include <bit>

#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

using Wide = unsigned __int128;

struct Reciprocal {
  Wide multiplier;
  unsigned shift;  // p less the width.
};

/// For dividends of up to 2^`magnitude`, and a divisor below 2^63 that is no power of two.
Reciprocal reciprocal(uint64_t divisor, unsigned width, unsigned magnitude) {
  for (unsigned shift = 0;; ++shift) {
    const Wide power = Wide{1} << (width + shift);
    const Wide multiplier = power / divisor + 1;
    if (multiplier * divisor - power <= power >> magnitude) return {multiplier, shift};
  }
}

/// The x for which x * odd = 1 modulo 2^64. Each step of Newton's method doubles the bits that are right.
uint64_t modular_inverse(uint64_t odd) {
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

class ConstantDivider {
 public:
  ConstantDivider(Builder& ir, Value* dividend)
      : ir_(ir), dividend_(dividend), type_(dividend->get_type()), width_(type_->scalar()->bits()) {}

  Value* exact_quotient(uint64_t divisor, bool is_signed) {
    const unsigned zeros = std::countr_zero(divisor);
    const uint64_t odd = is_signed ? sign_extend(divisor, width_) >> zeros : divisor >> zeros;
    return ir_.mul(ir_.binary(is_signed ? Op::ashr : Op::lshr, dividend_, zeros), modular_inverse(odd));
  }

  Value* unsigned_quotient(uint64_t divisor) {
    if (is_power_of_two(divisor)) return ir_.lshr(dividend_, floor_log2(divisor));
    if (divisor > sign_bit(width_)) return ir_.resize(ir_.compare(Predicate::uge, dividend_, divisor), type_);
    const unsigned magnitude = width_ - std::min(width_ - 1, leading_zeros(ir_, dividend_));
    Reciprocal magic = reciprocal(divisor, width_, magnitude);
    if (magic.multiplier >> width_ == 0) return scaled(dividend_, magic, false);
    if (has_room()) {
      if (width_ < 32) return scaled(dividend_, magic, false);
      Value* wide = ir_.resize(dividend_, ir_.integer_type(64));
      return ir_.resize(multiply_high(ir_, wide, ir_.int64(~uint64_t{0} / divisor + 1), false), type_);
    }
    if (const unsigned zeros = std::countr_zero(divisor)) {
      return scaled(ir_.lshr(dividend_, zeros), reciprocal(divisor >> zeros, width_, width_ - zeros), false);
    }
    // The multiplier has one bit too many. It stands for adding the dividend, which is done without overflow.
    Value* high = scaled(dividend_, {magic.multiplier & low_mask(width_), 0}, false);
    return ir_.lshr(ir_.add(ir_.lshr(ir_.sub(dividend_, high), 1), high), magic.shift - 1);
  }

  /// `magnitude` is that of the divisor.
  Value* signed_quotient(uint64_t magnitude) {
    if (is_power_of_two(magnitude)) return ir_.ashr(biased(magnitude), floor_log2(magnitude));
    return ir_.sub(scaled(dividend_, reciprocal(magnitude, width_, width_ - 1), true), ir_.sign_of(dividend_));
  }

  /// The dividend, moved so that rounding it down to a multiple of `power` rounds the original towards zero.
  Value* biased(uint64_t power) {
    if (power == 1) return dividend_;
    if (power > 2 && power <= sign_bit(32) && !type_->is_vector_type()) {
      // The sum and the test run side by side.
      Value* moved = ir_.add(dividend_, power - 1);
      return ir_.select(ir_.compare(Predicate::slt, dividend_, 0), moved, dividend_);
    }
    Value* sign = power == 2 ? dividend_ : ir_.sign_of(dividend_);
    return ir_.add(dividend_, ir_.lshr(sign, width_ - floor_log2(power)));
  }

 private:
  /// Whether the full product fits a general register.
  bool has_room() const { return !type_->is_vector_type() && width_ <= 32; }

  /// floor(value * multiplier / 2^p). The multiplier is positive even if its top bit is set.
  Value* scaled(Value* value, Reciprocal magic, bool is_signed) {
    const Op shift = is_signed ? Op::ashr : Op::lshr;
    const auto multiplier = static_cast<uint64_t>(magic.multiplier);
    if (has_room()) {
      Value* product = ir_.mul(ir_.resize(value, ir_.integer_type(64), is_signed), multiplier);
      return ir_.resize(ir_.binary(shift, product, width_ + magic.shift), type_);
    }
    Value* high = multiply_high(ir_, value, Constant::integer(type_, static_cast<int64_t>(multiplier)), is_signed);
    if (is_signed && multiplier >= sign_bit(width_)) high = ir_.add(high, value);
    return ir_.binary(shift, high, magic.shift);
  }

  Builder& ir_;
  Value* dividend_;
  Type* type_;
  unsigned width_;
};

}  // namespace

Value* divide_by_constant(Builder& ir, Instruction& division) {
  const ConstantInt* constant = integer_or_splat(division.get_operand(1));
  if (!constant || constant->bits() == 0 || !constant->get_type()->is_plain_scalar()) return nullptr;
  Value* dividend = division.get_operand(0);
  const Op opcode = division.opcode();
  const bool is_remainder = opcode == Op::srem || opcode == Op::urem;
  const bool is_signed =
      (opcode == Op::sdiv || opcode == Op::srem) && (constant->signed_value() < 0 || leading_zeros(ir, dividend) == 0);
  const bool negative = is_signed && constant->signed_value() < 0;
  const uint64_t magnitude = negative ? 0 - static_cast<uint64_t>(constant->signed_value()) : constant->bits();

  ConstantDivider divider(ir, dividend);
  if (is_remainder && is_power_of_two(magnitude)) {
    if (!is_signed) return ir.bit_and(dividend, magnitude - 1);
    return ir.sub(dividend, ir.bit_and(divider.biased(magnitude), 0 - magnitude));
  }
  if (division.has(Instruction::exact)) return divider.exact_quotient(constant->bits(), is_signed);
  Value* quotient = is_signed ? divider.signed_quotient(magnitude) : divider.unsigned_quotient(magnitude);
  if (is_remainder) return ir.sub(dividend, ir.mul(quotient, magnitude));
  return negative ? ir.negate(quotient) : quotient;
}

Value* multiply_high(Builder& ir, Value* left, Value* right, bool is_signed) {
  Type* type = left->get_type();
  if (type->is_vector_type()) return multiply_high_lanes(ir, left, right, is_signed);
  if (type->bits() == 64) return ir.machine(is_signed ? Opcode::imul_wide : Opcode::mul_wide, type, {left, right});
  Type* wide = ir.integer_type(2 * type->bits());
  Value* product = ir.mul(ir.resize(left, wide, is_signed), ir.resize(right, wide, is_signed));
  return ir.resize(ir.lshr(product, type->bits()), type);
}

}  // namespace lightir::x86
