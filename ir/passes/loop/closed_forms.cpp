// Skips to the last iteration of a counted loop that has no effect but its results.
//
// That takes a formula for each of the header's phis: an induction, a shifted value, or a sum of values that grow
// linearly. The body stays, runs once, and computes whatever else is wanted.
//
// Phis that are linear in one another, such as Fibonacci numbers, advance by a matrix. The powers M, M^2, M^4 ... are
// worked out here, and the program applies one for each bit of the count.
#include <algorithm>

#include "ir/core/cfg.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

namespace {

constexpr size_t max_matrix_size = 6;
/// Below this, running the loop is quicker than applying matrices.
constexpr int64_t min_count_for_matrices = 64;

using Matrix = std::vector<std::vector<uint64_t>>;

Matrix squared(const Matrix& matrix) {
  Matrix result(matrix.size(), std::vector<uint64_t>(matrix.size()));
  for (size_t row = 0; row < matrix.size(); ++row) {
    for (size_t column = 0; column < matrix.size(); ++column) {
      for (size_t i = 0; i < matrix.size(); ++i) result[row][column] += matrix[row][i] * matrix[i][column];
    }
  }
  return result;
}

class FastForward {
 public:
  FastForward(const Loop& loop, const CountedExit& exit, Evolution& evolution)
      : loop_(loop), exit_(exit), evolution_(evolution), inserter_(loop.preheader()->get_terminator()) {
    for (PhiInst& phi : loop.header->phis()) (has_formula(phi) ? solved_ : unsolved_).push_back(&phi);
  }

  bool skip_to_last() {
    if (!unsolved_.empty()) return false;
    advance_solved(Expander(evolution_, inserter_).count(exit_));
    keep_only_successor(exit_.exiting, only_exit(loop_));
    return true;
  }

  bool skip_by_matrices() {
    if (exit_.constant_count().value_or(min_count_for_matrices) < min_count_for_matrices || !find_matrix())
      return false;
    Value* count = Expander(evolution_, inserter_).count(exit_);
    Value* is_long = inserter_.compare_with(Predicate::ugt, count, min_count_for_matrices - 1);
    std::vector<Value*> state;
    for (PhiInst* phi : unsolved_) state.push_back(entry_value(*phi, loop_));
    for (const Polynomial& addend : addends_) {
      state.push_back(Expander(evolution_, inserter_).value(addend, unsolved_[0]->get_type()));
    }
    advance_solved(inserter_.select(is_long, count, Constant::zero(count->get_type())));

    LoopPrefix prefix(loop_);
    BasicBlock* block = prefix.new_block();
    Inserter(prefix.entry()).branch(is_long, block, prefix.resumption());
    prefix.resume_from(prefix.entry(), prefix.starts());
    state = apply_powers(state, count, prefix, block);
    std::vector<Value*> values = prefix.starts();
    size_t index = 0;
    auto next = state.begin();
    for (PhiInst& phi : loop_.header->phis()) {
      if (std::ranges::count(unsolved_, &phi)) values[index] = *next++;
      ++index;
    }
    prefix.resume_from(block, values);
    mark_as_short(exit_.exiting, loop_.header);
    return true;
  }

 private:
  /// What each iteration adds to the phi, if that is linear in the counter.
  Polynomial addend_of(PhiInst& phi) {
    if (!phi.get_type()->is_word_integer()) return Polynomial::invalid();
    const Polynomial addend = evolution_.of(latch_value(phi, loop_)) - evolution_.of(&phi);
    return evolution_.stride(addend, loop_).is_valid() ? addend : Polynomial::invalid();
  }

  bool has_formula(PhiInst& phi) {
    return find_induction(phi, loop_) || find_shift_recurrence(phi, loop_) || addend_of(phi).is_valid();
  }

  Value* value_after(PhiInst& phi, Value* iterations) {
    Value* start = entry_value(phi, loop_);
    if (const auto induction = find_induction(phi, loop_)) return advance(inserter_, *induction, start, iterations);
    if (const auto shift = find_shift_recurrence(phi, loop_)) return advance(inserter_, *shift, start, iterations);
    Expander expander(evolution_, inserter_);
    const Polynomial addend = addend_of(phi);
    // n * (n - 1) / 2, with the even factor halved first.
    Value* odd = inserter_.binary_with(Op::or_, inserter_.binary_with(Op::add, iterations, -1), 1);
    Value* triangle = inserter_.binary(Op::mul, inserter_.binary_with(Op::lshr, iterations, 1), odd);
    Value* flat = inserter_.binary(Op::mul, expander.integer(addend.without(evolution_.counter(loop_))), iterations);
    Value* rising = inserter_.binary(Op::mul, expander.integer(evolution_.stride(addend, loop_)), triangle);
    Value* sum = inserter_.resize(inserter_.binary(Op::add, flat, rising), phi.get_type(), true);
    return inserter_.binary(Op::add, start, sum);
  }

  void advance_solved(Value* iterations) {
    std::vector<Value*> values;
    for (PhiInst* phi : solved_) values.push_back(value_after(*phi, iterations));
    for (size_t i = 0; i < values.size(); ++i)
      solved_[i]->set_incoming_value(entry_index(*solved_[i], loop_), values[i]);
  }

