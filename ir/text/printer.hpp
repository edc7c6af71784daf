// Prints LLVM's text. Unnamed values get names such as %arg0, %op1 and label2, and clashing names get a suffix.
// These functions change nothing; the members `print` and `set_print_name` also keep the names that they give.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/core/module.hpp"

namespace lightir {

/// Gives the mnemonic of a TargetInst, which the IR does not know.
using MachineOpcodeNamer = std::string_view (*)(uint32_t opcode);

/// What `lli` accepts, if the module is valid. Debug information is left out.
std::string print_module(const Module& module);
std::string print_function(const Function& function, MachineOpcodeNamer namer = nullptr);
std::string print_instruction(const Instruction& instruction);
/// Without its type.
std::string print_operand(const Value& value);

// The course's names.
std::string print_as_op(Value* value, bool with_type);
std::string print_instr_op_name(Instruction::OpID opcode);

}  // namespace lightir
