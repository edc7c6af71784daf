// Which variables are in registers at the start of a block, and what is measured beforehand to decide that.
#include <algorithm>

#include "codegen/regalloc/linear_scan.hpp"

namespace lightir::x86 {

void LinearScan::measure_blocks() {
  blocks_.assign(machine_.blocks.size(), {});
  if (machine_.blocks.size() == 1 || machine_.blocks[1].dominator == no_block) return;  // At -O0 there are no loops.
  uint32_t block = 0;
  for (const Clobber& clobber : live_.clobbers) {
    while (live_.end_of(block) <= clobber.position) ++block;
    (clobber.call_frequency > 0 ? blocks_[block].call_clobbers : blocks_[block].other_clobbers) |= clobber.registers;
  }
  bool has_loops = false;
  for (block = machine_.blocks.size(); block-- > 0;) {
    if (!machine_.blocks[block].is_header()) continue;
    has_loops = true;
    const uint32_t outer = machine_.blocks[block].outer_loop;
    if (outer != no_block)
      blocks_[outer].nest_height =
          std::clamp<int>(blocks_[block].nest_height + 1, blocks_[outer].nest_height, UINT8_MAX);
  }
  if (has_loops) measure_pressure();
  if (machine_.has_calls) find_quick_blocks();
}

void LinearScan::measure_pressure() {
  const Position end = live_.end_of(machine_.blocks.size() - 1);
  pressure_changes_.assign(register_class_count * (size_t{end} + 1), 0);
  for (Register variable = first_virtual; variable < variables_.size(); ++variable) {
    const auto kind = static_cast<unsigned>(machine_.registers[variable].kind);
    for (const LiveRange& range : live_.ranges_of(variable)) {
      ++pressure_changes_[register_class_count * range.from + kind];
      --pressure_changes_[register_class_count * range.to + kind];
    }
  }
  std::array<int32_t, register_class_count> live{};
  auto clobber = live_.clobbers.begin();
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    BlockState& state = blocks_[block];
    const Position start = live_.start_of(block);
    for (Position position = start, last = live_.end_of(block); position < last; ++position) {
      const bool is_call =
          clobber != live_.clobbers.end() && clobber->position == position && clobber++->call_frequency > 0;
      for (unsigned kind = 0; kind < register_class_count; ++kind) {
        live[kind] += pressure_changes_[register_class_count * position + kind];
        state.pressure[kind] = std::max(state.pressure[kind], live[kind]);
        if (position == start) state.entry_pressure[kind] = live[kind];
        if (is_call) state.call_pressure[kind] = std::max(state.call_pressure[kind], live[kind]);
      }
    }
  }
}

/// Quick blocks leave the callee-saved registers alone, so that the frame can be built only where it is needed.
void LinearScan::find_quick_blocks() {
  std::vector<uint32_t> slow;
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    blocks_[block].is_quick = !blocks_[block].call_clobbers;
    if (blocks_[block].call_clobbers) slow.push_back(block);
  }
  while (!slow.empty()) {
    const MachineBlock& block = machine_.blocks[slow.back()];
    slow.pop_back();
    for (const Edge& edge : block.edges.in(machine_.edges)) {
      if (std::exchange(blocks_[edge.target].is_quick, false)) slow.push_back(edge.target);
    }
  }
  constexpr float least_share = 0.1F;
  std::vector<float> quick_returns(blocks_.size());
  for (uint32_t index = blocks_.size(); index-- > 0;) {
    const MachineBlock& block = machine_.blocks[index];
    if (!blocks_[index].is_quick) continue;
    if (!block.instructions.empty() && leaves_function(machine_.code(block).back().opcode))
      quick_returns[index] = block.frequency;
    for (const Edge& edge : block.edges.in(machine_.edges))
      quick_returns[index] = std::max(quick_returns[index], quick_returns[edge.target]);
    blocks_[index].is_quick = quick_returns[index] >= least_share;
  }
}

