// Rules for calls of intrinsics and of the C library.
#include <algorithm>
#include <bit>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/module_facts.hpp"
#include "ir/core/constant_fold.hpp"
#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

constexpr int32_t likely_weight = 2000;

Type* word_of_size(const ConstantInt* size) {
  return size && size->bits() <= 8 && is_power_of_two(size->bits()) ? size->get_module()->get_int_type(8 * size->bits())
                                                                    : nullptr;
}

/// Weights the branches that depend on `value`, which is expected to be this constant.
void weigh_branches(Value* value, Constant* expected, Function& function, unsigned depth = 0) {
  for (Instruction* user : value->users()) {
    if (user->is_br()) {
      const bool taken = !expected->is_zero();
      user->set_numbers(function, {taken ? likely_weight : 1, taken ? 1 : likely_weight});
    } else if (user->opcode() == Op::switch_) {
      std::vector<int32_t> weights(user->successor_count(), 1);
      unsigned chosen = 0;
      for (unsigned i = 1; i < weights.size(); ++i) chosen = user->get_operand(2 * i) == expected ? i : chosen;
      weights[chosen] = likely_weight;
      user->set_numbers(function, weights);
    } else if (depth < 3 && user->get_operand(0) == value) {
      Constant* other = user->get_operands().back()->try_as<Constant>();
      Constant* result = user->is_cast()             ? fold_cast(user->opcode(), expected, user->get_type())
                         : user->is_cmp() && other   ? fold_compare(user->predicate(), expected, other)
                         : user->isBinary() && other ? fold_binary(user->opcode(), expected, other)
                                                     : nullptr;
      if (result) weigh_branches(user, result, function, depth + 1);
    }
  }
}

// expect(x, C) => x, with weights on the branches that follow from it
Value* lower_expectation(CallInst& call, Rewriter& rewriter) {
  const auto* probability = call.argument_count() == 3 ? call.argument(2)->try_as<ConstantFP>() : nullptr;
  const bool is_likely = !probability || (probability->get_type()->is_double_type() && probability->to_double() >= 0.9);
  if (ConstantInt* expected = as_integer(call.argument(1)); expected && is_likely)
    weigh_branches(&call, expected, rewriter.function());
  return call.argument(0);
}

Value* combine_block_operation(Instruction& call, const BlockOperation& operation, Rewriter& rewriter) {
  // memcpy(p, q, 0) and memcpy(p, p, n) => nothing
  if ((operation.size && operation.size->bits() == 0) || operation.source == operation.destination)
    return rewriter.remove(call);
  // memcpy(p, q, 4) => *p = *q, and so for memset
  if (Type* type = word_of_size(operation.size)) {
    Value* value = operation.source ? rewriter.load(type, operation.source, 1)
                                    : rewriter.binary_with(Op::mul, rewriter.cast(Op::zext, operation.fill, type),
                                                           0x0101010101010101);
    rewriter.store(value, operation.destination, 1);
    return rewriter.remove(call);
  }
  // memmove(p, q, n) => memcpy(p, q, n), between different objects
  if (call.intrinsic() != Intrinsic::memmove) return nullptr;
  const Value *target = underlying_object(operation.destination), *source = underlying_object(operation.source);
  if (target == source || !is_identified_object(target) || !is_identified_object(source)) return nullptr;
  rewriter.call(Intrinsic::memcpy, call.get_type(),
                {operation.destination, operation.source, call.get_operand(3), call.get_operand(4)});
  return rewriter.remove(call);
}

/// min(x, y) => x, where the ranges decide it
Value* decide_extremum(const CallInst& call) {
  static constexpr Predicate keeps_first[] = {Predicate::sle, Predicate::sge, Predicate::ule, Predicate::uge};
  if (!call.get_type()->is_word_integer()) return nullptr;
  const Predicate predicate = keeps_first[static_cast<int>(call.intrinsic()) - static_cast<int>(Intrinsic::smin)];
  const std::optional<bool> result =
      compare_ranges(predicate, signed_range(call.argument(0)), signed_range(call.argument(1)));
  return result ? call.argument(*result ? 0 : 1) : nullptr;
}

/// The text at a constant address, up to its zero byte.
std::optional<std::string_view> constant_string(Value* address) {
  const auto [base, offset] = strip_constant_offsets(address);
  const auto* global = base->try_as<GlobalVariable>();
  if (!global || !global->has_fixed_contents() || !is_dereferenceable(address, 1)) return std::nullopt;
  if (global->get_init()->is<ConstantZero>()) return "";
  const auto* data = global->get_init()->try_as<ConstantData>();
  const size_t end = data ? data->bytes().find('\0', offset) : std::string_view::npos;
  if (end == std::string_view::npos) return std::nullopt;
  return data->bytes().substr(offset, end - offset);
}

