#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace lightir {

/// A byte offset into the module's source text.
using Location = uint32_t;
inline constexpr Location no_location = ~Location{0};

/// What the library throws for bad or unsupported input. It never exits.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Location location = no_location, std::string help = {},
                 uint32_t length = 0)
      : std::runtime_error(message), location(location), length(length), help(std::move(help)) {}

  Location location;
  uint32_t length;  // Of the text to underline; 0 for one token.
  std::string help;
};

/// Reports a broken invariant of the compiler itself.
[[noreturn]] inline void internal_error(const std::string& what, Location location = no_location) {
  throw Error("internal error: " + what, location, "this is a fault in lightc; please report it with this input");
}

}  // namespace lightir
