// Exchanges two perfectly nested loops with independent bounds, where the other order touches fewer cache lines.
//
// The blocks stay where they are. Each loop gets a new counter that runs for the other's count, and the old counters
// are computed from those in the inner header, along with whatever the outer loop computed from its own.
#include <algorithm>

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

namespace {

constexpr unsigned max_height = 4;
constexpr unsigned max_size = 200;
constexpr size_t max_accesses = 32;
constexpr size_t max_clauses = 6;
constexpr int64_t min_count = 16;

class Interchange {
 public:
  Interchange(const Loop& outer, Evolution& evolution, AliasAnalysis& aliases)
      : outer_(outer), inner_(*outer.children[0]), evolution_(evolution), aliases_(aliases), requirements_(evolution) {}

  bool plan() {
    if (!has_simple_form(inner_) || !is_rectangular(outer_) || !is_rectangular(inner_) || !is_perfect()) return false;
    if (accesses_.size() > max_accesses || 3 * misses(outer_) >= 2 * misses(inner_)) return false;
    Dependences dependences(evolution_, aliases_, requirements_);
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (const Instruction* earlier : ArrayView<Instruction*>(accesses_).take_front(later + 1)) {
        if (!earlier->is_store() && !accesses_[later]->is_store()) continue;
        if (!dependences.allow_interchange(*earlier, *accesses_[later], inner_)) return false;
      }
    }
    return requirements_.clauses().size() <= max_clauses;
  }

  void apply(LoopEditor& editor) {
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
      const int64_t cost = stride.is(0) ? 0 : stride.is_constant() && std::abs(stride.constant()) < 64 ? 1 : 4;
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

}  // namespace

Change interchange_loops(Function& function, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  LoopEditor editor(function, context.dominators());
  const Loop* changed = nullptr;
  for (const Loop* loop : simple_loops(context.loops(), max_height)) {
    if (loop->children.size() != 1 || (changed && changed->contains(loop))) continue;
    if (is_rarely_run(*loop, context.dominators()) || copy_size(*loop, max_size) > max_size) continue;
    evolution.focus(*loop);
    Interchange interchange(*loop, evolution, aliases);
    if (!interchange.plan()) continue;
    remark_on(*loop, context, true, "interchanged with its inner loop");
    interchange.apply(editor);
    changed = loop;
  }
  return control_flow_if(changed);
}

}  // namespace lightir
