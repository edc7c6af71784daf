// Value numbering over the dominator tree, with a hash table and no scopes: in preorder, an entry that does not
// dominate the current instruction will not dominate any later one, so it is simply overwritten.
#include <bit>

#include "ir/analysis/patterns.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/scalar/available_loads.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned operand_limit = 16;

/// Addresses go in, but only decide where an entry lies, never what is found.
uint32_t hash_of(const Instruction& instruction) {
  const auto mix = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) * 0x9E3779B97F4A7C15; };
  uint64_t hash = mix(instruction.get_type()) * (2 * instruction.opcode() + 1);
  for (const Value* operand : instruction.get_operands()) hash += mix(operand) ^ mix(operand) >> 29;  // In any order.
  return hash * 0x9E3779B97F4A7C15 >> 32;
}

bool same_phis(const PhiInst& a, const PhiInst& b) {
  if (a.get_parent() != b.get_parent()) return false;
  for (unsigned i = 0; i < a.incoming_count(); ++i) {
    if (a.incoming_value(i) != b.value_for(a.incoming_block(i))) return false;
  }
  return true;
}

bool same_value(const Instruction& a, const Instruction& b) {
  if (a.opcode() != b.opcode() || a.get_type() != b.get_type() || a.get_num_operand() != b.get_num_operand())
    return false;
  if (a.is_phi()) return same_phis(*a.as<PhiInst>(), *b.as<PhiInst>());
  if (!std::ranges::equal(a.operand_slots(), b.operand_slots(), {}, &Operand::get, &Operand::get)) {
    if (a.get_num_operand() != 2 || a.get_operand(0) != b.get_operand(1) || a.get_operand(1) != b.get_operand(0))
      return false;
    return a.is_cmp() || a.is_fcmp() ? a.predicate() == swapped(b.predicate()) : is_commutative(a.opcode());
  }
  if (a.is_gep() && a.get_num_operand() == 2) {
    return a.as<GetElementPtrInst>()->source_type()->size() == b.as<GetElementPtrInst>()->source_type()->size();
  }
  return a.same_operation(b);
}

class ValueNumbering {
 public:
  ValueNumbering(Function& function, PassContext& context)
      : dominators_(context.dominators()),
        loads_(function, dominators_, context.facts()),
        first_new_(function.value_count()),
        table_(std::bit_ceil(size_t{function.value_count()} + 1)),
        last_versions_(function.block_count()),
        has_new_operand_(first_new_) {}

  bool run() {
    for (BasicBlock* block : dominators_.preorder()) {
      const BasicBlock* predecessor = block->single_predecessor();
      version_ = predecessor ? last_versions_[predecessor->id()] : ++version_count_;
      for (Instruction& instruction : block->get_instructions()) {
        if (instruction.id() < first_new_) visit(instruction);
      }
      last_versions_[block->id()] = version_;
    }
    for (Instruction* instruction : replaced_) instruction->erase();
    return !replaced_.empty();
  }

 private:
  struct Slot {
    Instruction* leader = nullptr;
    uint32_t hash = 0;
    uint32_t version = 0;  // Of memory, for a call that reads it.
  };

  void visit(Instruction& instruction) {
    Value* same = nullptr;
    if (instruction.is_load() && instruction.is_simple()) {
      same = loads_.visit_load(instruction,
                               has_new_operand_[instruction.id()] ? simplify_instruction(instruction) : nullptr);
    } else if (AvailableLoads::is_tracked(instruction)) {
      if (loads_.visit_writer(instruction)) return replaced_.push_back(&instruction);
      version_ = ++version_count_;
    } else if (!instruction.is_void() && !instruction.is_alloca() && instruction.get_num_operand() <= operand_limit) {
      if (has_new_operand_[instruction.id()]) same = simplify_instruction(instruction);
      if (!same) same = find_leader(instruction);
    }
    if (!same) return;
    for (const Instruction* user : instruction.users()) {
      if (user->id() < first_new_) has_new_operand_[user->id()] = true;
    }
    instruction.replace_all_use_with(same);
    replaced_.push_back(&instruction);
  }

  Instruction* find_leader(Instruction& instruction) {
    const auto* call = instruction.try_as<CallInst>();
    if (call && (call->has(Instruction::must_tail) || (call->attributes() & Attributes::result_no_alias)))
      return nullptr;
    const uint32_t version = call && call->may_read_memory() ? version_ : 0;
    const uint32_t hash = hash_of(instruction) + version * 0x9E3779B1;
    for (size_t index = hash;; ++index) {
      Slot& slot = table_[index & (table_.size() - 1)];
      if (slot.leader && (slot.hash != hash || slot.version != version || !same_value(*slot.leader, instruction)))
        continue;
      if (slot.leader && dominators_.dominates(slot.leader->get_parent(), instruction.get_parent())) {
        weaken_to_match(*slot.leader, instruction);
        return slot.leader;
      }
      slot = {&instruction, hash, version};
      return nullptr;
    }
  }

  const DominatorTree& dominators_;
  AvailableLoads loads_;
  const uint32_t first_new_;
  std::vector<Slot> table_;
  std::vector<uint32_t> last_versions_;
  std::vector<uint8_t> has_new_operand_;
  uint32_t version_ = 0, version_count_ = 0;
  std::vector<Instruction*> replaced_;
};

}  // namespace

Change number_values(Function& function, PassContext& context) {
  return instructions_if(ValueNumbering(function, context).run());
}

}  // namespace lightir
