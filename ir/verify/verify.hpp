// Checks that IR is well formed: types, terminators, phis, dominance and the shapes of intrinsics.
//
// Faults are thrown as an Error, or as Errors. In IR that was read they have their place in the text; in IR that was
// built their messages name the function, the block and the instruction.
#pragma once

#include <cstdint>

#include "ir/core/module.hpp"

namespace lightir {

enum class Form : uint8_t {
  portable,
  legalized,  // Allows what the legaliser leaves: machine instructions, several results, bitcasts that resize vectors.
};

/// The rules that concern one instruction alone. It need not be in its block yet.
void check_instruction(const Instruction& instruction);
/// Changes nothing, so several threads may verify different functions.
void verify_function(const Function& function, Form form = Form::portable);
/// Initialisers, linkage and aliases.
void verify_globals(const Module& module);
/// All of the above. In a module that was built, it first completes the phis.
void verify_module(Module& module);

}  // namespace lightir
