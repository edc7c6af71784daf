#include "ir/core/cfg.hpp"

#include <absl/container/flat_hash_set.h>

#include "ir/core/inserter.hpp"

namespace lightir {

namespace {

void end_with_branch(BasicBlock* block, BasicBlock* target, const Instruction& origin) {
  Inserter(block).branch(target)->copy_location(origin);
}

/// Moves the entries for the edges that now enter `middle` out of `phi`, and gives it one for `middle` itself.
void split_phi(PhiInst& phi, BasicBlock* middle, const absl::flat_hash_set<const BasicBlock*>& moved) {
  PhiInst* merged = Inserter(middle).phi(phi.get_type(), moved.size());
  bool all_same = true;
  for (unsigned i = phi.incoming_count(); i-- > 0;) {
    if (!moved.contains(phi.incoming_block(i))) continue;
    merged->add_phi_pair_operand(phi.incoming_value(i), phi.incoming_block(i));
    all_same = all_same && phi.incoming_value(i) == merged->incoming_value(0);
    phi.remove_incoming(i);
  }
  phi.add_phi_pair_operand(merged, middle);
  if (all_same)
    merged->replace_and_erase(merged->incoming_count() ? merged->incoming_value(0) : UndefValue::get(phi.get_type()));
}

std::vector<bool> find_reachable(const Function& function, size_t& count) {
  std::vector<bool> reached(function.block_count());
  std::vector<BasicBlock*> found{function.get_entry_block()};
  found.reserve(function.get_num_basic_blocks());
  reached[found[0]->id()] = true;
  for (count = 0; count < found.size(); ++count) {
    for (BasicBlock* successor : found[count]->successors()) {
      if (!reached[successor->id()]) found.push_back(successor);
      reached[successor->id()] = true;
    }
  }
  return reached;
}

}  // namespace

BasicBlock* split_block(Instruction* first) {
  BasicBlock* head = first->get_parent();
  BasicBlock* tail = BasicBlock::create(*head->get_parent(), head->next());
  while (Instruction* next = first->next()) tail->get_instructions().push_back(head->get_instructions().remove(next));
  tail->add_instr_begin(head->get_instructions().remove(first));
  for (BasicBlock* successor : tail->successors()) rename_predecessor(successor, head, tail);
  end_with_branch(head, tail, *first);
  return tail;
}

BasicBlock* split_edge(Instruction* terminator, unsigned successor) {
  BasicBlock* source = terminator->get_parent();
  BasicBlock* target = terminator->successor(successor);
  BasicBlock* middle = BasicBlock::create(*source->get_parent(), source->next());
  terminator->set_successor(successor, middle);
  end_with_branch(middle, target, *terminator);
  for (PhiInst& phi : target->phis()) phi.set_incoming_block(phi.index_of(source), middle);
  return middle;
}

BasicBlock* split_predecessors(BasicBlock* block, ArrayView<BasicBlock*> predecessors) {
  BasicBlock* middle = BasicBlock::create(*block->get_parent(), block);
  const absl::flat_hash_set<const BasicBlock*> moved(predecessors.begin(), predecessors.end());
  for (Operand& edge : block->uses()) {
    if (moved.contains(edge.user()->get_parent())) edge.set(middle);
  }
  end_with_branch(middle, block, *block->first_non_phi());
  for (PhiInst& phi : block->phis()) split_phi(phi, middle, moved);
  return middle;
}

void remove_phi_entries(BasicBlock* block, const BasicBlock* predecessor) {
  for (PhiInst& phi : block->phis()) {
    if (const int index = phi.index_of(predecessor); index >= 0) phi.remove_incoming(index);
  }
}

void rename_predecessor(BasicBlock* block, const BasicBlock* old_predecessor, BasicBlock* new_predecessor) {
  for (PhiInst& phi : block->phis()) {
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      if (phi.incoming_block(i) == old_predecessor) phi.set_incoming_block(i, new_predecessor);
    }
  }
}

void keep_only_successor(BasicBlock* block, BasicBlock* successor) {
  bool kept = false;
  for (BasicBlock* target : block->successors()) {
    if (target != successor || std::exchange(kept, true)) remove_phi_entries(target, block);
  }
  Instruction* terminator = block->get_terminator();
  Inserter inserter(terminator);
  successor ? inserter.branch(successor) : inserter.unreachable();
  terminator->erase();
}

bool remove_unreachable_blocks(Function& function) {
  size_t count = 0;
  const std::vector<bool> reached = find_reachable(function, count);
  if (count == function.get_num_basic_blocks()) return false;

  bool changed = false;
  for (BasicBlock& block : function.get_basic_blocks().erasable()) {
    if (reached[block.id()]) {
      for (PhiInst& phi : block.phis()) {
        for (unsigned i = phi.incoming_count(); i-- > 0;) {
          if (!reached[phi.incoming_block(i)->id()]) phi.remove_incoming(i);
        }
      }
    } else if (!block.address_label()) {
      block.erase();
      changed = true;
    } else if (block.get_instructions().front().opcode() != Op::unreachable) {
      block.destroy();
      Inserter(&block).unreachable();
      changed = true;
    }
  }
  return changed;
}

}  // namespace lightir
