// SSA construction. One walk in the dominator tree's preorder settles each load that follows a store in its own
// block, or that its variable's only store dominates, and leaves each variable a list of its other loads and of each
// block's last store. A variable's iterated dominance frontier (Cytron et al., 1991) then gives the places where it
// could need a phi. A load takes the nearest store or place above it, found by binary search, and a place gets its phi
// only when asked. So the result is pruned, with no liveness analysis and no cost for the length of a live range.
#include "ir/passes/scalar/promote.hpp"

#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

namespace {

constexpr uint32_t none = UINT32_MAX;

class Promotion {
 public:
  Promotion(Function& function, const DominatorTree& dominators)
      : function_(function), dominators_(dominators), variable_of_(function.value_count(), none) {}

  void run(ArrayView<Instruction*> slots) {
    variables_.reserve(slots.size());
    links_.reserve(4 * slots.size());
    for (Instruction* slot : slots) add_variable(slot);
    for (BasicBlock* block : dominators_.preorder()) scan(block);
    for (const Variable& variable : variables_) {
      if (variable.loads != none) resolve(variable);
      while (variable.slot->has_uses()) variable.slot->first_use()->user()->erase();
      variable.slot->erase();
    }
  }

 private:
  struct Variable {
    Instruction* slot;
    unsigned store_count = 0;
    uint32_t definitions = none;  // Lists in `links_`, the latest first.
    uint32_t loads = none;
  };
  template <typename Item>
  struct Link {
    Item* item;
    uint32_t next;
  };
  /// A block in which the variable is stored, or where definitions meet.
  struct Site {
    BasicBlock* block;
    Instruction* definition = nullptr;  // A store, or a lifetime marker for undef.
    bool is_join = false;
    PhiInst* phi = nullptr;
    uint32_t first = 0, last = 0;  // Its dominator subtree.
    uint32_t above = none;
  };

  void add_variable(Instruction* slot) {
    variable_of_[slot->id()] = variables_.size();
    Variable& variable = variables_.emplace_back(Variable{slot});
    for (const Instruction* user : slot->users()) variable.store_count += user->is_store();
  }

  Variable* variable_at(const Value* address) {
    if (!address->is<Instruction>() || variable_of_[address->id()] == none) return nullptr;
    return &variables_[variable_of_[address->id()]];
  }

  void push(uint32_t& list, Instruction* instruction) {
    links_.push_back({instruction, list});
    list = links_.size() - 1;
  }

  static Value* stored_value(const Instruction* definition, Type* type) {
    return definition->is_store() ? definition->get_operand(0) : UndefValue::get(type);
  }

  void scan(BasicBlock* block) {
    for (Instruction& instruction : block->get_instructions().erasable()) {
      if (instruction.is_load()) {
        if (Variable* variable = variable_at(instruction.get_operand(0))) read(*variable, instruction);
      } else if (instruction.is_store() || instruction.intrinsic() == Intrinsic::lifetime_start) {
        if (Variable* variable = variable_at(instruction.get_operands().back())) write(*variable, instruction);
      }
    }
  }

  void read(Variable& variable, Instruction& load) {
    const Instruction* latest = variable.definitions == none ? nullptr : links_[variable.definitions].item;
    const bool reaches = latest && (latest->get_parent() == load.get_parent() ||
                                    (variable.store_count == 1 && latest->is_store() &&
                                     dominators_.dominates(latest->get_parent(), load.get_parent())));
    if (reaches) {
      load.replace_and_erase(stored_value(latest, load.get_type()));
    } else {
      push(variable.loads, &load);
    }
  }

  void write(Variable& variable, Instruction& definition) {
    if (variable.definitions != none && links_[variable.definitions].item->get_parent() == definition.get_parent()) {
      std::exchange(links_[variable.definitions].item, &definition)->erase();
    } else {
      push(variable.definitions, &definition);
    }
  }

  /// After Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001).
  void compute_frontiers() {
    frontier_of_.assign(function_.block_count(), none);
    site_of_.assign(function_.block_count(), none);
    for (BasicBlock* join : dominators_.preorder()) {
      if (join->has_one_use()) continue;
      for (BasicBlock* runner : join->predecessors()) {
        if (!dominators_.is_reachable(runner)) continue;
        for (; runner != dominators_.parent(join); runner = dominators_.parent(runner)) {
          uint32_t& list = frontier_of_[runner->id()];
          if (list != none && frontiers_[list].item == join) break;
          frontiers_.push_back({join, list});
          list = frontiers_.size() - 1;
        }
      }
    }
  }

