#include "ir/text/scanner.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "ir/core/names.hpp"
#include "ir/support/format.hpp"

namespace lightir::text {

namespace {

/// For a character that an input method or a word processor put in place of an ASCII one.
std::string help_for_foreign_character(std::string_view character) {
  if (character.size() == 3 && (character.starts_with("\xEF\xBC") || character.starts_with("\xEF\xBD"))) {
    const int ascii = ((character[1] & 1) << 6 | (character[2] & 0x3F)) + ' ';
    if (ascii < 127) return formatted("'{}' is a full-width character; type the ASCII '{:c}'", character, ascii);
  }
  if (character == "\u3000" || character == "\u00A0") return "this is a Unicode space; replace it with an ASCII one";
  if (character == "\u201C" || character == "\u201D") return "type the straight ASCII quote, \"";
  return "outside comments and strings only ASCII may stand; put such a name in quotes, as in %\"name\"";
}

/// One bit for each of the next 16 bytes that is `byte`.
unsigned matches(const char* position, char byte) {
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(position));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

char closing_bracket(char opening) { return opening == '(' ? ')' : static_cast<char>(opening + 2); }

}  // namespace

std::string Name::spelled(char sigil) const {
  return sigil + (is_number() ? std::string(text) : quoted_if_needed(text));
}

// As in LLVM, a carriage return alone ends a line too.
const char* Scanner::line_end(const char* position) const {
  const char* end = text_.data() + text_.size();
  for (; position < end; position += sizeof(__m128i)) {
    if (const unsigned found = matches(position, '\n') | matches(position, '\r'))
      return position + __builtin_ctz(found);
  }
  return end;
}

const char* Scanner::after_blanks(const char* position) const {
  while (may_start_blank(*position)) {
    if (*position == ' ') {
      // clang pads labels to a column.
      position += __builtin_ctz(~matches(position, ' '));
    } else if (*position == ';') {
      position = line_end(position);
    } else if (*position != '/') {
      ++position;
    } else if (position[1] == '*') {
      const size_t close = text_.find("*/", location_of(position) + 2);
      if (close == std::string_view::npos) throw Error("this comment is never closed", location_of(position), {}, 2);
      position = text_.data() + close + 2;
    } else {
      break;
    }
  }
  return position;
}

const char* Scanner::after_string(const char* quote) const {
  const size_t close = text_.find('"', location_of(quote) + 1);
  if (close == std::string_view::npos) {
    throw Error("this string is never closed", location_of(quote), "a quote inside a string is written \\22", 1);
  }
  return text_.data() + close + 1;
}

void Scanner::append_string(std::string& out) {
  if (peek() != '"') fail_expected("a string in double quotes");
  const char* end = after_string(cursor_);
  for (const char* next = cursor_ + 1; next < end - 1; ++next) {
    if (*next == '\\' && hex_value(next[1]) >= 0 && hex_value(next[2]) >= 0) {
      out += static_cast<char>(hex_value(next[1]) * 16 + hex_value(next[2]));
      next += 2;
    } else {
      out += *next;
      next += *next == '\\' && next[1] == '\\';
    }
  }
  advance_to(end);
}

std::string_view Scanner::read_string() {
  if (peek() == '"') {
    const std::string_view inside(cursor_ + 1, after_string(cursor_) - 1);
    if (inside.find('\\') == std::string_view::npos) {
      advance(inside.size() + 2);
      return inside;
    }
  }
  append_string(unescaped_.emplace_back());
  return unescaped_.back();
}

Name Scanner::read_name_after(size_t sigil_length) {
  Name name{.location = location()};
  const char* start = cursor_ + sigil_length;
  if (*start == '"') {
    cursor_ = start;
    name.text = read_string();
    if (name.text.find('\0') != std::string_view::npos) throw Error("a name cannot hold a zero byte", name.location);
    if (name.text.empty()) throw Error("a name cannot be empty", name.location);
    return name;
  }
  name.text = {start, word_end(start)};
  if (name.text.empty()) {
    previous_end_ = cursor_ = start;
    fail_expected(formatted("a name right after '{}'", start[-1]));
  }
  if (is_digit(*start) && std::ranges::all_of(name.text, is_digit)) {
    const auto [end, status] = std::from_chars(start, start + name.text.size(), name.number);
    if (status != std::errc() || !name.is_number()) fail("this number is too large to name a value");
  }
  advance_to(start + name.text.size());
  return name;
}

bool Scanner::at_label() const {
  const char* end = peek() == '"' ? after_string(cursor_) : word_end(cursor_);
  return end != cursor_ && *end == ':';
}

Name Scanner::read_label() {
  const Name name = read_name_after(0);
  advance(1);
  return name;
}

uint64_t Scanner::read_unsigned(std::string_view what) {
  if (!is_digit(peek())) fail_expected(what);
  uint64_t value = 0;
  const char* end = cursor_;
  for (; is_digit(*end); ++end) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, *end - '0', &value)) {
      fail("this number does not fit in 64 bits");
    }
  }
  advance_to(end);
  return value;
}

