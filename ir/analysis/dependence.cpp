// Three tests, any of which is enough for lockstep:
//
//   Ranges    The lowest and highest addresses of the two accesses do not overlap.
//   Distance  Both move by the same stride, and what one touches in an iteration lies clear of what the other touches
//             in the next few.
//   Columns   Both move by the same small stride, and all else that sets them apart is a multiple of a row's length.
//             Different iterations then touch different columns, whatever the inner loops do.
#include "ir/analysis/dependence.hpp"

#include <algorithm>
#include <numeric>

namespace lightir {

namespace {

/// Whether it is negative as soon as its symbols, which are likely to be sizes, are more than a few.
bool holds_only_for_small(const Polynomial& choice) {
  constexpr int64_t few = 16;
  return std::ranges::all_of(choice.terms(), [&](const Term& term) {
    return term.coefficient < 0 && choice.constant() / few < -term.coefficient;
  });
}

bool share_inner_loop(const Instruction& first, const Instruction& second, const Loop& scope) {
  return std::ranges::any_of(scope.children, [&](const Loop* inner) {
    return inner->contains(first.get_parent()) && inner->contains(second.get_parent());
  });
}

}  // namespace

Dependences::Access Dependences::describe(const Instruction& instruction) {
  const MemoryAccess memory = MemoryAccess::of(instruction);
  return {evolution_.of(memory.address), static_cast<int64_t>(memory.size)};
}

bool Dependences::are_in_different_objects(const Instruction& first, const Instruction& second) {
  const auto throughout = [&](const Instruction& access) {
    const MemoryAccess memory = MemoryAccess::of(access);
    return evolution_.scope().is_invariant(memory.address) ? memory : memory.anywhere();
  };
  return !aliases_.may_alias(throughout(first), throughout(second));
}

bool Dependences::ranges_are_disjoint(const Access& first, const Access& second) {
  const auto gap = [&](const Access& lower, const Access& upper) {
    return requirements_.lowest(upper.address) - requirements_.highest(lower.address) - lower.size;
  };
  return requirements_.require_any({gap(first, second), gap(second, first)});
}

bool Dependences::are_disjoint(const Instruction& first, const Instruction& second) {
  return are_in_different_objects(first, second) || ranges_are_disjoint(describe(first), describe(second));
}

bool Dependences::stays_in_object(const Instruction& instruction) {
  const Access access = describe(instruction);
  const Symbol base = evolution_.base_pointer(access.address);
  const auto size = static_cast<int64_t>(base ? object_size(evolution_.meaning(base).value).value_or(0) : 0);
  const Polynomial offset = access.address - Polynomial::of_symbol(base);
  return size && requirements_.require(requirements_.lowest(offset)) &&
         requirements_.require(size - access.size - requirements_.highest(offset));
}

bool Dependences::keep_to_columns(const Access& first, const Access& second, int64_t stride, unsigned width) {
  if (std::abs(stride) < std::max(first.size, second.size) || !fits_signed(stride, 32)) return false;
  const Loop& scope = evolution_.scope();
  const Symbol counter = evolution_.counter(scope);
  std::vector<Term> terms;
  Polynomial difference = 0;
  for (const int sign : {1, -1}) {
    const Polynomial rest = (sign > 0 ? first : second).address.without(counter);
    difference = difference + Polynomial(rest.constant()) * sign;
    for (const Term& term : rest.terms()) {
      const Polynomial part = Polynomial::of_term(term);
      evolution_.is_invariant(part, scope) ? void(difference = difference + part * sign) : terms.push_back(term);
    }
  }
  if (terms.empty() || !difference.is_valid()) return false;
  terms.insert(terms.end(), difference.terms().begin(), difference.terms().end());
  if (difference.constant() != 0) terms.push_back({{}, difference.constant()});

  Term row{{}, 0};
  for (const Term& term : terms) row.coefficient = std::gcd(row.coefficient, term.coefficient);
  for (const Symbol symbol : terms[0].symbols()) {
    const auto has_it = [&](const Term& term) { return std::ranges::count(term.symbols(), symbol) != 0; };
    if (!evolution_.varies_in(symbol, scope) && std::ranges::all_of(terms, has_it)) row.factors[0] = symbol;
  }
  return requirements_.require(Polynomial::of_term(row) - std::abs(stride) * width);
}

/// Whether `first` in the next `width - 1` iterations stays clear of `second` in this one.
bool Dependences::keep_distance(const Access& first, const Access& second, const Polynomial& stride, unsigned width) {
  const Loop& scope = evolution_.scope();
  const Polynomial least = requirements_.lowest(first.address, &scope) - requirements_.highest(second.address, &scope);
  const Polynomial most = requirements_.highest(first.address, &scope) - requirements_.lowest(second.address, &scope);
  // The counter cancels out only if the inner loops do not depend on it, which is required here.
  const Symbol counter = evolution_.counter(scope);
  if (!(requirements_.lowest(first.address, &scope).factor_of(counter) == stride) ||
      !(requirements_.highest(first.address, &scope).factor_of(counter) == stride)) {
    return false;
  }
  const bool rises = !evolution_.proves_non_negative(-stride, scope.header);
  if (rises && !requirements_.require(stride)) return false;
  const Polynomial farthest = stride * (width - 1);
  return requirements_.require_any(
      {least + (rises ? stride : farthest) - second.size, -(most + (rises ? farthest : stride)) - first.size});
}

bool Dependences::allow_lockstep(const Instruction& first, const Instruction& second, unsigned width) {
  const Loop& scope = evolution_.scope();
  const bool is_repeated = share_inner_loop(first, second, scope);
  if (&first == &second ? !is_repeated : are_in_different_objects(first, second)) return true;
  const Access earlier = describe(first);
  const Access later = describe(second);
  const Polynomial stride = earlier.address.factor_of(evolution_.counter(scope));
  const bool move_together =
      stride == later.address.factor_of(evolution_.counter(scope)) && evolution_.is_invariant(stride, scope);

  if (move_together && stride.is_constant() &&
      attempt([&] { return keep_to_columns(earlier, later, stride.constant(), width); })) {
    return true;
  }
  const auto stay_apart = [&] {
    return keep_distance(earlier, later, stride, width) &&
           (!is_repeated || keep_distance(later, earlier, stride, width));
  };
  if (move_together && attempt(stay_apart)) return true;
  // Neighbours that failed that test have disjoint ranges only in a loop too short to matter.
  return !(earlier.address - later.address).is_constant() &&
         attempt([&] { return ranges_are_disjoint(earlier, later); });
}

bool Dependences::keep_to_rows(const Access& first, const Access& second, const Loop& loop) {
  const Symbol counter = evolution_.counter(loop);
  const Polynomial stride = first.address.factor_of(counter);
  if (!(stride == second.address.factor_of(counter)) || stride.is(0) ||
      !evolution_.is_invariant(stride, evolution_.scope()))
    return false;
  const Polynomial row = stride * requirements_.sign_of(stride, loop);
  const auto fits = [&](const Access& lower, const Access& upper) {
    return requirements_.require(row - upper.size - requirements_.highest(upper.address.without(counter)) +
                                 requirements_.lowest(lower.address.without(counter)));
  };
  return fits(first, second) && fits(second, first);
}

bool Dependences::allow_interchange(const Instruction& first, const Instruction& second, const Loop& inner) {
  if (&first != &second && are_in_different_objects(first, second)) return true;
  const Access one = describe(first);
  const Access other = describe(second);
  if (evolution_.base_pointer(one.address) != evolution_.base_pointer(other.address))
    return ranges_are_disjoint(one, other);
  // A loop with a short stride could pass a check only if the other hardly ran.
  const auto has_rows = [&](const Loop* loop) {
    constexpr int64_t shortest_row = 64;
    const Polynomial stride = one.address.factor_of(evolution_.counter(*loop));
    const bool is_short = stride.is_constant() && std::abs(stride.constant()) < shortest_row;
    const size_t known = requirements_.clauses().size();
    return attempt(
        [&] { return keep_to_rows(one, other, *loop) && !(is_short && requirements_.clauses().size() > known); });
  };
  return has_rows(&inner) || has_rows(&evolution_.scope());
}

bool Dependences::attempt(FunctionRef<bool()> test) {
  const Requirements before = requirements_;
  const auto is_hopeless = [](const std::vector<Polynomial>& clause) {
    return std::ranges::all_of(clause, holds_only_for_small);
  };
  const size_t known = before.clauses().size();
  if (test() &&
      std::ranges::none_of(ArrayView<std::vector<Polynomial>>(requirements_.clauses()).drop_front(known), is_hopeless))
    return true;
  requirements_ = before;
  return false;
}

}  // namespace lightir
