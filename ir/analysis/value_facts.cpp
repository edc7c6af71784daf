#include "ir/analysis/value_facts.hpp"

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir {

namespace {

constexpr unsigned fact_depth_limit = 4;

bool is_non_null(Value* pointer, unsigned depth) {
  if (const auto* address = pointer->try_as<ConstantAddress>()) return is_non_null(address->base(), depth);
  if (const auto* global = pointer->try_as<GlobalValue>()) return global->linkage != Linkage::extern_weak;
  if (const auto* argument = pointer->try_as<Argument>()) {
    return argument->has(Argument::non_null) || argument->passing().has(Passing::by_value);
  }
  const auto* instruction = pointer->try_as<Instruction>();
  if (!instruction) return pointer->is<BlockAddress>();
  if (const auto* call = pointer->try_as<CallInst>()) return call->attributes() & Attributes::result_non_null;
  if (!instruction->is_gep() || !instruction->has(Instruction::in_bounds)) return instruction->is_alloca();
  // No object lies at null, so nothing is in bounds of it, and nothing in bounds of another is null.
  const BaseAndOffset parts = strip_constant_offsets(pointer);
  return (parts.offset != 0 && parts.base == instruction->get_operand(0)) ||
         is_non_zero(instruction->get_operand(0), depth + 1);
}

bool cannot_trap(const Instruction& division) {
  const ConstantInt* divisor = integer_or_splat(division.get_operand(1));
  if (!divisor || divisor->bits() == 0) return false;
  return division.opcode() == Op::udiv || division.opcode() == Op::urem || !divisor->is_all_ones();
}

}  // namespace

bool is_non_zero(Value* value, unsigned depth) {
  if (const ConstantInt* constant = as_integer(value)) return constant->bits() != 0;
  if (depth >= fact_depth_limit) return false;
  if (const Instruction* select = as_op(value, Op::select)) {
    return is_non_zero(select->get_operand(2), depth + 1) && is_non_zero(select->get_operand(1), depth + 1);
  }
  if (value->get_type()->is_pointer_type()) return is_non_null(value, depth);
  return known_bits(value, depth + 1).ones != 0;
}

bool is_well_defined(Value* value, unsigned depth) {
  if (value->is<ConstantInt>() || value->is<ConstantFP>() || value->is<ConstantZero>() || value->is<GlobalValue>()) {
    return true;
  }
  const auto* instruction = value->try_as<Instruction>();
  if (!instruction || depth >= fact_depth_limit) return false;
  const Op opcode = instruction->opcode();
  if (opcode == Op::freeze || opcode == Op::alloca) return true;
  const bool is_total = (opcode >= Op::add && opcode <= Op::mul) || (opcode >= Op::and_ && opcode <= Op::sext) ||
                        opcode == Op::icmp || opcode == Op::select;
  return is_total && !(instruction->flags() & Instruction::poison_flags) &&
         std::ranges::all_of(instruction->operand_slots(),
                             [&](const Operand& operand) { return is_well_defined(operand.get(), depth + 1); });
}

bool is_dereferenceable(Value* address, uint64_t size) {
  const auto [base, offset] = strip_constant_offsets(address);
  const std::optional<uint64_t> extent = object_size(base);
  return extent && offset >= 0 && size <= *extent && static_cast<uint64_t>(offset) <= *extent - size;
}

bool is_safe_to_speculate(const Instruction& instruction) {
  const Op opcode = instruction.opcode();
  if (is_division(opcode)) return cannot_trap(instruction);
  if (opcode >= Op::add && opcode <= Op::shufflevector) return true;
  if (opcode == Op::load) {
    return instruction.is_simple() &&
           is_dereferenceable(instruction.get_operand(0), instruction.get_type()->store_size());
  }
  const Intrinsic intrinsic = instruction.intrinsic();
  return intrinsic > Intrinsic::unknown && describe(intrinsic).effects <= IntrinsicInfo::lanewise;
}

bool always_continues(const Instruction& instruction) {
  const auto* call = instruction.try_as<CallInst>();
  if (!call) return true;
  const Intrinsic intrinsic = call->intrinsic();
  if (intrinsic > Intrinsic::unknown && describe(intrinsic).effects != IntrinsicInfo::arbitrary) return true;
  return call->attributes() & Attributes::will_return;
}

}  // namespace lightir
