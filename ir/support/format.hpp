#pragma once

#include <fmt/core.h>

#include <string>

namespace lightir {

/// fmt's engine, compiled once into the library: Debian has no static fmt, and a shared one slows every start.
std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace lightir
