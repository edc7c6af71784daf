// What one comparison says of another.
#pragma once

#include <optional>

#include "ir/analysis/patterns.hpp"
#include "ir/support/function_ref.hpp"

namespace lightir {

class DominatorTree;

/// The integers from `first` to `first + span`, counted modulo 2 to the `width`. Never empty.
struct WrappedRange {
  uint64_t first, span;
  unsigned width;

  /// The x for which `x PREDICATE bound` holds. Nothing if that is all or none of them.
  static std::optional<WrappedRange> satisfying(Predicate predicate, uint64_t bound, unsigned width);
  bool is_full() const { return span == low_mask(width); }
  WrappedRange complement() const { return {(first + span + 1) & low_mask(width), low_mask(width) - span - 1, width}; }
  bool contains(const WrappedRange& other) const {
    const uint64_t start = (other.first - first) & low_mask(width);
    return start <= span && other.span <= span - start;
  }
  /// Nothing if a gap lies on both sides between the two.
  std::optional<WrappedRange> united_with(const WrappedRange& other) const;
};

/// An integer or pointer comparison, which need not be an instruction.
struct Comparison {
  Predicate predicate;
  Value* left;
  Value* right;

  /// What holds where an icmp has this result.
  static Comparison of(const Instruction& compare, bool result = true) {
    return {result ? compare.predicate() : inverse(compare.predicate()), compare.get_operand(0),
            compare.get_operand(1)};
  }
  Comparison reversed() const { return {swapped(predicate), right, left}; }
};

/// `subject` lies in `range`.
struct Membership {
  Value* subject;
  WrappedRange range;
};
/// Of a comparison of `subject` or `subject + constant` with a constant.
std::optional<Membership> as_membership(const Comparison& comparison);

/// An integer predicate as the set of outcomes that satisfy it: equal 1, greater 2, less 4.
unsigned outcomes(Predicate predicate);
/// For a set that is neither empty nor full.
Predicate predicate_for(unsigned outcomes, bool is_signed);

/// The result of `question` where `known` holds.
std::optional<bool> implied_result(const Comparison& known, const Comparison& question);

/// Calls `visit(condition, truth)` for an i1 that is known to be `truth`, and for the parts that this settles.
template <typename Visit>
void for_each_consequence(Value* condition, bool truth, Visit&& visit, unsigned depth = 0) {
  visit(condition, truth);
  const Junction junction = as_junction(condition);
  if (!junction || junction.is_and != truth || depth == 3) return;
  for_each_consequence(junction.first, truth, visit, depth + 1);
  for_each_consequence(junction.second, truth, visit, depth + 1);
}

/// The same for the condition under which `from` branches to `to`, if there is one.
template <typename Visit>
void for_each_edge_condition(const BasicBlock* from, const BasicBlock* to, Visit&& visit) {
  const Instruction* branch = from->get_terminator();
  if (!is_conditional_branch(branch) || branch->successor(0) == branch->successor(1)) return;
  for_each_consequence(branch->get_operand(0), branch->successor(0) == to, visit);
}

/// Calls `visit(comparison)` for each Comparison that holds on the edge.
template <typename Visit>
void for_each_edge_comparison(const BasicBlock* from, const BasicBlock* to, Visit&& visit) {
  for_each_edge_condition(from, to, [&](Value* condition, bool truth) {
    if (const Instruction* compare = as_op(condition, Op::icmp)) visit(Comparison::of(*compare, truth));
  });
}

/// The same for those that hold in `block` because of its nearest dominators, below `top` if that is given.
void for_each_dominating_comparison(const BasicBlock* block, const BasicBlock* top, const DominatorTree& dominators,
                                    FunctionRef<void(const Comparison&)> visit);

/// The constant for which a switch enters `block`, if that edge is the only way in.
inline Value* entering_case(const BasicBlock* block) {
  if (!block->has_one_use()) return nullptr;
  const Operand* edge = block->first_use();
  const bool is_case = edge->user()->opcode() == Op::switch_ && edge->index() > 1;
  return is_case ? edge->user()->get_operand(edge->index() - 1) : nullptr;
}

}  // namespace lightir
