// Edits and questions about blocks that several passes share.
#pragma once

#include "ir/analysis/patterns.hpp"

namespace lightir {

/// Passes leave a block alone where finding one entry of its phis would take longer than this.
inline constexpr unsigned wide_phi_limit = 256;

inline bool has_phis(const BasicBlock* block) { return block->get_instructions().front().is_phi(); }
inline bool has_wide_phis(const BasicBlock* block, unsigned limit = wide_phi_limit) {
  return has_phis(block) && block->get_instructions().front().get_num_operand() > 2 * limit;
}
inline bool is_only_unreachable(const BasicBlock* block) { return block->first_non_phi()->opcode() == Op::unreachable; }
/// Whether the phis of `block` take the same values from two predecessors.
bool phis_agree(const BasicBlock* block, const BasicBlock* first, const BasicBlock* second);
/// Gives the phis of `block` an entry for a new edge from `predecessor`, with the values that come from `model`.
void copy_phi_entries(BasicBlock* block, const BasicBlock* model, BasicBlock* predecessor);

/// Whether the block's only edge is its successor's only edge, so that the two can become one.
bool can_absorb_successor(const BasicBlock* block);
void absorb_successor(BasicBlock* block);
/// Moves all but the terminator to stand before `position`.
void move_body_before(BasicBlock* block, Instruction* position);

/// The successor that a conditional branch or switch takes on this condition. Null unless that is a ConstantInt.
BasicBlock* successor_taken(const Instruction& terminator, const Value* condition);
/// Whether its weights say that a conditional branch nearly always goes one way.
bool is_biased(const Instruction& branch);

/// For `kept`, which is about to do the work of `other` too: drops what only it promises.
void weaken_to_match(Instruction& kept, const Instruction& other);

}  // namespace lightir
