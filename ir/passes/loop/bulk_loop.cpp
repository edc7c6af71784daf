#include "ir/passes/loop/bulk_loop.hpp"

namespace lightir {

namespace {

/// The place among the header's phis of the one that takes the value in the next iteration, or -1.
int phi_fed_by(const Value* value, const Loop& loop) {
  int index = 0;
  for (const PhiInst& phi : loop.header->phis()) {
    if (latch_value(phi, loop) == value) return index;
    ++index;
  }
  return -1;
}

/// Whether the header's phis hold all that is wanted of the loop. If not, it must do its last iteration itself.
bool results_are_carried(const Loop& loop, const CountedExit& exit) {
  const BasicBlock* block = exit.decides_alone ? only_exit(loop) : nullptr;
  if (!block) return false;
  for (const PhiInst& phi : block->phis()) {
    if (!loop.is_invariant(phi.incoming_value(0)) && phi_fed_by(phi.incoming_value(0), loop) < 0) return false;
  }
  return true;
}

Value* expand_total(const Loop& loop, const CountedExit& exit, Evolution& evolution, bool with_last) {
  Inserter inserter(loop.preheader()->get_terminator());
  Expander expander(evolution, inserter);
  return with_last ? expander.iterations(exit) : expander.count(exit);
}

}  // namespace

BulkLoops::BulkLoops(const Loop& loop, const CountedExit& exit, Evolution& evolution)
    : loop_(loop),
      evolution_(evolution),
      can_finish_(results_are_carried(loop, exit)),
      total_(expand_total(loop, exit, evolution, can_finish_)),
      prefix_(loop),
      values_(prefix_.starts()),
      current_(prefix_.entry()),
      done_(Constant::zero(total_->get_type())) {
  for (PhiInst& phi : loop.header->phis()) {
    formulas_.push_back({find_induction(phi, loop), find_shift_recurrence(phi, loop)});
  }
}

bool BulkLoops::has_formula(PhiInst& phi, const Loop& loop) {
  return find_induction(phi, loop) || find_shift_recurrence(phi, loop);
}

std::vector<Value*> BulkLoops::values_at(Inserter& inserter, Value* iteration, std::vector<Value*> values) const {
  for (size_t i = 0; i < values.size(); ++i) {
    if (formulas_[i].induction) values[i] = advance(inserter, *formulas_[i].induction, starts()[i], iteration);
    if (formulas_[i].shift) values[i] = advance(inserter, *formulas_[i].shift, starts()[i], iteration);
  }
  return values;
}

void BulkLoops::require(const Requirements& requirements, unsigned iterations) {
  if (requirements.empty()) return;
  Inserter inserter(current_);
  const auto go_on_if = [&](Value* condition) {
    prefix_.resume_from(current_, values_);
    current_ = prefix_.new_block();
    Instruction* branch = inserter.branch(condition, current_, prefix_.resumption());
    inserter.move_to_end(current_);
    return branch;
  };
  go_on_if(inserter.compare_with(Predicate::ugt, total_, iterations - 1));
  mark_as_likely_true(go_on_if(Expander(evolution_, inserter).check(requirements)));
}

Inserter BulkLoops::begin_loop(unsigned chunk, bool overlapping) {
  chunk_ = chunk;
  preheader_ = prefix_.new_block();
  header_ = prefix_.new_block();
  after_ = prefix_.new_block();
  join_ = prefix_.new_block();
  Inserter inserter(current_);
  const int64_t mask = -static_cast<int64_t>(chunk);
  Value* start = done_;
  done_ = end_ = inserter.binary_with(Op::and_, total_, mask);
  if (overlapping) {
    Value* has_chunk = inserter.compare_with(Predicate::ugt, total_, chunk - 1);
    Value* rounded_up = inserter.binary_with(Op::and_, inserter.binary_with(Op::add, total_, chunk - 1), mask);
    end_ = inserter.select(has_chunk, rounded_up, start);
    done_ = inserter.select(has_chunk, total_, start);
  }
  inserter.branch(inserter.compare(Predicate::ne, end_, start), preheader_, join_);
  Inserter(preheader_).branch(header_);

  inserter.move_to_end(header_);
  iteration_ = counter_ = carry(start);
  if (overlapping) {
    iteration_ = extremum(inserter, Intrinsic::umin, counter_, preheader().binary_with(Op::add, total_, mask));
  }
  return inserter;
}

PhiInst* BulkLoops::carry(Value* start) const {
  PhiInst* phi = Inserter(header_).phi(start->get_type());
  phi->add_phi_pair_operand(start, preheader_);
  return phi;
}

void BulkLoops::give_up_if(Inserter& inserter, Value* condition) {
  BasicBlock* going_on = new_block();
  Inserter giving_up(prefix_.new_block());
  inserter.branch(condition, giving_up.block(), going_on);
  prefix_.resume_from(giving_up.block(), values_at(giving_up, iteration_, values_));
  giving_up.branch(prefix_.resumption());
  inserter.move_to_end(going_on);
}

void BulkLoops::end_body(Inserter& inserter) {
  Value* next = inserter.binary_with(Op::add, counter_, chunk_, Instruction::no_signed_wrap);
  counter_->add_phi_pair_operand(next, inserter.block());
  inserter.branch(inserter.compare(Predicate::ne, next, end_), header_, after_);
  if (!std::exchange(is_first_, false)) mark_as_short(inserter.block(), header_);
  inserter.move_to_end(after_);
}

void BulkLoops::end_loop(Inserter& inserter, ArrayView<Value*> values) {
  inserter.branch(join_);
  Inserter joined(join_);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (formulas_[i].induction || formulas_[i].shift) continue;
    PhiInst* phi = joined.phi(values_[i]->get_type());
    phi->add_phi_pair_operand(values_[i], current_);
    phi->add_phi_pair_operand(values[i], inserter.block());
    values_[i] = phi;
  }
  values_ = values_at(joined, done_, values_);
  current_ = join_;
}

void BulkLoops::finish() {
  Inserter inserter(current_);
  if (is_exiting(loop_.latch(), loop_)) mark_as_short(loop_.latch(), loop_.header);
  if (can_finish_) {
    prefix_.finish_or_resume(inserter, inserter.compare(Predicate::eq, done_, total_), values_,
                             [&](Value* result) { return values_[phi_fed_by(result, loop_)]; });
  } else {
    prefix_.resume_from(current_, values_);
    inserter.branch(prefix_.resumption());
  }
}

}  // namespace lightir
