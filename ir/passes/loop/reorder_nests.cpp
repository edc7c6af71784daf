// Reorders the iterations of two perfectly nested loops with independent bounds, to touch fewer cache lines.
//
// Interchange leaves the blocks where they are. Each loop gets a new counter that runs for the other's count, and the
// old counters are computed from those in the inner header, along with whatever the outer loop computed from its own.
//
// Tiling cuts the inner loop into tiles and runs the whole outer loop on each, so that what the outer loop reads again
// and again is still in the cache.
#include <algorithm>

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/cfg.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

namespace {

constexpr unsigned max_reordered_height = 4;
constexpr unsigned max_reordered_size = 200;
constexpr size_t max_reordered_accesses = 32;
constexpr size_t max_reordered_clauses = 6;
constexpr int64_t min_count = 16;
constexpr int64_t tile_size = 32;
constexpr int64_t cache_line = 64;

bool is_near(const Polynomial& stride) { return stride.is_constant() && std::abs(stride.constant()) < cache_line; }

class Nest {
 public:
  Nest(const Loop& outer, Evolution& evolution, AliasAnalysis& aliases)
      : outer_(outer), inner_(*outer.children[0]), evolution_(evolution), aliases_(aliases), requirements_(evolution) {}

  bool is_suitable() {
    return has_simple_form(inner_) && is_rectangular(outer_) && is_rectangular(inner_) && is_perfect() &&
           accesses_.size() <= max_reordered_accesses;
  }

  bool gains_by_interchange() { return 3 * misses(outer_) < 2 * misses(inner_); }

  /// Whether the outer loop comes back to many lines, which the inner loop has pushed out by then.
  bool gains_by_tiling() {
    return evolution_.interval(evolution_.count(inner_)).high >= 4 * tile_size &&
           std::ranges::any_of(accesses_, [&](const Instruction* access) {
             const Polynomial address = evolution_.of(MemoryAccess::of(*access).address);
             const Polynomial across = address.factor_of(evolution_.counter(inner_));
             const Loop* deepest = evolution_.innermost_loop(address);
             if (!is_near(address.factor_of(evolution_.counter(outer_))) || across.is(0)) return false;
             return !is_near(across) ||
                    (deepest != &inner_ && !is_near(address.factor_of(evolution_.counter(*deepest))));
           });
  }

  bool can_reorder() {
    Dependences dependences(evolution_, aliases_, requirements_);
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (const Instruction* earlier : ArrayView<Instruction*>(accesses_).take_front(later + 1)) {
        if (!earlier->is_store() && !accesses_[later]->is_store()) continue;
        if (!dependences.allow_interchange(*earlier, *accesses_[later], inner_)) return false;
      }
    }
    return requirements_.clauses().size() <= max_reordered_clauses;
  }

  void tile(LoopEditor& editor) {
    Inserter inserter(outer_.preheader()->get_terminator());
    Expander expander(evolution_, inserter);
    Value* total = expander.iterations(*evolution_.counted_exit(inner_));
    if (!requirements_.empty()) mark_as_likely_true(editor.version(outer_, expander.check(requirements_)));

    BasicBlock* entry = outer_.preheader();
    BasicBlock* header = split_block(entry->get_terminator());
    Instruction* leaving = outer_.latch()->get_terminator();
    BasicBlock* latch = split_edge(leaving, leaving->successor(0) == outer_.header);
    BasicBlock* exit = split_block(latch->get_terminator());
    PhiInst* first = add_counter(header, entry);
    inserter = reopen(latch);
    count_up_to(inserter, first, total, exit, tile_size);

    inserter.move_before(header->get_terminator());
    for (PhiInst& phi : inner_.header->phis()) {
      phi.set_incoming_value(entry_index(phi, inner_), exact_value(inserter, *find_induction(phi, inner_), first));
    }
    Value* left = inserter.binary(Op::sub, total, first, Instruction::no_signed_wrap);
    count_anew(inner_, extremum(inserter, Intrinsic::smin, left, Constant::integer(left->get_type(), tile_size)));
  }

  void interchange(LoopEditor& editor) {
    Inserter inserter(outer_.preheader()->get_terminator());
    Expander expander(evolution_, inserter);
    Value* outer_total = expander.iterations(*evolution_.counted_exit(outer_));
    Value* inner_total = expander.iterations(*evolution_.counted_exit(inner_));
    if (!requirements_.empty()) mark_as_likely_true(editor.version(outer_, expander.check(requirements_)));

    std::vector<Induction> inductions;
    for (const Loop* loop : {&outer_, &inner_}) {
      for (PhiInst& phi : loop->header->phis()) inductions.push_back(*find_induction(phi, *loop));
    }
    inserter.move_before(inner_.header->first_non_phi());
    Value* slow = count_anew(outer_, inner_total);
    Value* quick = count_anew(inner_, outer_total);
    for (const Induction& induction : inductions) {
      Value* iteration = induction.phi->get_parent() == outer_.header ? quick : slow;
      induction.phi->replace_and_erase(exact_value(inserter, induction, iteration));
    }
    for (Instruction* instruction : between_) instruction->move_before(inserter.position());
  }

