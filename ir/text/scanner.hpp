// The lexer. It makes no tokens: the parser says what it hopes for, and the scanner compares that with the bytes under
// its cursor, which always rests on the first byte of a token.
#pragma once

#include <emmintrin.h>

#include <cstdint>
#include <cstring>
#include <list>
#include <string>
#include <string_view>

#include "ir/support/error.hpp"
#include "ir/text/characters.hpp"

namespace lightir::text {

/// What follows a sigil, or stands before a label's colon: a number, or a name without its quotes and escapes.
struct Name {
  static constexpr uint32_t no_number = ~uint32_t{0};
  std::string_view text;
  uint32_t number = no_number;
  Location location = no_location;

  bool is_number() const { return number != no_number; }
  /// As it is written, for messages.
  std::string spelled(char sigil) const;
};

class Scanner {
 public:
  /// `text` belongs to a Source, so zero bytes follow it.
  explicit Scanner(std::string_view text) : text_(text), cursor_(text.data()), previous_end_(text.data()) {}

  std::string_view text() const { return text_; }
  Location location() const { return location_of(cursor_); }
  Location previous_end() const { return location_of(previous_end_); }
  void seek(Location location) { advance_to(text_.data() + location); }
  bool at_end() const { return location() >= text_.size(); }
  char peek(size_t ahead = 0) const { return cursor_[ahead]; }
  /// Consumes a token of this many bytes.
  void advance(size_t length) { advance_to(cursor_ + length); }

  bool accept(char symbol) {
    if (*cursor_ != symbol) return false;
    advance(1);
    return true;
  }
  /// Consumes the bytes as they stand, where a run of tokens is nearly always spelt the same way.
  template <size_t size>
  bool accept_exactly(const char (&bytes)[size]) {  // NOLINT(modernize-avoid-c-arrays)
    if (std::memcmp(cursor_, bytes, size - 1) != 0) return false;
    advance(size - 1);
    return true;
  }
  void expect(char symbol) {
    if (!accept(symbol)) fail_expected_token({&symbol, 1});
  }
  template <size_t size>
  bool at(const char (&keyword)[size]) const {  // NOLINT(modernize-avoid-c-arrays)
    return std::memcmp(cursor_, keyword, size - 1) == 0 && ends_keyword(cursor_[size - 1]);
  }
  template <size_t size>
  bool accept(const char (&keyword)[size]) {  // NOLINT(modernize-avoid-c-arrays)
    if (!at(keyword)) return false;
    advance(size - 1);
    return true;
  }
  template <size_t size>
  void expect(const char (&keyword)[size]) {  // NOLINT(modernize-avoid-c-arrays)
    if (!accept(keyword)) fail_expected_token(keyword);
  }

  /// The name characters under the cursor, which may be none.
  std::string_view peek_word(size_t ahead = 0) const { return {cursor_ + ahead, word_end(cursor_ + ahead)}; }
  /// The same, but empty for a label.
  std::string_view peek_keyword() const {
    const std::string_view word = peek_word();
    return peek(word.size()) == ':' ? std::string_view() : word;
  }
  std::string_view read_word() {
    const std::string_view word = peek_word();
    advance(word.size());
    return word;
  }
  /// Consumes the next word if the table has it.
  template <typename Table>
  auto accept_from(const Table& table) {
    const std::string_view word = peek_keyword();
    const auto* meaning = table.find(word);
    if (meaning) advance(word.size());
    return meaning;
  }

  /// The cursor is on a sigil, which is skipped.
  Name read_name() {
    // Numbers are the commonest tokens of all.
    const char* end = cursor_ + 1;
    uint32_t number = 0;
    for (; is_digit(*end); ++end) number = number * 10 + (*end - '0');
    const auto digits = static_cast<size_t>(end - cursor_ - 1);
    if (digits == 0 || digits > 9 || is_name_character(*end)) return read_name_after(1);
    const Name name{{cursor_ + 1, digits}, number, location()};
    advance_to(end);
    return name;
  }
  bool at_label() const;
  Name read_label();
  /// Without its quotes and escapes. The view lives as long as the scanner.
  std::string_view read_string();
  /// The same into a buffer, for strings that may be long.
  void append_string(std::string& out);
  uint64_t read_unsigned(std::string_view what = "a number");

  /// Passes an opening bracket and all up to its partner.
  void skip_group();
  /// Passes one token, or a whole group.
  void skip_token();
  void skip_line();
  /// Moves on to a place, and says so; or, if that is inside a string or a comment, to what follows it.
  bool skip_to(Location place);

  [[noreturn]] void fail(const std::string& message, const std::string& help = {}) const;
  /// "expected a type, but found ..."
  [[noreturn]] void fail_expected(std::string_view what, const std::string& help = {}) const;
  /// Refuses valid IR: "... is not supported".
  [[noreturn]] void refuse(const std::string& what, const std::string& help = {}) const;
  /// An error that underlines all from `start` to the last token consumed.
  Error error_since(Location start, const std::string& message, const std::string& help = {}) const {
    return Error(message, start, help, previous_end() > start ? previous_end() - start : 0);
  }

 private:
  Location location_of(const char* position) const { return static_cast<Location>(position - text_.data()); }
  /// Looks at 16 bytes at once, as a loop over single ones mispredicts its end.
  static const char* word_end(const char* position) {
    using Bytes [[gnu::vector_size(16)]] = unsigned char;
    for (;; position += sizeof(Bytes)) {
      Bytes bytes;
      std::memcpy(&bytes, position, sizeof bytes);
      const auto in_name =
          ((bytes | 0x20) - 'a' < 26) | (bytes - '0' < 10) | (bytes - '-' < 2) | (bytes == '_') | (bytes == '$');
      const unsigned ends = _mm_movemask_epi8(reinterpret_cast<__m128i>(in_name)) ^ 0xFFFF;
      if (ends) return position + __builtin_ctz(ends);
    }
  }
  void advance_to(const char* position) {
    previous_end_ = position;
    if (*position == ' ') {
      ++position;
    } else if (std::memcmp(position, "\n  ", 3) == 0) {
      position += 3;
    }
    cursor_ = may_start_blank(*position) ? after_blanks(position) : position;
  }
  const char* after_blanks(const char* position) const;
  const char* line_end(const char* position) const;
  const char* after_string(const char* quote) const;
  Name read_name_after(size_t sigil_length);
  [[noreturn]] void fail_expected_token(std::string_view token) const;

  std::string_view text_;
  const char* cursor_;
  const char* previous_end_;
  std::list<std::string> unescaped_;
};

}  // namespace lightir::text