  /// The state is the unsolved phis, then the invariants that are added to them.
  bool find_matrix() {
    if (unsolved_.size() > max_matrix_size) return false;
    matrix_.assign(unsolved_.size(), std::vector<uint64_t>(2 * max_matrix_size));
    for (size_t row = 0; row < unsolved_.size(); ++row) {
      Type* type = unsolved_[row]->get_type();
      if (type != unsolved_[0]->get_type() || !type->is_word_integer() || !type->is_plain_scalar() || type->bits() < 8)
        return false;
      Polynomial rest = evolution_.of(latch_value(*unsolved_[row], loop_));
      for (size_t column = 0; column < unsolved_.size(); ++column) {
        const Polynomial variable = evolution_.of(unsolved_[column]);
        if (!variable.is_valid()) return false;
        const Polynomial factor = rest.factor_of(variable.terms()[0].factors[0]);
        if (!factor.is_constant()) return false;
        matrix_[row][column] = factor.constant();
        rest = rest - factor * variable;
      }
      if (!evolution_.is_invariant(rest, loop_)) return false;
      if (rest.is(0)) continue;
      matrix_[row][unsolved_.size() + addends_.size()] = 1;
      addends_.push_back(rest);
    }
    const size_t size = unsolved_.size() + addends_.size();
    matrix_.resize(size);
    for (size_t row = 0; row < size; ++row) {
      matrix_[row].resize(size);
      if (row >= unsolved_.size()) matrix_[row][row] = 1;
    }
    return true;
  }

  /// The rows for the phis, of each power in turn.
  GlobalVariable* table_of_powers() {
    Type* type = unsolved_[0]->get_type();
    std::vector<Constant*> entries;
    Matrix power = matrix_;
    for (unsigned bit = 0; bit < exit_.width; ++bit, power = squared(power)) {
      for (size_t row = 0; row < unsolved_.size(); ++row) {
        for (const uint64_t entry : power[row]) entries.push_back(ConstantInt::get(type, entry));
      }
    }
    return inserter_.module().add_private_constant(inserter_.function(),
                                                   Constant::aggregate(ArrayType::get(type, entries.size()), entries));
  }

  /// Fills `block` with a loop over the bits of the count, and returns the phis' values after it.
  std::vector<Value*> apply_powers(std::vector<Value*> state, Value* count, const LoopPrefix& prefix,
                                   BasicBlock* block) {
    Inserter inserter(block);
    const auto carry = [&](Value* start) {
      PhiInst* phi = inserter.phi(start->get_type());
      phi->add_phi_pair_operand(start, prefix.entry());
      return phi;
    };
    PhiInst* bits = carry(count);
    PhiInst* table = carry(table_of_powers());
    for (size_t row = 0; row < unsolved_.size(); ++row) state[row] = carry(state[row]);
    Value* is_set = inserter.compare_with(Predicate::ne, inserter.binary_with(Op::and_, bits, 1), 0);

    Type* type = unsolved_[0]->get_type();
    int64_t offset = 0;
    std::vector<Value*> results;
    for (size_t row = 0; row < unsolved_.size(); ++row) {
      Value* sum = Constant::zero(type);
      for (Value* variable : state) {
        Value* entry = inserter.load(type, inserter.offset_address(table, offset));
        sum = inserter.binary(Op::add, sum, inserter.binary(Op::mul, entry, variable));
        offset += static_cast<int64_t>(type->size());
      }
      results.push_back(inserter.select(is_set, sum, state[row]));
      state[row]->as<PhiInst>()->add_phi_pair_operand(results.back(), block);
    }
    table->add_phi_pair_operand(inserter.offset_address(table, offset), block);
    Value* rest = inserter.binary_with(Op::lshr, bits, 1);
    bits->add_phi_pair_operand(rest, block);
    inserter.branch(inserter.compare_with(Predicate::ne, rest, 0), block, prefix.resumption());
    return results;
  }

  const Loop& loop_;
  const CountedExit& exit_;
  Evolution& evolution_;
  Inserter inserter_;
  std::vector<PhiInst*> solved_;
  std::vector<PhiInst*> unsolved_;
  std::vector<Polynomial> addends_;
  Matrix matrix_;
};

}  // namespace

Change solve_loops(Function&, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  const Loop* solved = nullptr;
  for (const Loop* loop : simple_loops(context.loops())) {
    if ((solved && solved->contains(loop)) || has_side_effects(*loop)) continue;
    evolution.focus(*loop);
    const CountedExit* exit = only_counted_exit(*loop, evolution);
    if (!exit || !surely_ends(*loop, evolution)) continue;
    const bool may_grow = context.level() >= 3 && !is_rarely_run(*loop, context.dominators());
    FastForward fast_forward(*loop, *exit, evolution);
    if (fast_forward.skip_to_last()) {
      remark_on(*loop, context, true, "replaced by a formula");
      solved = loop;
    } else if (may_grow && fast_forward.skip_by_matrices()) {
      remark_on(*loop, context, true, "solved as a linear recurrence");
      solved = loop;
    }
  }
  return control_flow_if(solved);
}

}  // namespace lightir
