// The std::lists in which the course's passes read uses and edges.
//
// The IR keeps no such lists, so each is made on request and owned by the module. Callers ask again while they iterate,
// as in `get_use_list().begin() != get_use_list().end()`, so a refresh keeps every node that is still right.
#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>

#include "ir/core/module.hpp"
#include "ir/core/phi_completion.hpp"

namespace lightir {

struct CourseViews {
  absl::node_hash_map<const Value*, std::list<Use>> uses;
  absl::node_hash_map<const Value*, std::list<BasicBlock*>> predecessors;
  absl::node_hash_map<const Value*, std::list<BasicBlock*>> successors;
};

namespace {

CourseViews& views_of(const Value* value) {
  std::shared_ptr<CourseViews>& views = value->get_module()->course_views;
  if (!views) views = std::make_shared<CourseViews>();
  return *views;
}

using Key = std::pair<const Value*, unsigned>;
Key key_of(const Use& use) { return {use.val_, use.arg_no_}; }
Key key_of(const BasicBlock* block) { return {block, 0}; }

template <typename T>
std::list<T>& refresh(std::list<T>& view, const std::vector<T>& wanted) {
  if (std::ranges::equal(view, wanted)) return view;
  absl::flat_hash_map<Key, int> missing;
  for (const T& item : wanted) ++missing[key_of(item)];
  view.remove_if([&](const T& item) { return missing[key_of(item)]-- <= 0; });
  for (const T& item : wanted) {
    if (missing[key_of(item)]-- > 0) view.push_back(item);
  }
  return view;
}

void add_uses_in(Instruction& instruction, const Value* value, std::vector<Use>& uses) {
  for (unsigned i = 0; i < instruction.get_num_operand(); ++i) {
    if (instruction.get_operand(i) == value) uses.emplace_back(&instruction, i);
  }
}

std::vector<Use> scan_module_for(const Value* value) {
  std::vector<Use> uses;
  for (Function& function : value->get_module()->get_functions()) {
    for (BasicBlock& block : function.get_basic_blocks()) {
      for (Instruction& instruction : block.get_instructions()) add_uses_in(instruction, value, uses);
    }
  }
  return uses;
}

/// Oldest first. To the course, a phi uses its blocks too.
std::vector<Use> collect_uses(const Value* value) {
  if (!value->is_local()) return scan_module_for(value);
  std::vector<Use> uses;
  for (const Operand& use : value->uses()) uses.emplace_back(use.user(), use.index());
  std::ranges::reverse(uses);
  if (const auto* block = value->try_as<BasicBlock>()) {
    std::vector<BasicBlock*> seen;
    for (BasicBlock* successor : block->successors()) {
      if (std::ranges::find(seen, successor) != seen.end()) continue;
      seen.push_back(successor);
      for (PhiInst& phi : successor->phis()) add_uses_in(phi, value, uses);
    }
  }
  return uses;
}

}  // namespace

const std::list<Use>& Value::get_use_list() const { return refresh(views_of(this).uses[this], collect_uses(this)); }

void Value::replace_use_with_if(Value* replacement, const std::function<bool(Use*)>& predicate) {
  for (Use& use : collect_uses(this)) {
    if (predicate(&use)) use.val_->set_operand(use.arg_no_, replacement);
  }
}

std::list<BasicBlock*>& BasicBlock::get_pre_basic_blocks() {
  return refresh(views_of(this).predecessors[this], attached_predecessors(*this));
}

std::list<BasicBlock*>& BasicBlock::get_succ_basic_blocks() {
  std::vector<BasicBlock*> targets;
  for (BasicBlock* successor : successors()) targets.push_back(successor);
  return refresh(views_of(this).successors[this], targets);
}

}  // namespace lightir
