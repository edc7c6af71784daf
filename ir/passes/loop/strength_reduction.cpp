// Shapes a loop's counters for x86 addressing, which adds `base + index * {1, 2, 4, 8} + constant` for nothing.
//
// Addresses that move by the same stride share one 64-bit index, and those that differ by a constant share their base
// too. The index is one of the loop's own counters, widened if need be, where one has a fitting step. Otherwise the
// stride gets a new one, or a moving pointer if a single base has it. A counter that is then left with nothing to do
// but end the loop gives that job to another. What becomes dead is left for the next pass.
#include <algorithm>
#include <ranges>

#include "ir/passes/loop/expander.hpp"
#include "ir/passes/loop/shape.hpp"

namespace lightir {

namespace {

constexpr size_t max_groups = 12;
constexpr size_t max_blocks = 400;

bool is_displacement(const Polynomial& offset) { return offset.is_constant() && fits_signed(offset.constant(), 31); }

/// The operand that is an access's address, or null.
Operand* address_slot(const Instruction& instruction) {
  if (instruction.is_load() || instruction.intrinsic() == Intrinsic::masked_load) {
    return &instruction.operand_slot(instruction.is_call());
  }
  if (instruction.is_store() || instruction.intrinsic() == Intrinsic::masked_store) {
    return &instruction.operand_slot(1 + instruction.is_call());
  }
  return nullptr;
}

class StrengthReducer {
 public:
  StrengthReducer(const Loop& loop, Evolution& evolution)
      : loop_(loop),
        evolution_(evolution),
        latch_(loop.latch()),
        before_(loop.preheader()->get_terminator()),
        expander_(evolution, before_) {}

  bool run() {
    for (PhiInst& phi : loop_.header->phis()) {
      if (const auto induction = find_induction(phi, loop_)) counters_.push_back({*induction});
    }
    if (counters_.empty()) return false;
    evolution_.focus(loop_, true);
    for (Counter& counter : counters_) describe(counter);
    const CountedExit* exit = evolution_.counted_exit(loop_);
    collect_addresses();
    for (Group& group : groups_) rewrite(group);
    for (Counter& counter : counters_) finish_widening(counter);
    if (exit && exit->exiting == latch_ && exit->decides_alone) replace_exit_test(*exit);
    for (const Counter& counter : counters_) delay_increment(counter.induction);
    return changed_;
  }

 private:
  struct Counter {
    Induction induction;
    /// Its value, if that can be had in 64 bits.
    Polynomial value = Polynomial::invalid();
    bool is_signed = true;
    /// The narrow phi that it replaces.
    std::optional<Induction> narrow = {};
    bool is_index = false;
  };
  /// Addresses that differ by constants.
  struct Group {
    Polynomial address;
    Polynomial stride;
    std::vector<std::pair<Operand*, int64_t>> uses;
  };

  void describe(Counter& counter) {
    const Induction& induction = counter.induction;
    if (induction.phi->get_type()->bits() == 64) {
      counter.value = evolution_.of(induction.phi);
    } else if (induction.flags & (Instruction::no_signed_wrap | Instruction::no_unsigned_wrap)) {
      counter.is_signed = induction.flags & Instruction::no_signed_wrap;
      counter.value = evolution_.of(induction.phi, counter.is_signed ? Reading::as_signed : Reading::as_unsigned);
    }
  }

  void collect_addresses() {
    for (const BasicBlock* block : loop_.blocks) {
      if (loop_.forest->loop_of(block) != &loop_) continue;
      for (const Instruction& instruction : block->get_instructions()) {
        Operand* slot = address_slot(instruction);
        if (!slot || loop_.is_invariant(slot->get())) continue;
        const Polynomial address = evolution_.of(slot->get());
        const Polynomial stride = evolution_.stride(address, loop_);
        if (stride.is_valid() && !stride.is(0) && evolution_.base_pointer(address)) add_use(slot, address, stride);
      }
    }
  }

  void add_use(Operand* slot, const Polynomial& address, const Polynomial& stride) {
    for (Group& group : groups_) {
      const Polynomial offset = address - group.address;
      if (!is_displacement(offset)) continue;
      group.uses.emplace_back(slot, offset.constant());
      return;
    }
    if (groups_.size() < max_groups) groups_.push_back({address, stride, {{slot, 0}}});
  }

