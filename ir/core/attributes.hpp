#pragma once

#include <cstdint>

namespace lightir {

/// What is known of a function, or of one call, beyond its signature. Each bit only adds knowledge.
struct Attributes {
  enum Flag : uint32_t {
    no_inline = 1 << 0,
    always_inline = 1 << 1,
    inline_hint = 1 << 2,
    optimize_none = 1 << 3,
    optimize_size = 1 << 4,
    cold = 1 << 5,
    no_return = 1 << 6,
    will_return = 1 << 7,
    returns_twice = 1 << 8,
    no_recursion = 1 << 9,
    no_builtin = 1 << 10,
    frame_pointer = 1 << 11,
    naked = 1 << 12,
    no_red_zone = 1 << 13,
    no_read = 1 << 14,  // Of memory that the caller can see, as are the next two.
    no_write = 1 << 15,
    argument_memory_only = 1 << 16,
    result_no_alias = 1 << 17,
    result_non_null = 1 << 18,
    must_progress = 1 << 19,
    realign_stack = 1 << 20,
    no_unwind = 1 << 21,
  };
};

/// Optional parts of the instruction set, from `-march` and a function's "target-features".
struct Features {
  enum Flag : uint32_t {
    sse3 = 1 << 0,
    ssse3 = 1 << 1,
    sse41 = 1 << 2,
    sse42 = 1 << 3,
    popcnt = 1 << 4,
    cx16 = 1 << 5,
    avx = 1 << 6,
    avx2 = 1 << 7,
    bmi = 1 << 8,
    bmi2 = 1 << 9,
    fma = 1 << 10,
    lzcnt = 1 << 11,
    movbe = 1 << 12,
    f16c = 1 << 13,
    avx512 = 1 << 14,  // F, BW, CD, DQ and VL together.
  };
  static constexpr uint32_t level2 = sse3 | ssse3 | sse41 | sse42 | popcnt | cx16;
  static constexpr uint32_t level3 = level2 | avx | avx2 | bmi | bmi2 | fma | lzcnt | movbe | f16c;
  static constexpr uint32_t level4 = level3 | avx512;

  uint32_t flags = 0;

  bool has(uint32_t wanted) const { return (flags & wanted) == wanted; }
  /// The width of the vectors on which all the usual operations are quick.
  unsigned vector_bits() const { return has(avx2) ? 256 : 128; }
};

}  // namespace lightir
