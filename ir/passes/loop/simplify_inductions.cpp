// Uses what is known of loop counters: flags arithmetic that cannot wrap, decides comparisons, and makes signed
// operations on values that are never negative into the cheaper unsigned ones.
#include <algorithm>

#include "ir/core/inserter.hpp"
#include "ir/passes/loop/shape.hpp"

namespace lightir {

namespace {

/// Each loop sees the counters of this many loops round it.
constexpr unsigned outer_levels = 3;
constexpr unsigned max_proofs_in_loop = 64;

class InductionSimplifier {
 public:
  explicit InductionSimplifier(PassContext& context)
      : context_(context), evolution_(context.dominators(), context.loops()) {}

  bool run() {
    for (const Loop* loop : simple_loops(context_.loops())) {
      if (has_induction(*loop)) simplify(*loop);
    }
    return changed_;
  }

 private:
  void simplify(const Loop& loop) {
    const Loop* scope = &loop;
    for (unsigned level = 0; level < outer_levels && scope->parent; ++level) scope = scope->parent;
    evolution_.focus(*scope);
    for (PhiInst& phi : loop.header->phis()) {
      if (const auto induction = find_induction(phi, loop)) flag_induction(*induction, loop);
    }
    proofs_ = 0;
    for (BasicBlock* block : loop.blocks) {
      if (loop.forest->loop_of(block) != &loop) continue;
      for (Instruction& instruction : block->get_instructions()) {
        if (proofs_ > max_proofs_in_loop) return;
        simplify(instruction, loop);
      }
    }
  }

  void flag_induction(const Induction& induction, const Loop& loop) {
    Instruction& next = *induction.next;
    if (next.is_gep() || next.get_operand(0) != induction.phi || next.get_type()->bits() == 64) return;
    for (const auto& [reading, flag] : {std::pair(Reading::as_signed, Instruction::no_signed_wrap),
                                        std::pair(Reading::as_unsigned, Instruction::no_unsigned_wrap)}) {
      if (next.has(flag) ||
          (reading == Reading::as_unsigned && (induction.scale < 0 || next.has(Instruction::no_signed_wrap))))
        continue;
      if (induction.step || !evolution_.counted_exit(loop)) continue;
      const Polynomial value = evolution_.unwrapped(induction, loop, reading) + induction.scale;
      if (!fits(value, next, reading)) continue;
      next.add_flags(flag);
      evolution_.reread();
      changed_ = true;
    }
  }

  bool fits(const Polynomial& value, const Instruction& place, Reading reading) {
    ++proofs_;
    return evolution_.proves_within(value, Interval::of_type(place.get_type()->bits(), reading), place.get_parent());
  }

  bool moves(Value* value) {
    return value->is<Instruction>() && value->get_type()->is_word_integer() &&
           evolution_.innermost_loop(evolution_.of(value, Reading::as_signed));
  }

  bool is_never_negative(Value* value, const Instruction& place) {
    if (!moves(value)) return false;
    ++proofs_;
    return evolution_.proves_non_negative(evolution_.of(value, Reading::as_signed), place.get_parent());
  }

  void simplify(Instruction& instruction, const Loop& loop) {
    switch (instruction.opcode()) {
      case Op::add:
      case Op::sub:
      case Op::mul:
      case Op::shl: return flag_arithmetic(instruction);
      case Op::icmp: return decide(instruction, loop);
      case Op::zext:
        if (instruction.has(Instruction::non_negative) || !is_never_negative(instruction.get_operand(0), instruction))
          break;
        instruction.add_flags(Instruction::non_negative);
        changed_ = true;
        break;
      case Op::sdiv:
      case Op::srem: return simplify_division(instruction, loop);
      default: break;
    }
  }

  void flag_arithmetic(Instruction& arithmetic) {
    if (arithmetic.has(Instruction::no_signed_wrap) || arithmetic.get_type()->bits() != 32) return;
    if (!moves(arithmetic.get_operand(0)) && !moves(arithmetic.get_operand(1))) return;
    if (!fits(evolution_.unwrapped(arithmetic, Reading::as_signed), arithmetic, Reading::as_signed)) return;
    arithmetic.add_flags(Instruction::no_signed_wrap);
    evolution_.reread();
    changed_ = true;
  }

  void decide(Instruction& compare, const Loop& loop) {
    Value* left = compare.get_operand(0);
    Value* right = compare.get_operand(1);
    if (!compare.has_uses() || (!moves(left) && !moves(right))) return;
    const CountedExit* exit = evolution_.counted_exit(loop);
    if (exit && exit->exiting->get_terminator()->get_operand(0) == &compare) return;
    ++proofs_;
    const auto result = evolution_.decide(compare.predicate(), left, right, compare.get_parent());
    if (!result) return;
    compare.replace_all_use_with(ConstantInt::get(*result, compare.get_module()));
    changed_ = true;
  }

  void simplify_division(Instruction& division, const Loop& loop) {
    const auto* divisor = division.get_operand(1)->try_as<ConstantInt>();
    if (!divisor) return divide_by_shifting(division, loop);
    if (divisor->signed_value() <= 0 || !is_never_negative(division.get_operand(0), division)) return;
    division.set_opcode(division.opcode() == Op::sdiv ? Op::udiv : Op::urem);
    changed_ = true;
  }

  /// Before: x / p, where p starts as a power of two and doubles.  After: a shift by a new counter.
  void divide_by_shifting(Instruction& division, const Loop& loop) {
    Instruction* phi = as_op(division.get_operand(1), Op::phi);
    if (!phi || phi->get_parent() != loop.header || division.opcode() != Op::sdiv || !division.has_uses()) return;
    const auto doubling = find_shift_recurrence(*phi->as<PhiInst>(), loop);
    const auto* start = doubling ? doubling->start->try_as<ConstantInt>() : nullptr;
    const CountedExit* exit = evolution_.counted_exit(loop);
    const uint64_t count = exit ? exit->constant_count().value_or(UINT64_MAX) : UINT64_MAX;
    if (!start || doubling->opcode != Op::shl || !is_power_of_two(start->bits()) || count > 64) return;
    Type* type = division.get_type();
    if (floor_log2(start->bits()) + count * doubling->amount >= type->bits() - 1) return;

    PhiInst* amount = Inserter(loop.header).phi(type);
    amount->add_phi_pair_operand(Constant::integer(type, floor_log2(start->bits())), loop.preheader());
    amount->add_phi_pair_operand(
        Inserter(loop.latch()->get_terminator()).binary_with(Op::add, amount, doubling->amount), loop.latch());
    Inserter inserter(&division);
    Value* dividend = division.get_operand(0);
    Value* sign = inserter.binary_with(Op::ashr, dividend, type->bits() - 1);
    Value* bias = inserter.binary(Op::and_, sign, inserter.binary_with(Op::add, phi, -1));
    division.replace_all_use_with(inserter.binary(Op::ashr, inserter.binary(Op::add, dividend, bias), amount));
    changed_ = true;
  }

  PassContext& context_;
  Evolution evolution_;
  unsigned proofs_ = 0;
  bool changed_ = false;
};

}  // namespace

Change simplify_inductions(Function&, PassContext& context) {
  return instructions_if(InductionSimplifier(context).run());
}

}  // namespace lightir
