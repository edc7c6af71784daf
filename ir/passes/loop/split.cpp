// Splits the iterations of a counted innermost loop into ranges that are simpler than the whole.
//
// Borders: tests on the counter, such as `j > 0` and `j < n - 1`, each change their outcome once. The range between
// those points gets a copy of the loop without them.
//
// Crossings: `a[j] = f(a[k])` writes what it reads only where j meets k. The ranges before and after that iteration
// can each be vectorised.
#include <algorithm>

#include "ir/analysis/dependence.hpp"
#include "ir/passes/loop/edit.hpp"
#include "ir/passes/loop/expander.hpp"

namespace lightir {

namespace {

constexpr unsigned max_split_size = 80;
constexpr double min_trips = 24;

/// A comparison that holds in the iterations where `start + slope * t` is not negative.
struct Border {
  Instruction* compare;
  Polynomial start;
  int64_t slope;
  /// The outcome that the middle range is to have.
  bool wanted = true;

  /// Whether the middle range lies after the point where it changes.
  bool opens() const { return (slope > 0) == wanted; }
};

class LoopSplitter {
 public:
  LoopSplitter(const Loop& loop, const CountedExit& exit, Evolution& evolution, LoopEditor& editor)
      : loop_(loop),
        exit_(exit),
        evolution_(evolution),
        editor_(editor),
        inserter_(loop.preheader()->get_terminator()) {}

  bool split_borders() {
    any_instruction(loop_, [&](Instruction& instruction) {
      if (instruction.is_cmp() && &instruction != exit_.exiting->get_terminator()->get_operand(0))
        add_border(instruction);
      return false;
    });
    if (borders_.empty() || !editor_.close(loop_)) return false;
    Expander expander(evolution_, inserter_);
    Value* total = expander.iterations(exit_);
    Value* begin = Constant::zero(total->get_type());
    Value* end = total;
    for (Border& border : borders_) {
      // A lone test is decided on both sides. Of several, those near the start of the range are taken to open it.
      border.wanted = borders_.size() == 1 ? border.slope < 0 : is_near_end(border) == (border.slope < 0);
      const int64_t steepness = std::abs(border.slope);
      Value* distance = expander.integer(border.slope > 0 ? steepness - 1 - border.start : border.start + steepness);
      Value* change = inserter_.binary_with(Op::sdiv, distance, steepness);
      Value*& bound = border.opens() ? begin : end;
      bound = extremum(inserter_, border.opens() ? Intrinsic::smax : Intrinsic::smin, bound, change);
    }
    const bool has_first_border = std::ranges::any_of(borders_, &Border::opens);
    begin = extremum(inserter_, Intrinsic::smin, begin, total);
    Value* length = inserter_.binary(Op::sub, end, begin);
    if (has_first_border) run_first(begin, true);
    run_first(length, false);
    for (const Border& border : borders_) {
      editor_.copies()[border.compare]->replace_all_use_with(ConstantInt::get(border.wanted, &inserter_.module()));
    }
    if (borders_.size() == 1) {
      borders_[0].compare->replace_all_use_with(ConstantInt::get(!borders_[0].wanted, &inserter_.module()));
    } else {
      mark_as_short(exit_.exiting, loop_.header);
    }
    return true;
  }

  bool split_crossing(AliasAnalysis& aliases) {
    std::optional<Polynomial> crossing;
    any_instruction(loop_, [&](const Instruction& load) {
      if (!load.is_load() || !loop_.is_invariant(load.get_operand(0))) return false;
      return any_instruction(loop_, [&](const Instruction& store) {
        if (store.is_store()) crossing = find_crossing(load, store, aliases);
        return crossing.has_value();
      });
    });
    if (!crossing || !editor_.close(loop_)) return false;
    Value* iteration = Expander(evolution_, inserter_).integer(*crossing);
    Value* total = Expander(evolution_, inserter_).iterations(exit_);
    run_first(extremum(inserter_, Intrinsic::smin, iteration, total), false);
    run_first(Constant::integer(total->get_type(), 1), true);
    return true;
  }

