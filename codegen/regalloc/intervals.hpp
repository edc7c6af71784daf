// Live intervals: for each variable its ranges, with holes, and its uses. A variable is a virtual register, or
// several that phis join and that are never live together.
#pragma once

#include <vector>

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// Each instruction reads at an even position and writes at the next. A block has one more pair at each end.
using Position = uint32_t;
constexpr Position never = ~Position{0};

struct LiveRange {
  Position from;
  Position to;  // Exclusive.
};

struct UsePosition {
  Position position;
  uint32_t block;
  uint32_t next;  // Of the same variable; 0 ends the list.
  float weight;   // The frequency of this use and all later ones.
};

struct Interval {
  Run ranges;
  uint32_t first_use = 0;
  Position definition = never;
  uint32_t definition_block = 0;
  Register variable = no_register;  // The virtual register that stands for all that it was joined with.
  Register hint = no_register;      // A register, or another variable, that its last use would like it to share.
  bool is_joined = false;
};

/// Physical registers that an instruction overwrites.
struct Clobber {
  Position position;
  RegisterSet registers;
  float call_frequency;  // 0 for anything but a call.
};

class Intervals {
 public:
  explicit Intervals(const MachineFunction& machine) : machine_(machine) {}
  void build();

  static Position position_of(uint32_t instruction, uint32_t block) { return 2 * (instruction + 2 * block + 1); }
  Position start_of(uint32_t block) const { return starts_[block]; }
  Position end_of(uint32_t block) const { return starts_[block + 1]; }

  Register variable_of(Register reg) const { return intervals[reg].variable; }
  std::span<const LiveRange> ranges_of(Register variable) const { return intervals[variable].ranges.in(ranges); }
  bool covers(Register variable, Position position) const;

  std::vector<Interval> intervals;  // By Register. A constant has uses but no ranges.
  std::vector<LiveRange> ranges;
  std::vector<UsePosition> uses;
  std::vector<Clobber> clobbers;
  std::vector<RegisterSet> pinned_after;  // By instruction: the physical registers that a later one reads.

 private:
  void collect_uses();
  void add_use(Register reg, Position position, uint32_t block, float frequency);
  void collect_instruction(uint32_t index, uint32_t block);
  void collect_fixed_registers();
  void build_ranges(Register reg);
  void extend_to(uint32_t block, Position until, const Interval& interval);
  void build_coarse_range(const Interval& interval);
  bool join_phis();
  bool try_join(Register a, Register b);
  Register find(Register reg);

  const MachineFunction& machine_;
  std::vector<Position> starts_;  // By block, and one more. They outlast the rewriting of the blocks.
  int64_t budget_ = 0;
  struct Visit {
    Register by = no_register;
    Position until = 0;
  };
  std::vector<Visit> visits_;  // By block.
  std::vector<uint32_t> visited_;
  std::vector<uint32_t> cycle_end_;  // By block: the last block of all the cycles that overlap there.
};

}  // namespace lightir::x86
