#include "ir/core/phi_completion.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "ir/core/instructions.hpp"

namespace lightir {

namespace {

bool is_attached(const BasicBlock* block) {
  return block && block->get_parent() && block->get_parent()->get_basic_blocks().contains(block);
}

void complete(PhiInst& phi, const std::vector<BasicBlock*>& predecessors) {
  struct Source {
    Value* value = nullptr;
    int missing_entries = 0;
  };
  absl::flat_hash_map<const BasicBlock*, Source> sources;
  for (const BasicBlock* predecessor : predecessors) ++sources[predecessor].missing_entries;

  Value* undefined = UndefValue::get(phi.get_type());
  const auto entries = phi.get_phi_pairs();
  // An undef from an earlier completion gives way to a value that has been added since.
  for (const auto& [value, block] : entries) {
    const auto source = sources.find(block);
    if (source != sources.end() && value && value != undefined) source->second.value = value;
  }
  phi.remove_all_operands();
  for (const auto& [value, block] : entries) {
    const auto source = sources.find(block);
    if (source == sources.end()) {
      if (is_attached(block)) phi.add_phi_pair_operand(value, block);
    } else if (value && value == source->second.value) {
      if (source->second.missing_entries-- > 0) phi.add_phi_pair_operand(value, block);
    } else if (value && value != undefined) {
      phi.add_phi_pair_operand(value, block);  // It contradicts another entry.
    }
  }
  for (BasicBlock* predecessor : predecessors) {
    Source& source = sources[predecessor];
    if (source.missing_entries-- > 0) phi.add_phi_pair_operand(source.value ? source.value : undefined, predecessor);
  }
}

}  // namespace

std::vector<BasicBlock*> attached_predecessors(const BasicBlock& block) {
  std::vector<BasicBlock*> predecessors;
  for (const Instruction* branch : block.users()) {
    BasicBlock* source = branch->get_parent();
    if (is_attached(source) && source->get_instructions().contains(branch)) predecessors.push_back(source);
  }
  std::ranges::reverse(predecessors);
  return predecessors;
}

void complete_phis(Function& function) {
  for (const BasicBlock& block : function.get_basic_blocks()) {
    if (block.phis().empty()) continue;
    const std::vector<BasicBlock*> predecessors = attached_predecessors(block);
    for (PhiInst& phi : block.phis()) complete(phi, predecessors);
  }
}

}  // namespace lightir
