// Calls that are the last thing a function does. A call of the function itself becomes a loop, also where its result
// still goes through an associative operation, which an accumulator then takes over. Others are marked for the code
// generator, and given a `ret` of their own.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"

namespace lightir {

namespace {

/// Whether no callee can see the function's frame.
bool has_private_frame(Function& function) {
  for (const Argument& argument : function.get_args()) {
    if (argument.passing().has(Passing::by_value)) return false;
  }
  for (BasicBlock& block : function.get_basic_blocks()) {
    for (Instruction& instruction : block.get_instructions()) {
      if (const auto* call = instruction.try_as<CallInst>()) {
        if ((call->attributes() & Attributes::returns_twice) || call->intrinsic() == Intrinsic::frameaddress)
          return false;
      } else if (const auto* slot = instruction.try_as<AllocaInst>()) {
        const PointerUses uses = follow_pointer(&instruction);
        if (uses.captured || uses.passed || !slot->has_fixed_size() || block.previous()) return false;
      }
    }
  }
  return !function.get_function_type()->is_variadic();
}

/// The `ret` that a block ends in or jumps straight to.
Instruction* following_return(const BasicBlock* block) {
  const BasicBlock* target = jump_target(block);
  Instruction* last = target ? target->first_non_phi() : block->get_terminator();
  return last->is_ret() && !(target && has_wide_phis(target)) ? last : nullptr;
}

/// Null for a function with no result.
Value* returned_from(const BasicBlock* block, const Instruction* ret) {
  if (ret->get_num_operand() == 0) return nullptr;
  const PhiInst* phi = ret->get_parent() == block ? nullptr : as_phi_of(ret->get_operand(0), ret->get_parent());
  return phi ? phi->value_for(block) : ret->get_operand(0);
}

bool is_associative(const Instruction& operation) {
  return is_commutative(operation.opcode()) && operation.get_type()->is_word_integer();
}

struct TailRecursion {
  CallInst* call;
  Instruction* step;  // What combines its result with something else, or null.
};

std::optional<TailRecursion> find_tail_recursion(Function& function, BasicBlock* block) {
  const Instruction* ret = following_return(block);
  if (!ret) return std::nullopt;
  // Arithmetic that does not need the result may as well come before the call.
  Instruction* last = block->get_terminator()->previous();
  while (last && last->opcode() >= Op::add && last->opcode() <= Op::getelementptr && !is_division(last->opcode()))
    last = last->previous();
  auto* call = last ? last->try_as<CallInst>() : nullptr;
  if (!call || call->called_function() != &function || call->signature() != function.signature()) return std::nullopt;
  Value* result = returned_from(block, ret);
  if (!result || (result == call && call->has_one_use())) return TailRecursion{call, nullptr};
  auto* step = result->try_as<Instruction>();
  const bool accumulates =
      step && is_associative(*step) && step->has_one_use() && call->has_one_use() && partner_of(step, call);
  return accumulates ? std::optional(TailRecursion{call, step}) : std::nullopt;
}

class RecursionRemover {
 public:
  explicit RecursionRemover(Function& function) : function_(function) {}

  bool run() {
    for (BasicBlock& block : function_.get_basic_blocks()) {
      const std::optional<TailRecursion> site = find_tail_recursion(function_, &block);
      if (!site || (site->step && opcode_ && site->step->opcode() != *opcode_)) continue;
      if (site->step) opcode_ = site->step->opcode();
      sites_.push_back(*site);
    }
    if (sites_.empty() || function_.is_replaceable() || !has_private_frame(function_)) return false;
    make_header();
    for (const TailRecursion& site : sites_) close_loop(site);
    if (opcode_) accumulate_returns();
    return true;
  }

 private:
  void make_header() {
    header_ = function_.get_entry_block();
    BasicBlock* entry = BasicBlock::create(function_, header_);
    Instruction* jump = Inserter(entry).branch(header_);
    for (Instruction& instruction : header_->get_instructions().erasable()) {
      if (instruction.is_alloca()) instruction.move_before(jump);
    }
    for (Argument& argument : function_.get_args()) {
      parameters_.push_back(Inserter(header_).phi(argument.get_type()));
      argument.replace_all_use_with(parameters_.back());
      parameters_.back()->add_phi_pair_operand(&argument, entry);
    }
    if (!opcode_) return;
    Type* type = function_.get_return_type();
    accumulator_ = Inserter(header_).phi(type);
    accumulator_->add_phi_pair_operand(Constant::integer(type, opcode_ == Op::mul    ? 1
                                                               : opcode_ == Op::and_ ? -1
                                                                                     : 0),
                                       entry);
  }

  void close_loop(const TailRecursion& site) {
    BasicBlock* block = site.call->get_parent();
    for (size_t i = 0; i < parameters_.size(); ++i) parameters_[i]->add_phi_pair_operand(site.call->argument(i), block);
    keep_only_successor(block, nullptr);
    block->get_terminator()->erase();
    Inserter(block).branch(header_)->copy_location(*site.call);
    if (accumulator_) accumulator_->add_phi_pair_operand(site.step ? site.step : accumulator_, block);
    if (site.step) {
      site.step->set_flags(0);
      site.call->replace_all_use_with(accumulator_);
    }
    site.call->erase();
  }

  void accumulate_returns() {
    for (BasicBlock& block : function_.get_basic_blocks()) {
      Instruction* ret = block.get_terminator();
      if (ret->is_ret()) ret->set_operand(0, Inserter(ret).binary(*opcode_, accumulator_, ret->get_operand(0)));
    }
  }

  Function& function_;
  std::vector<TailRecursion> sites_;
  std::optional<Op> opcode_;
  BasicBlock* header_ = nullptr;
  std::vector<PhiInst*> parameters_;
  PhiInst* accumulator_ = nullptr;
};

/// The call whose result the block returns, with nothing in between.
CallInst* final_call(const BasicBlock* block) {
  Instruction* last = block->get_terminator()->previous();
  auto* call = last ? last->try_as<CallInst>() : nullptr;
  const Instruction* ret = call ? following_return(block) : nullptr;
  if (!ret || call->intrinsic() != Intrinsic::none || call->callee()->is<InlineAssembly>()) return nullptr;
  const Value* result = returned_from(block, ret);
  return !result || result == call ? call : nullptr;
}

}  // namespace

Change remove_tail_recursion(Function& function, PassContext&) {
  return control_flow_if(RecursionRemover(function).run());
}

Change mark_tail_calls(Function& function, PassContext&) {
  std::vector<CallInst*> calls;
  for (const BasicBlock& block : function.get_basic_blocks()) {
    if (CallInst* call = final_call(&block)) calls.push_back(call);
  }
  if (calls.empty() || !has_private_frame(function)) return Change::none;
  Change change = Change::instructions;
  for (CallInst* call : calls) {
    if (!call->has(Instruction::must_tail)) call->add_flags(Instruction::tail);
    BasicBlock* block = call->get_parent();
    if (!jump_target(block)) continue;
    Instruction* ret = following_return(block)->clone(function);
    if (ret->get_num_operand() != 0) ret->set_operand(0, call);
    keep_only_successor(block, nullptr);
    block->get_terminator()->erase();
    Inserter(block).insert(ret);
    change = Change::control_flow;
  }
  return change;
}

}  // namespace lightir
