// The last changes to a legal function, after which its blocks are those of the machine code.
#pragma once

#include "codegen/machine/symbols.hpp"

namespace lightir::x86 {

void prepare_for_selection(Function& function, const Symbols& symbols, int level);

/// Gives allocas that are never alive together one slot. Their lifetime markers mean nothing afterwards.
void share_allocas(Function& function);

/// Turns a switch into branches and jump tables. A switch that remains is a table: its i64 condition is in range,
/// and its cases rise.
void lower_switch(SwitchInst& instruction);

}  // namespace lightir::x86
