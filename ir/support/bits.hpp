#pragma once

#include <cstdint>

namespace lightir {

/// The lowest `width` bits set, for a width of 0 to 64.
constexpr uint64_t low_mask(unsigned width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }
constexpr uint64_t sign_bit(unsigned width) { return uint64_t{1} << (width - 1); }
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}
constexpr bool fits_signed(int64_t value, unsigned width) { return sign_extend(value, width) == value; }
constexpr bool is_power_of_two(uint64_t value) { return value != 0 && (value & (value - 1)) == 0; }
constexpr unsigned floor_log2(uint64_t value) { return 63 - __builtin_clzll(value); }
/// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & ~(alignment - 1); }
/// The alignment left after moving an aligned address by `offset`.
constexpr uint64_t alignment_at(uint64_t alignment, uint64_t offset) {
  return (alignment | offset) & (0 - (alignment | offset));
}

}  // namespace lightir
