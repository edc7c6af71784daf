#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "codegen/emit/data.hpp"

namespace lightir::x86 {

/// A buffer of assembly, and the spelling of names, sections and data in it.
class AssemblyText : public DataSink {
 public:
  explicit AssemblyText(const Symbols& symbols) : symbols_(symbols) {}

  template <typename... Pieces>
  void put(const Pieces&... pieces) {
    (put_one(pieces), ...);
  }
  /// Empties the buffer.
  std::string take() { return {start_.get(), std::exchange(next_, start_.get())}; }

  /// Within quotes, with anything that could end them escaped.
  void put_string(std::string_view bytes);
  void put_name(std::string_view name);
  /// A global or a block address.
  void put_symbol(const Constant& symbol);
  /// The label by which this module's own code reaches it.
  void put_near_symbol(const Constant& symbol);
  void put_address_label(const Function& function, uint32_t label);
  void put_reference(const Reference& reference);
  void put_section(const Section& section);
  void put_alignment(uint64_t alignment);
  /// Its binding and visibility.
  void put_linkage(const GlobalValue& global);
  /// All that opens a definition, down to its label.
  void put_definition(const GlobalValue& global, std::string_view type, uint64_t alignment);

  void bytes(std::string_view data, unsigned element_size) override;
  void zeros(uint64_t count) override { put("\t.zero\t", count, '\n'); }
  void reference(const Reference& reference, unsigned size) override;

  const Symbols& symbols() const { return symbols_; }

  /// For the hottest writer: room for `size` bytes, of which `advance_to` keeps those that were written.
  char* reserve(size_t size) {
    if (size > static_cast<size_t>(end_ - next_)) grow(size);
    return next_;
  }
  void advance_to(char* next) { next_ = next; }

 private:
  void put_one(std::string_view text) {
    next_ = static_cast<char*>(mempcpy(reserve(text.size()), text.data(), text.size()));
  }
  void put_one(char c) {
    *reserve(1) = c;
    ++next_;
  }
  template <std::integral Integer>
  void put_one(Integer number) {
    char* at = reserve(24);
    next_ = std::to_chars(at, at + 24, number).ptr;
  }
  void grow(size_t size);

  const Symbols& symbols_;
  std::unique_ptr<char[]> start_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// A function with its constant pool and jump tables. `index` tells its labels from those of others.
void print_function(AssemblyText& text, const MachineFunction& machine, size_t index, int level);

}  // namespace lightir::x86
