// Removes stores that nothing can read: those to a slot that is never read, and those that are overwritten, or whose
// slot dies, first. The second kind is found by a backward walk of each block, which starts from what holds at the
// top of all its successors.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

constexpr size_t tracked_limit = 8;

/// The bytes that a plain store, copy or fill writes.
std::optional<MemoryAccess> written_bytes(const Instruction& instruction) {
  MemoryAccess access;
  if (instruction.is_store() && instruction.is_simple()) {
    access = MemoryAccess::of(instruction);
  } else if (const BlockOperation operation = as_block_operation(instruction); operation && operation.size) {
    access = {operation.destination, operation.size->bits()};
  } else {
    return std::nullopt;
  }
  const BaseAndOffset place = strip_constant_offsets(access.address);
  return MemoryAccess{place.base, access.size, 0, place.offset};
}

bool covers(const MemoryAccess& outer, const MemoryAccess& inner) {
  if (outer.size == MemoryAccess::unknown_size) return underlying_object(inner.address) == outer.address;
  const uint64_t start = static_cast<uint64_t>(inner.offset) - outer.offset;
  return outer.address == inner.address && start <= outer.size && inner.size <= outer.size - start;
}

void erase_writes(Instruction* slot) {
  absl::InlinedVector<Instruction*, 8> addresses{slot};
  while (!addresses.empty()) {
    const Instruction* address = addresses.back();
    addresses.pop_back();
    for (Instruction* user : address->users()) {
      if (user->is_gep()) addresses.push_back(user);
      if (user->is_store() || as_block_operation(*user)) user->erase();
    }
  }
}

bool remove_unread_slots(Function& function) {
  std::vector<Instruction*> unread;
  for (Instruction& slot : function.get_entry_block()->get_instructions()) {
    if (!slot.is_alloca()) continue;
    const PointerUses uses = follow_pointer(&slot);
    if (uses.written && !uses.captured && !uses.read && !uses.merged && !uses.passed) unread.push_back(&slot);
  }
  for (Instruction* slot : unread) erase_writes(slot);
  return !unread.empty();
}

class DeadStores {
 public:
  DeadStores(Function& function, PassContext& context)
      : order_(context.order()), aliases_(function, context.facts()), at_top_(function.block_count()) {}

  bool run() {
    for (size_t index = order_.size(); index-- > 0;) visit(order_[index]);
    return changed_;
  }

 private:
  struct Span {
    uint32_t first = 0, size = 0;
  };

  ArrayView<MemoryAccess> dead_at_top(const BasicBlock* block) const {
    return {saved_.data() + at_top_[block->id()].first, at_top_[block->id()].size};
  }

  static bool is_covered(ArrayView<MemoryAccess> dead, const MemoryAccess& access) {
    return std::ranges::any_of(dead, [&](const MemoryAccess& later) { return covers(later, access); });
  }

  // A successor along a back edge has not had its turn, so nothing is dead there.
  void start_from_successors(const BasicBlock* block) {
    dead_.clear();
    const Instruction* terminator = block->get_terminator();
    if (!terminator->is_br()) return;
    const ArrayView<MemoryAccess> other = dead_at_top(terminator->successor(terminator->successor_count() - 1));
    for (const MemoryAccess& access : dead_at_top(terminator->successor(0))) {
      if (is_covered(other, access)) dead_.push_back(access);
    }
  }

  void add(const MemoryAccess& access) {
    if (dead_.size() == tracked_limit) dead_.erase(dead_.begin());
    dead_.push_back(access);
  }

  void visit(BasicBlock* block) {
    start_from_successors(block);
    bool frame_is_dead = block->get_terminator()->is_ret();
    for (Instruction* next = block->get_terminator()->previous(); next;) {
      Instruction& instruction = *std::exchange(next, next->previous());
      if (instruction.opcode() < Op::load) continue;
      if (is_lifetime_marker(instruction)) {
        if (marked_object(instruction)->is<AllocaInst>()) add({marked_object(instruction)});
        continue;
      }
      if (const std::optional<MemoryAccess> written = written_bytes(instruction)) {
        if (is_covered(dead_, *written) || (frame_is_dead && underlying_object(written->address)->is<AllocaInst>())) {
          instruction.erase();
          changed_ = true;
          continue;
        }
        add(*written);
      }
      if (!instruction.may_read_memory()) continue;
      frame_is_dead = false;
      std::erase_if(dead_, [&](const MemoryAccess& access) { return aliases_.may_read(instruction, access); });
    }
    std::erase_if(dead_, [&](const MemoryAccess& access) { return is_defined_in(access.address, block); });
    at_top_[block->id()] = {static_cast<uint32_t>(saved_.size()), static_cast<uint32_t>(dead_.size())};
    saved_.insert(saved_.end(), dead_.begin(), dead_.end());
  }

  const std::vector<BasicBlock*>& order_;
  AliasAnalysis aliases_;
  std::vector<MemoryAccess> dead_;  // What is written before it is read, from the current instruction on.
  std::vector<MemoryAccess> saved_;
  std::vector<Span> at_top_;
  bool changed_ = false;
};

}  // namespace

Change remove_dead_stores(Function& function, PassContext& context) {
  const bool changed = remove_unread_slots(function);
  return instructions_if(DeadStores(function, context).run() || changed);
}

}  // namespace lightir
