// Unrolls innermost loops: fully where the count is a small constant, and by a factor where the body is so short that
// counting and branching are much of its cost.
#include <algorithm>

#include "ir/core/cfg.hpp"
#include "ir/passes/loop/bulk_loop.hpp"

namespace lightir {

namespace {

/// Estimates the size of one unrolled iteration. What depends only on phis that start as constants will fold.
unsigned size_after_folding(const Loop& loop, ValueMap& folding) {
  folding.clear();
  const auto folds = [&](Value* value) { return value->is<Constant>() || folding.find(value); };
  unsigned size = 0;
  any_instruction(loop, [&](Instruction& instruction) {
    bool will_fold = false;
    if (instruction.is_phi()) {
      auto& phi = *instruction.as<PhiInst>();
      will_fold = phi.get_parent() == loop.header && entry_value(phi, loop)->is<Constant>() &&
                  (find_induction(phi, loop) || find_shift_recurrence(phi, loop));
    } else if (instruction.is_br()) {
      will_fold = folds(instruction.get_operand(0));
    } else if (instruction.is_load()) {
      const Instruction* address = as_op(instruction.get_operand(0), Op::getelementptr);
      const auto* table = address ? address->get_operand(0)->try_as<GlobalVariable>() : nullptr;
      will_fold = table && table->has_fixed_contents() && folding.find(address);
    } else if (!instruction.has_side_effects()) {
      will_fold = std::ranges::all_of(instruction.get_operands(), folds);
    }
    if (will_fold) folding.set(&instruction, &instruction);
    size += will_fold ? 0 : code_size(instruction);
    return false;
  });
  return size;
}

void redirect(BasicBlock* source, const BasicBlock* from, BasicBlock* to) {
  for (Operand& operand : source->get_terminator()->operand_slots()) {
    if (operand.get() == from) operand.set(to);
  }
}

/// The copies come first, and the loop's own blocks do the last iteration.
void unroll_fully(const Loop& loop, BasicBlock* exiting, uint64_t count, LoopEditor& editor) {
  const Instruction* test = exiting->get_terminator();
  const unsigned stay = loop.contains(test->successor(1));
  BasicBlock* latch = loop.latch();
  LoopPrefix prefix(loop);
  std::vector<Value*> values = prefix.starts();
  BasicBlock* tail = prefix.entry();
  Inserter(tail).branch(prefix.resumption());
  for (uint64_t iteration = 0; iteration < count; ++iteration) {
    editor.copy_body(loop, values, prefix.resumption());
    editor.connect_exits(loop);
    values = editor.next_values(loop);
    const ValueMap& copies = editor.copies();
    keep_only_successor(copies[exiting], copies[test->successor(stay)]);
    redirect(copies[latch], copies[loop.header], prefix.resumption());
    redirect(std::exchange(tail, copies[latch]), prefix.resumption(), copies[loop.header]);
  }
  prefix.resume_from(tail, values);
  keep_only_successor(exiting, test->successor(1 - stay));
}

void unroll_by(const Loop& loop, const CountedExit& exit, unsigned factor, Evolution& evolution, LoopEditor& editor) {
  BulkLoops bulk(loop, exit, evolution);
  Inserter inserter = bulk.begin_loop(factor);
  std::vector<Value*> values;
  for (Value* start : bulk.values()) values.push_back(bulk.carry(start));
  const std::vector<Value*> phis = values;
  for (unsigned copy = 0; copy < factor; ++copy) {
    editor.copy_body(loop, values, bulk.position());
    values = editor.next_values(loop);
    inserter.branch(editor.copies()[loop.header]);
    inserter = reopen(editor.copies()[loop.latch()]);
  }
  for (size_t i = 0; i < phis.size(); ++i) phis[i]->as<PhiInst>()->add_phi_pair_operand(values[i], inserter.block());
  bulk.end_body(inserter);
  bulk.end_loop(inserter, values);
  bulk.finish();
}

}  // namespace

Change unroll_constant_loops(Function& function, PassContext& context) {
  const unsigned budget = context.level() >= 3 ? 200 : 120;
  constexpr unsigned max_size = 100;
  constexpr uint64_t max_count = 63;
  Evolution evolution(context.dominators(), context.loops());
  LoopEditor editor(function, context.dominators());
  ValueMap folding;
  Change change = Change::none;
  for (const Loop* loop : simple_loops(context.loops(), 1)) {
    if (loop->blocks.size() > max_size) continue;
    evolution.focus(*loop, true);
    const CountedExit* exit = evolution.counted_exit(*loop);
    const auto count = exit && exit->decides_alone ? exit->constant_count() : std::nullopt;
    if (!count || *count > max_count) continue;
    if (*count > 0) {
      if (copy_size(*loop, max_size) > max_size) continue;
      const unsigned allowed = has_calls(*loop) || is_rarely_run(*loop, context.dominators()) ? budget / 4 : budget;
      if (size_after_folding(*loop, folding) * (*count + 1) > allowed) continue;
    }
    if (!editor.close(*loop)) continue;
    remark_on(*loop, context, true, "unrolled fully");
    unroll_fully(*loop, exit->exiting, *count, editor);
    change = Change::control_flow;
  }
  return change;
}

Change unroll_short_bodies(Function& function, PassContext& context) {
  constexpr unsigned max_size = 10;
  constexpr unsigned max_size_for_four = 6;
  unsigned budget = 1000;  // The copies of more loops than this would outgrow the instruction caches.
  Evolution evolution(context.dominators(), context.loops());
  LoopEditor editor(function, context.dominators());
  Change change = Change::none;
  for (const Loop* loop : hot_inner_loops(context)) {
    const unsigned size = loop->blocks.size() == 1 ? copy_size(*loop, max_size) : max_size + 1;
    // A chain of floating-point operations takes longer than the counting beside it.
    const auto carries_float = [](const Instruction& instruction) {
      return instruction.is_phi() && instruction.get_type()->is_floating_point();
    };
    if (size > max_size || has_calls(*loop) || any_instruction(*loop, carries_float)) continue;
    evolution.focus(*loop, true);
    const CountedExit* exit = only_counted_exit(*loop, evolution);
    const unsigned factor = size <= max_size_for_four ? 4 : 2;
    if (!exit || evolution.interval(evolution.count(*loop)).high < 4 * factor || !editor.close(*loop)) continue;
    remark_on(*loop, context, true, factor == 4 ? "unrolled four times" : "unrolled twice");
    unroll_by(*loop, *exit, factor, evolution, editor);
    change = Change::control_flow;
    if (--budget == 0) break;
  }
  return change;
}

}  // namespace lightir
