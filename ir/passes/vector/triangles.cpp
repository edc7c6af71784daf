// Distributes the bulk of a triangular reduction out of a loop that must run in order, as in forward substitution,
// factorisations and interval programming:
//
//   for j:  s = start;  for k < j: s += term(j, k);  x[j] = f(s)       where term(j, k) reads x[k]
//
// For a strip of iterations from j0, the terms with k < j0 read nothing that the strip writes. A new nest sums them
// into a buffer when the strip begins, and the old inner loop goes on from there with the few that are left. The
// iterations of the new nest are independent, so the vectoriser can take it.
#include <algorithm>

#include "ir/analysis/dependence.hpp"
#include "ir/core/cfg.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"
#include "ir/passes/vector/reduction.hpp"

namespace lightir {

namespace {

constexpr int64_t strip = 32;
constexpr unsigned max_size = 200;

class Triangle {
 public:
  Triangle(const Loop& inner, Evolution& evolution, AliasAnalysis& aliases, ValueMap& copies)
      : inner_(inner),
        outer_(*inner.parent),
        evolution_(evolution),
        requirements_(evolution),
        dependences_(evolution, aliases, requirements_),
        copies_(copies) {
    copies.clear();
  }

  bool plan() {
    const CountedExit* exit = only_counted_exit(inner_, evolution_);
    outer_exit_ = only_counted_exit(outer_, evolution_);
    if (!exit || !outer_exit_ || !surely_ends(outer_, evolution_)) return false;
    count_ = evolution_.count(inner_);
    const Polynomial growth = evolution_.stride(count_, outer_);
    if (!growth.is_constant() || growth.constant() <= 0 || !find_sum()) return false;
    const bool is_unsuitable = any_instruction(outer_, [&](Instruction& instruction) {
      if (instruction.is_store()) stores_.push_back(&instruction);
      return instruction.is_store() ? !instruction.is_simple() : instruction.may_write_memory();
    });
    return !is_unsuitable && check_body() && check_start() && gains_;
  }

  void apply() {
    Inserter inserter(outer_.preheader()->get_terminator());
    Type* wide = inserter.module().get_int64_type();
    Type* type = sum_->get_type();
    Value* buffer = inserter.stack_slot(ArrayType::get(type, strip), 32);
    Value* first_slot = inserter.stack_slot(wide);
    Value* done_slot = inserter.stack_slot(wide);
    inserter.store(Constant::integer(wide, -strip), first_slot);
    Expander before(evolution_, inserter);
    Value* total = before.iterations(*outer_exit_);
    Value* is_allowed = before.check(requirements_);
    iteration_ = add_counter(outer_.header, outer_.preheader());
    inserter.move_before(outer_.latch()->get_terminator());
    iteration_->add_phi_pair_operand(inserter.binary_with(Op::add, iteration_, 1, Instruction::no_signed_wrap),
                                     outer_.latch());

    BasicBlock* head = inner_.preheader();
    BasicBlock* tail = split_block(head->get_terminator());
    BasicBlock* refill = BasicBlock::create(inserter.function(), tail);
    inserter = reopen(head);
    Value* place = inserter.binary(Op::sub, iteration_, inserter.load(wide, first_slot));
    inserter.branch(inserter.compare_with(Predicate::slt, place, strip), tail, refill);
    inserter.move_to_end(refill);
    Value* done =
        inserter.select(is_allowed, expand(inserter, iteration_, nullptr).integer(count_), Constant::zero(wide));
    inserter.store(iteration_, first_slot);
    inserter.store(done, done_slot);
    Value* width = extremum(inserter, Intrinsic::smin, inserter.binary(Op::sub, total, iteration_),
                            Constant::integer(wide, strip));
    fill_buffer(inserter, buffer, width, done, tail);

    inserter.move_before(tail->get_terminator());
    place = inserter.binary(Op::sub, iteration_, inserter.load(wide, first_slot));
    resume(inserter, inserter.load(type, inserter.element_address(buffer, place, type->size())),
           inserter.load(wide, done_slot));
  }

 private:
  /// An integer reduction may be summed in any order. Any other recurrence goes on from where the buffer left it.
  bool find_sum() {
    for (PhiInst& phi : inner_.header->phis()) {
      if (!find_induction(phi, inner_) && std::exchange(sum_, &phi)) return false;
    }
    if (!sum_ || !sum_->get_type()->is_plain_scalar()) return false;
    const auto reduction = find_reduction(*sum_, inner_);
    if (reduction && !reduction->scaling && sum_->get_type()->is_integer_type()) kind_ = reduction->kind;
    gains_ = sum_->get_type()->is_floating_point();
    return true;
  }

  /// Whether it is a polynomial in the two counters and what neither loop changes.
  bool is_regular(Value* value) {
    const Polynomial polynomial = evolution_.of(value);
    const Symbol counter = evolution_.counter(inner_);
    return evolution_.is_invariant(polynomial.factor_of(counter), outer_) &&
           evolution_.stride(polynomial.without(counter), outer_).is_valid();
  }

