#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "codegen/encode/elf_file.hpp"

namespace lightir::x86 {

struct Place {
  ElfSection* section = nullptr;  // Null for what lies in no section of this file.
  uint64_t offset = 0;
};

/// Where each global and block address of an object lies, and the relocations that refer to them.
class ObjectSymbols {
 public:
  ObjectSymbols(const Symbols& names, ElfFile& file, uint32_t global_count)
      : names_(names), file_(file), entries_(global_count) {}

  void define(const GlobalValue& global, Place place, uint64_t size);
  void define_common(const GlobalVariable& variable, uint64_t size);
  /// Once all else is defined.
  void define_alias(const GlobalAlias& alias);
  void define_label(const Function& function, uint32_t label, Place place) { labels_[{&function, label}] = place; }

  // These come after all definitions. Each fills in a field, or leaves a relocation for it.
  void refer_from_code(Place field, uint32_t type, const Constant& symbol, int64_t addend);
  void refer_from_data(Place field, unsigned size, const Reference& reference, Location location);
  void refer_to_place(Place field, uint32_t type, Place target, int64_t addend);
  void refer_to_library(Place field, uint32_t type, std::string_view name, int64_t addend);

 private:
  struct Entry {
    Place place;
    uint64_t size = 0;
    uint32_t symbol = 0;  // 0 until it has one.
    uint8_t type = STT_NOTYPE;
  };

  Place place_of(const Constant& symbol) const;
  uint32_t symbol_of(const GlobalValue& global);
  uint32_t add_symbol(const GlobalValue& global, Elf64_Sym symbol);
  void refer(Place field, uint32_t type, const Constant& symbol, int64_t addend, bool is_final);

  const Symbols& names_;
  ElfFile& file_;
  std::vector<Entry> entries_;                                      // By id.
  absl::flat_hash_map<std::string_view, uint32_t> shared_symbols_;  // Those that are not local, by name.
  absl::flat_hash_map<std::pair<const Function*, uint32_t>, Place> labels_;
};

}  // namespace lightir::x86
