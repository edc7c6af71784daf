#include "codegen/select/prepare.hpp"

#include <absl/container/flat_hash_map.h>

#include "ir/analysis/patterns.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"

namespace lightir::x86 {

namespace {

/// Finding a thread-local variable can take a call, so it must be an instruction of its own.
void expose_thread_locals(Instruction& instruction) {
  if (instruction.intrinsic() == Intrinsic::threadlocal_address) return;
  for (Operand& operand : instruction.operand_slots()) {
    const auto* address = operand.get()->try_as<ConstantAddress>();
    GlobalValue* global = address ? address->base() : operand.get()->try_as<GlobalValue>();
    if (!global || global->thread_local_mode == ThreadLocal::no) continue;
    Inserter inserter(instruction.is_phi()
                          ? instruction.as<PhiInst>()->incoming_block(operand.index() / 2)->get_terminator()
                          : &instruction);
    Value* start = inserter.call(Intrinsic::threadlocal_address, global->get_type(), {global});
    operand.set(inserter.offset_address(start, address ? address->offset() : 0));
  }
}

/// Moves on an edge need a block there, to which the target's label then moves. That works for one jump to a label,
/// which is all that clang makes. Any other jump compares the address and branches.
void claim_indirect_targets(Instruction* jump, absl::flat_hash_map<const BasicBlock*, const Instruction*>& claims) {
  for (unsigned i = jump->successor_count(); i-- > 0;) {
    BasicBlock* target = jump->successor(i);
    if (!target->address_label() || claims.try_emplace(target, jump).first->second == jump) continue;
    BasicBlock* head = jump->get_parent();
    BasicBlock* rest = split_block(jump);
    Instruction* onward = head->get_terminator();
    Inserter inserter(onward);
    Value* label = BlockAddress::get(head->get_parent(), target->address_label());
    inserter.branch(inserter.compare(Predicate::eq, jump->get_operand(0), label), target, rest);
    onward->erase();
    for (PhiInst& phi : target->phis()) phi.set_incoming_block(phi.index_of(rest), head);
    jump->remove_operand(i + 1);
  }
}

/// Moves the instructions that only `user` needs, and that are free of memory, from `block` to just before it.
void sink_operands(Instruction* user, const BasicBlock* block, unsigned depth) {
  for (Value* operand : user->get_operands()) {
    auto* source = operand->try_as<Instruction>();
    if (!source || source->get_parent() != block || !source->has_one_use()) continue;
    if (source->opcode() < Op::add || source->opcode() > Op::getelementptr) continue;
    source->move_before(user);
    if (depth > 0) sink_operands(source, block, depth - 1);
  }
}

/// br (a and b), T, F  ->  br a, (br b, T, F), F. Two fused compares and jumps cost less than computing the flags.
bool split_junction(BranchInst& branch) {
  BasicBlock* block = branch.get_parent();
  const Junction junction = as_junction(branch.get_condition());
  if (!junction || !is_defined_in(branch.get_condition(), block) || !branch.get_condition()->has_one_use() ||
      branch.successor(0) == branch.successor(1)) {
    return false;
  }
  const unsigned onward = junction.is_and ? 0 : 1;
  BasicBlock* shared = branch.successor(1 - onward);
  constexpr unsigned most_phi_entries = 256;  // Their entries are searched.
  if (!shared->phis().empty() && (*shared->phis().begin()).incoming_count() > most_phi_entries) return false;

  BasicBlock* second = BasicBlock::create(*block->get_parent(), block->next());
  Instruction* second_branch = Inserter(second).insert(branch.clone(*block->get_parent()));
  second_branch->set_operand(0, junction.second);
  rename_predecessor(branch.successor(onward), block, second);
  for (PhiInst& phi : shared->phis()) phi.add_phi_pair_operand(phi.value_for(block), second);
  branch.set_successor(onward, second);
  auto* combined = branch.get_condition()->as<Instruction>();
  branch.set_operand(0, junction.first);
  combined->erase();
  sink_operands(second_branch, block, 6);
  return true;
}

/// Gives each edge into a block that only returns a `ret` of its own. That shows tail calls, puts each result
/// straight into its register, and lets a quick path leave without a frame. The frame shares epilogues again.
void duplicate_return(BasicBlock& block) {
  if (!block.has_uses() || block.has_one_use() || block.address_label()) return;
  Instruction* ret = block.get_terminator();
  for (const Instruction* other = block.first_non_phi(); other != ret; other = other->next()) {
    if (other->intrinsic() != Intrinsic::lifetime_end) return;
  }
  Function& function = *block.get_parent();
  absl::flat_hash_map<const BasicBlock*, Instruction*> copies;
  std::vector<Instruction*> replaced_jumps;
  for (Operand& edge : block.uses()) {
    BasicBlock* source = edge.user()->get_parent();
    Instruction*& copy = copies[source];
    if (edge.user()->get_num_operand() == 1) {
      copy = Inserter(edge.user()).insert(ret->clone(function));
      replaced_jumps.push_back(edge.user());
      continue;
    }
    if (!copy) copy = Inserter(BasicBlock::create(function, &block)).insert(ret->clone(function));
    edge.set(copy->get_parent());
  }
  for (unsigned i = 0; i < ret->get_num_operand(); ++i) {
    const auto* phi = ret->get_operand(i)->try_as<PhiInst>();
    if (!phi || phi->get_parent() != &block) continue;
    for (unsigned j = 0; j < phi->incoming_count(); ++j)
      copies[phi->incoming_block(j)]->set_operand(i, phi->incoming_value(j));
  }
  for (Instruction* jump : replaced_jumps) jump->erase();
  block.erase();
}

/// Moves `next = old + step`, which a phi takes, down to its first use in its block. The old value may be dead by
/// then, and both can share a register.
void delay_step(Instruction* next) {
  BasicBlock* block = next->get_parent();
  if (!(next->is_add() || next->is_gep()) || next->get_num_operand() != 2 || next->get_operand(0)->has_one_use() ||
      is_defined_in(next->get_operand(1), block)) {
    return;
  }
  Instruction* terminator = block->get_terminator();
  Instruction* position = next->next();
  for (unsigned budget = 200; position != terminator && budget > 0; --budget) {
    Instruction* following = position->next();
    if (std::ranges::count(position->get_operands(), next)) {
      const bool only_decides =
          position->is_cmp() && position->has_one_use() && *position->users().begin() == terminator;
      if (!only_decides || following == terminator) break;
      position->move_before(terminator);
    }
    position = following;
  }
  next->move_before(position);
}

void improve_for_machine(Function& function) {
  share_allocas(function);
  std::vector<bool> is_delayed(function.value_count());
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const PhiInst& phi : block.phis()) {
      for (Value* input : phi.get_operands()) {
        if (!input->is<Instruction>() || is_delayed[input->id()]) continue;
        is_delayed[input->id()] = true;
        delay_step(input->as<Instruction>());
      }
    }
  }
  for (BasicBlock& block : function.get_basic_blocks()) {
    auto* branch = block.get_terminator()->try_as<BranchInst>();
    while (branch && branch->is_cond_br() && split_junction(*branch)) {
    }
  }
  for (BasicBlock& block : function.get_basic_blocks().erasable()) {
    if (block.get_terminator()->is_ret()) duplicate_return(block);
  }
}

}  // namespace

void prepare_for_selection(Function& function, const Symbols& symbols, int level) {
  std::vector<Instruction*> multiway;
  for (BasicBlock& block : function.get_basic_blocks()) {
    if (symbols.has_thread_locals()) {
      for (Instruction& instruction : block.get_instructions()) expose_thread_locals(instruction);
    }
    Instruction* terminator = block.get_terminator();
    if (terminator->opcode() == Op::switch_ || terminator->opcode() == Op::indirectbr) multiway.push_back(terminator);
  }
  absl::flat_hash_map<const BasicBlock*, const Instruction*> claims;
  for (Instruction* terminator : multiway) {
    terminator->is<SwitchInst>() ? lower_switch(*terminator->as<SwitchInst>())
                                 : claim_indirect_targets(terminator, claims);
  }
  if (level > 0) improve_for_machine(function);
}

}  // namespace lightir::x86
