// Edits of the control-flow graph that keep phis right. A phi has one entry for each edge into its block.
#pragma once

#include "ir/core/module.hpp"

namespace lightir {

/// Moves `first` and all after it to a new block, which follows the old one and is returned. The old one branches to
/// it.
BasicBlock* split_block(Instruction* first);
/// Puts a new block on one edge of a branch or switch.
BasicBlock* split_edge(Instruction* terminator, unsigned successor);
/// Sends all edges from `predecessors` (each named once, none ending in indirectbr) through a new block.
BasicBlock* split_predecessors(BasicBlock* block, ArrayView<BasicBlock*> predecessors);

/// Drops the phi entries of one edge, which the caller removes.
void remove_phi_entries(BasicBlock* block, const BasicBlock* predecessor);
/// Makes the phis of `block` name another predecessor.
void rename_predecessor(BasicBlock* block, const BasicBlock* old_predecessor, BasicBlock* new_predecessor);
/// Replaces a block's terminator by a branch to one of its successors, or by `unreachable` for null.
void keep_only_successor(BasicBlock* block, BasicBlock* successor);
/// Erases the blocks that the entry does not reach. One whose address is taken is emptied instead.
bool remove_unreachable_blocks(Function& function);

}  // namespace lightir
