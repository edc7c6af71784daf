// Rules for addresses, loads, stores and stack slots.
#include "ir/analysis/alias.hpp"
#include "ir/analysis/module_facts.hpp"
#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

constexpr uint64_t largest_scale = 8;

/// A getelementptr with any indices => a chain with one i64 index each, then the constant bytes
Value* flatten_address(GetElementPtrInst& address, Rewriter& rewriter) {
  Value* result = address.get_operand(0);
  Type* index_type = rewriter.module().get_int64_type();
  // Until the constant is added, the address may be out of bounds only if a later index is negative.
  const bool is_constant_last =
      as_integer(address.get_operands().back()) || address.split_offset([](Value*, uint64_t) {}) == 0;
  const uint16_t flags = is_constant_last && address.get_num_operand() <= 3 ? address.flags() : 0;
  const int64_t offset = address.split_offset([&](Value* index, uint64_t stride) {
    if (stride != 0) result = rewriter.element_address(result, rewriter.resize(index, index_type, true), stride, flags);
  });
  if (result != address.get_operand(0) || result->is<Constant>() || offset == 0)
    return rewriter.offset_address(result, offset, flags);
  // The commonest case by far, a struct's member, needs no new instruction.
  address.truncate_operands(2);
  address.set_operand(1, ConstantInt::get(index_type, offset));
  address.set_source_type(rewriter.module().get_int8_type());
  return &address;
}

/// The i64 index as `rest + constant`.
std::optional<std::pair<Value*, int64_t>> split_index(Value* index, Rewriter& rewriter) {
  if (const WithConstant sum = with_constant(index, Op::add)) return std::pair(sum.operand, sum.signed_value());
  const auto* extension = index->try_as<CastInst>();
  if (!extension || (!extension->is_zext() && extension->opcode() != Op::sext)) return std::nullopt;
  const WithConstant sum = with_constant(extension->get_operand(0), Op::add);
  if (!sum) return std::nullopt;
  if (extension->is_zext() && sum.has(Instruction::no_unsigned_wrap) && !sum.has(Instruction::no_signed_wrap)) {
    return std::pair(rewriter.cast(Op::zext, sum.operand, index->get_type()), static_cast<int64_t>(sum.bits));
  }
  if (!sum.has(Instruction::no_signed_wrap) || (extension->is_zext() && !extension->has(Instruction::non_negative)))
    return std::nullopt;
  return std::pair(rewriter.cast(Op::sext, sum.operand, index->get_type()), sum.signed_value());
}

/// The base and bytes of a canonical constant step.
std::optional<BaseAndOffset> as_constant_step(Value* address) {
  if (const auto* constant = address->try_as<ConstantAddress>())
    return BaseAndOffset{constant->base(), constant->offset()};
  const auto* step = address->try_as<GetElementPtrInst>();
  if (!step || step->get_num_operand() != 2 || !as_integer(step->get_operand(1)) || step->source_type()->size() != 1)
    return std::nullopt;
  return BaseAndOffset{step->get_operand(0), as_integer(step->get_operand(1))->signed_value()};
}

/// p + (q - p) => q, on addresses within one object
Value* cancel_base(const GetElementPtrInst& address) {
  const Instruction* difference = as_op(address.get_operand(1), Op::sub);
  if (!difference) return nullptr;
  Value* target = source_of(difference->get_operand(0), Op::ptrtoint);
  Value* base = address.get_operand(0);
  const bool cancels = target && source_of(difference->get_operand(1), Op::ptrtoint) == base;
  return cancels && underlying_object(target) == underlying_object(base) ? target : nullptr;
}

/// p[x >> a & C] => p + (x >> (a - k) & C << k), where a stride of 2^k would take a shift of its own
Value* scale_field(const GetElementPtrInst& address, Rewriter& rewriter) {
  const uint64_t stride = address.source_type()->size();
  const Instruction* extension =
      stride > largest_scale && is_power_of_two(stride) ? as_single_use(address.get_operand(1), Op::zext) : nullptr;
  const WithConstant field = extension ? with_constant(extension->get_operand(0), Op::and_) : WithConstant{};
  const WithConstant shift = field && field.has_one_use() ? with_constant(field.operand, Op::lshr) : WithConstant{};
  if (!shift || !shift.has_one_use() || shift.bits < floor_log2(stride)) return nullptr;
  const uint64_t mask = (field.bits & low_mask(width_of(shift.operand) - shift.bits)) * stride;
  Value* bytes = rewriter.binary_with(
      Op::and_, rewriter.binary_with(Op::lshr, shift.operand, shift.bits - floor_log2(stride)), mask);
  return rewriter.element_address(address.get_operand(0), rewriter.cast(Op::zext, bytes, extension->get_type()), 1,
                                  address.flags());
}

}  // namespace

