// The library's sqrt is one instruction, except that it sets errno for a negative operand. Only that case keeps the
// call.
#include "ir/analysis/module_facts.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

void expand(CallInst* call) {
  constexpr int32_t usual_weight = 2000;
  BasicBlock* head = call->get_parent();
  BasicBlock* tail = split_block(call->next());
  BasicBlock* slow = split_block(call);
  Instruction* jump = head->get_terminator();
  Inserter inserter(jump);
  Value* root = inserter.call(Intrinsic::sqrt, call->get_type(), {call->argument(0)});
  Value* is_negative = inserter.compare(Predicate::f_olt, call->argument(0), Constant::zero(call->get_type()));
  inserter.branch(is_negative, slow, tail)->set_numbers(inserter.function(), {1, usual_weight});
  jump->erase();
  PhiInst* result = Inserter(tail).phi(call->get_type());
  call->replace_all_use_with(result);
  call->set_own_attributes(call->own_attributes() | Attributes::no_builtin);
  result->add_phi_pair_operand(root, head);
  result->add_phi_pair_operand(call, slow);
}

}  // namespace

Change expand_square_roots(Function& function, PassContext& context) {
  if (!context.facts().calls_square_root) return Change::none;
  std::vector<CallInst*> calls;
  for (BasicBlock& block : function.get_basic_blocks()) {
    for (Instruction& instruction : block.get_instructions().reversed()) {
      auto* call = instruction.try_as<CallInst>();
      const Function* callee = call ? call->called_function() : nullptr;
      if (!callee || (call->own_attributes() & Attributes::no_builtin) || call->has(Instruction::must_tail)) continue;
      if (context.facts().library(*callee) == Library::sqrt) calls.push_back(call);
    }
  }
  for (CallInst* call : calls) expand(call);
  return control_flow_if(!calls.empty());
}

}  // namespace lightir