bool is_only_compared_with_zero(const Instruction& call) {
  return std::ranges::all_of(call.users(), [](const Instruction* user) {
    return user->is_cmp() && is_equality(user->predicate()) && is_null(user->get_operand(1));
  });
}

/// memcmp(p, q, 6) == 0 => two overlapping words of each are equal
Value* compare_memory(CallInst& call, Rewriter& rewriter) {
  const ConstantInt* size = as_integer(call.argument(2));
  if (!size || size->bits() > 16) return nullptr;
  if (size->bits() == 0) return Constant::zero(call.get_type());
  const uint64_t step = std::min<uint64_t>(std::bit_floor(size->bits()), 8);
  Type* type = rewriter.module().get_int_type(8 * step);
  const auto word = [&](unsigned side, uint64_t offset) {
    return rewriter.load(type, rewriter.offset_address(call.argument(side), offset), 1);
  };
  if (size->bits() == 1) {
    Value* first = rewriter.cast(Op::zext, word(0, 0), call.get_type());
    return rewriter.binary(Op::sub, first, rewriter.cast(Op::zext, word(1, 0), call.get_type()), nsw);
  }
  if (!is_only_compared_with_zero(call)) return nullptr;
  const auto difference_at = [&](uint64_t offset) {
    Value* first = word(0, offset);
    return rewriter.binary(Op::xor_, first, word(1, offset));
  };
  Value* difference = difference_at(0);
  if (step < size->bits()) difference = rewriter.binary(Op::or_, difference, difference_at(size->bits() - step));
  return rewriter.cast(Op::zext, rewriter.compare_with(Predicate::ne, difference, 0), call.get_type());
}

Value* call_block_intrinsic(CallInst& call, Intrinsic intrinsic, Value* second, Value* size, Rewriter& rewriter) {
  rewriter.call(intrinsic, rewriter.module().get_void_type(), {call.argument(0), second, size, boolean(size, false)});
  return call.argument(0);
}

Value* combine_library_call(CallInst& call, Library function, Rewriter& rewriter) {
  Type* type = call.get_type();
  switch (function) {
    case Library::memcpy:
    case Library::memmove:
      return call_block_intrinsic(call, function == Library::memcpy ? Intrinsic::memcpy : Intrinsic::memmove,
                                  call.argument(1), call.argument(2), rewriter);
    case Library::memset:
      return call_block_intrinsic(call, Intrinsic::memset,
                                  rewriter.cast(Op::trunc, call.argument(1), rewriter.module().get_int8_type()),
                                  call.argument(2), rewriter);
    case Library::memcmp: return compare_memory(call, rewriter);
    case Library::strlen: {
      const auto text = constant_string(call.argument(0));
      return text ? ConstantInt::get(type, text->size()) : nullptr;
    }
    case Library::strcpy: {
      const auto text = constant_string(call.argument(1));
      if (!text || rewriter.module().defines("memcpy")) return nullptr;
      return call_block_intrinsic(call, Intrinsic::memcpy, call.argument(1),
                                  ConstantInt::get(rewriter.module().get_int64_type(), text->size() + 1), rewriter);
    }
    case Library::strcmp: {
      const auto first = constant_string(call.argument(0)), second = constant_string(call.argument(1));
      return first && second ? Constant::integer(type, std::clamp(first->compare(*second), -1, 1)) : nullptr;
    }
    case Library::abs: return rewriter.call(Intrinsic::abs, type, {call.argument(0), boolean(&call, false)});
    case Library::fabs: return rewriter.call(Intrinsic::fabs, type, {call.argument(0)});
    default: return nullptr;
  }
}

}  // namespace

Value* combine_call(Instruction& instruction, Rewriter& rewriter) {
  auto& call = *instruction.as<CallInst>();
  switch (call.intrinsic()) {
    case Intrinsic::none: {
      const Function* callee = call.called_function();
      if (!callee || (call.own_attributes() & Attributes::no_builtin) || call.has(Instruction::must_tail))
        return nullptr;
      return combine_library_call(call, rewriter.facts.library(*callee), rewriter);
    }
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability: return lower_expectation(call, rewriter);
    // "Not known" is always a right answer to these two.
    case Intrinsic::is_constant: return boolean(&call, false);
    case Intrinsic::objectsize: return Constant::integer(call.get_type(), is_integer(call.argument(1), 0) ? -1 : 0);
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umin:
    case Intrinsic::umax: return decide_extremum(call);
    case Intrinsic::abs: return is_non_negative(call.argument(0)) ? call.argument(0) : nullptr;
    // A marker whose slot has gone.
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end: return marked_object(call)->is<Constant>() ? rewriter.remove(call) : nullptr;
    default: {
      const BlockOperation operation = as_block_operation(call);
      return operation ? combine_block_operation(call, operation, rewriter) : nullptr;
    }
  }
}

}  // namespace lightir
