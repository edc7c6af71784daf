// Which register a variable gets, and which variable gives one up.
#include <algorithm>

#include "codegen/regalloc/linear_scan.hpp"

namespace lightir::x86 {

namespace {

constexpr unsigned longest_hint_chain = 4;
constexpr unsigned most_clobbers_seen = 32;
constexpr RegisterSet without_prefix = 0x00ff00ff;  // Instructions on these can be a byte shorter.

}  // namespace

/// Evicts a variable if it must. `free_of_charge` is the register, if any, that would spare this instruction a move.
Register LinearScan::choose(Register variable, RegisterSet blocked, Register free_of_charge) {
  const RegisterSet usable = registers_for(variable) & ~blocked;
  if (usable & ~occupied_) return choose_free(variable, usable & ~occupied_, free_of_charge);
  if (!usable) internal_error("no register is left for an operand");
  Register victim = no_register;
  float least = 0;
  for (const Register reg : Each{usable}) {
    const float cost = eviction_cost(reg) - (reg == free_of_charge ? frequency_ / 4 : 0);
    if (victim == no_register || cost < least) std::tie(least, victim) = std::pair(cost, reg);
  }
  evict(victim);
  return victim;
}

Register LinearScan::choose_free(Register variable, RegisterSet free, Register free_of_charge) {
  const bool is_quick = blocks_[block_].is_quick;
  const RegisterSet cheap = is_quick ? caller_saved : paid_;
  const Register wanted = preferred(variable);
  // A variable that phis join goes back where it was, or else edges would have to move it.
  const bool has_home =
      wanted == variables_[variable].last_location && (is_kept(variable) || live_.intervals[variable].is_joined);
  if (has_home && contains(is_kept(variable) ? free : free & cheap, wanted)) return wanted;

  const Conflicts found = conflicts(variable);
  RegisterSet good = free & ~found.by_calls & ~found.by_others & cheap;
  // Moving it out of a call's way later costs no more than a move now, and the call may not come.
  const bool calls_are_rare = is_quick || found.call_frequency < frequency_ / 2;
  if (calls_are_rare && contains(free & ~found.by_others, free_of_charge)) return free_of_charge;
  if (!good && !is_quick && found.by_calls && repays_saving(variable, found)) good = free & ~found.by_calls;
  if (!good && contains(free, free_of_charge)) return free_of_charge;
  if (!good) good = free & ~found.by_others & cheap;
  if (!good) good = free & cheap;
  if (!good) good = free;
  if (contains(good, free_of_charge) && (!contains(loop_registers_, free_of_charge) || !contains(good, wanted)))
    return free_of_charge;
  return contains(good, wanted) ? wanted : pick(variable, good);
}

/// Where to move a variable whose register is about to be overwritten, or nowhere if it is better evicted.
Register LinearScan::choose_refuge(Register variable, RegisterSet free, bool is_call) {
  if (!free) return no_register;
  const bool is_clean = contains(clean_, variables_[variable].location);
  const bool is_used_soon = next_use(variable) < (is_call ? block_end_ : std::min(block_end_, next_call()));
  if (is_clean && !is_used_soon && (!is_kept(variable) || is_constant(variable))) return no_register;
  if (is_constant(variable) && is_call) return no_register;

  const Conflicts found = conflicts(variable);
  RegisterSet good = free & ~found.by_calls & paid_;
  if (!good && found.by_calls && repays_saving(variable, found)) good = free & ~found.by_calls;
  if (!good && (is_used_soon || next_call() > block_end_)) good = free & paid_;
  if (!good) return no_register;
  if (good & ~found.by_others) good &= ~found.by_others;
  return contains(good, preferred(variable)) ? preferred(variable) : pick(variable, good);
}

/// Short-lived values take the registers that instructions and calls claim, and long-lived ones keep out of their way.
Register LinearScan::pick(Register variable, RegisterSet from) const {
  const auto narrow_to = [&](RegisterSet better) { from = from & better ? from & better : from; };
  narrow_to(~loop_registers_);
  narrow_to(caller_saved);
  const Run ranges = live_.intervals[variable].ranges;
  if (!ranges.empty() && live_.ranges[ranges.end - 1].to > block_end_) narrow_to(~set_of(rax, xmm0));
  narrow_to(without_prefix);
  return first_of(from);
}

Register LinearScan::preferred(Register variable) const {
  for (unsigned steps = 0; steps < longest_hint_chain && is_virtual(variable); ++steps) {
    if (variables_[variable].last_location != no_register) return variables_[variable].last_location;
    variable = live_.intervals[variable].hint;
  }
  return is_virtual(variable) ? no_register : variable;
}

/// What overwrites registers while the variable is live, from here on. It looks only so far.
LinearScan::Conflicts LinearScan::conflicts(Register variable, Position until) {
  Conflicts found;
  auto clobber = live_.clobbers.begin() + clobber_;
  const auto end = live_.clobbers.end();
  unsigned budget = most_clobbers_seen;
  const auto add_range = [&](LiveRange range) {
    if (clobber != end && clobber->position < range.from)
      clobber = std::ranges::lower_bound(clobber, end, range.from, {}, &Clobber::position);
    for (; clobber != end && clobber->position < std::min(range.to, until) && budget > 0; ++clobber, --budget) {
      (clobber->call_frequency > 0 ? found.by_calls : found.by_others) |= clobber->registers;
      found.call_frequency += clobber->call_frequency;
    }
  };
  if (is_constant(variable)) {
    if (is_used_again_in_block(variable)) add_range({position_, next_use(variable)});
    return found;
  }
  const uint32_t first = variables_[variable].range;
  const uint32_t last = std::min(live_.intervals[variable].ranges.end, first + most_clobbers_seen / 2);
  for (uint32_t range = first; range < last && budget > 0; ++range) add_range(live_.ranges[range]);
  return found;
}

/// Whether keeping a variable across its calls is worth a push and a pop, which run once for each entry to the
/// function.
bool LinearScan::repays_saving(Register variable, const Conflicts& found) {
  if (is_constant(variable)) return false;
  next_use(variable);
  const float uses = live_.uses[variables_[variable].use].weight + (is_kept(variable) ? frequency_ : 0);
  const float stores = variables_[variable].needs_slot ? 0 : std::min(found.call_frequency, frequency_);
  return stores + std::min(found.call_frequency, uses) >= 0.5F;
}

/// The expected frequency of the reload and the store, a little more where the next use is near.
float LinearScan::eviction_cost(Register reg) {
  const Register variable = holder_[reg];
  const Position next = next_use(variable);
  const Variable& state = variables_[variable];
  const float uses = live_.uses[state.use].weight;
  const bool is_lost_anyway = contains(caller_saved, reg) && next_call() < std::min(next, block_end_);
  float cost = next < block_end_ || is_kept(variable) ? frequency_ : std::min(frequency_ * 0.75F, uses);
  if (is_constant(variable)) cost /= 2;
  if (!contains(clean_, reg)) {
    const bool is_joined = live_.intervals[variable].is_joined;
    const float store = is_joined ? frequency_ : std::min(frequency_, state.definition_cost);
    cost += state.proposed_cost > 0 && !is_joined ? store / 4 : store / 2;
  }
  if (is_lost_anyway) cost /= 8;
  constexpr float near = 16;
  return next < block_end_ ? cost * (1 + 2 * near / (near + static_cast<float>(next - position_))) : cost;
}

Position LinearScan::next_call() const {
  const size_t last = std::min<size_t>(live_.clobbers.size(), clobber_ + most_clobbers_seen / 2);
  for (size_t index = clobber_; index < last; ++index) {
    if (live_.clobbers[index].call_frequency > 0) return live_.clobbers[index].position;
  }
  return never;
}

}  // namespace lightir::x86
