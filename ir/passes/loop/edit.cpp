#include "ir/passes/loop/edit.hpp"

#include <algorithm>

#include "ir/core/cfg.hpp"

namespace lightir {

bool LoopEditor::close(const Loop& loop) {
  const std::vector<BasicBlock*> exits = exit_blocks(loop);
  if (!std::ranges::all_of(exits, [&](const BasicBlock* exit) { return is_dedicated_exit(exit, loop); })) return false;
  for (BasicBlock* block : loop.blocks) {
    for (Instruction& instruction : block->get_instructions()) close_value(instruction, loop, exits);
  }
  return true;
}

void LoopEditor::close_value(Instruction& value, const Loop& loop, ArrayView<BasicBlock*> exits) {
  std::vector<Operand*> escaping;
  for (Operand& use : value.uses()) {
    if (!loop.contains(block_of_use(use))) escaping.push_back(&use);
  }
  if (escaping.empty()) return;

  std::vector<PhiInst*> phis;
  updater_.reset(value.get_type());
  for (BasicBlock* exit : exits) {
    if (!dominators_.dominates(value.get_parent(), exit)) continue;
    phis.push_back(Inserter(exit).phi(value.get_type()));
    for (BasicBlock* source : exit->predecessors()) phis.back()->add_phi_pair_operand(&value, source);
    updater_.define(exit, phis.back());
  }
  for (Operand* use : escaping) {
    const BasicBlock* block = block_of_use(*use);
    const auto nearest = std::ranges::find_if(phis, [&](const PhiInst* phi) {
      return phis.size() == 1 || phi->get_parent() == block ||
             (dominators_.is_reachable(block) && dominators_.dominates(phi->get_parent(), block));
    });
    nearest != phis.end() ? use->set(*nearest) : updater_.rewrite(*use);
  }
  for (PhiInst* phi : phis) {
    if (!phi->has_uses()) phi->erase();
  }
}

void LoopEditor::copy_body(const Loop& loop, ArrayView<Value*> phi_values, BasicBlock* position) {
  copies_.clear();
  if (!phi_values.empty()) {
    Value* const* value = phi_values.begin();
    for (const PhiInst& phi : loop.header->phis()) copies_.set(&phi, *value++);
  }
  clone_blocks(loop.blocks, copies_, position);
}

void LoopEditor::connect_exits(const Loop& loop) {
  for (BasicBlock* exit : exit_blocks(loop)) {
    for (PhiInst& phi : exit->phis()) {
      for (unsigned i = phi.incoming_count(); i-- > 0;) {
        BasicBlock* source = phi.incoming_block(i);
        if (loop.contains(source)) phi.add_phi_pair_operand(copies_[phi.incoming_value(i)], copies_[source]);
      }
    }
  }
}

std::vector<Value*> LoopEditor::next_values(const Loop& loop) const {
  std::vector<Value*> values;
  for (const PhiInst& phi : loop.header->phis()) values.push_back(copies_[latch_value(phi, loop)]);
  return values;
}

Instruction* LoopEditor::version(const Loop& loop, Value* condition) {
  BasicBlock* chooser = loop.preheader();
  copy_body(loop, {}, loop.blocks.back()->next());
  connect_exits(loop);
  Instruction* branch = reopen(chooser).branch(condition, loop.header, copies_[loop.header]);
  split_edge(branch, 1);
  split_edge(branch, 0);
  return branch;
}

LoopPrefix::LoopPrefix(const Loop& loop)
    : loop_(loop), entry_(loop.preheader()), resumption_(BasicBlock::create(*entry_->get_parent(), loop.header)) {
  Inserter inserter(resumption_);
  inserter.insert(entry_->get_instructions().remove(entry_->get_terminator()));
  for (PhiInst& phi : loop.header->phis()) {
    const unsigned index = entry_index(phi, loop);
    starts_.push_back(phi.incoming_value(index));
    merges_.push_back(inserter.phi(phi.get_type()));
    phi.set_incoming_value(index, merges_.back());
    phi.set_incoming_block(index, resumption_);
  }
}

void LoopPrefix::resume_from(BasicBlock* source, ArrayView<Value*> values) {
  for (size_t i = 0; i < merges_.size(); ++i) merges_[i]->add_phi_pair_operand(values[i], source);
}

void LoopPrefix::finish_or_resume(Inserter& inserter, Value* finished, ArrayView<Value*> values,
                                  const std::function<Value*(Value*)>& last) {
  const BasicBlock* latch = loop_.latch();
  const Instruction* branch = latch->get_terminator();
  BasicBlock* exit = branch->successor(branch->successor(0) == loop_.header);
  for (PhiInst& phi : exit->phis()) {
    Value* value = phi.value_for(latch);
    phi.add_phi_pair_operand(loop_.is_invariant(value) ? value : last(value), inserter.block());
  }
  resume_from(inserter.block(), values);
  inserter.branch(finished, exit, resumption_);
}

PhiInst* add_counter(BasicBlock* header, BasicBlock* preheader) {
  PhiInst* counter = Inserter(header).phi(header->get_module()->get_int64_type());
  counter->add_phi_pair_operand(Constant::zero(counter->get_type()), preheader);
  return counter;
}

void count_up_to(Inserter& inserter, PhiInst* counter, Value* total, BasicBlock* exit, int64_t step) {
  Value* next = inserter.binary_with(Op::add, counter, step, Instruction::no_signed_wrap);
  counter->add_phi_pair_operand(next, inserter.block());
  inserter.branch(inserter.compare(Predicate::slt, next, total), counter->get_parent(), exit);
}

void make_conditional(Instruction* first, Instruction* last, Value* condition) {
  BasicBlock* head = first->get_parent();
  BasicBlock* arm = split_block(first);
  BasicBlock* tail = split_block(last->next());
  reopen(head).branch(condition, arm, tail);
}

Inserter reopen(BasicBlock* block) {
  Inserter inserter(block->get_terminator());
  block->get_terminator()->erase();
  inserter.move_to_end(block);
  return inserter;
}

}  // namespace lightir
