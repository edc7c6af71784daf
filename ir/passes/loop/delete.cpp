// Deletes loops that surely end, and whose work nobody sees.
#include "ir/core/cfg.hpp"
#include "ir/passes/loop/shape.hpp"

namespace lightir {

namespace {

bool has_visible_result(const Loop& loop, BasicBlock* exit) {
  for (const PhiInst& phi : exit->phis()) {
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      if (phi.incoming_value(i) != phi.incoming_value(0)) return true;
    }
  }
  return any_instruction(loop, [&](const Instruction& instruction) { return is_used_outside(instruction, loop); });
}

}  // namespace

Change delete_loops(Function&, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  const Loop* deleted = nullptr;
  for (const Loop* loop : simple_loops(context.loops())) {
    if ((deleted && deleted->contains(loop)) || has_side_effects(*loop)) continue;
    BasicBlock* exit = common_exit(*loop);
    if (!exit || has_visible_result(*loop, exit)) continue;
    evolution.focus(*loop);
    if (!surely_ends(*loop, evolution)) continue;
    remark_on(*loop, context, true, "deleted: nothing uses its work");
    BasicBlock* preheader = loop->preheader();
    for (PhiInst& phi : exit->phis()) phi.replace_and_erase(phi.incoming_value(0));
    remove_phi_entries(loop->header, preheader);
    preheader->get_terminator()->set_successor(0, exit);
    deleted = loop;
  }
  return control_flow_if(deleted);
}

}  // namespace lightir
