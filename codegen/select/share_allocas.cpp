// Allocas whose lifetimes never overlap become one. A lifetime is found by walking forward from each
// `lifetime.start` to the `lifetime.end`s, and is kept as ranges of instruction ids.
#include <algorithm>

#include "codegen/select/prepare.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir::x86 {

namespace {

constexpr size_t most_slots_tried = 24;

struct Span {
  uint32_t first;
  uint32_t last;
  auto operator<=>(const Span&) const = default;
};

struct Object {
  AllocaInst* alloca;
  std::vector<Span> lifetime;
};

/// Empty where the alloca has no markers, or the budget runs out.
std::vector<Span> find_lifetime(const AllocaInst& alloca, std::vector<const AllocaInst*>& visited_by, int64_t& budget) {
  std::vector<uint32_t> ends;
  std::vector<const Instruction*> pending;
  for (const Instruction* user : alloca.users()) {
    if (user->intrinsic() == Intrinsic::lifetime_end) ends.push_back(user->id());
    if (user->intrinsic() == Intrinsic::lifetime_start) pending.push_back(user);
  }
  std::ranges::sort(ends);
  std::vector<Span> spans;
  while (!pending.empty()) {
    if (--budget < 0) return {};
    const Instruction* start = pending.back();
    pending.pop_back();
    const Instruction* terminator = start->get_parent()->get_terminator();
    const auto end = std::ranges::lower_bound(ends, start->id());
    spans.push_back({start->id(), end == ends.end() ? terminator->id() : std::min(*end, terminator->id())});
    if (spans.back().last != terminator->id()) continue;
    for (const BasicBlock* successor : start->get_parent()->successors()) {
      if (std::exchange(visited_by[successor->id()], &alloca) != &alloca)
        pending.push_back(successor->get_instructions().first());
    }
  }
  std::ranges::sort(spans);
  return spans;
}

bool overlap(const std::vector<Span>& a, const std::vector<Span>& b) {
  for (auto first = a.begin(), second = b.begin(); first != a.end() && second != b.end();) {
    if (first->first <= second->last && second->first <= first->last) return true;
    ++(first->last < second->last ? first : second);
  }
  return false;
}

/// The allocas of the entry block that have markers; none where the markers cannot be trusted.
std::vector<AllocaInst*> find_candidates(Function& function) {
  const auto marks = [](const Instruction* user) { return is_lifetime_marker(*user); };
  std::vector<AllocaInst*> allocas;
  for (Instruction& instruction : function.get_entry_block()->get_instructions()) {
    auto* alloca = instruction.try_as<AllocaInst>();
    if (alloca && alloca->has_fixed_size() && std::ranges::any_of(alloca->users(), marks)) allocas.push_back(alloca);
  }
  if (allocas.size() < 2) return {};
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const Instruction& instruction : block.get_instructions()) {
      if (!instruction.is_call()) continue;
      const Value* last = marked_object(instruction);
      if (is_lifetime_marker(instruction) ? !last->is<AllocaInst>() && !last->is<Constant>()
                                          : instruction.as<CallInst>()->attributes() & Attributes::returns_twice) {
        return {};
      }
    }
  }
  return allocas;
}

}  // namespace

void share_allocas(Function& function) {
  std::vector<AllocaInst*> allocas = find_candidates(function);
  if (allocas.empty()) return;
  function.renumber();
  std::ranges::stable_sort(allocas, std::greater(), &AllocaInst::fixed_size);
  std::vector<const AllocaInst*> visited_by(function.block_count());
  int64_t budget = 16 * int64_t{function.value_count()};
  std::vector<Object> slots;
  std::vector<std::pair<AllocaInst*, AllocaInst*>> shared;
  for (AllocaInst* alloca : allocas) {
    std::vector<Span> lifetime = find_lifetime(*alloca, visited_by, budget);
    if (lifetime.empty()) continue;
    // A small object in a large slot would lie out of reach of a short displacement.
    const auto fits = [&](const Object& slot) {
      budget -= static_cast<int64_t>(slot.lifetime.size());
      return slot.alloca->fixed_size() <= 4 * alloca->fixed_size() + 32 && !overlap(slot.lifetime, lifetime);
    };
    const auto slot =
        std::find_if(slots.end() - static_cast<ptrdiff_t>(std::min(slots.size(), most_slots_tried)), slots.end(), fits);
    if (slot == slots.end()) {
      slots.push_back({alloca, std::move(lifetime)});
      continue;
    }
    const auto added = slot->lifetime.insert(slot->lifetime.end(), lifetime.begin(), lifetime.end());
    std::inplace_merge(slot->lifetime.begin(), added, slot->lifetime.end());
    slot->alloca->set_alignment(std::max(slot->alloca->alignment(), alloca->alignment()));
    shared.emplace_back(alloca, slot->alloca);
  }
  for (const auto& [alloca, slot] : shared) {
    slot->move_before(function.get_entry_block()->get_instructions().first());
    alloca->replace_and_erase(slot);
  }
}

}  // namespace lightir::x86
