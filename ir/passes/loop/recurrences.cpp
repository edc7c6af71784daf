// Tidies the values that a loop carries, and makes it carry what it would otherwise store and load again.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/expander.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/blocks.hpp"

namespace lightir {

namespace {

constexpr size_t max_phis = 16;
constexpr unsigned max_congruence_depth = 6;
constexpr size_t max_twins = 32;
constexpr int64_t max_distance = 3;
constexpr size_t max_forwarding_accesses = 24;

/// Whether phis only hand the header's phi its own first value back.
bool never_changes(PhiInst& phi, const Loop& loop) {
  std::vector<Value*> web{entry_value(phi, loop), &phi};
  for (size_t i = 1; i < web.size(); ++i) {
    const auto* member = web[i]->try_as<PhiInst>();
    if (!member || web.size() > max_phis || member->incoming_count() > max_phis || loop.is_invariant(member))
      return false;
    for (unsigned entry = 0; entry < member->incoming_count(); ++entry) {
      if (!std::ranges::count(web, member->incoming_value(entry))) web.push_back(member->incoming_value(entry));
    }
  }
  return true;
}

/// Compares values on the assumption that two phis of the header are equal.
struct Congruence {
  const Loop& loop;
  const PhiInst* kept;
  const PhiInst* dropped;
  std::vector<std::pair<Instruction*, Instruction*>> twins = {};

  bool holds(Value* left, Value* right, unsigned depth) {
    if (left == right || (left == kept && right == dropped)) return true;
    if (twins.size() > max_twins) return false;
    auto* first = left->try_as<Instruction>();
    auto* second = right->try_as<Instruction>();
    if (!first || !second || depth > max_congruence_depth || !first->same_operation(*second)) return false;
    if (first->get_num_operand() != second->get_num_operand() || first->get_num_operand() > max_phis) return false;
    if (first->get_parent() != second->get_parent()) return false;
    twins.emplace_back(first, second);
    if (auto* phi = first->try_as<PhiInst>()) {
      if (loop.forest->is_header(phi->get_parent())) return false;
      return std::ranges::all_of(phi->get_parent()->predecessors(), [&](const BasicBlock* source) {
        return holds(phi->value_for(source), second->as<PhiInst>()->value_for(source), depth + 1);
      });
    }
    if (!first->isBinary() && !first->is_gep() && !first->is_cast() && first->opcode() != Op::select) return false;
    return std::ranges::equal(first->get_operands(), second->get_operands(),
                              [&](Value* a, Value* b) { return holds(a, b, depth + 1); });
  }
};

bool merge_phis(const Loop& loop) {
  bool changed = false;
  std::vector<PhiInst*> kept;
  for (PhiInst& phi : loop.header->phis()) {
    const auto is_twin = [&](const PhiInst* other) {
      Congruence congruence{loop, other, &phi};
      if (!congruence.holds(entry_value(*other, loop), entry_value(phi, loop), 0)) return false;
      if (!congruence.holds(latch_value(*other, loop), latch_value(phi, loop), 0)) return false;
      for (const auto& [first, second] : congruence.twins) weaken_to_match(*first, *second);
      return true;
    };
    Value* same = never_changes(phi, loop) ? entry_value(phi, loop) : nullptr;
    if (const auto twin = same ? kept.end() : std::ranges::find_if(kept, is_twin); twin != kept.end()) same = *twin;
    if (same) phi.replace_and_erase(same);
    if (!same && kept.size() < max_phis) kept.push_back(&phi);
    changed |= same != nullptr;
  }
  return changed;
}

/// Before: a[i] = f(a[i - 1]).  After: x = f(x); a[i] = x.
class StoreForwarder {
 public:
  StoreForwarder(const Loop& loop, Evolution& evolution, AliasAnalysis& aliases)
      : loop_(loop), evolution_(evolution), aliases_(aliases) {}

  bool run() {
    std::vector<std::pair<Instruction*, bool>> loads;
    bool is_plain = true;
    visit_with_certainty(loop_, evolution_.dominators(), [&](Instruction& instruction, bool is_certain) {
      if (instruction.is_load() && instruction.is_simple()) loads.emplace_back(&instruction, is_certain);
      if (!instruction.may_write_memory()) return;
      is_plain &= instruction.is_store() && instruction.is_simple();
      stores_.push_back(&instruction);
    });
    if (!is_plain || stores_.empty() || stores_.size() + loads.size() > max_forwarding_accesses) return false;
    evolution_.focus(loop_);
    // A forwarded load stays, unused, as polynomials may name it.
    bool changed = false;
    for (const auto& [load, is_certain] : loads) changed |= forward(*load, is_certain);
    return changed;
  }

 private:
  const Instruction* only_writer(const Instruction& load) {
    const Instruction* found = nullptr;
    for (const Instruction* store : stores_) {
      const bool may_meet = aliases_.may_alias(MemoryAccess::of(load).anywhere(), MemoryAccess::of(*store).anywhere());
      if (may_meet && std::exchange(found, store)) return nullptr;
    }
    return found;
  }

  bool forward(Instruction& load, bool is_certain) {
    const Instruction* store = load.has_uses() ? only_writer(load) : nullptr;
    Type* type = load.get_type();
    if (!store || store->get_operand(0)->get_type() != type || !type->is_plain_scalar()) return false;
    if (!evolution_.dominators().dominates(store->get_parent(), loop_.latch())) return false;
    const Polynomial source = evolution_.of(load.get_operand(0));
    const Polynomial stride = evolution_.stride(source, loop_);
    if (!stride.is_constant() || static_cast<uint64_t>(std::abs(stride.constant())) < type->size()) return false;
    const Polynomial distance = (evolution_.of(store->get_operand(1)) - source).divided_by(stride.constant());
    if (!distance.is_constant() || distance.constant() < 1 || distance.constant() > max_distance) return false;

    Inserter inserter(loop_.preheader()->get_terminator());
    Expander expander(evolution_, inserter);
    std::vector<Value*> addresses;
    const bool runs_enough = is_certain && evolution_.interval(evolution_.count(loop_)).low >= distance.constant() - 1;
    for (int64_t iteration = 0; iteration < distance.constant(); ++iteration) {
      addresses.push_back(expander.address(source.substituted(evolution_.counter(loop_), iteration)));
      const bool is_read = is_certain && (iteration == 0 || (runs_enough && only_counted_exit(loop_, evolution_)));
      if (!is_read && !is_dereferenceable(addresses.back(), type->size())) return false;
    }
    Value* carried = store->get_operand(0);
    for (; !addresses.empty(); addresses.pop_back()) {
      PhiInst* phi = Inserter(loop_.header).phi(type);
      phi->add_phi_pair_operand(inserter.load(type, addresses.back(), 1), inserter.block());
      phi->add_phi_pair_operand(std::exchange(carried, phi), loop_.latch());
    }
    load.replace_all_use_with(carried);
    return true;
  }

  const Loop& loop_;
  Evolution& evolution_;
  AliasAnalysis& aliases_;
  std::vector<const Instruction*> stores_;
};

}  // namespace

Change merge_recurrences(Function&, PassContext& context) {
  bool changed = false;
  for (const Loop* loop : simple_loops(context.loops())) changed |= merge_phis(*loop);
  return instructions_if(changed);
}

Change forward_stores(Function& function, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  Change change = Change::none;
  for (const Loop* loop : hot_inner_loops(context)) {
    if (!StoreForwarder(*loop, evolution, aliases).run()) continue;
    remark_on(*loop, context, true, "a stored value stays in a register for a later iteration");
    change = Change::instructions;
  }
  return change;
}

}  // namespace lightir
