#pragma once

#include <string>
#include <string_view>

namespace lightir {

/// Appends bytes as they stand between quotes in LLVM text.
void append_escaped(std::string& out, std::string_view bytes);
/// A name as LLVM text spells it after `%` or `@`: quoted where it has to be.
std::string quoted_if_needed(std::string_view name);

}  // namespace lightir
