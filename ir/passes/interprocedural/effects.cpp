// Works out, from the callees upward, what each function may touch, whether it returns, and what it does with its
// pointer arguments. A function's calls of itself are assumed to do no more than the rest of it, and that is then
// checked. Longer cycles are taken for unknown calls.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/passes/interprocedural/program.hpp"

namespace lightir {

namespace {

/// How a function comes to touch what the address points to.
Reach reach_of(Value* address, const ModuleFacts& facts) {
  const Value* object = underlying_object(address);
  if (const auto* global = object->try_as<GlobalVariable>())
    return global->is_const() ? Reach{} : Reach{facts.variable(*global).bit};
  if (object->is<AllocaInst>() || is_null(object)) return {};
  if (object->is<Argument>()) return {.arguments = true};
  const bool was_captured =
      object->is<LoadInst>() || (object->is<CallInst>() && object->as<CallInst>()->intrinsic() == Intrinsic::none);
  return was_captured ? Reach{.escaped = true} : Reach{~uint64_t{0}, true, true};
}

void add_call(const CallInst& call, const ModuleFacts& facts, Effects& total) {
  if (is_lifetime_marker(call)) return;
  Effects own = facts.effects(call);
  const bool reads_arguments = std::exchange(own.reads.arguments, false),
             writes_arguments = std::exchange(own.writes.arguments, false);
  total.reads |= own.reads;
  total.writes |= own.writes;
  for (unsigned i = 0; i < call.argument_count(); ++i) {
    if (!call.argument(i)->get_type()->is_pointer_type()) continue;
    const uint16_t promises = argument_promises(call, i);
    const Reach reach = reach_of(call.argument(i), facts);
    if (reads_arguments && !(promises & Argument::no_read)) total.reads |= reach;
    if (writes_arguments && !(promises & Argument::no_write)) total.writes |= reach;
  }
}

bool reaches_outside(const Reach& reach) { return reach.outside && reach.escaped && reach.globals == ~uint64_t{0}; }

Effects effects_of_body(const Function& function, const ModuleFacts& facts) {
  Effects total;
  for (const Argument& argument : function.get_args())
    total.reads.arguments |= argument.passing().has(Passing::by_value);
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const Instruction& instruction : block.get_instructions()) {
      if (instruction.opcode() < Op::load) continue;
      if (const auto* call = instruction.try_as<CallInst>()) {
        add_call(*call, facts, total);
        if (reaches_outside(total.writes)) return Effects::unknown();
      } else if (instruction.opcode() <= Op::store && instruction.is_simple()) {
        (instruction.is_load() ? total.reads : total.writes) |= reach_of(accessed_address(instruction), facts);
      } else {
        return Effects::unknown();
      }
    }
  }
  return total;
}

/// Whether all its calls return, and all its edges lead down the list of blocks.
bool surely_returns(const Function& function) {
  std::vector<bool> passed(function.block_count());
  for (const BasicBlock& block : function.get_basic_blocks()) {
    passed[block.id()] = true;
    for (const BasicBlock* successor : block.successors()) {
      if (passed[successor->id()]) return false;
    }
    if (!std::ranges::all_of(block.get_instructions(), always_continues)) return false;
  }
  return true;
}

constexpr uint16_t inferred_flags = Argument::no_capture | Argument::no_write | Argument::no_read;

uint16_t flags_from_uses(Argument& argument) {
  const PointerUses uses = follow_pointer(&argument);
  return uses.captured
             ? 0
             : Argument::no_capture | (uses.written ? 0 : Argument::no_write) | (uses.read ? 0 : Argument::no_read);
}

void infer_argument_flags(Function& function, bool is_recursive) {
  std::vector<std::pair<Argument*, uint16_t>> open;  // With the flags that they came with.
  for (Argument& argument : function.get_args()) {
    if (!argument.get_type()->is_pointer_type() || argument.passing().has(Passing::by_value)) continue;
    open.emplace_back(&argument, argument.flags());
    argument.set_flags(argument.flags() | inferred_flags);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& [argument, given] : open) {
      const uint16_t flags = argument->flags() & (given | flags_from_uses(*argument));
      changed |= is_recursive && flags != argument->flags();
      argument->set_flags(flags);
    }
  }
}

void infer_result(Function& function, ModuleFacts& facts) {
  const IntegerRange unknown =
      IntegerRange::full(function.get_return_type()->is_word_integer() ? function.get_return_type()->bits() : 64);
  std::optional<IntegerRange> range;
  for (const BasicBlock& block : function.get_basic_blocks().reversed()) {
    const Instruction* ret = block.get_terminator();
    if (!ret->is_ret()) continue;
    const IntegerRange own = ret->get_num_operand() ? signed_range(ret->get_operand(0)) : unknown;
    if (own.contains(unknown)) return;
    range = range ? range->united_with(own) : own;
  }
  if (range) return facts.set_result_range(function, *range);
  function.attributes |= Attributes::no_return;
}

void infer(Function& function, Program& program) {
  const auto& references = program.body(function).references;
  const bool is_recursive = std::ranges::find(references, &function, &Body::Reference::global) != references.end();
  infer_argument_flags(function, is_recursive);
  Effects effects;
  while (true) {
    program.facts.set_effects(function, effects);
    const Effects assumed = std::exchange(effects, effects_of_body(function, program.facts));
    if (!is_recursive || effects == assumed) break;
  }
  program.facts.set_effects(function, effects);
  if (effects.writes.is_empty()) function.attributes |= Attributes::no_write;
  if (effects.reads.is_empty()) function.attributes |= Attributes::no_read;
  if (!reaches_outside(effects.writes) &&
      (surely_returns(function) || (function.has(Attributes::must_progress) && effects.writes.is_empty()))) {
    function.attributes |= Attributes::will_return;
  }
  infer_result(function, program.facts);
}

}  // namespace

void infer_effects(Program& program) {
  for (Function* function : program.bottom_up()) {
    if (has_exact_definition(*function)) infer(*function, program);
  }
}

}  // namespace lightir