 private:
  bool is_rectangular(const Loop& loop) {
    if (!only_counted_exit(loop, evolution_) || !evolution_.is_invariant(evolution_.count(loop), outer_)) return false;
    for (PhiInst& phi : loop.header->phis()) {
      const auto induction = find_induction(phi, loop);
      if (!induction || induction->step || !outer_.is_invariant(induction->start)) return false;
    }
    return evolution_.interval(evolution_.count(loop)).high >= min_count;
  }

  /// Whether the outer loop's own blocks only compute, and lead to the inner loop in all iterations or in none.
  bool is_perfect() {
    return surely_ends(outer_, evolution_) && !any_instruction(outer_, [&](Instruction& instruction) {
             BasicBlock* block = instruction.get_parent();
             if (is_used_outside(instruction, outer_)) return true;
             if (inner_.contains(block)) {
               const bool is_access = instruction.is_load() || instruction.is_store();
               if (is_access) accesses_.push_back(&instruction);
               if (is_used_outside(instruction, inner_)) return true;
               return is_access ? !instruction.is_simple()
                                : !instruction.isTerminator() &&
                                      (instruction.has_side_effects() || instruction.may_read_memory());
             }
             if (instruction.is_phi()) return block != outer_.header;
             if (instruction.isTerminator())
               return block != outer_.latch() && !outer_.is_invariant(instruction.get_operand(0));
             between_.push_back(&instruction);
             return instruction.may_read_memory() || !is_safe_to_speculate(instruction);
           });
  }

  /// What the accesses cost if this loop is the inner of the two. Those in deeper loops count for more.
  int64_t misses(const Loop& loop) {
    int64_t total = 0;
    for (const Instruction* access : accesses_) {
      const Polynomial stride = evolution_.of(MemoryAccess::of(*access).address).factor_of(evolution_.counter(loop));
      const int64_t cost = stride.is(0) ? 0 : is_near(stride) ? 1 : 4;
      total += (cost + cost * access->is_store()) << (3 * (outer_.forest->depth(access->get_parent()) - inner_.depth));
    }
    return total;
  }

  static Value* count_anew(const Loop& loop, Value* total) {
    BasicBlock* latch = loop.latch();
    BasicBlock* preheader = loop.preheader();
    const Instruction* branch = latch->get_terminator();
    BasicBlock* exit = branch->successor(branch->successor(0) == loop.header);
    PhiInst* counter = add_counter(loop.header, preheader);
    Inserter inserter = reopen(latch);
    count_up_to(inserter, counter, total, exit);
    return counter;
  }

  /// Keeps the knowledge that the counter does not wrap.
  static Value* exact_value(Inserter& inserter, const Induction& induction, Value* iteration) {
    Type* type = induction.phi->get_type();
    constexpr uint16_t flag = Instruction::no_signed_wrap;
    if (type->bits() == 64 || !(induction.flags & flag))
      return advance(inserter, induction, induction.start, iteration);
    Value* distance = inserter.binary_with(Op::mul, iteration, induction.scale, flag);
    Value* wide =
        inserter.binary(Op::add, distance, inserter.resize(induction.start, iteration->get_type(), true), flag);
    Instruction* narrow = inserter.create(Op::trunc, type, {wide});
    narrow->add_flags(flag);
    return narrow;
  }

  const Loop& outer_;
  const Loop& inner_;
  Evolution& evolution_;
  AliasAnalysis& aliases_;
  Requirements requirements_;
  std::vector<Instruction*> accesses_;
  std::vector<Instruction*> between_;
};

template <typename Gains, typename Apply>
Change reorder_nests(Function& function, PassContext& context, Gains gains, Apply apply, std::string_view remark) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  LoopEditor editor(function, context.dominators());
  const Loop* changed = nullptr;
  for (const Loop* loop : simple_loops(context.loops(), max_reordered_height)) {
    if (loop->children.size() != 1 || (changed && changed->contains(loop))) continue;
    if (is_rarely_run(*loop, context.dominators()) || copy_size(*loop, max_reordered_size) > max_reordered_size)
      continue;
    evolution.focus(*loop);
    Nest nest(*loop, evolution, aliases);
    if (!nest.is_suitable() || !(nest.*gains)() || !nest.can_reorder()) continue;
    remark_on(*loop, context, true, remark);
    (nest.*apply)(editor);
    changed = loop;
  }
  return control_flow_if(changed);
}

}  // namespace

Change interchange_loops(Function& function, PassContext& context) {
  return reorder_nests(function, context, &Nest::gains_by_interchange, &Nest::interchange,
                       "interchanged with its inner loop");
}

Change tile_loops(Function& function, PassContext& context) {
  return reorder_nests(function, context, &Nest::gains_by_tiling, &Nest::tile,
                       "runs on one tile of its inner loop at a time");
}

}  // namespace lightir