// Brackets of other kinds need no counting, so strcspn can pass over nearly everything.
void Scanner::skip_group() {
  const char opening = peek(), closing = closing_bracket(opening);
  const std::array<char, 6> stops{opening, closing, '"', ';', '/', '\0'};
  const char* next = cursor_ + 1;
  for (size_t depth = 1; depth > 0;) {
    next += std::strcspn(next, stops.data());
    if (*next == '"') {
      next = after_string(next);
    } else if (*next == ';' || (*next == '/' && next[1] == '*')) {
      next = after_blanks(next);
    } else if (location_of(next) >= text_.size()) {
      fail(formatted("this '{}' is never closed", opening),
           formatted("add the missing '{}', or check whether the file was cut short", closing));
    } else {
      depth += (*next == opening) - (*next == closing);
      ++next;
    }
  }
  advance_to(next);
}

void Scanner::skip_token() {
  const char first = peek();
  if (first == '(' || first == '[' || first == '{') return skip_group();
  const char* start = cursor_ + (first == '%' || first == '@' || first == '!' || first == '#' || first == '$');
  advance_to(*start == '"' ? after_string(start) : std::max(word_end(start), cursor_ + 1));
}

void Scanner::skip_line() { advance_to(line_end(cursor_)); }

bool Scanner::skip_to(Location place) {
  const char *next = cursor_, *goal = text_.data() + place;
  while (next < goal) {
    next = std::find_if(next, goal, [](char byte) { return byte == '"' || byte == ';' || byte == '/'; });
    if (next < goal) next = *next == '"' ? after_string(next) : std::max(after_blanks(next), next + 1);
  }
  advance_to(next);
  return next == goal;
}

void Scanner::fail(const std::string& message, const std::string& help) const {
  throw Error(message, std::min<Location>(location(), text_.size()), help);
}

void Scanner::refuse(const std::string& what, const std::string& help) const { fail(what + " is not supported", help); }

void Scanner::fail_expected(std::string_view what, const std::string& help) const {
  constexpr size_t longest_quoted = 40;
  if (at_end()) {
    throw Error(formatted("expected {}, but the file ends", what), std::min<Location>(previous_end(), text_.size()),
                "check whether the file was cut short");
  }
  const std::string_view rest = text_.substr(location(), longest_quoted);
  const std::string_view token = rest.substr(0, token_length(rest));
  if (peek() == '\0') fail(formatted("expected {}, but found a zero byte", what));
  const std::string message = formatted("expected {}, but found '{}'", what, token);
  if (peek() < 0) fail(message, help_for_foreign_character(token));
  if (rest.starts_with("//") || rest.starts_with("# ")) fail(message, "a comment starts with ';'");
  // What is missing at the end of a line is shown there, and not at the innocent line that follows.
  if (std::find(previous_end_, cursor_, '\n') != cursor_ && what.starts_with('\'')) {
    throw Error(formatted("expected {} at the end of this line", what), previous_end(), help);
  }
  fail(message, help);
}

void Scanner::fail_expected_token(std::string_view token) const { fail_expected(formatted("'{}'", token)); }

}  // namespace lightir::text
