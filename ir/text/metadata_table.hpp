#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "ir/core/module.hpp"
#include "ir/support/scheduler.hpp"
#include "ir/text/outline.hpp"

namespace lightir::text {

/// The numbered metadata nodes of a file. Only the few kinds that lightc uses are ever looked into, and one of those
/// that has an unknown shape is passed over: dropping metadata is always safe.
class MetadataTable {
 public:
  MetadataTable(std::string_view text, std::vector<MetadataNode> nodes);

  /// The place of `!number` among the nodes, from 1, or 0 where it is not defined. For a location or a subprogram
  /// that is its index among the module's debug positions too.
  uint32_t find(uint32_t number) const {
    if (number < dense_.size()) return dense_[number];
    const auto found = sparse_.find(number);
    return found == sparse_.end() ? 0 : found->second;
  }

  /// Fills Module::debug_info, if the nodes describe any source file.
  void read_debug_info(Module& module, const Scheduler& scheduler) const;
  /// Fills Module::alias_tags and alias_types.
  void read_alias_tags(Module& module);
  uint32_t alias_tag(uint32_t node) const { return node < alias_tags_.size() ? alias_tags_[node] : 0; }
  /// Empty unless the node gives "branch_weights".
  std::vector<int32_t> branch_weights(uint32_t node) const;

 private:
  friend class AliasTreeReader;
  Location contents(uint32_t node) const { return nodes_[node - 1].contents; }
  bool starts_with(uint32_t node, std::string_view prefix) const {
    return text_.substr(contents(node)).starts_with(prefix);
  }

  std::string_view text_;
  std::vector<MetadataNode> nodes_;
  std::vector<uint32_t> dense_;
  absl::flat_hash_map<uint32_t, uint32_t> sparse_;
  std::vector<uint32_t> alias_tags_;
};

}  // namespace lightir::text
