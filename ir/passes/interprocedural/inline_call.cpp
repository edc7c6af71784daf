#include "ir/passes/interprocedural/inline_call.hpp"

#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

AllocaInst* make_slot(Function& function, Type* type, uint64_t alignment) {
  auto* slot = Instruction::create(function, Op::alloca, function.get_module()->get_ptr_type(), 0U)->as<AllocaInst>();
  slot->set_alloca_type(type);
  slot->set_alignment(std::max<uint64_t>(alignment, type->alignment()));
  return slot;
}

bool has_markers(const Instruction* slot) {
  return std::ranges::any_of(slot->users(), [](const Instruction* user) { return is_lifetime_marker(*user); });
}

}  // namespace

CallExpander::Copy CallExpander::copy_body(CallInst& call) {
  Function& caller = *call.get_function();
  Function& callee = *call.called_function();
  Copy copy{&call};
  map_.clear();
  phis_.clear();
  only_exit_.assign(callee.block_count(), nullptr);
  BasicBlock* entry = BasicBlock::create(caller);
  map_.set(callee.get_entry_block(), entry);
  for (const Argument& argument : callee.get_args()) {
    Value* value = call.argument(argument.get_arg_no());
    if (const Passing passing = argument.passing(); passing.has(Passing::by_value)) {
      copy.slots.push_back(make_slot(caller, passing.pointee, passing.alignment));
      Value* size = ConstantInt::get(caller.get_module()->get_int64_type(), passing.pointee->size());
      Inserter(entry).call(Intrinsic::memcpy, caller.get_module()->get_void_type(),
                           {copy.slots.back(), value, size, boolean(size, false)});
      value = copy.slots.back();
    }
    map_.set(&argument, value);
  }
  // Any search of the graph comes to a block after its dominators, and so to a value before its uses.
  reached_.assign({callee.get_entry_block()});
  for (size_t next = 0; next < reached_.size(); ++next) copy_block(*reached_[next], copy);
  fill_phis();
  for (BasicBlock& block : callee.get_basic_blocks()) {
    if (map_.find(&block)) copy.blocks.push_back(map_[&block]);
  }
  return copy;
}

void CallExpander::copy_block(const BasicBlock& block, Copy& copy) {
  auto* target = map_.find(&block)->as<BasicBlock>();
  const Instruction& terminator = *block.get_terminator();
  for (const Instruction* instruction = block.get_instructions().first(); instruction != &terminator;
       instruction = instruction->next()) {
    map_.set(instruction, copy_instruction(*instruction, target, copy));
  }
  const auto reach = [&](BasicBlock* successor) {
    if (!map_.find(successor)) {
      map_.set(successor, BasicBlock::create(*target->get_parent()));
      reached_.push_back(successor);
    }
    return map_[successor];
  };
  if (BasicBlock* taken =
          terminator.successor_count() > 1 ? successor_taken(terminator, map_[terminator.get_operand(0)]) : nullptr) {
    only_exit_[block.id()] = taken;
    Inserter(target).branch(reach(taken))->copy_location(terminator);
    return;
  }
  for (BasicBlock* successor : block.successors()) reach(successor);
  Value* last = copy_instruction(terminator, target, copy);
  if (terminator.is_ret()) copy.returns.push_back(last->as<Instruction>());
}

Value* CallExpander::copy_instruction(const Instruction& instruction, BasicBlock* target, Copy& copy) {
  operands_.clear();
  bool is_sharper = false;
  if (!instruction.is_phi()) {
    for (Value* operand : instruction.get_operands()) {
      operands_.push_back(map_[operand]);
      is_sharper |= operands_.back() != operand && operands_.back()->is<Constant>();
    }
  }
  if (Value* simple = is_sharper ? simplify_with_operands(instruction, operands_) : nullptr) return simple;
  Instruction* twin = instruction.clone_without_operands(*target->get_parent());
  for (Value* operand : operands_) twin->add_operand(operand);
  if (twin->is_alloca()) {
    copy.slots.push_back(twin);
    return twin;
  }
  target->get_instructions().push_back(twin);
  if (auto* phi = twin->try_as<PhiInst>()) phis_.emplace_back(instruction.as<PhiInst>(), phi);
  if (auto* call = twin->try_as<CallInst>()) {
    call->drop_flags(Instruction::tail);  // It may now be given the caller's slots.
    if (is_sharper) copy.sharper_calls.push_back(call);
  }
  return twin;
}

void CallExpander::fill_phis() {
  for (const auto& [original, twin] : phis_) {
    for (unsigned i = 0; i < original->incoming_count(); ++i) {
      BasicBlock* from = original->incoming_block(i);
      const BasicBlock* exit = only_exit_[from->id()];
      if (!map_.find(from) || (exit && (exit != original->get_parent() || twin->index_of(map_[from]) >= 0))) continue;
      twin->add_phi_pair_operand(map_[original->incoming_value(i)], map_[from]);
    }
  }
}

void CallExpander::splice(const Copy& copy) {
  CallInst* call = copy.call;
  Inserter before(call), after(call->next());
  for (Instruction* slot : copy.slots) {
    before.function().get_entry_block()->add_instr_begin(slot);
    if (has_markers(slot)) continue;
    before.call(Intrinsic::lifetime_start, before.module().get_void_type(), {slot});
    after.call(Intrinsic::lifetime_end, before.module().get_void_type(), {slot});
  }
  const auto result_of = [](const Instruction* ret) { return ret->get_num_operand() ? ret->get_operand(0) : nullptr; };
  if (copy.blocks.size() == 1 && copy.returns.size() == 1) {
    move_body_before(copy.blocks[0], call);
    call->replace_and_erase(result_of(copy.returns[0]));
    return copy.blocks[0]->erase();
  }
  BasicBlock* head = call->get_parent();
  BasicBlock* tail = split_block(call->next());
  head->get_terminator()->set_successor(0, copy.blocks[0]);
  for (BasicBlock* block : copy.blocks) block->move_before(tail);
  PhiInst* merged =
      call->has_uses() && copy.returns.size() > 1 ? Inserter(tail).phi(call->get_type(), copy.returns.size()) : nullptr;
  for (Instruction* ret : copy.returns) {
    merged ? merged->add_phi_pair_operand(result_of(ret), ret->get_parent())
           : call->replace_all_use_with(result_of(ret));
    Inserter(ret).branch(tail);
    ret->erase();
  }
  if (merged) call->replace_all_use_with(merged);
  call->erase();
}

}  // namespace lightir
