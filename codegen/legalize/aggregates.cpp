// A small aggregate is a bundle of its members. A large one is a copy on the stack that no other value shares and that
// nothing changes while the value lives, so the code for it does not grow with its type.
#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

constexpr uint64_t most_bytes_in_registers = 256;
constexpr uint64_t most_array_elements_in_registers = 16;
constexpr uint64_t largest_value = uint64_t{1} << 30;

Value* new_slot(Builder& ir, Type* type) {
  if (type->size() > largest_value) ir.refuse("an aggregate value of more than 1 GiB");
  return ir.stack_slot(type);
}

Value* load_aggregate(Builder& ir, Type* type, Value* address, uint64_t alignment, uint16_t flags) {
  if (type->size() == 0) return UndefValue::get(type);
  if (is_kept_in_memory(type)) {
    Value* slot = new_slot(ir, type);
    copy_memory(ir, slot, address, type->size(), flags);
    return ir.bundle(type, {slot});
  }
  Values members;
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    const uint64_t offset = type->element_offset(i);
    members.push_back(ir.load(type->element(i), ir.offset(address, offset), alignment_at(alignment, offset), flags));
  }
  return ir.bundle(type, members);
}

void store_aggregate(Builder& ir, Value* value, Value* address, uint64_t alignment, uint16_t flags) {
  Type* type = value->get_type();
  auto* constant = value->try_as<Constant>();
  if (type->size() == 0 || value->is<UndefValue>()) return;
  if (constant && constant->is_zero()) return clear_memory(ir, address, type->size(), flags);
  if (!constant && is_kept_in_memory(type)) return copy_memory(ir, address, ir.parts(value)[0], type->size(), flags);
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    const uint64_t offset = type->element_offset(i);
    Value* member = constant ? constant->element(i) : value->as<Instruction>()->get_operand(i);
    ir.store(member, ir.offset(address, offset), alignment_at(alignment, offset), flags);
  }
}

struct Place {
  Type* type;
  Value* address;
  uint64_t alignment;
};

Place member_place(Builder& ir, Type* type, Value* slot, ArrayView<int32_t> indices) {
  const uint64_t alignment = type->alignment();
  uint64_t offset = 0;
  for (const uint32_t index : indices) {
    offset += type->element_offset(index);
    type = type->element(index);
  }
  return {type, ir.offset(slot, offset), alignment_at(alignment, offset)};
}

Value* extract(Builder& ir, Value* aggregate, ArrayView<int32_t> indices) {
  if (indices.empty()) return aggregate;
  const auto index = static_cast<uint32_t>(indices[0]);
  if (auto* constant = aggregate->try_as<Constant>())
    return extract(ir, constant->element(index), indices.drop_front());
  auto* bundle = aggregate->as<Instruction>();
  if (!is_kept_in_memory(bundle->get_type())) return extract(ir, bundle->get_operand(index), indices.drop_front());
  const Place place = member_place(ir, bundle->get_type(), bundle->get_operand(0), indices);
  return ir.load(place.type, place.address, place.alignment);
}

Value* insert(Builder& ir, Value* aggregate, Value* member, ArrayView<int32_t> indices, bool may_overwrite) {
  if (indices.empty()) return member;
  Type* type = aggregate->get_type();
  if (type->size() == 0) return aggregate;
  if (!is_kept_in_memory(type)) {
    Values members = ir.parts(aggregate);
    members[indices[0]] = insert(ir, members[indices[0]], member, indices.drop_front(), false);
    return ir.bundle(type, members);
  }
  Value* slot = may_overwrite ? ir.parts(aggregate)[0] : new_slot(ir, type);
  if (!may_overwrite) ir.store(aggregate, slot, type->alignment());
  const Place place = member_place(ir, type, slot, indices);
  ir.store(member, place.address, place.alignment);
  return ir.bundle(type, {slot});
}

Value* select_aggregate(Builder& ir, Value* condition, Value* if_true, Value* if_false) {
  Type* type = if_true->get_type();
  Values members = ir.parts(if_true);
  const Values others = ir.parts(if_false);
  if (is_kept_in_memory(type)) return ir.load(type, ir.select(condition, members[0], others[0]), type->alignment());
  for (size_t i = 0; i < members.size(); ++i) members[i] = ir.select(condition, members[i], others[i]);
  return type->size() == 0 ? UndefValue::get(type) : ir.bundle(type, members);
}

}  // namespace

bool is_kept_in_memory(Type* type) {
  if (!type->is_aggregate() || type->size() == 0) return false;
  // Intrinsics return such pairs, of any size.
  if (type->element_count() == 2 && !type->element(0)->is_aggregate() && !type->element(1)->is_aggregate())
    return false;
  return type->size() > most_bytes_in_registers ||
         (type->is_array_type() && type->element_count() > most_array_elements_in_registers);
}

Value* phi_in_memory(Builder& ir, Type* type) {
  Value* own = new_slot(ir, type);
  Value* incoming = new_slot(ir, type);
  Instruction* position = ir.raw().position();
  ir.raw().move_before(ir.raw().block()->first_non_phi());
  copy_memory(ir, own, incoming, type->size());
  ir.raw().move_before(position);
  return ir.bundle(type, {own, incoming});
}

Values split_aggregate_constant(Builder& ir, Constant* constant) {
  Type* type = constant->get_type();
  Values parts;
  if (is_kept_in_memory(type)) {
    parts.push_back(new_slot(ir, type));
    ir.store(constant, parts[0], type->alignment());
  } else if (type->size() > 0) {
    for (uint64_t i = 0; i < type->element_count(); ++i) parts.push_back(ir.materialize(constant->element(i)));
  }
  return parts;
}

Value* lower_aggregate_operation(Builder& ir, Instruction& instruction) {
  Value* first = instruction.get_operand(0);
  Type* type = instruction.get_type();
  if (type->is_aggregate() && type->size() == 0) return UndefValue::get(type);
  switch (instruction.opcode()) {
    case Op::load: return load_aggregate(ir, type, first, instruction.alignment(), instruction.flags());
    case Op::store:
      store_aggregate(ir, first, instruction.get_operand(1), instruction.alignment(), instruction.flags());
      return nullptr;
    case Op::extractvalue: return extract(ir, first, instruction.numbers());
    case Op::insertvalue: {
      // A chain of insertions works on one copy. In another block, a loop could meet the copy again.
      auto* source = first->try_as<Instruction>();
      const bool dies_here = source && source->has_one_use() && source->get_parent() == instruction.get_parent();
      return insert(ir, first, instruction.get_operand(1), instruction.numbers(), dies_here);
    }
    case Op::select: return select_aggregate(ir, first, instruction.get_operand(1), instruction.get_operand(2));
    case Op::freeze: {
      if (first->is<UndefValue>()) return Constant::zero(type);
      Values members = ir.parts(first);
      if (is_kept_in_memory(type)) return ir.load(type, members[0], type->alignment());
      for (Value*& member : members) member = ir.create(Op::freeze, member->get_type(), {member});
      return ir.bundle(type, members);
    }
    default: ir.refuse("`" + std::string(spelling(instruction.opcode())) + "` of an aggregate");
  }
}

}  // namespace lightir::x86
