#include "ir/passes/vector/lanes.hpp"

#include <algorithm>
#include <numeric>

namespace lightir {

namespace {

/// The comparison in `a < b ? b - a : a - b`, which is `max(a, b) - min(a, b)` and so needs no blend.
const Instruction* compare_of_distance(const Instruction& select) {
  const Instruction* compare = select.opcode() == Op::select ? as_op(select.get_operand(0), Op::icmp) : nullptr;
  if (!compare || !is_signed(compare->predicate()) || select.get_type()->bits() > 32) return nullptr;
  const auto is_difference = [&](unsigned arm, unsigned minuend) {
    const Instruction* difference = as_op(select.get_operand(arm), Op::sub);
    return difference && difference->get_operand(0) == compare->get_operand(minuend) &&
           difference->get_operand(1) == compare->get_operand(1 - minuend);
  };
  const unsigned larger = compare->predicate() == Predicate::slt || compare->predicate() == Predicate::sle;
  return is_difference(1, larger) && is_difference(2, 1 - larger) ? compare : nullptr;
}

}  // namespace

Value* LaneBuilder::scalar(Value* uniform) const {
  return plan_.loop.is_invariant(uniform) ? uniform : values_.at(uniform)[0];
}

Parts LaneBuilder::vectors(Value* value) {
  if (plan_.varies(value)) return values_.at(value);
  if (!plan_.loop.is_invariant(value)) return Parts(parts_, inserter_.splat(scalar(value), plan_.lanes));
  Value*& splat = invariant_splats_[value];
  if (!splat) splat = bulk_.preheader().splat(value, plan_.lanes);
  return Parts(parts_, splat);
}

Expander LaneBuilder::expander() {
  Expander expander(plan_.evolution, inserter_);
  expander.stand_in = [this](const Evolution::Meaning& meaning) {
    if (meaning.kind == Evolution::Meaning::counter) return counters_.at(meaning.loop);
    return meaning.value ? scalar(meaning.value) : nullptr;
  };
  return expander;
}

Value* LaneBuilder::any(const Parts& mask) {
  Value* joined = mask[0];
  for (size_t part = 1; part < mask.size(); ++part) joined = inserter_.binary(Op::or_, joined, mask[part]);
  return inserter_.call(Intrinsic::reduce_or, inserter_.module().get_int1_type(), {joined});
}

Constant* LaneBuilder::lane_numbers(Type* type, unsigned part, int64_t factor) const {
  std::vector<Constant*> numbers;
  for (unsigned lane = 0; lane < plan_.lanes; ++lane) {
    numbers.push_back(Constant::integer(type, factor * (part * plan_.lanes + lane)));
  }
  return Constant::aggregate(widened(type), numbers);
}

void LaneBuilder::emit_recurrence(PhiInst& phi, Value* start) {
  Type* type = phi.get_type();
  if (const auto induction = find_induction(phi, plan_.loop)) {
    Value* first = inserter_.splat(advance(inserter_, *induction, start, bulk_.iteration()), plan_.lanes);
    return define(&phi, each_part([&](unsigned part) {
      Value* offsets = lane_numbers(type, part, induction->scale);
      if (induction->step) offsets = bulk_.preheader().binary(Op::mul, offsets, vectors(induction->step)[0]);
      return inserter_.binary(Op::add, first, offsets);
    }));
  }
  const ShiftRecurrence shift = *find_shift_recurrence(phi, plan_.loop);
  Value* first = inserter_.splat(advance(inserter_, shift, start, bulk_.iteration()), plan_.lanes);
  Type* wide = inserter_.module().get_int32_type();
  define(&phi, each_part([&](unsigned part) { return advance(inserter_, shift, first, lane_numbers(wide, part, 1)); }));
}

void LaneBuilder::emit(Instruction& instruction, const Mask& mask) {
  if (!plan_.varies(&instruction)) {
    Instruction* copy = instruction.clone(inserter_.function());
    for (Operand& operand : copy->operand_slots()) operand.set(scalar(operand.get()));
    return define(&instruction, {inserter_.insert(copy)});
  }
  if (!plan_.widened.contains(&instruction)) return;
  if (instruction.is_load() || instruction.is_store()) {
    const LaneAccess& access = plan_.accesses.at(&instruction);
    define(&instruction, access.kind == LaneAccess::scattered ? emit_scattered(instruction, access)
                                                              : emit_in_line(instruction, access, mask));
  } else if (is_division(instruction.opcode()) && !instruction.get_operand(1)->is<ConstantInt>()) {
    define(&instruction, emit_division(instruction));
  } else if (const Instruction* compare = compare_of_distance(instruction)) {
    define(&instruction, emit_distance(*compare));
  } else {
    define(&instruction, emit_arithmetic(instruction));
  }
}

Parts LaneBuilder::emit_distance(const Instruction& compare) {
  const Parts left = vectors(compare.get_operand(0));
  const Parts right = vectors(compare.get_operand(1));
  return each_part([&](unsigned part) {
    if (!plan_.features.has(Features::sse41)) {
      Value* difference = inserter_.binary(Op::sub, left[part], right[part]);
      Value* sign =
          inserter_.cast(Op::sext, inserter_.compare(Predicate::slt, left[part], right[part]), difference->get_type());
      return inserter_.binary(Op::sub, inserter_.binary(Op::xor_, difference, sign), sign);
    }
    Value* larger = extremum(inserter_, Intrinsic::smax, left[part], right[part]);
    return inserter_.binary(Op::sub, larger, extremum(inserter_, Intrinsic::smin, left[part], right[part]));
  });
}

// Flags that promise something of a result are dropped: idle lanes compute anything, and partial sums are not the
// program's own.
Parts LaneBuilder::emit_arithmetic(Instruction& instruction) {
  Op opcode = instruction.opcode();
  std::vector<Parts> inputs;
  for (Value* operand : instruction.get_operands().drop_front(instruction.is_call())) {
    const bool is_option = instruction.intrinsic() == Intrinsic::abs && !inputs.empty();
    inputs.push_back(is_option ? Parts(parts_, Constant::zero(operand->get_type())) : vectors(operand));
  }
  Type* type = widened(instruction.get_type());
  for (const Reduction& reduction : plan_.reductions) {
    if (opcode == Op::or_ && reduction.kind == Intrinsic::reduce_add &&
        std::ranges::count(reduction.chain, &instruction)) {
      opcode = Op::add;
    }
    if (reduction.scaling != &instruction) continue;
    opcode = Op::mul;
    const auto factor = static_cast<int64_t>(reduction.factor_to_the(parts_ * plan_.lanes));
    inputs[1] = Parts(parts_, Constant::integer(type, factor));
  }
  if (opcode == Op::uitofp && instruction.has(Instruction::non_negative)) opcode = Op::sitofp;
  return each_part([&](unsigned part) -> Value* {
    absl::InlinedVector<Value*, 3> operands;
    for (const Parts& input : inputs) operands.push_back(input[part]);
    Instruction* result = instruction.is_call() ? inserter_.call(instruction.intrinsic(), type, operands)
                                                : inserter_.create(opcode, type, operands);
    result->set_flags(instruction.flags() & Instruction::fast_math & ~Instruction::poison_flags);
    if (instruction.is_cmp() || instruction.is_fcmp()) result->set_predicate(instruction.predicate());
    result->copy_location(instruction);
    return result;
  });
}

// A double holds an i32 exactly, and a quotient that is not whole lies at least 1/d from one that is. So truncating the
// rounded quotient is exact, and so is multiplying by a reciprocal that is too large by about 2^-40: that lifts whole
// quotients clear of rounding, and moves none by as much as 2^31/d * 2^-39.
Parts LaneBuilder::emit_division(Instruction& division) {
  Type* real = inserter_.module().get_double_type();
  Value* divisor = division.get_operand(1);
  Value* reciprocal = nullptr;
  if (!plan_.varies(divisor)) {
    Value* exact = inserter_.cast(Op::sitofp, scalar(divisor), real);
    reciprocal = inserter_.splat(inserter_.binary(Op::fdiv, ConstantFP::get(real, 1 + 0x1p-40), exact), plan_.lanes);
  }
  const Parts dividends = vectors(division.get_operand(0));
  const Parts divisors = vectors(divisor);
  return each_part([&](unsigned part) {
    Value* dividend = inserter_.cast(Op::sitofp, dividends[part], widened(real));
    Value* ratio =
        reciprocal ? inserter_.binary(Op::fmul, dividend, reciprocal)
                   : inserter_.binary(Op::fdiv, dividend, inserter_.cast(Op::sitofp, divisors[part], widened(real)));
    Value* quotient = inserter_.cast(Op::fptosi, ratio, widened(division.get_type()));
    if (division.opcode() == Op::sdiv || division.opcode() == Op::udiv) return quotient;
    return inserter_.binary(Op::sub, dividends[part], inserter_.binary(Op::mul, quotient, divisors[part]));
  });
}

Parts LaneBuilder::emit_in_line(Instruction& instruction, const LaneAccess& access, const Mask& mask) {
  std::vector<int32_t> backward(plan_.lanes);
  std::iota(backward.rbegin(), backward.rend(), 0);
  const bool is_reversed = access.kind == LaneAccess::reversed;
  const auto arranged = [&](Value* vector) {
    return is_reversed ? inserter_.shuffle(vector, nullptr, backward) : vector;
  };
  const Parts stored = instruction.is_store() ? vectors(instruction.get_operand(0)) : Parts();
  Type* type = instruction.is_store() ? stored[0]->get_type() : widened(instruction.get_type());
  Module& module = inserter_.module();
  Value* first = expander().address(access.address.without_constant());

  return each_part([&](unsigned part) -> Value* {
    const int64_t lowest_lane = part * plan_.lanes + (is_reversed ? plan_.lanes - 1 : 0);
    Value* address =
        inserter_.offset_address(first, access.address.constant() + access.stride.constant() * lowest_lane);
    const uint64_t alignment = std::min(instruction.alignment(), type->scalar()->size());
    if (access.needs_mask) {
      Value* stated = ConstantInt::get(static_cast<int>(alignment), &module);
      Value* lanes = arranged(mask.parts[part]);
      if (instruction.is_load()) {
        return arranged(inserter_.call(Intrinsic::masked_load, type, {address, stated, lanes, Constant::zero(type)}));
      }
      return inserter_.call(Intrinsic::masked_store, module.get_void_type(),
                            {arranged(stored[part]), address, stated, lanes});
    }
    Instruction* result = instruction.is_load() ? static_cast<Instruction*>(inserter_.load(type, address, alignment))
                                                : inserter_.store(arranged(stored[part]), address, alignment);
    result->set_alias_tag(instruction.alias_tag());
    result->copy_location(instruction);
    return instruction.is_load() ? arranged(result) : result;
  });
}

// One lane at a time, which on most processors is no slower than their gathers.
Parts LaneBuilder::emit_scattered(Instruction& instruction, const LaneAccess& access) {
  const Parts stored = instruction.is_store() ? vectors(instruction.get_operand(0)) : Parts();
  const Evolution::Meaning index = access.index ? plan_.evolution.meaning(access.index) : Evolution::Meaning{};
  const Parts indices = access.index ? vectors(index.value) : Parts();
  Expander expanding = expander();
  Value* next = expanding.address(access.address);
  Value* stride = expanding.integer(access.stride);
  return each_part([&](unsigned part) {
    Value* result = instruction.is_load() ? UndefValue::get(widened(instruction.get_type())) : nullptr;
    for (unsigned lane = 0; lane < plan_.lanes; ++lane) {
      Value* address = std::exchange(next, inserter_.element_address(next, stride, 1));
      if (access.index) {
        Value* offset = inserter_.resize(inserter_.extract_element(indices[part], lane), stride->get_type(),
                                         index.kind == Evolution::Meaning::signed_value);
        if (access.index_scale < 0) offset = inserter_.negate(offset);
        address = inserter_.element_address(address, offset, std::abs(access.index_scale));
      }
      Instruction* copy = instruction.clone(inserter_.function());
      if (instruction.is_store()) copy->set_operand(0, inserter_.extract_element(stored[part], lane));
      copy->set_operand(instruction.is_store(), address);
      inserter_.insert(copy);
      if (result) result = inserter_.insert_element(result, copy, lane);
    }
    return result;
  });
}

}  // namespace lightir
