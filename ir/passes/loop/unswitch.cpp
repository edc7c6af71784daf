// Takes a test that a small loop does not change out of it, with a copy of the loop for each outcome.
#include "ir/passes/loop/edit.hpp"

namespace lightir {

namespace {

Value* invariant_condition(const Loop& loop) {
  for (const BasicBlock* block : loop.blocks) {
    const Instruction* branch = block->get_terminator();
    if (!branch->is_br() || branch->successor_count() != 2) continue;
    Value* condition = branch->get_operand(0);
    if (!condition->is<Constant>() && loop.is_invariant(condition)) return condition;
  }
  return nullptr;
}

void assume(BasicBlock* block, const Value* condition, bool holds) {
  for (const Instruction& instruction : block->get_instructions()) {
    for (Operand& operand : instruction.operand_slots()) {
      if (operand.get() == condition) operand.set(ConstantInt::get(holds, block->get_module()));
    }
  }
}

}  // namespace

Change unswitch_loops(Function& function, PassContext& context) {
  const unsigned max_size = context.level() >= 3 ? 100 : 32;
  LoopEditor editor(function, context.dominators());
  Change change = Change::none;
  for (const Loop* loop : hot_inner_loops(context)) {
    Value* condition = loop->blocks.size() <= max_size ? invariant_condition(*loop) : nullptr;
    if (!condition || copy_size(*loop, max_size) > max_size || !editor.close(*loop)) continue;
    remark_on(*loop, context, true, "an invariant test moved before it");
    // The loop might never have branched on it, and then it may be poison.
    bool is_tested = false;
    visit_with_certainty(*loop, context.dominators(), [&](const Instruction& instruction, bool is_certain) {
      is_tested |= is_certain && instruction.is_br() && instruction.get_operand(0) == condition;
    });
    editor.version(*loop, is_tested ? condition : Inserter(loop->preheader()->get_terminator()).freeze(condition));
    for (BasicBlock* block : loop->blocks) {
      assume(block, condition, true);
      assume(editor.copies()[block], condition, false);
    }
    change = Change::control_flow;
  }
  return change;
}

}  // namespace lightir
