#pragma once

#include <elf.h>

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "codegen/emit/data.hpp"

namespace lightir::x86 {

struct ElfSection {
  Section description;
  uint16_t index;   // In the file.
  uint32_t symbol;  // That stands for its start.
  uint64_t alignment = 1;
  std::string bytes;
  uint64_t reserved = 0;  // The size of one that holds only zeros.
  std::vector<Elf64_Rela> relocations;

  uint64_t size() const { return bytes.size() + reserved; }
  bool is_code() const { return description.flags.find('x') != std::string_view::npos; }
  void append_zeros(uint64_t count) {
    description.kind == Section::zeros ? void(reserved += count) : void(bytes.append(count, '\0'));
  }
  /// Pads it, and gives its size.
  uint64_t align(uint64_t to);
  void relocate(uint64_t offset, uint32_t type, uint32_t target, int64_t addend) {
    relocations.push_back({offset, ELF64_R_INFO(target, type), addend});
  }
  /// Appends a field of 4 or 8 bytes, in which the linker puts the address of a place.
  void append_address(const ElfSection& target, uint64_t offset, unsigned size);
};

/// A relocatable ELF file for x86-64. Symbols are known by the order in which they were added, until it is written.
class ElfFile {
 public:
  /// It has no extended numbering, and each section may bring one of relocations and one for its group.
  static constexpr size_t most_sections = SHN_LORESERVE / 3 - 16;

  explicit ElfFile(std::string_view source_name);

  /// Makes it if it is new. The reference stays valid.
  ElfSection& section(const Section& description);
  /// `symbol` has all but its name.
  uint32_t add_symbol(std::string_view name, Elf64_Sym symbol);
  /// The file, in pieces.
  std::vector<std::string> write() &&;

 private:
  friend class ElfWriter;
  using Key = std::tuple<std::string, std::string_view, Section::Kind, std::string_view>;

  std::deque<ElfSection> sections_;
  std::map<Key, ElfSection*> sections_by_key_;
  ElfSection* last_found_ = nullptr;
  std::vector<Elf64_Sym> symbols_{Elf64_Sym{}};
  std::string symbol_names_ = std::string(1, '\0');
  uint16_t next_index_ = 1;
  /// By name: the index of the group's own section, which must come before those of its members.
  std::map<std::string_view, uint16_t> groups_;
};

}  // namespace lightir::x86
