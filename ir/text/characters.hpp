// The classes of characters in LLVM's text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lightir {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
/// Negative for a character that is no hexadecimal digit.
constexpr int hex_value(char byte) {
  if (is_digit(byte)) return byte - '0';
  return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

namespace detail {
enum CharacterClass : uint8_t { in_name = 1, in_label = 2, starts_blank = 4 };
inline constexpr auto character_classes = [] {
  std::array<uint8_t, 256> classes{};
  for (char byte = 0; byte < 127; ++byte) {
    if (is_digit(byte) || is_letter(byte)) classes[byte] = in_name | in_label;
  }
  for (const char byte : std::string_view("$._-")) classes[byte] = in_name | in_label;
  for (const char byte : std::string_view(" \t\r\n\f\v;/")) classes[byte] = starts_blank;
  classes[':'] = in_label;
  return classes;
}();
constexpr bool has_class(char byte, CharacterClass wanted) {
  return character_classes[static_cast<unsigned char>(byte)] & wanted;
}
}  // namespace detail

/// What a keyword, or a name without quotes, is made of.
constexpr bool is_name_character(char byte) { return detail::has_class(byte, detail::in_name); }
/// False where the word before is longer, or is a label.
constexpr bool ends_keyword(char byte) { return !detail::has_class(byte, detail::in_label); }
/// White space, or what may start a comment.
constexpr bool may_start_blank(char byte) { return detail::has_class(byte, detail::starts_blank); }

/// The bytes in the first token of `text`: a word, number or string with any sigil before it, or one character.
constexpr size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  size_t end = std::string_view("%@!#").find(text[0]) == std::string_view::npos ? 0 : 1;
  if (end < text.size() && text[end] == '"') {
    const size_t quote = text.find('"', end + 1);
    return quote == std::string_view::npos ? end + 1 : quote + 1;
  }
  while (end < text.size() && is_name_character(text[end])) ++end;
  if (end > 0) return end;
  end = 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return end;
}

}  // namespace lightir
