#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace lightir::text {

/// A fixed map from keywords to their meanings. `slots` is a power of two, well above the number of words.
template <typename Meaning, size_t slots>
class WordTable {
 public:
  struct Entry {
    std::string_view word;
    Meaning meaning{};
  };

  constexpr WordTable() = default;
  constexpr WordTable(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) add(entry.word, entry.meaning);
  }
  constexpr void add(std::string_view word, Meaning meaning) { entries_[slot_of(word)] = {word, meaning}; }
  /// Gives one meaning to each of some words that blanks separate.
  constexpr void add_each(std::string_view words, Meaning meaning) {
    for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
      end = words.find(' ', start);
      add(words.substr(start, end - start), meaning);
    }
  }

  /// Null for a word that is not in the table.
  constexpr const Meaning* find(std::string_view word) const {
    if (word.empty()) return nullptr;
    const Entry& entry = entries_[slot_of(word)];
    return entry.word.empty() ? nullptr : &entry.meaning;
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) {
      if (!entry.word.empty()) visit(entry.word, entry.meaning);
    }
  }

 private:
  // Keywords are too short to repay a call of memcmp.
  static constexpr bool same(std::string_view left, std::string_view right) {
    if (left.size() != right.size()) return false;
    for (size_t i = 0; i < left.size(); ++i) {
      if (left[i] != right[i]) return false;
    }
    return true;
  }
  constexpr size_t slot_of(std::string_view word) const {
    size_t slot = (word.front() * 29U + word[word.size() / 2] * 11U + word.back() * 5U + word.size() * 67) % slots;
    while (!entries_[slot].word.empty() && !same(entries_[slot].word, word)) slot = (slot + 1) % slots;
    return slot;
  }

  std::array<Entry, slots> entries_{};
};

}  // namespace lightir::text
