#pragma once

#include <vector>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/dominators.hpp"
#include "ir/passes/utilities/ssa_updater.hpp"

namespace lightir {

/// Finds what memory already holds, for value numbering. That visits each block after its dominators and calls one of
/// the `visit` functions for each instruction that `is_tracked`, in order. It erases nothing until it has finished.
class AvailableLoads {
 public:
  AvailableLoads(Function& function, const DominatorTree& dominators, const ModuleFacts& facts);

  static bool is_tracked(const Instruction& instruction) {
    return instruction.opcode() >= Op::load && (instruction.is_load() || instruction.may_write_memory());
  }
  /// A value to replace the load, or null. It may add phis, casts, and a load on one path. `known` is the value, where
  /// the caller has found one already.
  Value* visit_load(Instruction& load, Value* known);
  /// Whether it is a store of what the memory holds already.
  bool visit_writer(Instruction& writer);

 private:
  struct Entry {
    Instruction* instruction;
    Value* base;  // Null unless it is a simple load or store.
    int64_t offset;
    Value* loaded = nullptr;  // Null for whatever writes.
  };
  struct Block {
    uint32_t first = 0, end = 0;  // In `entries_`.
    uint32_t search = 0;          // The last one that came here.
    const Value* base = nullptr;  // What that looked for.
  };
  enum class Outcome : uint8_t { found, clobbered, transparent };
  struct Finding {
    Outcome outcome;
    Value* value = nullptr;
  };

  Entry& refresh(Instruction& instruction);
  bool note_access(const Value* base, int64_t offset);
  Finding scan(uint32_t first, uint32_t end, const MemoryAccess& access);
  Finding examine_call(Instruction& call, const MemoryAccess& access);
  Value* search_straight(BasicBlock*& block, uint32_t end, const MemoryAccess& access);
  bool search_paths(BasicBlock* start, Value* start_base, const BasicBlock* join, const MemoryAccess& wanted);
  Value* search_predecessors(Instruction& load, BasicBlock* join, const MemoryAccess& access);
  bool can_load_earlier(const Instruction& load, const BasicBlock* predecessor) const;
  Value* convert(Value* value, Instruction* position);

  const DominatorTree& dominators_;
  AliasAnalysis aliases_;
  SsaUpdater updater_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> entry_of_;
  std::vector<Block> blocks_;
  std::vector<bool> accessed_;  // A filter on the places seen so far.

  // Of the current load.
  Type* type_ = nullptr;
  int budget_ = 0;
  uint32_t search_ = 0, first_search_ = 0, failed_search_ = 0;
  std::vector<std::pair<BasicBlock*, Value*>> pending_, definitions_;
};

}  // namespace lightir