 private:
  void add_border(Instruction& compare) {
    if (!is_signed(compare.predicate()) || compare.get_operand(0)->get_type()->bits() > 32) return;
    const Polynomial slack = margin(compare.predicate(), evolution_.of(compare.get_operand(0), Reading::as_signed),
                                    evolution_.of(compare.get_operand(1), Reading::as_signed));
    const Polynomial slope = evolution_.stride(slack, loop_);
    if (!slope.is_constant() || slope.is(0) || !fits_signed(slope.constant(), 16)) return;
    const Polynomial start = slack.without(evolution_.counter(loop_));
    if (!Interval::of_type(62, Reading::as_signed).contains(evolution_.interval(start))) return;
    const auto steers = [](const Instruction* user) { return user->opcode() != Op::zext; };
    if (std::ranges::any_of(compare.users(), steers)) borders_.push_back({&compare, start, slope.constant()});
  }

  /// Whether the point where the test changes depends on the loop's bound, or on anything that grows it.
  static bool is_near_end(const Border& border) {
    const Polynomial point = border.slope > 0 ? -border.start : border.start;
    return point.is_constant()
               ? point.constant() > min_trips
               : std::ranges::any_of(point.terms(), [](const Term& term) { return term.coefficient > 0; });
  }

  /// The iteration in which a store writes what an invariant load reads.
  std::optional<Polynomial> find_crossing(const Instruction& load, const Instruction& store, AliasAnalysis& aliases) {
    const Polynomial target = evolution_.of(store.get_operand(1));
    const Polynomial stride = evolution_.stride(target, loop_);
    if (!stride.is_constant() || stride.is(0)) return {};
    const Polynomial source = evolution_.of(load.get_operand(0));
    const Polynomial iteration = (source - target.without(evolution_.counter(loop_))).divided_by(stride.constant());
    if (!iteration.is_valid() || evolution_.base_pointer(source) != evolution_.base_pointer(target)) return {};
    Requirements requirements(evolution_);
    if (Dependences(evolution_, aliases, requirements).are_disjoint(load, store) && requirements.empty()) return {};
    return iteration;
  }

  /// Lets a copy of the loop do the next `length` iterations, if that is positive. The loop has at least so many left.
  void run_first(Value* length, bool is_short) {
    LoopPrefix prefix(loop_);
    BasicBlock* preheader = prefix.new_block();
    Inserter inserter(prefix.entry());
    inserter.branch(inserter.compare_with(Predicate::sgt, length, 0), preheader, prefix.resumption());
    prefix.resume_from(prefix.entry(), prefix.starts());
    editor_.copy_body(loop_, {}, prefix.resumption());
    const ValueMap& copies = editor_.copies();
    BasicBlock* header = copies[loop_.header];
    BasicBlock* latch = copies[exit_.exiting];
    Inserter(preheader).branch(header);
    auto start = prefix.starts().begin();
    for (PhiInst& phi : loop_.header->phis()) {
      auto* copy = copies[&phi]->as<PhiInst>();
      copy->set_incoming_value(entry_index(phi, loop_), *start++);
      copy->set_incoming_block(entry_index(phi, loop_), preheader);
    }

    // The loop's own test, after the last of these iterations, says whether any are left.
    const Instruction* test = exit_.exiting->get_terminator();
    Value* stays = copies[test->get_operand(0)];
    BasicBlock* after = prefix.new_block();
    inserter = reopen(latch);
    count_up_to(inserter, add_counter(header, preheader), length, after);
    if (is_short) mark_as_short(latch, header);
    inserter.move_to_end(after);
    prefix.finish_or_resume(inserter, test->successor(0) == loop_.header ? inserter.invert(stays) : stays,
                            editor_.next_values(loop_), [&](Value* result) { return copies[result]; });
  }

  const Loop& loop_;
  const CountedExit& exit_;
  Evolution& evolution_;
  LoopEditor& editor_;
  Inserter inserter_;
  std::vector<Border> borders_;
};

}  // namespace

Change split_loops(Function& function, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  AliasAnalysis aliases(function, context.facts());
  LoopEditor editor(function, context.dominators());
  Change change = Change::none;
  for (const Loop* loop : hot_inner_loops(context)) {
    if (has_calls(*loop) || copy_size(*loop, max_split_size) > max_split_size) continue;
    evolution.focus(*loop);
    const CountedExit* exit = only_counted_exit(*loop, evolution);
    if (!exit || exit->width > 32 || evolution.interval(evolution.count(*loop)).high < min_trips) continue;
    LoopSplitter splitter(*loop, *exit, evolution, editor);
    if (splitter.split_borders()) {
      remark_on(*loop, context, true, "split where its tests change their outcome");
    } else if (splitter.split_crossing(aliases)) {
      remark_on(*loop, context, true, "split where it writes what it reads throughout");
    } else {
      continue;
    }
    change = Change::control_flow;
  }
  return change;
}

}  // namespace lightir
