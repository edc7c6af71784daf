#pragma once

#include "codegen/frame/frame.hpp"

namespace lightir::x86 {

/// Chooses MachineFunction::layout. From -O1 it first shares epilogues and equal blocks.
void lay_out_blocks(MachineFunction& machine, const Frame& frame, int level);

/// Writes the instructions out in the order of the layout, with prologues, epilogues and jumps, and with nothing
/// left but what an emitter takes. `spare` lends its memory.
void linearize(MachineFunction& machine, const Frame& frame, int level, std::vector<MachineInstruction>& spare);

/// Shortens allocated code within each block.
void run_peepholes(MachineFunction& machine);

}  // namespace lightir::x86
