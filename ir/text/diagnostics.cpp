#include "ir/text/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "ir/support/format.hpp"
#include "ir/text/characters.hpp"
#include "ir/verify/limits.hpp"

namespace lightir {

namespace {

/// Keeps the first few in the order of the text, each once, however often and in whatever order they come.
void add_message(std::vector<Error>& messages, const Error& message) {
  const auto same_place = std::ranges::equal_range(messages, message.location, {}, &Error::location);
  const auto is_same = [&](const Error& other) { return std::string_view(other.what()) == message.what(); };
  if (std::ranges::any_of(same_place, is_same)) return;
  messages.insert(same_place.end(), message);
  if (messages.size() > limits::errors) messages.pop_back();
}

bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

/// Control characters from the input must not reach a terminal.
std::string printable(std::string_view text, bool keep_newlines = false) {
  std::string result(text);
  for (char& byte : result) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
    if (is_control && byte != '\t' && !(keep_newlines && byte == '\n')) byte = '?';
  }
  return result;
}

/// Blanks as wide as the text, in which a terminal gives the characters of East Asian scripts two columns.
std::string blanks_under(std::string_view text) {
  std::string blanks;
  for (const char byte : text) {
    if (byte == '\t') {
      blanks += byte;
    } else if (!is_continuation_byte(byte)) {
      blanks.append(static_cast<unsigned char>(byte) >= 0xE3 ? 2 : 1, ' ');
    }
  }
  return blanks;
}

}  // namespace

void Diagnostics::report(const Error& error) {
  const std::lock_guard lock(mutex_);
  add_message(errors_, error);
}

void Diagnostics::warn(const Error& warning) {
  const std::lock_guard lock(mutex_);
  add_message(strict_ ? errors_ : warnings_, warning);
}

bool Diagnostics::has_errors() const {
  const std::lock_guard lock(mutex_);
  return !errors_.empty();
}

bool Diagnostics::is_full_before(Location location) const {
  const std::lock_guard lock(mutex_);
  return errors_.size() >= limits::errors && errors_.back().location <= location;
}

void Diagnostics::throw_errors() const {
  const std::lock_guard lock(mutex_);
  if (!errors_.empty()) throw Errors(errors_);
}

std::vector<Error> Diagnostics::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

size_t line_number(std::string_view text, Location location) {
  const std::string_view before = text.substr(0, location);
  size_t line = 1 + std::ranges::count(before, '\n');
  for (size_t at = before.find('\r'); at != std::string_view::npos; at = before.find('\r', at + 1)) {
    line += !text.substr(at).starts_with("\r\n");
  }
  return line;
}

size_t MessageRenderer::line_of(size_t offset) {
  if (offset < counted_offset_) counted_offset_ = 0, counted_line_ = 1;
  counted_line_ += line_number(text_.substr(counted_offset_), offset - counted_offset_) - 1;
  counted_offset_ = offset;
  return counted_line_;
}

std::string MessageRenderer::painted(std::string_view code, std::string_view text) const {
  return colour_ ? formatted("\x1B[{}m{}\x1B[0m", code, text) : std::string(text);
}

std::string MessageRenderer::excerpt(size_t line_start, size_t offset, size_t length) const {
  constexpr size_t context = 120;
  const size_t line_end = std::min(text_.find_first_of("\r\n", offset), text_.size());
  size_t first = offset - std::min(offset - line_start, context);
  size_t last = std::min(line_end, offset + context);
  while (first < offset && is_continuation_byte(text_[first])) ++first;
  while (last > offset && last < line_end && is_continuation_byte(text_[last])) --last;

  const std::string before = (first > line_start ? "..." : "") + printable(text_.substr(first, offset - first));
  const std::string_view rest = text_.substr(offset, last - offset);
  const size_t marked = character_count(rest.substr(0, length ? length : token_length(rest)));
  return formatted("  {}{}{}\n  {}{}\n", before, printable(rest), last < line_end ? "..." : "", blanks_under(before),
                   painted("1;32", "^" + std::string(std::max<size_t>(marked, 1) - 1, '~')));
}

std::string MessageRenderer::render(const Error& message, Severity severity) {
  constexpr std::array labels{"error:", "warning:", "remark:"};
  constexpr std::array colours{"1;31", "1;35", "1;34"};
  std::string place = printable(file_) + ":";
  std::string quoted;
  if (message.location <= text_.size() && !text_.empty()) {
    const std::string_view before = text_.substr(0, message.location);
    size_t line_start = before.find_last_of("\r\n") + 1;
    if (line_start == 0 && before.starts_with(byte_order_mark)) line_start = byte_order_mark.size();
    place += formatted("{}:{}:", line_of(before.size()), character_count(before.substr(line_start)) + 1);
    quoted = excerpt(line_start, before.size(), message.length);
  }
  const auto kind = static_cast<size_t>(severity);
  std::string result = formatted("{} {} {}\n{}", painted("1", place), painted(colours[kind], labels[kind]),
                                 painted("1", printable(message.what(), true)), quoted);
  if (!message.help.empty()) result += formatted("{} {}\n", painted("1;36", "help:"), printable(message.help, true));
  return result;
}

// The distance counts insertions, deletions, replacements and swaps of neighbours.
void Suggestion::consider(std::string_view candidate) {
  constexpr size_t longest = 64;
  const auto size_gap = static_cast<size_t>(std::abs(std::ssize(candidate) - std::ssize(word_)));
  if (candidate.empty() || candidate.size() > longest || size_gap > distance_) return;
  using Row = std::array<size_t, longest + 1>;
  Row older{}, old{}, row{};
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= word_.size(); ++i) {
    older = old;
    old = row;
    row[0] = i;
    for (size_t j = 1; j <= candidate.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (word_[i - 1] != candidate[j - 1])});
      if (i > 1 && j > 1 && word_[i - 1] == candidate[j - 2] && word_[i - 2] == candidate[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  const size_t distance = row[candidate.size()];
  // Ties go to the alphabet, as candidates may come in the order of a hash table.
  const bool is_better = distance < distance_ || (distance == distance_ && (best_.empty() || candidate < best_));
  if (distance > 0 && distance < word_.size() && is_better) best_ = candidate, distance_ = distance;
}

std::string Suggestion::help(std::string_view sigil) const {
  return best_.empty() ? "" : formatted("did you mean '{}{}'?", sigil, best_);
}

}  // namespace lightir
