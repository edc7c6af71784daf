// Liveness is exact and sparse: each value walks from its uses back to its definition, and steps over a loop that
// does not hold the definition at once. That is still quadratic where many values cross many blocks, so past a budget
// the remaining values get one coarse range each.
#include "codegen/regalloc/intervals.hpp"

#include <algorithm>

namespace lightir::x86 {

void Intervals::build() {
  intervals.assign(machine_.registers.size(), {});
  for (Register reg = 0; reg < intervals.size(); ++reg) intervals[reg].variable = reg;
  starts_.assign(1, 0);
  for (const MachineBlock& block : machine_.blocks)
    starts_.push_back(starts_.back() + 2 * block.instructions.size() + 4);
  ranges.clear();
  cycle_end_.clear();
  visits_.assign(machine_.blocks.size(), {});
  budget_ = 24 * static_cast<int64_t>(machine_.instructions.size() + machine_.blocks.size()) + 100000;

  collect_fixed_registers();
  collect_uses();
  for (Register reg = first_virtual; reg < intervals.size(); ++reg) {
    if (intervals[reg].definition != never) build_ranges(reg);
  }
  // After a longjmp, the slots must still hold what they held at the setjmp.
  if (machine_.calls_returns_twice || !join_phis()) return;
  for (Register reg = first_virtual; reg < intervals.size(); ++reg) {
    intervals[reg].variable = find(reg);
    intervals[reg].first_use = 0;
    intervals[reg].hint = no_register;
  }
  collect_uses();
}

bool Intervals::covers(Register variable, Position position) const {
  const auto own = ranges_of(variable);
  const auto after = std::ranges::upper_bound(own, position, {}, &LiveRange::to);
  return after != own.end() && after->from <= position;
}

void Intervals::collect_fixed_registers() {
  clobbers.clear();
  pinned_after.resize(machine_.instructions.size());
  for (uint32_t block = machine_.blocks.size(); block-- > 0;) {
    const Run code = machine_.blocks[block].instructions;
    RegisterSet pinned = 0;
    for (uint32_t index = code.end; index-- > code.begin;) {
      const MachineInstruction& instruction = machine_.instructions[index];
      pinned_after[index] = pinned;
      RegisterSet written = machine_.fixed_results(instruction);
      if (is_physical(instruction.registers[0])) written |= set_of(instruction.registers[0]);
      if (written && !leaves_function(instruction.opcode)) {
        clobbers.push_back({position_of(index, block) + 1, written,
                            is_call(instruction.opcode) ? machine_.blocks[block].frequency : 0});
      }
      pinned = (pinned & ~written) | machine_.fixed_uses(instruction);
      if (is_physical(instruction.registers[1])) pinned |= set_of(instruction.registers[1]);
    }
  }
  std::ranges::reverse(clobbers);
}

/// Backward, so that each list of uses comes out in order.
void Intervals::collect_uses() {
  uses.assign(1, {never, 0, 0, 0});
  for (uint32_t block = machine_.blocks.size(); block-- > 0;) {
    for (const Edge& edge : machine_.blocks[block].edges.in(machine_.edges)) {
      for (const PhiMove& move : edge.phi_moves.in(machine_.phi_moves)) {
        intervals[move.to].definition = start_of(edge.target);
        intervals[move.to].definition_block = edge.target;
        const bool stays = variable_of(move.to) == variable_of(move.from) && intervals[variable_of(move.to)].is_joined;
        if (stays || machine_.registers[move.from].is_constant()) continue;
        add_use(move.from, end_of(block) - 1, block, edge.frequency);
        Register& hint = intervals[variable_of(move.from)].hint;
        if (hint == no_register) hint = variable_of(move.to);
      }
    }
    const Run code = machine_.blocks[block].instructions;
    for (uint32_t index = code.end; index-- > code.begin;) collect_instruction(index, block);
  }
}

void Intervals::add_use(Register reg, Position position, uint32_t block, float frequency) {
  uint32_t& first = intervals[variable_of(reg)].first_use;
  uses.push_back({position, block, first, uses[first].weight + frequency});
  first = uses.size() - 1;
}

void Intervals::collect_instruction(uint32_t index, uint32_t block) {
  const MachineInstruction& instruction = machine_.instructions[index];
  const Position position = position_of(index, block);
  const Register result = instruction.registers[0];
  if (is_virtual(result)) {
    intervals[result].definition = position + 1;
    intervals[result].definition_block = block;
  }
  const bool passes_on =
      result != no_register && (instruction.opcode == Opcode::copy || instruction.info().is_two_address(machine_.avx));
  bool is_hinted = !passes_on;
  for (unsigned operand = 1; operand < instruction.registers.size(); ++operand) {
    const Register reg = instruction.registers[operand];
    if (!is_virtual(reg)) continue;
    Interval& interval = intervals[variable_of(reg)];
    const bool may_be_tied = operand == 1 || (operand == 2 && instruction.info().has(OpcodeInfo::commutative));
    if (!is_hinted && may_be_tied && interval.hint == no_register && (interval.first_use == 0 || is_physical(result))) {
      interval.hint = variable_of(result);
      is_hinted = true;
    }
    add_use(reg, position, block, machine_.blocks[block].frequency);
  }
}

void Intervals::build_ranges(Register reg) {
  Interval& interval = intervals[reg];
  const uint32_t home = interval.definition_block;
  interval.ranges.begin = ranges.size();
  visits_[home] = {reg, interval.definition + 1};
  visited_.clear();
  for (uint32_t use = interval.first_use; use; use = uses[use].next)
    extend_to(uses[use].block, uses[use].position + 1, interval);

  if (!visited_.empty() && budget_ < 0) {
    build_coarse_range(interval);
  } else {
    for (size_t next = 0; next < visited_.size(); ++next) {
      const MachineBlock& block = machine_.blocks[visited_[next]];
      budget_ -= block.incoming.size();
      for (const uint32_t edge : block.incoming.in(machine_.incoming)) {
        const uint32_t source = machine_.edges[edge].source;
        extend_to(source, end_of(source), interval);
      }
    }
    std::ranges::sort(visited_);
    ranges.push_back({interval.definition, visits_[home].until});
    for (const uint32_t block : visited_) {
      if (ranges.back().to < start_of(block)) ranges.push_back({start_of(block), 0});
      ranges.back().to = std::max(ranges.back().to, visits_[block].until);
    }
  }
  interval.ranges.end = ranges.size();
}

/// Makes the value live from the start of a block. In a loop that it comes from outside of, it is live throughout.
void Intervals::extend_to(uint32_t block, Position until, const Interval& interval) {
  uint32_t loop = machine_.blocks[block].loop;
  for (; loop != no_block && loop > interval.definition_block; loop = machine_.blocks[loop].outer_loop) {
    block = loop;
    until = end_of(machine_.blocks[loop].loop_end - 1);
  }
  Visit& visit = visits_[block];
  if (visit.by != interval.variable) {
    visit = {interval.variable, until};
    visited_.push_back(block);
  }
  visit.until = std::max(visit.until, until);
}

void Intervals::build_coarse_range(const Interval& interval) {
  if (cycle_end_.empty()) {
    const uint32_t count = machine_.blocks.size();
    cycle_end_.resize(count);
    for (uint32_t first = 0, last = 0; first < count; first = ++last) {
      for (uint32_t block = first; block <= last; ++block) {
        for (const uint32_t edge : machine_.blocks[block].incoming.in(machine_.incoming))
          last = std::max(last, machine_.edges[edge].source);
      }
      std::fill(cycle_end_.begin() + first, cycle_end_.begin() + last + 1, last);
    }
  }
  ranges.push_back({interval.definition, end_of(cycle_end_[std::ranges::max(visited_)])});
}

/// The hottest edges first.
bool Intervals::join_phis() {
  std::vector<uint32_t> edges;
  for (uint32_t edge = 0; edge < machine_.edges.size(); ++edge) {
    if (!machine_.edges[edge].phi_moves.empty()) edges.push_back(edge);
  }
  std::ranges::sort(edges, [&](uint32_t a, uint32_t b) {
    return std::pair(machine_.edges[a].frequency, b) > std::pair(machine_.edges[b].frequency, a);
  });
  budget_ = 32 * static_cast<int64_t>(ranges.size()) + 200000;
  bool joined = false;
  for (const uint32_t edge : edges) {
    for (const PhiMove& move : machine_.edges[edge].phi_moves.in(machine_.phi_moves))
      joined |= try_join(find(move.to), find(move.from));
  }
  return joined;
}

bool Intervals::try_join(Register a, Register b) {
  if (a == b || machine_.registers[b].is_constant() || machine_.registers[a].width != machine_.registers[b].width ||
      budget_ < 0)
    return false;
  Run first = intervals[a].ranges;
  Run second = intervals[b].ranges;
  budget_ -= first.size() + second.size();
  const uint32_t start = ranges.size();
  while (!first.empty() || !second.empty()) {
    Run& earlier =
        second.empty() || (!first.empty() && ranges[first.begin].from < ranges[second.begin].from) ? first : second;
    const LiveRange next = ranges[earlier.begin++];
    if (ranges.size() == start || ranges.back().to < next.from) {
      ranges.push_back(next);
    } else if (ranges.back().to == next.from) {
      ranges.back().to = next.to;
    } else {
      ranges.resize(start);
      return false;
    }
  }
  intervals[a].ranges = {start, static_cast<uint32_t>(ranges.size())};
  intervals[a].is_joined = true;
  intervals[b].ranges = {};
  intervals[b].variable = a;
  return true;
}

Register Intervals::find(Register reg) {
  while (variable_of(reg) != reg) reg = intervals[reg].variable = variable_of(variable_of(reg));
  return reg;
}

}  // namespace lightir::x86
