// After the scan: where each spilled variable is stored, which slot it has, and the moves on edges.
#include <algorithm>
#include <queue>

#include "codegen/regalloc/linear_scan.hpp"

namespace lightir::x86 {

namespace {

constexpr unsigned longest_dominator_walk = 64;

bool is_proposed_store(const MachineInstruction& instruction) {
  return instruction.anchor == Anchor::spill && instruction.origin == MachineInstruction::no_origin &&
         instruction.registers[0] == no_register;
}

}  // namespace

void LinearScan::propose_store(Register variable, uint32_t block, float frequency) {
  Variable& state = variables_[variable];
  slot_of(variable);
  if (state.proposed_cost == 0) state.store_block = block;
  state.proposed_cost += std::max(frequency, 1e-9F);
  // A block's dominators come before it.
  for (unsigned steps = 0; state.store_block != block && state.store_block != no_block; ++steps) {
    uint32_t& later = state.store_block > block ? state.store_block : block;
    later = machine_.blocks[later].dominator;
    if (later == no_block || steps == longest_dominator_walk) state.store_block = no_block;
  }
}

/// Calls `visit(variable, source variable, from, to)` for each variable that an edge may have to move or store, with
/// what holds it at each end, or null for its slot.
template <typename Visit>
void LinearScan::compare_ends(const Edge& edge, Visit visit) {
  const auto exit = blocks_[edge.source].exit.in(held_);
  const auto entry = blocks_[edge.target].entry.in(held_);
  const auto find = [](std::span<Held> state, Register variable) {
    const auto found = std::ranges::find(state, variable, &Held::variable);
    return found == state.end() ? nullptr : &*found;
  };
  const auto moves = edge.phi_moves.in(machine_.phi_moves);
  for (const PhiMove& move : moves) {
    const Register to = live_.variable_of(move.to);
    const Register from = live_.variable_of(move.from);
    if (to == from) continue;
    variables_[to].scratch = 1;
    visit(to, from, find(exit, from), find(entry, to));
  }
  uint32_t matched = 0;
  for (const Held& held : entry) {
    if (variables_[held.variable].scratch) continue;
    const Held* before = find(exit, held.variable);
    if (before) matched |= set_of(before->reg);
    if (!before || before->reg != held.reg || held.is_clean > before->is_clean)
      visit(held.variable, held.variable, before, &held);
  }
  for (const Held& held : exit) {
    if (held.is_clean || contains(matched, held.reg) || variables_[held.variable].scratch) continue;
    if (live_.covers(held.variable, live_.start_of(edge.target))) visit(held.variable, held.variable, &held, nullptr);
  }
  for (const PhiMove& move : moves) variables_[live_.variable_of(move.to)].scratch = 0;
}

void LinearScan::resolve() {
  const uint32_t edge_count = machine_.edges.size();
  edge_has_moves_.assign(edge_count, false);
  for (uint32_t index = 0; index < edge_count; ++index) {
    const Edge& edge = machine_.edges[index];
    compare_ends(edge, [&](Register variable, Register source, const Held* from, const Held* to) {
      edge_has_moves_[index] = true;
      if (!from && !is_constant(source)) slot_of(source);
      if (variable != source) {
        if (to) variables_[variable].definition_cost += edge.frequency;
        if (!to || to->is_clean) slot_of(variable);
      } else if (from && !from->is_clean && (!to || to->is_clean)) {
        propose_store(variable, edge.source, edge.frequency);
      }
    });
  }
  dominator_stores_.clear();
  for (const Register variable : spilled_) choose_stores(variable);
  std::ranges::sort(dominator_stores_, std::greater());
  assign_slots();

  moves_.start_function();
  machine_.instructions.clear();
  const uint32_t block_count = machine_.blocks.size();
  for (uint32_t block = 0; block < block_count; ++block) rewrite_block(block);
  for (uint32_t index = 0; index < edge_count; ++index) {
    if (!edge_has_moves_[index] || machine_.blocks[machine_.edges[index].source].exit == MachineBlock::jumps) continue;
    const uint32_t begin = machine_.instructions.size();
    if (resolve_edge(machine_.edges[index])) {
      machine_.blocks[machine_.split_edge(index)].instructions = {begin,
                                                                  static_cast<uint32_t>(machine_.instructions.size())};
    }
  }
}

void LinearScan::choose_stores(Register variable) {
  Variable& state = variables_[variable];
  const Interval& interval = live_.intervals[variable];
  // On a tie the definition wins, as that is one store.
  float least = state.proposed_cost * 1.01F;
  if (state.definition_cost <= least || machine_.calls_returns_twice) {
    least = state.definition_cost;
    state.stores = Stores::at_definitions;
  }
  if (interval.is_joined || machine_.calls_returns_twice) return;
  uint32_t best = no_block;
  uint32_t block = state.store_block;
  for (unsigned steps = 0; block != no_block && block > interval.definition_block && steps < longest_dominator_walk;
       ++steps) {
    const auto entry = blocks_[block].entry.in(held_);
    if (machine_.blocks[block].frequency < least * 0.99F &&
        std::ranges::find(entry, variable, &Held::variable) != entry.end()) {
      least = machine_.blocks[block].frequency;
      best = block;
    }
    block = machine_.blocks[block].dominator;
  }
  if (best == no_block || block != interval.definition_block) return;
  state.stores = Stores::at_dominator;
  dominator_stores_.emplace_back(best, variable);
}

/// Variables of one width whose lifetimes do not overlap share a slot.
void LinearScan::assign_slots() {
  const auto start = [&](Register variable) { return live_.ranges_of(variable).front().from; };
  std::ranges::sort(spilled_, [&](Register a, Register b) { return std::pair(start(a), a) < std::pair(start(b), b); });
  using Busy = std::pair<Position, uint32_t>;
  std::array<std::priority_queue<Busy, std::vector<Busy>, std::greater<>>, 8> by_shape;
  for (const Register variable : spilled_) {
    const VirtualRegister& shape = machine_.registers[variable];
    auto& busy = by_shape[register_class_count * (floor_log2(shape.width) - 2) + static_cast<unsigned>(shape.kind)];
    uint32_t& slot = variables_[variable].slot;
    if (!busy.empty() && busy.top().first <= start(variable) && !machine_.calls_returns_twice) {
      slot = busy.top().second;
      busy.pop();
    } else {
      slot = machine_.add_slot(shape.width, std::min<unsigned>(shape.width, 16));
    }
    busy.emplace(live_.ranges_of(variable).back().to, slot);
  }
}

MachineInstruction LinearScan::make_spill(Register variable, Register reg) const {
  const VirtualRegister& shape = machine_.registers[variable];
  return make_store(shape.kind, shape.width, Address::of(Anchor::slot, variables_[variable].slot), reg);
}

void LinearScan::rewrite_block(uint32_t index) {
  std::vector<MachineInstruction>& out = machine_.instructions;
  MachineBlock& block = machine_.blocks[index];
  const uint32_t begin = out.size();
  for (; !dominator_stores_.empty() && dominator_stores_.back().first == index; dominator_stores_.pop_back()) {
    const Register variable = dominator_stores_.back().second;
    out.push_back(
        make_spill(variable, std::ranges::find(blocks_[index].entry.in(held_), variable, &Held::variable)->reg));
  }
  for (uint32_t at = blocks_[index].code.begin; at < blocks_[index].code.end; ++at) {
    MachineInstruction& instruction = scanned_[at];
    if (instruction.anchor == Anchor::spill) {
      const Variable& state = variables_[instruction.symbol];
      if (is_proposed_store(instruction) && state.stores != Stores::where_proposed) continue;
      instruction.anchor = Anchor::slot;
      instruction.symbol = state.slot;
    }
    out.push_back(instruction);
    const Register defined = instruction.origin < remade_constant ? defined_[instruction.origin] : no_register;
    if (variables_[defined].stores == Stores::at_definitions && instruction.registers[0] != no_register) {
      out.push_back(make_spill(defined, instruction.registers[0]));
    }
  }
  if (block.exit == MachineBlock::jumps && edge_has_moves_[block.edges.begin])
    resolve_edge(machine_.edges[block.edges.begin]);
  block.instructions = {begin, static_cast<uint32_t>(out.size())};
}

/// Appends the edge's moves, if it has any.
bool LinearScan::resolve_edge(const Edge& edge) {
  compare_ends(edge, [&](Register variable, Register source, const Held* from, const Held* to) {
    const VirtualRegister& shape = machine_.registers[variable];
    const Variable& state = variables_[variable];
    const auto move_to = [&](Place place) {
      if (!from && is_constant(source)) return moves_.add_constant(place, source, shape.width);
      const unsigned read = std::min(shape.width, machine_.registers[source].width);
      moves_.add(place, from ? from->reg : slot_place(variables_[source].slot), shape.kind, read, shape.width);
    };
    if (to) move_to(to->reg);
    const bool is_stored =
        variable != source ? !to || to->is_clean || state.stores == Stores::at_definitions
                           : from && !from->is_clean && (!to || to->is_clean) && state.stores == Stores::where_proposed;
    if (is_stored) move_to(slot_place(state.slot));
  });
  if (moves_.empty()) return false;
  RegisterSet spare = allocatable_ & paid_;
  for (const Held& held : blocks_[edge.target].entry.in(held_)) spare &= ~set_of(held.reg);
  moves_.emit(spare);
  return true;
}

}  // namespace lightir::x86
