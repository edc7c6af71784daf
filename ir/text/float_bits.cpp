#include "ir/text/float_bits.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "ir/support/bits.hpp"
#include "ir/support/format.hpp"

namespace lightir::text {

namespace {

constexpr int double_fraction_bits = 52;

struct Format {
  int exponent_bits;
  int fraction_bits;  // Without the leading one, which only x86_fp80 stores.

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t top_exponent() const { return low_mask(exponent_bits); }
};

Format format_of(const Type* type) {
  switch (type->get_type_id()) {
    case Type::HalfTyID: return {5, 10};
    case Type::FloatTyID: return {8, 23};
    case Type::X86Fp80TyID: return {15, 63};
    case Type::Fp128TyID: return {15, 112};
    default: return {11, double_fraction_bits};
  }
}

/// The exponent and fraction of a number that is not negative.
__uint128_t magnitude_bits(Format format, double value) {
  const __uint128_t infinity = __uint128_t{format.top_exponent()} << format.fraction_bits;
  if (value == 0) return 0;
  if (!std::isfinite(value)) {
    const __uint128_t payload = std::bit_cast<uint64_t>(value) & low_mask(double_fraction_bits);
    const int shift = format.fraction_bits - double_fraction_bits;
    return infinity | (shift >= 0 ? payload << shift : payload >> -shift);
  }
  const int exponent = std::max(std::ilogb(value), 1 - format.bias());
  const auto significand = static_cast<__uint128_t>(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent)));
  // The leading one of the significand, and any carry from rounding, add to the exponent.
  const auto below = static_cast<__uint128_t>(exponent + format.bias() - 1);
  return std::min((below << format.fraction_bits) + significand, infinity);
}

}  // namespace

__uint128_t double_to_bits(const Type* type, double value) {
  if (type->is_double_type()) return std::bit_cast<uint64_t>(value);
  __uint128_t bits = magnitude_bits(format_of(type), std::fabs(value));
  if (type->get_type_id() == Type::X86Fp80TyID && bits != 0)
    bits = (bits >> 63) << 64 | sign_bit(64) | (bits & low_mask(63));
  return bits | __uint128_t{std::signbit(value)} << (type->bits() - 1);
}

double bits_to_double(const Type* type, uint64_t bits) {
  if (type->is_double_type()) return std::bit_cast<double>(bits);
  const Format format = format_of(type);
  const uint64_t sign = bits >> (type->bits() - 1) << 63;
  const uint64_t exponent = bits >> format.fraction_bits & format.top_exponent();
  const uint64_t fraction = bits & low_mask(format.fraction_bits);
  if (exponent == format.top_exponent()) {
    return std::bit_cast<double>(sign | std::bit_cast<uint64_t>(HUGE_VAL) |
                                 fraction << (double_fraction_bits - format.fraction_bits));
  }
  const auto significand = static_cast<double>(exponent ? fraction | uint64_t{1} << format.fraction_bits : fraction);
  const int scale = std::max(static_cast<int>(exponent), 1) - format.bias() - format.fraction_bits;
  return std::ldexp(sign ? -significand : significand, scale);
}

char format_letter(const Type* type) {
  switch (type->get_type_id()) {
    case Type::HalfTyID: return 'H';
    case Type::X86Fp80TyID: return 'K';
    case Type::Fp128TyID: return 'L';
    default: return '\0';
  }
}

std::string spell_floating_point(const Type* type, __uint128_t bits) {
  const auto low = static_cast<uint64_t>(bits), high = static_cast<uint64_t>(bits >> 64);
  switch (format_letter(type)) {
    case 'H': return formatted("0xH{:04X}", low);
    case 'K': return formatted("0xK{:04X}{:016X}", high, low);
    case 'L': return formatted("0xL{:016X}{:016X}", low, high);
    default: break;
  }
  const double value = bits_to_double(type, low);
  if (std::isfinite(value)) {
    std::string decimal = formatted("{:.6e}", value);
    double parsed = 0;
    std::from_chars(decimal.data(), decimal.data() + decimal.size(), parsed);
    if (parsed == value) return decimal;
  }
  return formatted("0x{:016X}", std::bit_cast<uint64_t>(value));
}

}  // namespace lightir::text
