// Which variables a loop keeps in registers from one iteration to the next.
//
// Keeping one saves its reloads, and its stores if the loop changes it. It costs a reload in each block that then
// runs out of registers, and at each call that overwrites its register. The variables are taken in order of what they
// save, for as long as that exceeds the cost. An inner loop decides again, so it counts as one block that runs as often
// as it is entered.
#include <algorithm>
#include <cmath>

#include "codegen/regalloc/linear_scan.hpp"

namespace lightir::x86 {

namespace {

constexpr unsigned tallest_nest =
    6;  // Each level reads all those inside it, so the outer ones of a taller nest do not.
constexpr int most_registers = 16;

}  // namespace

/// The frequency of the blocks that run out of registers, by how many the loop keeps.
class Overflow {
 public:
  void add(int spare, float frequency) {
    for (int kept = std::max(spare, 0); kept <= most_registers; ++kept) frequency_[kept] += frequency;
  }
  float with_one_more(int kept) const { return frequency_[kept]; }

 private:
  std::array<float, most_registers + 1> frequency_{};
};

struct LinearScan::LoopCosts {
  std::array<Overflow, register_class_count> anywhere;
  std::array<Overflow, register_class_count> at_calls;
  RegisterSet call_clobbers = 0;
  RegisterSet other_clobbers = 0;
  float call_frequency = 0;
};

LinearScan::LoopCosts LinearScan::survey_loop(uint32_t header) {
  LoopCosts costs;
  if (blocks_[header].nest_height >= tallest_nest) return costs;
  const MachineBlock& loop = machine_.blocks[header];
  for (uint32_t block = header; block < loop.loop_end; ++block) costs.call_clobbers |= blocks_[block].call_clobbers;

  for (uint32_t region = header, end = 0; region < loop.loop_end; region = end) {
    const MachineBlock& first = machine_.blocks[region];
    const bool is_inner = region != header && first.is_header();
    end = is_inner ? first.loop_end : region + 1;
    float frequency = is_inner ? 0 : first.frequency;
    for (const uint32_t edge : first.incoming.in(machine_.incoming)) {
      if (is_inner && machine_.edges[edge].source < region) frequency += machine_.edges[edge].frequency;
    }
    BlockState worst;
    float calls = 0;
    for (uint32_t block = region; block < end; ++block) {
      const BlockState& state = blocks_[block];
      count_uses(block, region, frequency);
      if (state.call_clobbers) calls = std::min(frequency, calls + machine_.blocks[block].frequency);
      if (!state.call_clobbers && machine_.blocks[block].frequency > loop.frequency / 8)
        costs.other_clobbers |= state.other_clobbers;
      for (unsigned kind = 0; kind < register_class_count; ++kind) {
        worst.pressure[kind] = std::max(worst.pressure[kind], state.pressure[kind]);
        worst.call_pressure[kind] = std::max(worst.call_pressure[kind], state.call_pressure[kind]);
      }
    }
    costs.call_frequency += calls;
    for (unsigned kind = 0; kind < register_class_count; ++kind) {
      const RegisterSet registers = members(static_cast<RegisterClass>(kind)) & allocatable_;
      const int through = blocks_[header].entry_pressure[kind];
      costs.anywhere[kind].add(std::popcount(registers) - std::max(worst.pressure[kind] - through, 0), frequency);
      costs.at_calls[kind].add(
          std::popcount(registers & ~costs.call_clobbers) - std::max(worst.call_pressure[kind] - through, 0), calls);
    }
  }
  return costs;
}

/// Credits each variable that is live at the header with one reload for the region, and with its stores.
void LinearScan::count_uses(uint32_t block, uint32_t region, float frequency) {
  const MachineBlock& source = machine_.blocks[block];
  frequency = std::min(frequency, source.frequency);
  const auto crosses_header = [&](Register variable) {
    return is_constant(variable) || is_live_at(variable, position_);
  };
  const auto count_use = [&](Register variable, float share) {
    if (!crosses_header(variable)) return;
    Candidate& used = candidate(variable);
    used.gain += frequency * share * (std::exchange(used.counted_in, region) == region ? 0.1F : 1);
  };
  const auto count_definition = [&](Register variable) {
    if (!crosses_header(variable)) return;
    // The store, and the wait for it in the next iteration.
    candidate(variable).gain += 1.5F * frequency;
    candidate(variable).is_redefined = true;
  };
  for (const MachineInstruction& instruction : machine_.code(source)) {
    if (is_virtual(instruction.registers[0])) count_definition(live_.variable_of(instruction.registers[0]));
    for (unsigned operand = 1; operand < instruction.registers.size(); ++operand) {
      const Register reg = instruction.registers[operand];
      if (!is_virtual(reg)) continue;
      const bool is_cheap = operand == instruction.info().memory_operand && !instruction.has_address();
      // Where a constant is overwritten, it is as easily made as copied.
      if (is_constant(reg) && operand == 1 && instruction.info().is_two_address(machine_.avx) &&
          machine_.registers[reg].kind == RegisterClass::general)
        continue;
      count_use(live_.variable_of(reg), (is_cheap ? 0.7F : 1) * (is_constant(reg) ? 0.5F : 1));
    }
  }
  for (const Edge& edge : source.edges.in(machine_.edges)) {
    for (const PhiMove& move : edge.phi_moves.in(machine_.phi_moves)) {
      if (live_.variable_of(move.to) == live_.variable_of(move.from)) continue;
      frequency = std::min(frequency, edge.frequency);
      count_definition(live_.variable_of(move.to));
      if (!is_constant(move.from)) count_use(live_.variable_of(move.from), 0.7F);
    }
  }
}

void LinearScan::enter_header(uint32_t header, float entries) {
  const LoopCosts costs = survey_loop(header);
  const Position loop_end = live_.end_of(machine_.blocks[header].loop_end - 1);
  // What is in a register now would have to be stored and reloaded round the loop; the rest would have to be loaded.
  for (Candidate& each : candidates_)
    each.gain += each.presence > 0 ? each.presence * (each.is_dirty ? 1.5F : 0.5F) : -entries;
  std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
    return std::pair(a.gain, b.variable) > std::pair(b.gain, a.variable);
  });

  std::array<int, register_class_count> kept{};
  std::array<int, register_class_count> kept_safe{};
  std::array<std::pair<const Candidate*, RegisterSet>, register_count> chosen;
  unsigned count = 0;
  const RegisterSet cheap = blocks_[header].is_quick ? caller_saved : paid_;
  for (const Candidate& each : candidates_) {
    const auto kind = static_cast<unsigned>(machine_.registers[each.variable].kind);
    const RegisterSet all = registers_for(each.variable);
    const RegisterSet safe = all & ~costs.call_clobbers;
    if (kept[kind] == std::popcount(all)) continue;
    const float calls = !each.is_redefined || !costs.call_clobbers
                            ? costs.call_frequency
                            : std::min(costs.call_frequency, conflicts(each.variable, loop_end).call_frequency);
    const float exposed_cost =
        kept[kind] - kept_safe[kind] < std::popcount(all & ~safe)
            ? std::min(calls, frequency_) * (each.is_redefined ? 2.0F : 1.0F) * (each.gain > calls ? 0.9F : 1)
            : HUGE_VALF;
    const float saving_cost = kept_safe[kind] < std::popcount(safe & cheap) ? 0 : 1;
    const float safe_cost = kept_safe[kind] < std::popcount(safe)
                                ? costs.at_calls[kind].with_one_more(kept_safe[kind]) + saving_cost
                                : HUGE_VALF;
    const bool is_safe = safe_cost < exposed_cost || (safe_cost == exposed_cost && contains(safe, each.reg));
    const float crowding = std::min(costs.anywhere[kind].with_one_more(kept[kind]), 2 * frequency_);
    if (crowding + std::min(safe_cost, exposed_cost) >= each.gain) continue;
    chosen[count++] = {&each, is_safe ? safe : all & ~safe};
    ++kept[kind];
    kept_safe[kind] += is_safe;
  }

  const auto keep = [&](const Candidate& each, Register reg) {
    hold(each.variable, reg, !each.is_dirty && !each.is_redefined);
  };
  for (const auto& [each, allowed] : std::span(chosen.data(), count)) {
    if (contains(allowed & ~occupied_ & ~costs.other_clobbers, each->reg)) keep(*each, each->reg);
  }
  for (const auto& [each, allowed] : std::span(chosen.data(), count)) {
    if (variables_[each->variable].location != no_register) continue;
    RegisterSet free = allowed & ~occupied_;
    for (const RegisterSet better : {~costs.other_clobbers, cheap, ~set_of(rax, rcx, rdx, xmm0)})
      free = free & better ? free & better : free;
    keep(*each, contains(free, preferred(each->variable)) ? preferred(each->variable) : pick(each->variable, free));
  }
}

}  // namespace lightir::x86