  bool check_body() {
    const bool runs = runs_in_later_iterations(inner_.preheader());
    return !any_instruction(inner_, [&](Instruction& instruction) {
      if (&instruction == sum_ || instruction.isTerminator()) return false;
      if (instruction.is_phi()) return !is_regular(&instruction);
      if (instruction.is_load()) return !is_regular(instruction.get_operand(0)) || !check_load(instruction, runs);
      if (instruction.has_side_effects() || (!runs && is_division(instruction.opcode()))) return true;
      return std::ranges::any_of(instruction.get_operands(), [&](Value* operand) {
        return inner_.is_invariant(operand) && !outer_.is_invariant(operand) && !is_regular(operand);
      });
    });
  }

  /// Whether an iteration that reaches the block shows that all later ones will.
  bool runs_in_later_iterations(const BasicBlock* block) {
    const DominatorTree& dominators = evolution_.dominators();
    if (dominators.dominates(block, outer_.latch())) return true;
    const BasicBlock* guard = block->single_predecessor();
    if (!guard || !dominators.dominates(guard, outer_.latch()) || !guard->get_terminator()->is_br()) return false;
    const Instruction* branch = guard->get_terminator();
    const Instruction* compare = as_op(branch->get_operand(0), Op::icmp);
    if (!compare || !is_signed(compare->predicate())) return false;
    const Polynomial slack =
        margin(branch->successor(0) == block ? compare->predicate() : inverse(compare->predicate()),
               evolution_.of(compare->get_operand(0), Reading::as_signed),
               evolution_.of(compare->get_operand(1), Reading::as_signed));
    return evolution_.interval(evolution_.stride(slack, outer_)).low >= 0;
  }

  /// The lowest and highest that an address gets in a strip that starts in the current iteration.
  std::pair<Polynomial, Polynomial> extent_in_strip(Polynomial low, Polynomial high) {
    const Symbol counter = evolution_.counter(outer_);
    return {extreme(low, counter, Polynomial::of_symbol(counter), Polynomial::of_symbol(counter) + (strip - 1), -1),
            extreme(high, counter, Polynomial::of_symbol(counter), Polynomial::of_symbol(counter) + (strip - 1), 1)};
  }

  /// The polynomial at whichever end of a counter's range takes it farthest in the direction.
  Polynomial extreme(const Polynomial& polynomial, Symbol counter, const Polynomial& first, const Polynomial& last,
                     int direction) {
    const int sign = requirements_.sign_of(polynomial.factor_of(counter), outer_);
    return sign == 0 ? Polynomial::invalid() : polynomial.substituted(counter, sign == direction ? last : first);
  }

  bool check_load(const Instruction& load, bool is_sure_to_run) {
    if (!load.is_simple() || (!is_sure_to_run && !dependences_.stays_in_object(load))) return false;
    const MemoryAccess memory = MemoryAccess::of(load);
    const Polynomial address = evolution_.of(memory.address);
    const Symbol counter = evolution_.counter(inner_);
    const auto size = static_cast<int64_t>(memory.size);
    gains_ |= address.factor_of(evolution_.counter(outer_)).is(size) && !address.factor_of(counter).is(size);
    auto [low, high] = extent_in_strip(address, address);
    low = extreme(low, counter, 0, count_ - 1, -1);
    high = extreme(high, counter, 0, count_ - 1, 1);
    return std::ranges::all_of(stores_, [&, low = low, high = high](const Instruction* store) {
      if (dependences_.are_in_different_objects(load, *store)) return true;
      const MemoryAccess target = MemoryAccess::of(*store);
      const Polynomial written = evolution_.of(target.address);
      const auto [from, to] =
          extent_in_strip(requirements_.lowest(written, &outer_), requirements_.highest(written, &outer_));
      return requirements_.require_any({requirements_.lowest(from - high - size),
                                        requirements_.lowest(low - to - static_cast<int64_t>(target.size))});
    });
  }

  /// A recurrence that cannot be reordered needs its first value in advance.
  bool check_start() {
    Value* start = entry_value(*sum_, inner_);
    if (kind_ != Intrinsic::none || outer_.is_invariant(start)) return true;
    const Instruction* load = as_op(start, Op::load);
    if (!load || !load->is_simple() || !is_regular(load->get_operand(0))) return false;
    if (!runs_in_later_iterations(load->get_parent())) return false;
    return std::ranges::all_of(stores_, [&](const Instruction* store) {
      const bool is_later = outer_.forest->position(store->get_parent()) > outer_.forest->position(inner_.header);
      return is_later ? dependences_.allow_lockstep(*load, *store, strip) : dependences_.are_disjoint(*load, *store);
    });
  }

