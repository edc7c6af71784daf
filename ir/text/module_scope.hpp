#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ir/core/module.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/text/metadata_table.hpp"
#include "ir/text/reader.hpp"
#include "ir/text/symbol_table.hpp"
#include "ir/text/target.hpp"

namespace lightir::text {

struct NamedType {
  Name name;
  Location definition = no_location;  // After `type`.
  Location end = no_location;
  Type* type = nullptr;
  unsigned depth = 0;
  bool is_being_read = false;
  bool is_broken = false;
};

struct FunctionAttributes {
  uint32_t flags = 0;
  Features features;
  uint32_t alignment = 0;
};

struct FunctionBody {
  Location start = no_location;  // The opening brace.
  Location end = no_location;    // After the closing one.
  std::vector<Name> parameters;  // With empty text for one that has no name.
  /// The blocks that a `blockaddress` names. Each one's label is its index plus 1.
  std::vector<Name> addressed_blocks;
};

/// What the top level defines. It does not change once initialisers and bodies are read, so threads share it.
struct ModuleScope {
  Module& module;
  Diagnostics& diagnostics;
  ReadOptions options;
  Target target;
  MetadataTable metadata;

  SymbolTable<NamedType> types;
  bool types_are_read = false;
  absl::flat_hash_map<uint32_t, FunctionAttributes> attribute_groups;
  SymbolTable<GlobalValue*> globals;
  std::vector<FunctionBody> bodies;                      // By the function's id.
  absl::flat_hash_map<Location, uint32_t> block_labels;  // By the place of each `blockaddress`.
  std::vector<Location> line_starts;                     // Only where the debug positions are the text's own lines.

  /// That of a metadata node, or 0.
  uint32_t debug_position(uint32_t node) const {
    const std::vector<DebugPosition>& positions = module.debug_info.positions;
    return node < positions.size() && positions[node].file ? node : 0;
  }
  /// That of a place in the text, or 0.
  uint32_t line_position(Location location) const {
    return line_starts.empty() ? 0 : std::ranges::upper_bound(line_starts, location) - line_starts.begin();
  }
};

}  // namespace lightir::text