  Counter& add_counter(const Polynomial& start, const Polynomial& step, Type* type) {
    PhiInst* phi = Inserter(loop_.header).phi(type);
    Value* first = expander_.value(start, type);
    Value* amount = expander_.integer(step);
    Inserter inserter(latch_->get_terminator());
    Value* next =
        type->is_pointer_type() ? inserter.element_address(phi, amount, 1) : inserter.binary(Op::add, phi, amount);
    phi->add_phi_pair_operand(first, before_.block());
    phi->add_phi_pair_operand(next, latch_);
    const Induction induction{phi,
                              first,
                              next->as<Instruction>(),
                              step.is_constant() ? nullptr : amount,
                              step.is_constant() ? step.constant() : 1,
                              0};
    changed_ = true;
    return counters_.emplace_back(Counter{induction, start + step * Polynomial::of_symbol(evolution_.counter(loop_))});
  }

  /// Gives a narrow counter a 64-bit phi. Its other uses follow in `finish_widening`.
  void widen(Counter& counter) {
    if (counter.induction.phi->get_type()->bits() == 64) return;
    const Polynomial start = counter.value.without(evolution_.counter(loop_));
    const Induction wide = add_counter(start, step_of(counter), before_.module().get_int64_type()).induction;
    counters_.pop_back();
    counter.narrow = std::exchange(counter.induction, wide);
  }

  Polynomial step_of(const Counter& counter) { return evolution_.stride(counter.value, loop_); }

  /// By how much a counter is scaled to move by the stride, or 0 if an address cannot do that.
  int64_t scale_for(const Counter& counter, const Polynomial& stride) {
    if (counter.induction.phi->get_type()->is_pointer_type()) return 0;
    for (int64_t scale = 1; scale <= 8; scale *= 2) {
      if (step_of(counter) * scale == stride) return scale;
    }
    return 0;
  }

  void rewrite(Group& group) {
    const auto is_own_pointer = [&](const Counter& counter) {
      return counter.induction.phi->get_type()->is_pointer_type() && is_displacement(group.address - counter.value);
    };
    auto found = std::ranges::find_if(counters_, is_own_pointer);
    if (found == counters_.end()) {
      const auto fits = [&](const Counter& counter) { return scale_for(counter, group.stride) != 0; };
      found =
          std::ranges::find_if(counters_, [&](const Counter& counter) { return counter.is_index && fits(counter); });
      if (found == counters_.end()) found = std::ranges::find_if(counters_, fits);
    }
    // A new counter costs a register, which a loop that spends its time in inner loops cannot spare.
    if (found == counters_.end() && !loop_.is_innermost()) return;
    Counter& counter = found != counters_.end() ? *found : new_counter_for(group);

    const int64_t scale = scale_for(counter, group.stride);
    const Polynomial rest = group.address - counter.value * std::max<int64_t>(scale, 1);
    if (!rest.is_valid()) return;
    widen(counter);
    counter.is_index = changed_ = true;
    const int64_t displacement = fits_signed(rest.constant(), 31) ? rest.constant() : 0;
    Value* base = scale ? expander_.address(rest - displacement) : nullptr;
    for (const auto& [slot, offset] : group.uses) {
      Inserter inserter(slot->user());
      Value* moving = scale ? inserter.element_address(base, counter.induction.phi, scale) : counter.induction.phi;
      slot->set(inserter.offset_address(moving, displacement + offset));
    }
  }

  Counter& new_counter_for(const Group& group) {
    const auto sharers =
        std::ranges::count_if(groups_, [&](const Group& other) { return other.stride == group.stride; });
    if (sharers > 1) return add_counter(0, group.stride, before_.module().get_int64_type());
    return add_counter(group.address.without(evolution_.counter(loop_)), group.stride, before_.module().get_ptr_type());
  }

  void finish_widening(Counter& counter) {
    if (counter.induction.phi->get_type()->bits() < 64 && step_of(counter).is_valid() && is_extended(counter))
      widen(counter);
    if (!counter.narrow) return;
    const Induction& wide = counter.induction;
    wide.next->move_before(counter.narrow->next);
    redirect_uses(*counter.narrow->next, wide.next, counter);
    redirect_uses(*counter.narrow->phi, wide.phi, counter);
  }

  static bool extends_like(const Instruction& user, const Counter& counter) {
    if (!user.get_type()->is_integer_type(64)) return false;
    if (user.opcode() == Op::zext) return !counter.is_signed || user.has(Instruction::non_negative);
    return user.opcode() == Op::sext && counter.is_signed;
  }

  static bool is_extended(const Counter& counter) {
    const auto extends = [&](const Instruction* user) { return extends_like(*user, counter); };
    return std::ranges::any_of(counter.induction.phi->users(), extends) ||
           std::ranges::any_of(counter.induction.next->users(), extends);
  }

