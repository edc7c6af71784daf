#include "ir/core/names.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace lightir {

void append_escaped(std::string& out, std::string_view bytes) {
  for (const unsigned char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      out += static_cast<char>(byte);
    } else {
      out += {'\\', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    }
  }
}

std::string quoted_if_needed(std::string_view name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || c == '-'; };
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, is_plain)) return std::string(name);
  std::string text = "\"";
  append_escaped(text, name);
  return text + '"';
}

}  // namespace lightir
