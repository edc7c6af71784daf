// The first phase of reading: finding where each top-level entity starts, without looking inside it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/support/error.hpp"

namespace lightir::text {

struct Entity {
  Location start;
  Location end;                 // Where the next entity starts.
  Location body = no_location;  // The opening brace of a definition.
};

struct MetadataNode {
  uint32_t number;
  Location contents;  // After `=` and any `distinct`.
};

/// Each list is in the order of the text.
struct Outline {
  std::vector<Entity> directives;  // `target`, `source_filename` and `module asm`.
  std::vector<Entity> types;
  std::vector<Entity> attribute_groups;
  std::vector<Entity> globals;  // Variables, aliases and functions.
  std::vector<MetadataNode> metadata;
};

/// Throws an Error for a file that is no LLVM text, or whose brackets do not match.
Outline split_entities(std::string_view text);

}  // namespace lightir::text
