// Does once what several paths do alike: instructions that both sides of a branch start with move up before it, and
// those that all ways into a block end with move down into it. Besides saving space, that empties arms for
// form_selects and leaves fewer values to merge in phis.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/support/function_ref.hpp"

namespace lightir {

namespace {

constexpr unsigned row_limit = 32;

bool is_movable(const Instruction& instruction) {
  if (instruction.is_phi() || instruction.isTerminator() || instruction.is_alloca()) return false;
  const auto* call = instruction.try_as<CallInst>();
  return !call || !(call->has(Instruction::must_tail) || (call->attributes() & Attributes::returns_twice) ||
                    call->callee()->is<InlineAssembly>());
}

bool hoist_common(const BasicBlock& block) {
  Instruction* branch = block.get_terminator();
  if (!is_conditional_branch(branch)) return false;
  BasicBlock *left = branch->successor(0), *right = branch->successor(1);
  if (!left->has_one_use() || !right->has_one_use()) return false;
  for (bool changed = false;; changed = true) {
    Instruction &kept = left->get_instructions().front(), &twin = right->get_instructions().front();
    if (!is_movable(kept) || !kept.same_operation(twin) ||
        !std::ranges::equal(kept.operand_slots(), twin.operand_slots(), {}, &Operand::get, &Operand::get))
      return changed;
    weaken_to_match(kept, twin);
    kept.move_before(branch);
    twin.replace_and_erase(&kept);
  }
}

/// Looks at the ends of a join's predecessors in lockstep, one row of instructions at a time.
class TailMerger {
 public:
  explicit TailMerger(BasicBlock* join) : join_(join) {}

  bool run() {
    for (BasicBlock* predecessor : join_->predecessors()) {
      if (!jump_target(predecessor) || predecessor == join_ || paths_.size() == wide_phi_limit) return false;
      paths_.push_back(predecessor);
    }
    if (paths_.size() < 2) return false;
    const size_t count = count_rows();
    for (size_t i = 0; i < count; ++i) sink_row();
    return count > 0;
  }

 private:
  using Row = absl::InlinedVector<Instruction*, 4>;

  Row last_row() const {
    Row row;
    for (const BasicBlock* path : paths_) row.push_back(path->get_terminator()->previous());
    return row;
  }

  static bool varies(const Row& row, unsigned operand) {
    return std::ranges::any_of(
        row, [&](const Instruction* member) { return member->get_operand(operand) != row[0]->get_operand(operand); });
  }

  /// Whether a phi in this place would cost nothing but itself: it must not hide a constant or a slot that matters.
  static bool can_vary(const Row& row, unsigned operand) {
    const Instruction& model = *row[0];
    if (model.is_call() && (operand == 0 || model.intrinsic() != Intrinsic::none)) return false;
    const bool takes_constants = model.is_call() || (model.is_store() && operand == 0);
    return std::ranges::all_of(row, [&](const Instruction* member) {
      const Value* value = member->get_operand(operand);
      return value->get_type() == model.get_operand(operand)->get_type() && value->get_type()->is_plain_scalar() &&
             !value->is<AllocaInst>() && (takes_constants || !value->is<Constant>());
    });
  }

  static bool is_alike(const Row& row) {
    if (!row[0] || !is_movable(*row[0]) ||
        !std::ranges::all_of(row, [&](const Instruction* member) { return member && member->same_operation(*row[0]); }))
      return false;
    for (unsigned operand = 0; operand < row[0]->get_num_operand(); ++operand) {
      if (varies(row, operand) && !can_vary(row, operand)) return false;
    }
    return true;
  }

  /// The lists of values, one for each path, that a phi would have to merge if the rows so far moved.
  using Column = absl::InlinedVector<Value*, 4>;

  /// How many rows to move: as many as leave the fewest phis, or one more phi if that saves a store or a call.
  size_t count_rows() {
    Row row = last_row();
    if (!is_alike(row)) return 0;
    for (const PhiInst& phi : join_->phis()) {
      Column& column = columns_.emplace_back();
      for (const BasicBlock* path : paths_) column.push_back(phi.value_for(path));
    }
    const size_t phis_before = columns_.size();
    size_t best = 0;
    bool saves_effect = false;
    for (size_t count = 1; count <= row_limit && is_alike(row) && absorb(row); ++count) {
      saves_effect |= row[0]->may_write_memory() && !is_lifetime_marker(*row[0]);
      if (columns_.size() <= phis_before + saves_effect && std::ranges::none_of(columns_, is_computed_address))
        best = count;
      for (Instruction*& member : row) member = member->previous();
    }
    return best;
  }

  /// An address with a constant offset is free in its access, but not in a phi.
  static bool is_computed_address(const Column& column) {
    return std::ranges::any_of(column, [](const Value* value) {
      const auto* address = value->try_as<GetElementPtrInst>();
      return address && std::ranges::any_of(address->uses(), is_access_through) &&
             std::ranges::none_of(address->users(), &Instruction::is_phi);
    });
  }

  /// Updates the columns for moving this row. False if its results are not all used alike.
  bool absorb(const Row& row) {
    std::erase_if(columns_, [&](const Column& column) { return std::ranges::equal(column, row); });
    for (const Column& column : columns_) {
      if (!std::ranges::equal(column, row, std::not_equal_to{})) return false;
    }
    for (unsigned operand = 0; operand < row[0]->get_num_operand(); ++operand) {
      if (!varies(row, operand)) continue;
      Column column;
      for (const Instruction* member : row) column.push_back(member->get_operand(operand));
      if (std::ranges::find(columns_, column) == columns_.end()) columns_.push_back(column);
    }
    return true;
  }

  PhiInst* find_phi(FunctionRef<Value*(size_t)> value_on_path) const {
    for (PhiInst& phi : join_->phis()) {
      size_t path = 0;
      while (path < paths_.size() && phi.value_for(paths_[path]) == value_on_path(path)) ++path;
      if (path == paths_.size()) return &phi;
    }
    return nullptr;
  }

  void sink_row() {
    const Row row = last_row();
    Instruction* merged = row[0]->clone(*join_->get_parent());
    merged->insert_before(join_->first_non_phi());
    for (unsigned operand = 0; operand < merged->get_num_operand(); ++operand) {
      if (!varies(row, operand)) continue;
      const auto value_on_path = [&](size_t path) { return row[path]->get_operand(operand); };
      PhiInst* phi = find_phi(value_on_path);
      if (!phi) {
        phi = Inserter(join_).phi(value_on_path(0)->get_type(), paths_.size());
        for (size_t path = 0; path < paths_.size(); ++path)
          phi->add_phi_pair_operand(value_on_path(path), paths_[path]);
      }
      merged->set_operand(operand, phi);
    }
    while (PhiInst* phi = find_phi([&](size_t path) -> Value* { return row[path]; })) phi->replace_and_erase(merged);
    for (Instruction* member : row) {
      weaken_to_match(*merged, *member);
      member->erase();
    }
  }

  BasicBlock* join_;
  absl::InlinedVector<BasicBlock*, 4> paths_;
  std::vector<Column> columns_;
};

}  // namespace

Change merge_common(Function& function, PassContext& context) {
  std::vector<uint8_t> passed(function.block_count());
  bool changed = false;
  for (BasicBlock* block : context.order()) {
    changed |= hoist_common(*block);
    const auto is_passed = [&](const BasicBlock* predecessor) { return passed[predecessor->id()]; };
    if (!block->has_one_use() && std::ranges::all_of(block->predecessors(), is_passed))
      changed |= TailMerger(block).run();
    passed[block->id()] = true;
  }
  return instructions_if(changed);
}

}  // namespace lightir