  /// Truncation is free, so all but extensions get one, right where they need it.
  void redirect_uses(Instruction& narrow, Value* wide, const Counter& counter) {
    while (Operand* use = narrow.first_use()) {
      Instruction* user = use->user();
      if (user == counter.narrow->phi) {
        use->set(UndefValue::get(narrow.get_type()));
      } else if (extends_like(*user, counter)) {
        user->replace_and_erase(wide);
      } else if (auto* phi = user->try_as<PhiInst>()) {
        // Several edges from one block must bring the same value.
        const BasicBlock* source = block_of_use(*use);
        Value* cut = Inserter(source->get_terminator()).cast(Op::trunc, wide, narrow.get_type());
        for (unsigned i = 0; i < phi->incoming_count(); ++i) {
          if (phi->incoming_block(i) == source) phi->set_incoming_value(i, cut);
        }
      } else {
        use->set(Inserter(user).cast(Op::trunc, wide, narrow.get_type()));
      }
    }
  }

  /// Whether the counter feeds nothing but itself and the comparison.
  static bool only_counts(Value* value, const Induction& induction, const Instruction* compare, int& budget) {
    if (--budget <= 0) return false;
    return std::ranges::all_of(value->users(), [&](Instruction* user) {
      if (user == compare || user == induction.phi) return true;
      const bool is_arithmetic = user->isBinary() || user->is_gep() || user->is_cast();
      return is_arithmetic && only_counts(user, induction, compare, budget);
    });
  }

  void replace_exit_test(const CountedExit& exit) {
    Instruction* branch = latch_->get_terminator();
    Instruction* compare = as_op(branch->get_operand(0), Op::icmp);
    if (!compare || !compare->has_one_use() || !loop_.is_innermost()) return;
    const auto is_tested = [&](const Counter& counter) {
      return std::ranges::any_of(compare->get_operands(), [&](Value* operand) {
        if (const auto* cast = operand->try_as<Instruction>(); cast && cast->is_cast()) operand = cast->get_operand(0);
        return operand == counter.induction.next || operand == counter.induction.phi;
      });
    };
    const auto tested = std::ranges::find_if(counters_, is_tested);
    int budget = 100;
    if (tested == counters_.end() || !only_counts(tested->induction.phi, tested->induction, compare, budget)) return;
    // The heir must not come round to its end too soon, which it might if the count is only a vast upper bound.
    const auto heir = std::ranges::find_if(counters_, [&](const Counter& counter) {
      return counter.is_index && &counter != &*tested && !counter.induction.step &&
             fits_signed(counter.induction.scale, 24) && (exit.width <= 32 || only_exit(loop_));
    });
    if (heir == counters_.end()) return;
    const Induction& induction = heir->induction;
    Value* end = advance(before_, induction, induction.start, expander_.iterations(exit));
    induction.next->drop_flags(Instruction::poison_flags);
    const Predicate predicate = branch->successor(0) == loop_.header ? Predicate::ne : Predicate::eq;
    branch->set_operand(0, Inserter(branch).compare(predicate, induction.next, end));
    compare->erase();
  }

  /// The phi and its next value can share a register only if the increment comes after the phi's last use.
  void delay_increment(const Induction& induction) {
    Instruction* next = induction.next;
    if (next->get_parent() != latch_) return;
    constexpr unsigned max_distance = 200;
    Instruction* position = next->next();
    for (unsigned distance = 0; !position->isTerminator() && distance < max_distance; ++distance) {
      if (std::ranges::count(position->get_operands(), next)) break;
      position = position->next();
    }
    // Nothing comes between a comparison and its branch.
    if (position->isTerminator() && position->previous() == position->get_operand(0) && position->previous() != next) {
      position = position->previous();
    }
    changed_ |= position != next->next();
    next->move_before(position);
  }

  const Loop& loop_;
  Evolution& evolution_;
  BasicBlock* latch_;
  Inserter before_;
  Expander expander_;
  std::deque<Counter> counters_;
  std::vector<Group> groups_;
  bool changed_ = false;
};

}  // namespace

Change reduce_strength(Function&, PassContext& context) {
  Evolution evolution(context.dominators(), context.loops());
  const std::vector<const Loop*> loops = simple_loops(context.loops());
  bool changed = false;
  for (const Loop* loop : std::views::reverse(loops)) {
    if (loop->blocks.size() <= max_blocks) changed |= StrengthReducer(*loop, evolution).run();
  }
  return instructions_if(changed);
}

}  // namespace lightir
