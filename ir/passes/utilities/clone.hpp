#pragma once

#include <vector>

#include "ir/core/module.hpp"

namespace lightir {

/// From the instructions, arguments and blocks of one function to their stand-ins. Keep one for a whole pass:
/// `clear` costs only as much as what was set.
class ValueMap {
 public:
  void set(const Value* original, Value* copy) {
    std::vector<Value*>& table = tables_[original->is<BasicBlock>()];
    if (original->id() >= table.size()) table.resize(2 * original->id() + 128);
    table[original->id()] = copy;
    used_.push_back(2 * original->id() + original->is<BasicBlock>());
  }
  /// Null where nothing is set.
  Value* find(const Value* original) const {
    const std::vector<Value*>& table = tables_[original->is<BasicBlock>()];
    return original->is_local() && original->id() < table.size() ? table[original->id()] : nullptr;
  }
  /// The value itself where nothing is set.
  Value* operator[](Value* original) const {
    Value* copy = find(original);
    return copy ? copy : original;
  }
  BasicBlock* operator[](BasicBlock* original) const {
    return static_cast<BasicBlock*>((*this)[static_cast<Value*>(original)]);
  }
  void clear() {
    for (uint32_t key : used_) tables_[key % 2][key / 2] = nullptr;
    used_.clear();
  }

 private:
  std::vector<Value*> tables_[2];
  std::vector<uint32_t> used_;
};

/// False for a block whose address is taken or that ends in indirectbr, and for one with an alloca, a `musttail` or
/// `returns_twice` call, or inline assembly (which may define labels).
bool can_duplicate(const BasicBlock& block);

/// Replaces the instruction's operands, a phi's blocks included, by their stand-ins.
void remap_operands(Instruction& instruction, const ValueMap& map);

/// Copies blocks within their function, to stand before `position` or at the end, and returns the copies in order.
/// An instruction that `map` already holds is not copied, which is how to replace a header's phis. Then all operands
/// go through the map. Phis outside the copies, and entries for edges from outside, are the caller's business.
std::vector<BasicBlock*> clone_blocks(ArrayView<BasicBlock*> blocks, ValueMap& map, BasicBlock* position = nullptr);

}  // namespace lightir