Value* combine_address(Instruction& instruction, Rewriter& rewriter) {
  auto& address = *instruction.as<GetElementPtrInst>();
  if (!address.get_type()->is_pointer_type()) return nullptr;
  Value *base = address.get_operand(0), *index = address.get_operands().back();
  const uint64_t stride = address.source_type()->size();
  const ConstantInt* constant = as_integer(index);
  if (address.get_num_operand() != 2 || width_of(index) != 64 || stride == 0 || (constant && stride != 1))
    return flatten_address(address, rewriter);
  const std::optional<BaseAndOffset> inner = as_constant_step(base);
  if (constant) {
    if (!inner || base->is<Constant>()) return nullptr;
    // p + C + D => p + (C + D)
    address.set_flags(address.flags() & base->as<Instruction>()->flags());
    address.set_operand(1, ConstantInt::get(index->get_type(), constant->bits() + inner->offset));
    return rewriter.set_operand(address, 0, inner->base);
  }
  // p + C + i => p + i + C
  if (inner) return rewriter.offset_address(rewriter.element_address(inner->base, index, stride), inner->offset);
  // p[i + C] => p[i] + C * stride
  if (const auto parts = split_index(index, rewriter)) {
    return rewriter.offset_address(rewriter.element_address(base, parts->first, stride),
                                   static_cast<int64_t>(parts->second * stride));
  }
  // p[i << k] => p[i] with a longer stride, where an address can hold that
  if (const WithConstant shift = with_constant(index, Op::shl);
      shift && shift.bits <= 3 && stride <= largest_scale >> shift.bits) {
    return rewriter.element_address(base, shift.operand, stride << shift.bits,
                                    shift.has(Instruction::no_signed_wrap) ? address.flags() : 0);
  }
  // p[x >> k] => p + x, where the shift is exact and the stride is 2^k
  const WithConstant quotient = with_constant(index, Op::ashr);
  if (quotient && quotient.has(Instruction::exact) && stride == uint64_t{1} << quotient.bits) {
    return rewriter.element_address(base, quotient.operand, 1, address.flags());
  }
  return stride == 1 ? cancel_base(address) : scale_field(address, rewriter);
}

Value* combine_load(Instruction& load, Rewriter& rewriter) {
  if (!load.is_simple()) return nullptr;
  Type* type = load.get_type();
  // *(c ? p : q) => c ? *p : *q, where both are stack slots that this may let go
  if (const Instruction* choice = as_op(load.get_operand(0), Op::select); choice && type->is_plain_scalar()) {
    Value *first = choice->get_operand(1), *second = choice->get_operand(2);
    const auto is_slot = [&](Value* address) {
      return strip_constant_offsets(address).base->is<AllocaInst>() && is_dereferenceable(address, type->store_size());
    };
    if (!is_slot(first) || !is_slot(second)) return nullptr;
    Value* if_true = rewriter.load(type, first, 1);
    return rewriter.select(choice->get_operand(0), if_true, rewriter.load(type, second, 1));
  }
  // bitcast(load(p)) => load(p) of the other type
  Instruction* user = load.has_one_use() ? load.first_use()->user() : nullptr;
  if (!user || user->opcode() != Op::bitcast || user->get_type() == type || !user->get_type()->is_plain_scalar() ||
      !type->is_plain_scalar())
    return nullptr;
  load.set_type(user->get_type());
  return &load;
}

Value* combine_store(Instruction& store, Rewriter& rewriter) {
  if (!store.is_simple()) return nullptr;
  Value* value = store.get_operand(0);
  // *p = undef => nothing
  if (value->is<UndefValue>()) return rewriter.remove(store);
  // *global = x => nothing, where that is never read
  const auto* global = underlying_object(store.get_operand(1))->try_as<GlobalVariable>();
  if (global && !rewriter.facts.variable(*global).read) return rewriter.remove(store);
  // *p = bitcast(x) => *p = x
  Value* original = source_of(value, Op::bitcast);
  if (!original || !original->get_type()->is_plain_scalar() || !value->get_type()->is_plain_scalar()) return nullptr;
  return rewriter.set_operand(store, 0, original);
}

// A fixed-size slot moves to the entry block, unless its address could outlive a turn of some loop.
Value* combine_alloca(Instruction& slot, Rewriter& rewriter) {
  BasicBlock* entry = rewriter.function().get_entry_block();
  if (slot.get_parent() == entry || !slot.as<AllocaInst>()->has_fixed_size()) return nullptr;
  const PointerUses uses = follow_pointer(&slot);
  if (uses.captured || uses.merged) return nullptr;
  Instruction* moved = slot.clone(rewriter.function());
  entry->add_instr_begin(moved);
  return moved;
}

}  // namespace lightir
