// Floating-point numbers as bits. LLVM's text gives a half or a float as the double that has the same value.
#pragma once

#include <cstdint>
#include <string>

#include "ir/core/type.hpp"

namespace lightir::text {

/// Rounds to nearest. A NaN keeps the top of its payload, and does not become quiet.
__uint128_t double_to_bits(const Type* type, double value);
/// Of a half, float or double.
double bits_to_double(const Type* type, uint64_t bits);
/// What follows `0x` in the type's own format; zero for float and double, which have none.
char format_letter(const Type* type);
/// A decimal where a short one is exact, else hexadecimal.
std::string spell_floating_point(const Type* type, __uint128_t bits);

}  // namespace lightir::text
