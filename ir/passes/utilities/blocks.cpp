#include "ir/passes/utilities/blocks.hpp"

#include <algorithm>

#include "ir/core/cfg.hpp"

namespace lightir {

bool phis_agree(const BasicBlock* block, const BasicBlock* first, const BasicBlock* second) {
  for (const PhiInst& phi : block->phis()) {
    if (phi.value_for(first) != phi.value_for(second)) return false;
  }
  return true;
}

void copy_phi_entries(BasicBlock* block, const BasicBlock* model, BasicBlock* predecessor) {
  for (PhiInst& phi : block->phis()) phi.add_phi_pair_operand(phi.value_for(model), predecessor);
}

bool can_absorb_successor(const BasicBlock* block) {
  const BasicBlock* next = jump_target(block);
  if (!next || next == block || !next->has_one_use() || next->address_label()) return false;
  // Its successor's phis would be searched for it, once for each of thousands of arms.
  const BasicBlock* after = jump_target(next);
  return !after || !has_wide_phis(after, 4 * wide_phi_limit);
}

void absorb_successor(BasicBlock* block) {
  BasicBlock* next = jump_target(block);
  for (PhiInst& phi : next->phis()) phi.replace_and_erase(phi.incoming_value(0));
  block->get_terminator()->erase();
  while (Instruction* first = next->get_instructions().first()) {
    block->get_instructions().push_back(next->get_instructions().remove(first));
  }
  const BasicBlock* previous = nullptr;
  for (BasicBlock* successor : block->successors()) {
    if (std::exchange(previous, successor) != successor) rename_predecessor(successor, next, block);
  }
  next->erase();
}

void move_body_before(BasicBlock* block, Instruction* position) {
  while (!block->get_instructions().front().isTerminator()) block->get_instructions().front().move_before(position);
}

BasicBlock* successor_taken(const Instruction& terminator, const Value* condition) {
  if (!condition->is<ConstantInt>()) return nullptr;
  if (terminator.is_br()) return terminator.successor(is_integer(condition, 0));
  for (unsigned i = 1; i < terminator.successor_count(); ++i) {
    if (terminator.get_operand(2 * i) == condition) return terminator.successor(i);
  }
  return terminator.successor(0);
}

bool is_biased(const Instruction& branch) {
  constexpr int64_t ratio = 50;
  const ArrayView<int32_t> weights = branch.numbers();
  return weights.size() == 2 && std::max(weights[0], weights[1]) > ratio * std::min(weights[0], weights[1]);
}

void weaken_to_match(Instruction& kept, const Instruction& other) {
  kept.set_flags(kept.flags() & other.flags());
  if (auto* call = kept.try_as<CallInst>()) {
    call->set_own_attributes(call->own_attributes() & other.as<CallInst>()->own_attributes());
  } else if (kept.is_load() || kept.is_store()) {
    kept.set_alignment(std::min(kept.alignment(), other.alignment()));
    if (kept.alias_tag() != other.alias_tag()) kept.set_alias_tag(0);
  }
}

}  // namespace lightir
