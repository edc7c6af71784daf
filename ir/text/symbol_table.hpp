#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "ir/text/diagnostics.hpp"
#include "ir/text/scanner.hpp"

namespace lightir::text {

/// Quick on the short strings that names are.
struct NameHash {
  size_t operator()(std::string_view name) const {
    uint64_t hash = name.size();
    const auto mix = [&](size_t offset, auto word) {
      std::memcpy(&word, name.data() + offset, sizeof word);
      const __uint128_t product = __uint128_t{hash ^ word} * 0x9E3779B97F4A7C15;
      hash = static_cast<uint64_t>(product ^ product >> 64);
    };
    if (name.size() >= 8) {
      for (size_t offset = 0; offset + 8 < name.size(); offset += 8) mix(offset, uint64_t{});
      mix(name.size() - 8, uint64_t{});
    } else if (name.size() >= 4) {
      mix(0, uint32_t{});
      mix(name.size() - 4, uint32_t{});
    } else {
      for (size_t offset = 0; offset < name.size(); ++offset) mix(offset, uint8_t{});
    }
    return hash;
  }
};

/// `%1` and `%"1"` are different names.
template <typename T>
class SymbolTable {
 public:
  /// Null for a name that is not there.
  T* find(const Name& name) { return name.is_number() ? find_in(numbered_, name.number) : find_in(named_, name.text); }
  T& operator[](const Name& name) { return name.is_number() ? numbered_[name.number] : named_[name.text]; }
  void reserve(size_t count) { named_.reserve(count); }
  void clear() {
    named_.clear();
    numbered_.clear();
  }
  std::string suggest(const Name& misspelt, std::string_view sigil) const {
    Suggestion suggestion(misspelt.text);
    for (const auto& entry : named_) suggestion.consider(entry.first);
    return suggestion.help(sigil);
  }
  const auto& named() const { return named_; }

 private:
  template <typename Map, typename Key>
  static T* find_in(Map& map, Key key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
  }

  absl::flat_hash_map<std::string_view, T, NameHash> named_;
  absl::flat_hash_map<uint32_t, T> numbered_;
};

}  // namespace lightir::text
