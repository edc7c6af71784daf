#pragma once

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// Proves that each instruction of an allocated function reads the values that it read in `original`, a copy from
/// before allocation. Throws an Error where it cannot.
void check_allocation(const MachineFunction& machine, const MachineFunction& original);

}  // namespace lightir::x86
