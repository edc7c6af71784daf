// Linear scan, in the manner of second-chance binpacking (Traub, Holloway and Smith) over intervals with holes
// (Wimmer and Franz).
//
// One pass visits the instructions in order, and knows at each which variable is in which register. Any other live
// variable is in its spill slot. An interval is split wherever it loses its register, and gets another chance at its
// next use. Frequencies steer four choices:
//
//  - Which register (choice.cpp): one that spares a move, and that no call or fixed use overwrites while it is live.
//  - Which variable to evict (choice.cpp): the one whose store and reload are expected to run least.
//  - What a block starts with (block_entry.cpp): what most of its predecessors end with, so a call in a cold block
//    costs only that block. A loop header loads what the loop uses most, and spills the rest before it.
//  - Where to store (resolve.cpp): evictions only propose stores. Afterwards each variable takes the cheapest of
//    those, a store at each definition, and one store at a block that dominates them.
//
// Edges whose two ends disagree then get parallel moves.
#pragma once

#include <array>
#include <vector>

#include "codegen/observer.hpp"
#include "codegen/regalloc/intervals.hpp"
#include "codegen/regalloc/parallel_moves.hpp"

namespace lightir::x86 {

RegisterSet allocatable_registers(const MachineFunction& machine, bool few);

/// Keeps its memory from one function to the next.
class LinearScan {
 public:
  explicit LinearScan(MachineFunction& machine) : machine_(machine), live_(machine), moves_(machine) {}
  /// Afterwards, instructions name only physical registers, and a two-address one has its result in its first input.
  void run(RegisterSet allocatable, CodegenObserver* observer = nullptr);

 private:
  enum class Stores : uint8_t { where_proposed, at_definitions, at_dominator };

  struct Variable {
    uint32_t range = 0;  // Cursors, which only move forward.
    uint32_t use = 0;
    uint8_t location = no_register;
    uint8_t last_location = no_register;
    Stores stores = Stores::where_proposed;
    bool needs_slot = false;
    uint32_t kept_in = no_block;  // A loop header that has it in `last_location`.
    uint32_t slot = 0;
    uint32_t scratch = 0;             // One more than its index among the candidates for a block's entry.
    uint32_t store_block = no_block;  // Dominates all its proposed stores.
    float proposed_cost = 0;
    float definition_cost = 0;
  };

  struct Held {
    Register variable;
    uint8_t reg;
    bool is_clean;  // Its slot holds the same value.
  };

  struct BlockState {
    Run entry;  // Of `held_`, as is the next.
    Run exit;
    Run code;  // Of `scanned_`.
    std::array<int32_t, register_class_count> entry_pressure{}, pressure{}, call_pressure{};
    RegisterSet call_clobbers = 0;
    RegisterSet other_clobbers = 0;
    uint8_t nest_height = 0;
    bool is_quick = false;  // It lies on a way from the entry to a return that needs no frame.
  };

  /// A variable that a block may start with.
  struct Candidate {
    Register variable;
    Register reg = no_register;
    float presence = 0;  // The frequency of the edges on which it is in a register,
    float best_edge = -1;
    float gain = 0;  // and of the reloads and stores that a register saves in a loop.
    uint32_t counted_in = no_block;
    bool is_dirty = false;
    bool is_redefined = false;
  };

  struct Conflicts {
    RegisterSet by_calls = 0;
    RegisterSet by_others = 0;
    float call_frequency = 0;
  };

  struct LoopCosts;

  // linear_scan.cpp
  void scan_block(uint32_t block);
  void allocate(MachineInstruction instruction);
  void allocate_copy_to_physical(MachineInstruction& instruction);
  void choose_operand_order(MachineInstruction& instruction);
  bool update_in_memory(MachineInstruction& instruction);
  bool fold(MachineInstruction& instruction, unsigned operand);
  void allocate_result(MachineInstruction& instruction, bool is_tied, RegisterSet other_inputs);
  void vacate(RegisterSet overwritten, bool is_call);
  void reload(Register variable, Register reg);
  void evict(Register reg);
  void hold(Register variable, Register reg, bool is_clean);
  void release(Register reg);
  void release_all();
  Run save_state();
  bool is_live_at(Register variable, Position position);
  Position next_use(Register variable);
  bool is_used_again_in_block(Register variable) { return next_use(variable) < block_end_; }
  bool is_kept(Register variable) const { return loop_ != no_block && variables_[variable].kept_in == loop_; }
  bool is_constant(Register variable) const { return machine_.registers[variable].is_constant(); }
  RegisterSet registers_for(Register variable) const {
    return members(machine_.registers[variable].kind) & allocatable_;
  }
  Address slot_of(Register variable);

  // choice.cpp
  Register choose(Register variable, RegisterSet blocked, Register free_of_charge = no_register);
  Register choose_free(Register variable, RegisterSet free, Register free_of_charge);
  Register choose_refuge(Register variable, RegisterSet free, bool is_call);
  Register pick(Register variable, RegisterSet from) const;
  Register preferred(Register variable) const;
  Conflicts conflicts(Register variable, Position until = never);
  bool repays_saving(Register variable, const Conflicts& conflicts);
  float eviction_cost(Register reg);
  Position next_call() const;

  // block_entry.cpp
  void measure_blocks();
  void measure_pressure();
  void find_quick_blocks();
  void enter_block(uint32_t block);
  void enter_loop_of(uint32_t header);
  Candidate& candidate(Register variable);
  float gather_predecessors(uint32_t block);
  void enter_join(float total);

  // loop_entry.cpp
  void enter_header(uint32_t header, float entries);
  LoopCosts survey_loop(uint32_t header);
  void count_uses(uint32_t block, uint32_t region, float frequency);

  // resolve.cpp
  void propose_store(Register variable, uint32_t block, float frequency);
  template <typename Visit>
  void compare_ends(const Edge& edge, Visit visit);
  void choose_stores(Register variable);
  void assign_slots();
  void rewrite_block(uint32_t block);
  bool resolve_edge(const Edge& edge);
  void resolve();
  MachineInstruction make_spill(Register variable, Register reg) const;

  MachineFunction& machine_;
  Intervals live_;
  ParallelMoves moves_;
  std::vector<RegisterChange>* changes_ = nullptr;  // Only while an observer watches.
  RegisterSet allocatable_ = 0;
  RegisterSet paid_ = 0;  // Those that cost nothing more to use: caller-saved, or saved already.

  std::vector<Variable> variables_;
  std::vector<BlockState> blocks_;
  std::vector<Held> held_;
  std::vector<Candidate> candidates_;
  std::vector<MachineInstruction> scanned_;
  std::vector<Register> defined_;  // By instruction: the variable of its result.
  std::vector<uint8_t> edge_has_moves_;
  std::vector<Register> spilled_;
  std::vector<std::pair<uint32_t, Register>> dominator_stores_;
  std::vector<int32_t> pressure_changes_;

  // Where the scan is.
  uint32_t block_ = 0;
  uint32_t loop_ = no_block;
  uint32_t clobber_ = 0;  // The first at or after `position_`.
  Position position_ = 0;
  Position block_end_ = 0;
  float frequency_ = 1;
  std::array<Register, register_count> holder_{};
  RegisterSet occupied_ = 0;
  RegisterSet clean_ = 0;
  RegisterSet pinned_ = 0;          // Physical operands, between their definition and their use.
  RegisterSet locked_ = 0;          // Inputs of the current instruction.
  RegisterSet loop_registers_ = 0;  // Those that the loop's header expects.
};

}  // namespace lightir::x86
