#include "ir/passes/loop/expander.hpp"

#include <algorithm>

namespace lightir {

Value* Expander::original(Symbol symbol) {
  const Evolution::Meaning meaning = evolution_.meaning(symbol);
  if (Value* value = stand_in ? stand_in(meaning) : nullptr) return value;
  return meaning.kind == Evolution::Meaning::count ? count(*evolution_.counted_exit(*meaning.loop)) : meaning.value;
}

Value* Expander::integer(Symbol symbol) {
  const auto known = std::ranges::find(made_, symbol, &std::pair<Symbol, Value*>::first);
  if (known != made_.end()) return known->second;
  Type* wide = inserter_.module().get_int64_type();
  Value* value = original(symbol);
  value = value->get_type()->is_pointer_type()
              ? inserter_.cast(Op::ptrtoint, value, wide)
              : inserter_.resize(value, wide, evolution_.meaning(symbol).kind == Evolution::Meaning::signed_value);
  made_.emplace_back(symbol, value);
  return value;
}

Value* Expander::product(const Term& term) {
  Value* result = integer(term.factors[0]);
  for (const Symbol symbol : term.symbols().drop_front()) result = inserter_.binary(Op::mul, result, integer(symbol));
  return result;
}

Value* Expander::integer(const Polynomial& polynomial) {
  Value* sum = Constant::zero(inserter_.module().get_int64_type());
  for (const bool negative : {false, true}) {
    for (const Term& term : polynomial.terms()) {
      if ((term.coefficient < 0) != negative) continue;
      const int64_t size = std::abs(term.coefficient);
      Value* part = is_power_of_two(size) ? inserter_.binary_with(Op::shl, product(term), floor_log2(size))
                                          : inserter_.binary_with(Op::mul, product(term), size);
      sum = sum->is<Constant>() && !negative ? inserter_.binary(Op::add, part, sum)
                                             : inserter_.binary(negative ? Op::sub : Op::add, sum, part);
    }
  }
  return inserter_.binary_with(Op::add, sum, polynomial.constant());
}

Value* Expander::address(const Polynomial& polynomial) {
  const Symbol base = evolution_.base_pointer(polynomial);
  if (!base) return inserter_.cast(Op::inttoptr, integer(polynomial), inserter_.module().get_ptr_type());
  Value* result = original(base);
  const Polynomial offset = polynomial.without_constant() - Polynomial::of_symbol(base);
  if (!offset.is_constant()) {
    int64_t scale = 8;
    while (!offset.divided_by(scale).is_valid()) scale /= 2;
    result = inserter_.element_address(result, integer(offset.divided_by(scale)), scale);
  }
  return inserter_.offset_address(result, polynomial.constant());
}

Value* Expander::value(const Polynomial& polynomial, Type* type) {
  return type->is_pointer_type() ? address(polynomial) : inserter_.resize(integer(polynomial), type, true);
}

Value* Expander::count(const CountedExit& exit) {
  const auto divide = [&](Value* distance) {
    if (!exit.unit.is(1)) {
      Type* type = distance->get_type();
      return inserter_.binary(Op::udiv, distance,
                              extremum(inserter_, Intrinsic::umax, value(exit.unit, type), Constant::integer(type, 1)));
    }
    return is_power_of_two(exit.stride()) ? inserter_.binary_with(Op::lshr, distance, floor_log2(exit.stride()))
                                          : inserter_.binary_with(Op::udiv, distance, exit.stride());
  };
  if (const auto constant = exit.constant_count()) return integer(Polynomial(static_cast<int64_t>(*constant)));
  if (exit.span.is_valid() && (exit.width < 64 || exit.stride() == 1)) return divide(integer(exit.span));

  Type* type = inserter_.module().get_int_type(exit.width);
  Value* first = value(exit.first, type);
  Value* bound = value(exit.bound, type);
  Value* distance = exit.step > 0 ? inserter_.binary(Op::sub, bound, first) : inserter_.binary(Op::sub, first, bound);
  Value* passes = nullptr;
  if (exit.stay == Predicate::ne) {
    passes = divide(distance);
  } else {
    passes =
        exit.is_strict() && exit.stride() == 1 && exit.unit.is(1)
            ? distance
            : inserter_.binary_with(Op::add, divide(inserter_.binary_with(Op::add, distance, -exit.is_strict())), 1);
    passes = inserter_.select(inserter_.compare(exit.stay, first, bound), passes, Constant::zero(type));
  }
  return inserter_.resize(passes, inserter_.module().get_int64_type(), false);
}

Value* Expander::iterations(const CountedExit& exit) {
  if (exit.span.is_valid() && exit.stride() == 1 && (exit.span + 1).is_valid()) return integer(exit.span + 1);
  return inserter_.binary_with(Op::add, count(exit), 1);
}

// Only sign bits count: a clause fails if all its choices are negative, and the check if any clause does.
Value* Expander::check(const Requirements& requirements) {
  Value* failure = integer(Polynomial(0));
  for (const auto& [symbol, bits] : requirements.limits()) {
    Value* biased = inserter_.binary_with(Op::add, integer(symbol), int64_t{1} << bits);
    failure = inserter_.binary(Op::or_, failure, inserter_.negate(inserter_.binary_with(Op::lshr, biased, bits + 1)));
  }
  for (const std::vector<Polynomial>& clause : requirements.clauses()) {
    Value* all = integer(Polynomial(-1));
    for (const Polynomial& choice : clause) all = inserter_.binary(Op::and_, all, integer(choice));
    failure = inserter_.binary(Op::or_, failure, all);
  }
  return inserter_.compare_with(Predicate::sgt, failure, -1);
}

Value* advance(Inserter& inserter, const Induction& induction, Value* from, Value* iterations) {
  Type* type = from->get_type()->is_pointer_type() ? iterations->get_type() : from->get_type();
  Value* distance = inserter.binary_with(Op::mul, inserter.resize(iterations, type, true), induction.scale);
  if (induction.step) distance = inserter.binary(Op::mul, distance, inserter.resize(induction.step, type, true));
  return from->get_type()->is_pointer_type() ? inserter.element_address(from, distance, 1)
                                             : inserter.binary(Op::add, from, distance);
}

Value* advance(Inserter& inserter, const ShiftRecurrence& recurrence, Value* from, Value* iterations) {
  Type* type = from->get_type();
  const unsigned width = type->scalar()->bits();
  Value* capped = extremum(inserter, Intrinsic::umin, iterations, Constant::integer(iterations->get_type(), width));
  Value* total = inserter.binary_with(Op::mul, capped, recurrence.amount);
  Value* in_range = inserter.compare_with(Predicate::ult, total, width);
  Value* amount = inserter.resize(
      extremum(inserter, Intrinsic::umin, total, Constant::integer(total->get_type(), width - 1)), type, false);
  if (recurrence.opcode == Op::ashr) return inserter.binary(Op::ashr, from, amount);
  Value* shifted = nullptr;
  if (recurrence.opcode == Op::sdiv) {
    // Shifts the magnitude, to round towards zero.
    Value* sign = inserter.binary_with(Op::ashr, from, width - 1);
    const auto signed_like = [&](Value* value) {
      return inserter.binary(Op::sub, inserter.binary(Op::xor_, value, sign), sign);
    };
    shifted = signed_like(inserter.binary(Op::lshr, signed_like(from), amount));
  } else {
    shifted = inserter.binary(recurrence.opcode, from, amount);
  }
  return inserter.select(in_range, shifted, Constant::zero(type));
}

Value* extremum(Inserter& inserter, Intrinsic which, Value* left, Value* right) {
  if (!left->is<Constant>() || !right->is<Constant>()) return inserter.call(which, left->get_type(), {left, right});
  const bool is_signed = which == Intrinsic::smin || which == Intrinsic::smax;
  Value* is_less = inserter.compare(is_signed ? Predicate::slt : Predicate::ult, left, right);
  if (which == Intrinsic::smax || which == Intrinsic::umax) std::swap(left, right);
  return inserter.select(is_less, left, right);
}

}  // namespace lightir