  Site& site_in(BasicBlock* block) {
    uint32_t& index = site_of_[block->id()];
    if (index == none) {
      index = sites_.size();
      sites_.push_back(
          {.block = block, .first = dominators_.preorder_index(block), .last = dominators_.subtree_end(block)});
    }
    return sites_[index];
  }

  void find_sites(const Variable& variable) {
    if (frontier_of_.empty()) compute_frontiers();
    sites_.clear();
    for (uint32_t at = variable.definitions; at != none; at = links_[at].next) {
      site_in(links_[at].item->get_parent()).definition = links_[at].item;
    }
    for (size_t next = 0; next < sites_.size(); ++next) {
      for (uint32_t at = frontier_of_[sites_[next].block->id()]; at != none; at = frontiers_[at].next) {
        site_in(frontiers_[at].item).is_join = true;
      }
    }
    std::ranges::sort(sites_, {}, &Site::first);
    for (uint32_t index = 0; index < sites_.size(); ++index) {
      site_of_[sites_[index].block->id()] = none;
      sites_[index].above = enclosing(index - 1, sites_[index].first);
    }
  }

  /// The first site from `index` upward whose subtree holds this preorder position.
  uint32_t enclosing(uint32_t index, uint32_t position) const {
    while (index != none && sites_[index].last <= position) index = sites_[index].above;
    return index;
  }

  uint32_t nearest_site(const BasicBlock* block) const {
    const uint32_t position = dominators_.preorder_index(block);
    const auto after = std::ranges::upper_bound(sites_, position, {}, &Site::first);
    return enclosing(static_cast<uint32_t>(after - sites_.begin()) - 1, position);
  }

  Value* phi_at(Site& site, Type* type) {
    if (!site.phi) {
      const auto edges = site.block->uses();
      site.phi = Inserter(site.block).phi(type, std::distance(edges.begin(), edges.end()));
      unfilled_.push_back(site.phi);
    }
    return site.phi;
  }

  Value* value_leaving(uint32_t index, Type* type) {
    if (index == none) return UndefValue::get(type);
    Site& site = sites_[index];
    return site.definition ? stored_value(site.definition, type) : phi_at(site, type);
  }

  Value* value_entering(const BasicBlock* block, Type* type) {
    const uint32_t index = nearest_site(block);
    if (index == none || sites_[index].block != block) return value_leaving(index, type);
    Site& site = sites_[index];
    return site.is_join ? phi_at(site, type) : value_leaving(site.above, type);
  }

  void resolve(const Variable& variable) {
    find_sites(variable);
    Type* type = links_[variable.loads].item->get_type();
    for (uint32_t at = variable.loads; at != none; at = links_[at].next) {
      Instruction* load = links_[at].item;
      load->replace_and_erase(value_entering(load->get_parent(), type));
    }
    while (!unfilled_.empty()) {
      PhiInst* phi = unfilled_.back();
      unfilled_.pop_back();
      for (BasicBlock* predecessor : phi->get_parent()->predecessors()) {
        const uint32_t index = dominators_.is_reachable(predecessor) ? nearest_site(predecessor) : none;
        phi->add_phi_pair_operand(value_leaving(index, type), predecessor);
      }
    }
  }

  Function& function_;
  const DominatorTree& dominators_;
  std::vector<uint32_t> variable_of_;
  std::vector<Variable> variables_;
  std::vector<Link<Instruction>> links_;
  std::vector<uint32_t> frontier_of_;
  std::vector<Link<BasicBlock>> frontiers_;
  std::vector<uint32_t> site_of_;
  std::vector<Site> sites_;  // Of the current variable, in preorder.
  std::vector<PhiInst*> unfilled_;
};

}  // namespace

bool is_promotable(const Instruction& slot) {
  const Type* found = nullptr;
  for (const Operand& use : slot.uses()) {
    const Instruction* user = use.user();
    if (is_access_through(use)) {
      const Type* type = accessed_type(*user);
      if (!user->is_simple() || type->is_aggregate() || (found && found != type)) return false;
      found = type;
    } else if (!is_lifetime_marker(*user)) {
      return false;
    }
  }
  return true;
}

void promote_slots(Function& function, ArrayView<Instruction*> slots, const DominatorTree& dominators) {
  Promotion(function, dominators).run(slots);
}

}  // namespace lightir