  Expander expand(Inserter& inserter, Value* outer_counter, Value* inner_counter) {
    Expander expander(evolution_, inserter);
    expander.stand_in = [=, this](const Evolution::Meaning& meaning) -> Value* {
      if (meaning.kind != Evolution::Meaning::counter) return nullptr;
      return meaning.loop == &outer_ ? outer_counter : inner_counter;
    };
    return expander;
  }

  /// for lane < width: buffer[lane] = the first `done` terms of the iteration that lies `lane` ahead.
  void fill_buffer(Inserter& inserter, Value* buffer, Value* width, Value* done, BasicBlock* tail) {
    Function& function = inserter.function();
    BasicBlock* head = BasicBlock::create(function, tail);
    BasicBlock* body = BasicBlock::create(function, tail);
    BasicBlock* foot = BasicBlock::create(function, tail);
    PhiInst* lane = add_counter(head, inserter.block());
    inserter.branch(inserter.compare_with(Predicate::sgt, done, 0), head, tail);

    inserter.move_to_end(head);
    Value* ahead = inserter.binary(Op::add, iteration_, lane);
    Value* start = entry_value(*sum_, inner_);
    if (kind_ != Intrinsic::none) {
      start = reduction_identity(kind_, start->get_type());
    } else if (!outer_.is_invariant(start)) {
      Expander expander = expand(inserter, ahead, nullptr);
      start = copy(*start->as<Instruction>(), inserter, expander);
    }
    inserter.branch(body);

    inserter.move_to_end(body);
    PhiInst* step = add_counter(body, head);
    PhiInst* sum = inserter.phi(start->get_type());
    sum->add_phi_pair_operand(start, head);
    copies_.set(sum_, sum);
    Expander expander = expand(inserter, ahead, step);
    for (Instruction& instruction : inner_.header->get_instructions()) {
      if (!instruction.is_phi() && !instruction.isTerminator())
        copies_.set(&instruction, copy(instruction, inserter, expander));
    }
    Value* result = copies_[latch_value(*sum_, inner_)];
    sum->add_phi_pair_operand(result, body);
    count_up_to(inserter, step, done, foot);

    inserter.move_to_end(foot);
    inserter.store(result, inserter.element_address(buffer, lane, result->get_type()->size()));
    count_up_to(inserter, lane, width, tail);
  }

  Instruction* copy(Instruction& original, Inserter& inserter, Expander& expander) {
    Instruction* result = original.clone(inserter.function());
    result->drop_flags(Instruction::poison_flags);
    for (Operand& operand : result->operand_slots()) {
      Value* value = operand.get();
      if (outer_.is_invariant(value)) continue;
      Value* known = original.is_load() ? nullptr : copies_.find(value);
      operand.set(known ? known : expander.value(evolution_.of(value), value->get_type()));
    }
    return inserter.insert(result);
  }

  void resume(Inserter& inserter, Value* partial, Value* done) {
    const unsigned entry = entry_index(*sum_, inner_);
    Value* start = sum_->incoming_value(entry);
    Value* combined = kind_ == Intrinsic::none ? partial : apply_reduction(inserter, kind_, start, partial);
    sum_->set_incoming_value(entry, inserter.select(inserter.compare_with(Predicate::sgt, done, 0), combined, start));
    for (PhiInst& phi : inner_.header->phis()) {
      if (&phi == sum_) continue;
      phi.set_incoming_value(entry_index(phi, inner_),
                             advance(inserter, *find_induction(phi, inner_), entry_value(phi, inner_), done));
    }
    mark_as_short(inner_.header, inner_.header);
  }

  const Loop& inner_;
  const Loop& outer_;
  Evolution& evolution_;
  Requirements requirements_;
  Dependences dependences_;
  ValueMap& copies_;
  const CountedExit* outer_exit_ = nullptr;
  Polynomial count_;
  PhiInst* sum_ = nullptr;
  Intrinsic kind_ = Intrinsic::none;
  std::vector<const Instruction*> stores_;
  bool gains_ = false;
  PhiInst* iteration_ = nullptr;
};

}  // namespace

Change distribute_triangles(Function& function, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  ValueMap copies;
  const Loop* changed = nullptr;
  for (const Loop* inner : hot_inner_loops(context)) {
    const Loop* outer = inner->parent;
    if (!outer || outer->children.size() > 1 || inner->blocks.size() > 1 || !has_simple_form(*outer)) continue;
    if (copy_size(*outer, max_size) > max_size || has_calls(*outer)) continue;
    evolution.focus(*outer);
    Triangle triangle(*inner, evolution, aliases, copies);
    if (!triangle.plan()) continue;
    remark_on(*inner, context, true, "most of its terms are summed in advance, for a strip of the outer loop");
    triangle.apply();
    changed = outer;
  }
  return control_flow_if(changed);
}

}  // namespace lightir
