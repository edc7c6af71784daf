#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <vector>

#include "ir/core/module.hpp"

namespace lightir::text {

/// Names for the values of one scope that have none, or that share theirs with an earlier one.
class PrintedNames {
 public:
  PrintedNames() = default;
  explicit PrintedNames(const Function& function);
  /// `globals` are in the order of printing. An unnamed one gets a number.
  explicit PrintedNames(const std::vector<const GlobalValue*>& globals);

  /// Null for a value that keeps its own name.
  const std::string* find(const Value& value) const {
    const auto found = given_.find(&value);
    return found == given_.end() ? nullptr : &found->second;
  }
  /// Whether a global is only a second declaration of the same symbol.
  bool is_repeated(const GlobalValue& global) const { return repeated_.contains(&global); }

 private:
  void add_suffix(const Value& value);

  absl::flat_hash_set<std::string> taken_;
  absl::flat_hash_map<const Value*, std::string> given_;
  absl::flat_hash_set<const GlobalValue*> repeated_;
  unsigned next_suffix_ = 1;
};

/// Calls `visit` for each argument, block and instruction that needs a name, in the order of the text.
template <typename Visit>
void for_each_local(const Function& function, Visit visit) {
  for (Argument& argument : function.get_args()) visit(argument);
  for (BasicBlock& block : function.get_basic_blocks()) {
    visit(block);
    for (Instruction& instruction : block.get_instructions()) {
      if (!instruction.is_void()) visit(instruction);
    }
  }
}

}  // namespace lightir::text
