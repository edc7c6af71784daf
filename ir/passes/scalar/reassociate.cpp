// Regroups a chain of one associative integer operation so that the operands that are ready first combine first. What
// a loop does not change then forms a subexpression that can leave it, constants meet, and the latest operand passes
// through only one step.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

constexpr size_t leaf_limit = 16;

class Reassociation {
 public:
  Reassociation(Function& function, const LoopForest& loops) : loops_(loops), latency_(function.value_count()) {}

  bool run() {
    for (BasicBlock* block : loops_.order()) {
      depth_ = loops_.depth(block);
      for (Instruction& instruction : block->get_instructions().erasable()) {
        latency_[instruction.id()] = own_latency(instruction);
        if (is_root(instruction)) regroup(instruction);
      }
    }
    return changed_;
  }

 private:
  struct Leaf {
    Value* value;
    bool is_negated;
    uint64_t rank = 0;
  };

  static Op family(const Instruction& instruction) { return instruction.is_sub() ? Op::add : instruction.opcode(); }

  static bool is_link(const Instruction& inner, const Instruction& outer) {
    return inner.has_one_use() && family(inner) == family(outer) && inner.get_parent() == outer.get_parent();
  }

  static bool is_root(const Instruction& instruction) {
    if (!is_commutative(family(instruction)) || !instruction.get_type()->is_word_integer() || !instruction.has_uses())
      return false;
    return !is_link(instruction, *instruction.first_use()->user());
  }

  /// The longest chain of steps from the top of the block. A load at a fixed place does not wait for a loop's phis.
  uint32_t own_latency(const Instruction& instruction) const {
    if (instruction.is_phi()) return 1;
    uint32_t longest = 0;
    for (const Value* operand : instruction.get_operands())
      longest = std::max(longest, latency_of(operand, instruction.get_parent()));
    return longest + (instruction.opcode() < Op::getelementptr && !instruction.is_cast());
  }

  uint32_t latency_of(const Value* value, const BasicBlock* block) const {
    return is_defined_in(value, block) && value->id() < latency_.size() ? latency_[value->id()] : 0;
  }

  unsigned depth_of(const Value* value) const {
    return value->is<Instruction>() ? std::min(loops_.depth(value->as<Instruction>()->get_parent()), depth_) : 0;
  }

  /// Lists the leaves from left to right, and the links from the root down. False if there are too many.
  bool flatten(Instruction& link, bool is_negated) {
    links_.push_back(&link);
    for (unsigned side = 0; side < 2; ++side) {
      Value* operand = link.get_operand(side);
      const bool negates = is_negated != (side == 1 && link.is_sub());
      auto* inner = operand->try_as<Instruction>();
      if (inner && is_link(*inner, link)) {
        if (links_.size() == leaf_limit || !flatten(*inner, negates)) return false;
      } else {
        leaves_.push_back({operand, negates});
      }
    }
    return true;
  }

  /// Whether two leaves that the loop does not change are kept apart by one that it does, or two constants at all.
  bool would_gain() const {
    const auto is_constant = [](const Leaf& leaf) { return leaf.value->is<Constant>(); };
    if (std::ranges::count_if(leaves_, is_constant) > 1) return true;
    if (depth_ == 0) return false;
    const auto is_fixed = [&](const Value* value) { return depth_of(value) < depth_; };
    const size_t fixed = std::ranges::count_if(leaves_, is_fixed, &Leaf::value);
    const size_t grouped = std::ranges::count_if(
        links_, [&](const Instruction* link) { return std::ranges::all_of(link->get_operands(), is_fixed); });
    // A constant term is free in an address or beside another addition.
    const bool has_free_constant = family(*links_[0]) == Op::add && std::ranges::any_of(leaves_, is_constant);
    return fixed < leaves_.size() && fixed >= 2U + has_free_constant && grouped == 0;
  }

  /// Whether a loop's accumulator passes through several steps, where one would do.
  bool delays_accumulator(const Instruction& root) const {
    const PhiInst* carrier = nullptr;
    for (const Instruction* user : root.users())
      carrier = user->is_phi() && loops_.is_header(user->get_parent()) ? user->as<PhiInst>() : carrier;
    return carrier && carrier->has_one_use() && !partner_of(&root, carrier) &&
           std::ranges::count(leaves_, carrier, &Leaf::value) == 1;
  }

  void regroup(Instruction& root) {
    leaves_.clear();
    links_.clear();
    if (!flatten(root, false) || leaves_.size() < 3) return;
    const bool accumulates = delays_accumulator(root);
    if (!accumulates && !would_gain()) return;
    const Op opcode = family(root);
    Inserter inserter(&root);
    Value* constant = Constant::integer(root.get_type(), opcode == Op::mul ? 1 : opcode == Op::and_ ? -1 : 0);
    Value* result = constant;
    const auto append = [&](Value* sum, const Leaf& leaf) {
      return inserter.binary(leaf.is_negated ? Op::sub : opcode, sum, leaf.value);
    };
    for (Leaf& leaf : leaves_) {
      const bool is_carrier = accumulates && leaf.value->is<PhiInst>() && leaf.value->has_one_use();
      leaf.rank =
          uint64_t{depth_of(leaf.value)} << 32 | (is_carrier ? UINT32_MAX : latency_of(leaf.value, root.get_parent()));
    }
    std::ranges::sort(leaves_, {}, &Leaf::rank);
    for (const Leaf& leaf : leaves_) {
      Value*& sum = as_integer(leaf.value) && opcode == Op::add && !accumulates ? constant : result;
      sum = append(sum, leaf);
    }
    root.replace_all_use_with(inserter.binary(opcode, result, constant));
    for (Instruction* link : links_) link->erase();
    changed_ = true;
  }

  const LoopForest& loops_;
  std::vector<uint32_t> latency_;
  absl::InlinedVector<Leaf, leaf_limit> leaves_;
  absl::InlinedVector<Instruction*, leaf_limit> links_;
  unsigned depth_ = 0;
  bool changed_ = false;
};

}  // namespace

Change reassociate(Function& function, PassContext& context) {
  return instructions_if(Reassociation(function, context.loops()).run());
}

}  // namespace lightir
