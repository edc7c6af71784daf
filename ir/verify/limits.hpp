// What lightc takes at most. Each is far above what real programs bring, and is refused by name when passed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lightir::limits {

inline constexpr unsigned nesting = 256;  // Of types, and of constants.
inline constexpr unsigned integer_bits = 1 << 16;
inline constexpr unsigned vector_lanes = 1 << 12;
inline constexpr uint64_t vector_bits = uint64_t{1} << 20;
inline constexpr uint64_t object_bytes = uint64_t{1} << 40;
/// In an object that lightc writes, of a variable that is not all zero.
inline constexpr uint64_t initialized_bytes = uint64_t{1} << 32;
inline constexpr uint64_t alignment = uint64_t{1} << 29;
inline constexpr uint64_t file_bytes = uint64_t{1} << 31;
/// Reading stops after this many errors.
inline constexpr size_t errors = 20;
/// A list of globals or statements is also given up after this many that fail only because of an earlier error.
inline constexpr size_t failures = 200;

}  // namespace lightir::limits
