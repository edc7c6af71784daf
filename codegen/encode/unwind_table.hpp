// .eh_frame, from which debuggers, profilers and exceptions learn how to leave a function at any of its instructions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codegen/encode/elf_file.hpp"

namespace lightir::x86 {

/// Appends what a `cfi_` pseudo-instruction says, `distance` bytes of code after the one before.
void append_frame_rule(std::string& rules, uint32_t distance, const MachineInstruction& rule);

/// Adds the entry of one function, which lies in `code` from `start`.
void add_unwind_entry(ElfSection& table, const ElfSection& code, uint64_t start, uint32_t size, std::string_view rules);

}  // namespace lightir::x86
