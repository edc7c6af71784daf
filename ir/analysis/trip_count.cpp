// How often a loop runs.
//
// The tested value must not wrap past the bound. That is so if it is flagged not to wrap, if it moves by one towards a
// strict bound, which it then cannot miss, or if the bound is proved to lie a whole step from the end of the type.
#include "ir/analysis/evolution.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/constant_fold.hpp"

namespace lightir {

namespace {

constexpr unsigned max_exit_distance = 12;
constexpr unsigned max_nesting = 8;

bool counts_up(Predicate stay) {
  return stay == Predicate::slt || stay == Predicate::sle || stay == Predicate::ult || stay == Predicate::ule;
}

/// The induction that a value is, or is one constant away from.
std::optional<Induction> tested_induction(Value* value, const Loop& loop, int64_t& offset) {
  offset = 0;
  for (PhiInst& phi : loop.header->phis()) {
    const Instruction* sum = as_op(value, Op::add);
    const bool is_offset = sum && sum->get_operand(0) == &phi && sum->get_operand(1)->is<ConstantInt>();
    if (value != &phi && !is_offset && value != latch_value(phi, loop)) continue;
    auto induction = find_induction(phi, loop);
    if (!induction || induction->step) continue;
    if (value != &phi) offset = is_offset ? sum->get_operand(1)->as<ConstantInt>()->signed_value() : induction->scale;
    return induction;
  }
  return {};
}

bool has_one_way_out(const Loop& loop) {
  if (!loop.is_innermost()) return false;
  unsigned ways = 0;
  for (const BasicBlock* block : loop.blocks) {
    for (const BasicBlock* successor : block->successors()) ways += !loop.contains(successor);
    for (const Instruction& instruction : block->get_instructions()) ways += !always_continues(instruction);
  }
  return ways == 1;
}

/// A shifted constant ends up as 0 or -1 within its width, so such a loop can simply be run.
std::optional<CountedExit> count_shifts(const Loop& loop, Predicate stay, Value* moving, Value* bound) {
  const auto* limit = bound->try_as<ConstantInt>();
  if (!limit) return {};
  const unsigned width = limit->get_type()->bits();
  for (PhiInst& phi : loop.header->phis()) {
    if (moving != &phi && moving != latch_value(phi, loop)) continue;
    const auto shift = find_shift_recurrence(phi, loop);
    if (!shift || !shift->start->is<ConstantInt>() || shift->opcode == Op::sdiv) continue;
    uint64_t value = shift->start->as<ConstantInt>()->bits();
    for (int64_t count = 0; count <= width; ++count) {
      const uint64_t next = *evaluate_binary(shift->opcode, value, shift->amount, width);
      if (!evaluate_compare(stay, moving == &phi ? value : next, limit->bits(), width)) {
        return CountedExit{nullptr, 0, count, 1, Predicate::ne, 64, count};
      }
      value = next;
    }
  }
  return {};
}

}  // namespace

std::optional<CountedExit> Evolution::count_in_reading(const Loop& loop, Predicate stay, Value* moving, Value* bound,
                                                       Reading reading) {
  const bool is_pointer = moving->get_type()->is_pointer_type();
  CountedExit exit{nullptr, 0, of(bound, reading), 0, stay, moving->get_type()->bits(), Polynomial::invalid()};
  const Interval type = Interval::of_type(exit.width, reading);
  const BasicBlock* entry = loop.preheader();
  if (!is_invariant(exit.bound, loop)) return {};

  const Polynomial value = of(moving, reading);
  const Polynomial step = stride(value, loop);
  if (allows_variable_step_ && &loop == scope_ && step.is_valid() && !step.is_constant() && !is_pointer) {
    if (stay == Predicate::ne || exit.width > 32) return {};
    exit.first = value.without(counter(loop));
    exit.step = counts_up(stay) ? 1 : -1;
    exit.unit = step * exit.step;
    return exit;
  }
  bool cannot_wrap = step.is_constant() && !is_pointer;
  bool is_exact = cannot_wrap;
  if (cannot_wrap) {
    exit.first = value.without(counter(loop));
    exit.step = step.constant();
  } else {
    int64_t offset = 0;
    const auto induction = tested_induction(moving, loop, offset);
    if (!induction) return {};
    exit.first = of(induction->start, reading) + offset;
    exit.step = induction->scale;
    cannot_wrap = is_pointer && !is_signed(stay) && (induction->flags & Instruction::in_bounds);
    is_exact = !is_pointer && (offset == 0 || proves_within(exit.first, type, entry));
  }
  if (exit.step == 0 || !fits_signed(exit.step, 32) || !exit.first.is_valid()) return {};

  const Polynomial distance = exit.step > 0 ? exit.bound - exit.first : exit.first - exit.bound;
  Polynomial span = distance;
  if (stay == Predicate::ne) {
    // A longer step may miss the bound. A pointer that does so leaves its object, unless the loop has another way out.
    const bool hits_bound = distance.divided_by(exit.stride()).is_valid() || (is_pointer && has_one_way_out(loop));
    if (exit.stride() != 1 && !(cannot_wrap && hits_bound)) return {};
  } else {
    if (counts_up(stay) != (exit.step > 0)) return {};
    const int64_t overshoot = exit.stride() - exit.is_strict();
    const Polynomial last = exit.bound + (exit.step > 0 ? overshoot : -overshoot);
    if (!cannot_wrap && overshoot != 0 && (is_pointer || !proves_within(last, type, entry))) return {};
    span = distance + overshoot;
  }
  if (is_exact && proves_non_negative(span, entry)) exit.span = span;
  if (is_exact && span.is_constant() && span.constant() < 0 && stay != Predicate::ne) exit.span = 0;
  if (is_pointer && span.is_constant() && span.constant() >= 0 && stay == Predicate::ne) exit.span = span;
  return exit;
}

std::optional<CountedExit> Evolution::count_compare(const Loop& loop, Predicate stay, Value* moving, Value* bound) {
  if (auto shifted = count_shifts(loop, stay, moving, bound)) return shifted;
  if (stay == Predicate::eq) return {};
  auto exit =
      count_in_reading(loop, stay, moving, bound, is_unsigned(stay) ? Reading::as_unsigned : Reading::as_signed);
  if ((exit && exit->span.is_valid()) || is_signed(stay) || moving->get_type()->is_pointer_type()) return exit;

  std::optional<CountedExit> other;
  if (stay == Predicate::ne) {
    other = count_in_reading(loop, stay, moving, bound, Reading::as_unsigned);
  } else if (counts_up(stay)) {
    // Climbing from one number that is not negative to another, signed and unsigned tests agree.
    const Predicate as_signed = stay == Predicate::ult ? Predicate::slt : Predicate::sle;
    other = count_in_reading(loop, as_signed, moving, bound, Reading::as_signed);
    const BasicBlock* entry = loop.preheader();
    if (other && !(proves_non_negative(other->first, entry) && proves_non_negative(other->bound, entry))) return exit;
  }
  return other && other->span.is_valid() ? other : exit;
}

std::optional<CountedExit> Evolution::count_condition(const Loop& loop, Value* condition, bool stays_if_true,
                                                      unsigned depth) {
  const auto* test = condition->try_as<Instruction>();
  if (!test || depth > 2) return {};
  if (const Junction junction = as_junction(condition); junction && junction.is_and == stays_if_true) {
    for (Value* part : {junction.first, junction.second}) {
      auto exit = count_condition(loop, part, stays_if_true, depth + 1);
      if (!exit) continue;
      exit->decides_alone = false;
      return exit;
    }
  }
  if (!test->is_cmp()) return {};
  const Predicate stay = stays_if_true ? test->predicate() : inverse(test->predicate());
  Value* left = test->get_operand(0);
  Value* right = test->get_operand(1);
  if (!left->get_type()->is_word_integer() && !left->get_type()->is_pointer_type()) return {};
  if (loop.is_invariant(left)) return count_compare(loop, swapped(stay), right, left);
  return count_compare(loop, stay, left, right);
}

std::optional<CountedExit> Evolution::analyze_exit(const Loop& loop, BasicBlock* exiting) {
  const Instruction* branch = exiting->get_terminator();
  if (!branch->is_br() || branch->successor_count() != 2 || forest_.loop_of(exiting) != &loop) return {};
  const bool stays_if_true = loop.contains(branch->successor(0));
  if (stays_if_true == loop.contains(branch->successor(1))) return {};
  auto exit = count_condition(loop, branch->get_operand(0), stays_if_true, 0);
  if (exit) exit->exiting = exiting;
  return exit;
}

const CountedExit* Evolution::counted_exit(const Loop& loop) {
  LoopState& known = state(loop);
  if (!known.analyzed && nesting_ < max_nesting) {
    known.analyzed = true;
    ++nesting_;
    BasicBlock* block = has_simple_form(loop) ? loop.latch() : nullptr;
    for (unsigned distance = 0; block && !known.exit && distance < max_exit_distance; ++distance) {
      known.exit = analyze_exit(loop, block);
      block = block != loop.header && dominators_.is_reachable(block) ? dominators_.parent(block) : nullptr;
    }
    --nesting_;
  }
  return known.exit ? &*known.exit : nullptr;
}

Polynomial Evolution::count(const Loop& loop) {
  const CountedExit* exit = counted_exit(loop);
  if (!exit) return Polynomial::invalid();
  if (const auto constant = exit->constant_count()) return static_cast<int64_t>(*constant);
  const Polynomial quotient = exit->span.divided_by(exit->stride());
  if (quotient.is_valid()) return quotient;
  LoopState& known = state(loop);
  if (!known.count) known.count = add_symbol({Meaning::count, nullptr, &loop});
  return Polynomial::of_symbol(known.count);
}

}  // namespace lightir
