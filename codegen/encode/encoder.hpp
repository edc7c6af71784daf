#pragma once

#include <cstddef>
#include <cstdint>

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// The room that `encode` needs, which is more than it keeps.
constexpr size_t encoding_room = 32;

struct Encoded {
  uint8_t length;
  /// Where four zero bytes wait for the distance to an anchor that is relative to rip; 0 where there is none.
  uint8_t relative_field = 0;
  bool has_rex = false;
};

/// Writes one instruction that is no pseudo-instruction, and that has physical registers. Where there is a choice of
/// encodings, it takes the one that GNU as does.
Encoded encode(const MachineInstruction& instruction, bool avx, char* out);

/// Fills a gap in code with as few instructions as possible.
void write_no_operations(char* out, size_t size);

}  // namespace lightir::x86
