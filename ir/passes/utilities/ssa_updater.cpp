// After Braun et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013): a depth-first
// search runs backward from the use. A block gets a phi where its predecessors disagree, or where the search comes
// round to it again; phis of the second kind that merge only one value go at the end.
#include "ir/passes/utilities/ssa_updater.hpp"

#include <absl/container/inlined_vector.h>

#include "ir/core/inserter.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

void SsaUpdater::reset(Type* type) {
  type_ = type;
  ++variable_;
  if (slots_.size() < function_.block_count()) slots_.resize(function_.block_count());
}

SsaUpdater::Slot& SsaUpdater::slot(const BasicBlock* block) {
  if (block->id() >= slots_.size()) slots_.resize(function_.block_count());
  Slot& found = slots_[block->id()];
  if (found.variable != variable_) found = {variable_};
  return found;
}

void SsaUpdater::define(BasicBlock* block, Value* value) { slot(block).at_end = value; }

Value* SsaUpdater::value_at_end(BasicBlock* block) {
  Value* defined = slot(block).at_end;
  return defined ? defined : value_at_start(block);
}

Value* SsaUpdater::value_at_start(BasicBlock* block) {
  if (Value* known = slot(block).at_start) return known;
  search_from(block);
  if (!placed_.empty()) remove_trivial_phis();
  visited_.clear();
  placed_.clear();
  return slot(block).at_start;
}

void SsaUpdater::place_phi(BasicBlock* block) {
  placed_.push_back(Inserter(block).phi(type_));
  slot(block).at_start = placed_.back();
}

void SsaUpdater::search_from(BasicBlock* start) {
  absl::InlinedVector<std::pair<BasicBlock*, Operand*>, 32> path{{start, start->first_use()}};
  slot(start).entered = true;
  while (!path.empty()) {
    const auto [block, edge] = path.back();
    if (!edge) {
      merge_predecessors(block);
      path.pop_back();
      continue;
    }
    path.back().second = edge->next_use();
    BasicBlock* predecessor = edge->user()->get_parent();
    Slot& state = slot(predecessor);
    if (state.at_end || state.at_start) continue;
    if (state.entered) {
      place_phi(predecessor);
    } else {
      state.entered = true;
      path.emplace_back(predecessor, predecessor->first_use());
    }
  }
}

void SsaUpdater::merge_predecessors(BasicBlock* block) {
  ++work_;
  visited_.push_back(block);
  const auto leaving = [&](BasicBlock* predecessor) {
    const Slot& state = slot(predecessor);
    return state.at_end ? state.at_end : state.at_start;
  };
  if (!slot(block).at_start) {
    Value* first = block->has_uses() ? leaving(*block->predecessors().begin()) : UndefValue::get(type_);
    bool agree = true;
    for (BasicBlock* predecessor : block->predecessors()) agree &= leaving(predecessor) == first;
    slot(block).at_start = first;
    if (agree) return;
    place_phi(block);
  }
  auto* phi = slot(block).at_start->as<PhiInst>();
  for (BasicBlock* predecessor : block->predecessors()) phi->add_phi_pair_operand(leaving(predecessor), predecessor);
}

void SsaUpdater::remove_trivial_phis() {
  // A removed phi has no operands, and the slot of its block says what took its place.
  constexpr unsigned sweep_limit = 4;
  bool changed = true;
  for (unsigned sweep = 0; changed && sweep < sweep_limit; ++sweep) {
    changed = false;
    for (PhiInst* phi : placed_) {
      Value* only = phi->incoming_count() ? simplify_instruction(*phi) : nullptr;
      if (!only) continue;
      phi->remove_all_operands();
      phi->replace_all_use_with(only);
      slot(phi->get_parent()).at_start = only;
      changed = true;
    }
  }
  const auto is_removed = [&](const Value* value) {
    return value->is<PhiInst>() && value->id() >= placed_.front()->id() && value->as<PhiInst>()->incoming_count() == 0;
  };
  for (const BasicBlock* block : visited_) {
    Value*& value = slot(block).at_start;
    while (is_removed(value)) value = slot(value->as<PhiInst>()->get_parent()).at_start;
  }
  for (PhiInst* phi : placed_) {
    if (phi->incoming_count() == 0) phi->erase();
  }
}

void SsaUpdater::rewrite(Operand& use) {
  const auto* phi = use.user()->try_as<PhiInst>();
  use.set(phi ? value_at_end(phi->incoming_block(use.index() / 2)) : value_at_start(use.user()->get_parent()));
}

void SsaUpdater::rewrite_uses(Instruction* original) {
  // New phis add uses, which are right as they are.
  absl::InlinedVector<Operand*, 16> uses;
  for (Operand& use : original->uses()) {
    if (use.user()->is_phi() || use.user()->get_parent() != original->get_parent()) uses.push_back(&use);
  }
  for (Operand* use : uses) rewrite(*use);
}

}  // namespace lightir
