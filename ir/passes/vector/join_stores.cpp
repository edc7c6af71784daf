// Makes one store of those with which all the arms of a branch end, however many they are, so that it needs no mask.
//
// Before: if (p) a[i] = x; else if (q) a[i] = y; else a[i] = z.  After: a[i] = phi(x, y, z).
#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/blocks.hpp"

namespace lightir {

namespace {

constexpr size_t max_arms = 8;
constexpr unsigned max_address_depth = 4;

/// One value from each arm.
using Variants = std::vector<Value*>;

Variants operands_of(const Variants& instructions, unsigned index) {
  Variants operands;
  for (const Value* instruction : instructions) operands.push_back(instruction->as<Instruction>()->get_operand(index));
  return operands;
}

bool are_one_value(const Variants& values) { return std::ranges::count(values, values[0]) == std::ssize(values); }

/// Whether the arms compute one address, each for itself.
bool are_copies(const Variants& values, unsigned depth) {
  if (are_one_value(values)) return true;
  const auto* first = values[0]->try_as<Instruction>();
  if (!first || depth == max_address_depth || !(first->is_gep() || first->is_cast() || first->is_add())) return false;
  const auto is_like_first = [&](const Value* value) {
    const auto* other = value->try_as<Instruction>();
    return other && other->same_operation(*first) && other->get_num_operand() == first->get_num_operand();
  };
  if (!std::ranges::all_of(values, is_like_first)) return false;
  for (unsigned i = 0; i < first->get_num_operand(); ++i) {
    if (!are_copies(operands_of(values, i), depth + 1)) return false;
  }
  return true;
}

Value* copy_once_more(const Variants& values, Inserter& inserter) {
  if (are_one_value(values)) return values[0];
  Instruction* copy = values[0]->as<Instruction>()->clone(inserter.function());
  for (const Value* value : values) weaken_to_match(*copy, *value->as<Instruction>());
  for (unsigned i = 0; i < copy->get_num_operand(); ++i)
    copy->set_operand(i, copy_once_more(operands_of(values, i), inserter));
  return inserter.insert(copy);
}

/// The store after which a block only computes and jumps on, or null.
Instruction* final_store(const BasicBlock* block) {
  if (!jump_target(block)) return nullptr;
  for (Instruction* at = block->get_terminator()->previous(); at; at = at->previous()) {
    if (at->is_store()) return at->is_simple() ? at : nullptr;
    if (at->may_read_memory() || at->has_side_effects()) break;
  }
  return nullptr;
}

bool join_stores_at(BasicBlock* join) {
  Variants stores;
  for (const BasicBlock* arm : join->predecessors()) {
    Instruction* store = stores.size() < max_arms ? final_store(arm) : nullptr;
    if (!store || (!stores.empty() && accessed_type(*store) != accessed_type(*stores[0]->as<Instruction>())))
      return false;
    stores.push_back(store);
  }
  if (stores.size() < 2 || !are_copies(operands_of(stores, 1), 0)) return false;

  Inserter inserter(join->first_non_phi());
  auto* kept = stores[0]->as<Instruction>();
  Value* address = copy_once_more(operands_of(stores, 1), inserter);
  PhiInst* value = inserter.phi(accessed_type(*kept), stores.size());
  for (Value* variant : stores) {
    auto* store = variant->as<Instruction>();
    value->add_phi_pair_operand(store->get_operand(0), store->get_parent());
    if (store == kept) continue;
    weaken_to_match(*kept, *store);
    store->erase();
  }
  kept->set_operand(0, value);
  kept->set_operand(1, address);
  kept->move_before(inserter.position());
  return true;
}

}  // namespace

Change join_stores(Function&, PassContext& context) {
  bool changed = false;
  for (const Loop* loop : simple_loops(context.loops(), 1)) {
    if (loop->blocks.size() < 4 || has_calls(*loop)) continue;
    for (BasicBlock* block : loop->blocks.drop_front()) changed |= join_stores_at(block);
  }
  return instructions_if(changed);
}

}  // namespace lightir
