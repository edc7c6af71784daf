#include "ir/passes/loop/promotion.hpp"

#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

namespace {

constexpr size_t max_promoted_accesses = 200;
constexpr size_t max_variables = 12;

struct Touch {
  Instruction* instruction;
  bool is_certain;
};

bool is_plain_access(const Instruction& instruction) {
  return (instruction.is_load() || instruction.is_store()) && instruction.is_simple();
}

/// Sorts what the loop does to memory into the variable's accesses and conflicts. False if a call is in the way.
bool classify(LoopVariable& variable, const Loop& loop, ArrayView<Touch> touches, AliasAnalysis& aliases) {
  for (const auto [instruction, is_certain] : touches) {
    if (!is_plain_access(*instruction)) {
      if (aliases.may_write(*instruction, variable.memory) || aliases.may_read(*instruction, variable.memory)) {
        return false;
      }
      // Whoever regains control might look at it.
      if (!always_continues(*instruction)) return false;
      continue;
    }
    const MemoryAccess memory = MemoryAccess::of(*instruction);
    const Alias alias = aliases.alias(variable.memory, memory);
    if (alias == Alias::no) continue;
    if (alias == Alias::may || accessed_type(*instruction) != variable.type || !loop.is_invariant(memory.address)) {
      variable.conflicts.push_back(instruction);
      continue;
    }
    variable.accesses.push_back(instruction);
    variable.alignment = std::min(variable.alignment, instruction->alignment());
    variable.is_readable |= is_certain;
    variable.is_surely_stored |= is_certain && instruction->is_store();
  }
  variable.is_readable = variable.is_readable || is_dereferenceable(variable.memory.address, variable.memory.size);
  return true;
}

/// Whether an access before the loop shows that the address can be read. Only what is never freed stays so.
bool was_accessed(const MemoryAccess& memory, const Loop& loop, const DominatorTree& dominators) {
  const Value* object = underlying_object(memory.address);
  if (!object->is<GlobalVariable>() && !object->is<AllocaInst>()) return false;
  size_t budget = max_promoted_accesses;
  for (const Operand& use : memory.address->uses()) {
    const BasicBlock* block = use.user()->get_parent();
    if (budget-- == 0) break;
    if (is_access_through(use) && MemoryAccess::of(*use.user()).size >= memory.size && !loop.contains(block) &&
        dominators.dominates(block, loop.header))
      return true;
  }
  return false;
}

/// Gives up the alias tag unless every access has it, as the answers for one would not hold for the others.
MemoryAccess common_memory(const Instruction& store, ArrayView<Touch> touches) {
  MemoryAccess memory = MemoryAccess::of(store);
  for (const Touch& touch : touches) {
    if (!is_plain_access(*touch.instruction)) continue;
    const MemoryAccess other = MemoryAccess::of(*touch.instruction);
    if (other.address == memory.address && other.tag != memory.tag) memory.tag = 0;
  }
  return memory;
}

}  // namespace

std::vector<LoopVariable> find_loop_variables(const Loop& loop, const DominatorTree& dominators,
                                              AliasAnalysis& aliases) {
  const auto is_candidate = [&](const Instruction& instruction) {
    return instruction.is_store() && instruction.is_simple() && loop.is_invariant(instruction.get_operand(1)) &&
           !accessed_type(instruction)->is_aggregate();
  };
  if (loop.blocks.size() > max_promoted_accesses || !any_instruction(loop, is_candidate)) return {};
  std::vector<Touch> touches;
  visit_with_certainty(loop, dominators, [&](Instruction& instruction, bool is_certain) {
    if (instruction.may_read_memory() || instruction.may_write_memory() || !always_continues(instruction)) {
      touches.push_back({&instruction, is_certain});
    }
  });
  if (touches.size() > max_promoted_accesses) return {};

  std::vector<LoopVariable> variables;
  std::vector<const Instruction*> claimed;
  for (const Touch& touch : touches) {
    const Instruction& store = *touch.instruction;
    if (!is_candidate(store) || std::ranges::count(claimed, &store)) continue;
    LoopVariable variable{common_memory(store, touches), accessed_type(store), store.alignment()};
    if (!classify(variable, loop, touches, aliases)) continue;
    variable.is_readable = variable.is_readable || was_accessed(variable.memory, loop, dominators);
    claimed.insert(claimed.end(), variable.accesses.begin(), variable.accesses.end());
    variables.push_back(std::move(variable));
    if (variables.size() == max_variables) break;
  }
  return variables;
}

std::vector<Value*> replace_accesses(const LoopVariable& variable, const Loop& loop, Value* initial,
                                     ArrayView<BasicBlock*> exits, SsaUpdater& updater) {
  // Each store leaves a placeholder, as its value may be one of the loads that are about to go.
  std::vector<Instruction*> definitions;
  updater.reset(variable.type);
  updater.define(loop.preheader(), initial);
  for (Instruction* access : variable.accesses) {
    definitions.push_back(
        access->is_store() ? Inserter(access).create(Op::freeze, variable.type, {access->get_operand(0)}) : nullptr);
    if (access->is_store()) updater.define(access->get_parent(), definitions.back());
  }
  std::vector<Instruction*> results;
  for (BasicBlock* exit : exits) {
    Value* value = updater.value_at_start(exit);
    results.push_back(Inserter(exit->first_non_phi()).create(Op::freeze, variable.type, {value}));
  }
  Instruction* latest = nullptr;
  for (size_t i = 0; i < definitions.size(); ++i) {
    Instruction* access = variable.accesses[i];
    if (definitions[i]) {
      latest = definitions[i];
    } else {
      const bool is_local = latest && latest->get_parent() == access->get_parent();
      access->replace_all_use_with(is_local ? latest : updater.value_at_start(access->get_parent()));
    }
    access->erase();
  }
  for (Instruction* definition : definitions) {
    if (definition) definition->replace_and_erase(definition->get_operand(0));
  }
  std::vector<Value*> values;
  for (Instruction* result : results) {
    values.push_back(result->get_operand(0));
    result->erase();
  }
  return values;
}

LoadInst* load_variable(const LoopVariable& variable, Instruction* position) {
  LoadInst* load = Inserter(position).load(variable.type, variable.memory.address, variable.alignment);
  load->set_alias_tag(variable.memory.tag);
  return load;
}

StoreInst* store_variable(const LoopVariable& variable, Value* value, Instruction* position) {
  StoreInst* store = Inserter(position).store(value, variable.memory.address, variable.alignment);
  store->set_alias_tag(variable.memory.tag);
  return store;
}

}  // namespace lightir
