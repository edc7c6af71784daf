// How integers and addresses change from one iteration to the next.
//
// A value is described by a polynomial in the iteration counters of the loops round it, which start at 0, and in
// values that the analysis cannot see through. `a[i * n + j]` in two loops that start at 0 and 1 has the address
// `a + 4*n*t0 + 4*t1 + 4`. One form so serves flattened and multi-dimensional subscripts, and addresses are compared
// by subtracting them.
//
// Machine integers wrap and polynomials do not. A modular reading agrees with the value in its low bits, and is always
// at hand. A signed or unsigned reading equals the value, so it sees only through instructions that are flagged not to
// wrap. Passes that prove such a flag, or check it at run time, write it into the IR.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "ir/analysis/induction.hpp"
#include "ir/analysis/polynomial.hpp"

namespace lightir {

struct Comparison;

enum class Reading : uint8_t { as_signed, as_unsigned, modular };

/// Integers from `low` to `high`, which saturate far beyond 64 bits.
struct Interval {
  __int128 low, high;

  static Interval of_type(unsigned width, Reading reading);
  bool contains(const Interval& other) const { return low <= other.low && other.high <= high; }
};

/// The polynomial that is not negative exactly when an ordering holds.
Polynomial margin(Predicate ordering, const Polynomial& left, const Polynomial& right);

/// An exit that each iteration passes, where the loop goes on while `first + step * t` stands in the relation `stay` to
/// `bound`. Its count is how often that holds before it fails: the back edges taken, unless another exit comes first.
struct CountedExit {
  BasicBlock* exiting;
  Polynomial first, bound;  // Right in their low `width` bits.
  int64_t step;
  Predicate stay;
  unsigned width;
  /// If valid, it is not negative and the count is `span / |step|`.
  Polynomial span;
  /// Whether the branch tests nothing else, which might end the loop sooner.
  bool decides_alone = true;
  /// A factor of the step that is not known until run time. The count is right only if it is positive.
  Polynomial unit = 1;

  int64_t stride() const { return step < 0 ? -step : step; }
  bool is_strict() const {
    return stay == Predicate::slt || stay == Predicate::sgt || stay == Predicate::ult || stay == Predicate::ugt;
  }
  std::optional<uint64_t> constant_count() const {
    return span.is_constant() ? std::optional<uint64_t>(span.constant() / stride()) : std::nullopt;
  }
};

class Evolution {
 public:
  struct Meaning {
    enum Kind : uint8_t {
      signed_value,  // Pointers too.
      unsigned_value,
      counter,
      count,  // Of the loop's counted exit.
    };
    Kind kind;
    Value* value;
    const Loop* loop;
    std::optional<Interval> interval;
  };

  Evolution(const DominatorTree& dominators, const LoopForest& forest) : dominators_(dominators), forest_(forest) {}

  /// Starts afresh, with counters for `scope` and the loops in it. Earlier polynomials lose their meaning.
  /// A `shallow` view leaves whole what is computed before the scope, but for constant offsets.
  void focus(const Loop& scope, bool shallow = false);
  const Loop& scope() const { return *scope_; }
  const LoopForest& forest() const { return forest_; }
  const DominatorTree& dominators() const { return dominators_; }
  /// Lets the scope's own exit be counted although its step is a variable. The caller checks CountedExit::unit.
  void allow_variable_step() { allows_variable_step_ = true; }
  /// Reads values again, to profit from new flags. Earlier polynomials stay true.
  void reread() { ++reading_epoch_, facts_block_ = nullptr; }

  /// Of an integer of at most 64 bits, or a pointer, whose every reading is modular.
  Polynomial of(Value* value, Reading reading = Reading::modular) { return read(value, reading, 0); }
  /// What the instruction computes from exact readings of its operands, if it does not wrap.
  Polynomial unwrapped(Instruction& arithmetic, Reading reading) { return read_arithmetic(arithmetic, reading, 0); }
  Polynomial unwrapped(const Induction& induction, const Loop& loop, Reading reading);

  const Meaning& meaning(Symbol symbol) const { return symbols_[symbol]; }
  Symbol counter(const Loop& loop);
  bool varies_in(Symbol symbol, const Loop& loop);
  bool is_invariant(const Polynomial& polynomial, const Loop& loop);
  /// The pointer that an address is an offset from, or 0.
  Symbol base_pointer(const Polynomial& address) const;
  /// Of the loops whose counters it has, one that lies deepest; or null.
  const Loop* innermost_loop(const Polynomial& polynomial) const;
  /// What an iteration adds, if nothing else in the polynomial varies in the loop; else invalid.
  Polynomial stride(const Polynomial& polynomial, const Loop& loop);

  /// The latch if it is one, else the nearest that dominates it, else null.
  const CountedExit* counted_exit(const Loop& loop);
  std::optional<CountedExit> analyze_exit(const Loop& loop, BasicBlock* exiting);
  /// The count of that exit, which no counter of the loop exceeds. Invalid without one.
  Polynomial count(const Loop& loop);

  Interval interval(const Polynomial& polynomial);
  /// These use the branches that lead to `block`, and the bounds of the counters.
  bool proves_non_negative(const Polynomial& polynomial, const BasicBlock* block);
  bool proves_within(const Polynomial& polynomial, Interval bounds, const BasicBlock* block);
  std::optional<bool> decide(Predicate predicate, Value* left, Value* right, const BasicBlock* block);
  /// Polynomials that are not negative in `block`.
  const std::vector<Polynomial>& facts(const BasicBlock* block);

 private:
  struct ValueSlot {
    uint32_t epoch = 0;
    uint32_t readings[3];
  };
  struct LoopState {
    const Loop* loop;
    Symbol counter = 0, count = 0;
    bool analyzed = false;
    std::optional<CountedExit> exit;
  };

  Polynomial read(Value* value, Reading reading, unsigned depth);
  Polynomial read_instruction(Instruction& instruction, Reading reading, unsigned depth);
  Polynomial read_arithmetic(Instruction& arithmetic, Reading reading, unsigned depth);
  Polynomial read_phi(PhiInst& phi, Reading reading);
  Polynomial opaque(Value* value, Reading reading);
  Symbol add_symbol(const Meaning& meaning);
  LoopState& state(const Loop& loop);

  std::optional<CountedExit> count_condition(const Loop& loop, Value* condition, bool stays_if_true, unsigned depth);
  std::optional<CountedExit> count_compare(const Loop& loop, Predicate stay, Value* moving, Value* bound);
  std::optional<CountedExit> count_in_reading(const Loop& loop, Predicate stay, Value* moving, Value* bound,
                                              Reading reading);

  Interval symbol_interval(Symbol symbol);
  void add_facts(const Comparison& comparison, std::vector<Polynomial>& facts);
  bool eliminate(const Polynomial& goal, const std::vector<Polynomial>& facts, unsigned depth, int& budget);
  bool proves_compare(Predicate predicate, Value* left, Value* right, const BasicBlock* block);

  const DominatorTree& dominators_;
  const LoopForest& forest_;
  const Loop* scope_ = nullptr;
  bool shallow_ = false;
  bool allows_variable_step_ = false;
  uint32_t reading_epoch_ = 0;
  unsigned nesting_ = 0;  // Of analyses that wait for one another.
  std::vector<ValueSlot> slots_;
  std::vector<Polynomial> readings_;
  std::vector<Meaning> symbols_;
  std::deque<LoopState> loops_;
  const BasicBlock* facts_block_ = nullptr;
  std::vector<Polynomial> facts_;
};

}  // namespace lightir