void LinearScan::enter_block(uint32_t index) {
  const MachineBlock& block = machine_.blocks[index];
  enter_loop_of(block.is_header() ? block.outer_loop : block.loop);
  const Edge* only = block.incoming.size() == 1 ? &machine_.edges[machine_.incoming[block.incoming.begin]] : nullptr;
  release_all();
  if (only && only->phi_moves.empty()) {
    for (const Held& held : blocks_[only->source].exit.in(held_)) {
      if (is_live_at(held.variable, position_)) hold(held.variable, held.reg, held.is_clean);
    }
    return;
  }
  const float total = gather_predecessors(index);
  block.is_header() ? enter_header(index, total) : enter_join(total);
  for (const Candidate& each : candidates_) variables_[each.variable].scratch = 0;
  candidates_.clear();
  if (block.is_header()) {
    blocks_[index].entry = save_state();
    enter_loop_of(index);
  }
}

void LinearScan::enter_loop_of(uint32_t header) {
  if (loop_ == header) return;
  loop_ = header;
  loop_registers_ = 0;
  if (header == no_block) return;
  for (const Held& held : blocks_[header].entry.in(held_)) {
    variables_[held.variable].kept_in = header;
    variables_[held.variable].last_location = held.reg;
    loop_registers_ |= set_of(held.reg);
  }
}

LinearScan::Candidate& LinearScan::candidate(Register variable) {
  uint32_t& index = variables_[variable].scratch;
  if (index == 0) {
    candidates_.push_back({variable});
    index = candidates_.size();
  }
  return candidates_[index - 1];
}

/// Lets each edge from a block that is done vote for what it has in registers. Returns the frequency of those edges.
float LinearScan::gather_predecessors(uint32_t block) {
  float total = 0;
  for (const uint32_t incoming : machine_.blocks[block].incoming.in(machine_.incoming)) {
    const Edge& edge = machine_.edges[incoming];
    if (edge.source >= block) continue;
    total += edge.frequency;
    const auto vote = [&](Register variable, Register reg, bool is_clean, float strength) {
      Candidate& voted = candidate(variable);
      voted.presence += edge.frequency;
      voted.is_dirty = voted.is_dirty || !is_clean;
      if (is_kept(variable) && reg == variables_[variable].last_location) strength *= 4;
      if (reg != no_register && strength > voted.best_edge)
        std::tie(voted.best_edge, voted.reg) = std::pair(strength, reg);
    };
    const auto exit = blocks_[edge.source].exit.in(held_);
    for (const Held& held : exit) {
      if (is_live_at(held.variable, position_)) vote(held.variable, held.reg, held.is_clean, edge.frequency);
    }
    for (const PhiMove& move : edge.phi_moves.in(machine_.phi_moves)) {
      const Register to = live_.variable_of(move.to);
      const Register from = live_.variable_of(move.from);
      if (to == from) continue;
      const auto source = std::ranges::find(exit, from, &Held::variable);
      const bool passes_on = source != exit.end() && !is_live_at(from, position_);
      vote(to, passes_on ? source->reg : no_register, false, edge.frequency);
    }
  }
  return total;
}

void LinearScan::enter_join(float total) {
  std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
    return std::tuple(a.presence, a.best_edge, b.variable) > std::tuple(b.presence, b.best_edge, a.variable);
  });
  const Position first_call = std::min(block_end_, next_call());
  const auto is_worth_keeping = [&](const Candidate& each) {
    const float share = each.presence / total;
    if (share > 0.999F) return true;
    if (next_use(each.variable) < first_call) return share >= 0.25F;
    if (first_call < block_end_ && contains(caller_saved, each.reg)) return false;
    return share >= (is_kept(each.variable) ? 0.3F : 0.7F);
  };
  for (Candidate& each : candidates_) {
    if (!is_worth_keeping(each)) {
      each.presence = -1;
    } else if (contains(~occupied_, each.reg)) {
      hold(each.variable, each.reg, !each.is_dirty);
    }
  }
  for (const Candidate& each : candidates_) {
    const RegisterSet free = registers_for(each.variable) & ~occupied_;
    if (each.presence < 0 || variables_[each.variable].location != no_register || !free) continue;
    if (each.is_dirty || is_used_again_in_block(each.variable) || is_kept(each.variable)) {
      hold(each.variable, choose_free(each.variable, free, no_register), !each.is_dirty);
    }
  }
}

}  // namespace lightir::x86
