// How vectors lie in registers.
#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {

Layout::Layout(Builder& ir, Type* vector) : part(vector->element()), lanes(1), count(lane_count(vector)) {
  if (!fills_registers(vector)) return;
  part = register_of(part, vector->bits() > 128 ? ir.features().vector_bits() : 128);
  lanes = lane_count(part);
  count = (count + lanes - 1) / lanes;
}

Type* register_of(Type* lane, unsigned bits) {
  return VectorType::get(lane->is_pointer_type() ? lane->get_module()->get_int64_type() : lane, bits / lane->bits());
}

Values split_vector_constant(Builder& ir, Constant* constant) {
  Type* type = constant->get_type();
  if (is_mask(type)) return {mask_lanes(ir, constant, default_mask_bits(type))};
  const Layout layout(ir, type);
  if (constant->is<UndefValue>()) return Values(layout.count, UndefValue::get(layout.part));
  Values parts;
  std::vector<Constant*> lanes(layout.lanes);
  for (unsigned part = 0; part < layout.count; ++part) {
    // Padding repeats the lanes, so that a splat stays one.
    for (unsigned i = 0; i < layout.lanes; ++i) {
      Constant* lane = constant->element((part * layout.lanes + i) % lane_count(type));
      lanes[i] = ir.cast(Op::ptrtoint, lane, layout.part->scalar())->as<Constant>();
    }
    parts.push_back(layout.is_scalar() ? lanes[0] : Constant::aggregate(layout.part, lanes));
  }
  return parts;
}

Value* by_registers(Builder& ir, Type* type, ArrayView<Value*> operands, const PartOperation& operation) {
  const Layout layout(ir, type);
  std::vector<Values> parts;
  for (Value* operand : operands) {
    parts.push_back(operand->get_type()->is_vector_type() ? ir.parts(operand) : Values(layout.count, operand));
  }
  Values results;
  Values inputs(operands.size());
  for (unsigned i = 0; i < layout.count; ++i) {
    const Values previous = inputs;
    for (size_t j = 0; j < inputs.size(); ++j) inputs[j] = parts[j][i];
    results.push_back(i > 0 && inputs == previous ? results.back() : operation(layout.part, inputs));
    if (!layout.is_scalar()) results.back() = ir.retype(results.back(), layout.part);
  }
  return ir.bundle(type, results);
}

Value* half_of(Builder& ir, Value* wide_register, bool upper) {
  Type* type = register_of(wide_register->get_type()->element());
  if (auto* constant = wide_register->try_as<Constant>()) {
    std::vector<Constant*> lanes;
    for (unsigned i = 0; i < lane_count(type); ++i) lanes.push_back(constant->element(i + upper * lane_count(type)));
    return Constant::aggregate(type, lanes);
  }
  if (Instruction* joined = as_machine(wide_register, Opcode::vinsertf128))
    return ir.retype(joined->get_operand(upper), type);
  return upper ? ir.machine(Opcode::vextractf128, type, {wide_register}, 1) : ir.retype(wide_register, type);
}

Value* join_halves(Builder& ir, Type* type, Value* low, Value* high) {
  if (high->is<UndefValue>()) return ir.retype(low, type);
  if (low->is<Constant>() && high->is<Constant>()) {
    char bytes[32];
    low->as<Constant>()->read_bytes(0, 16, bytes);
    high->as<Constant>()->read_bytes(0, 16, bytes + 16);
    return Constant::from_bytes(type, {bytes, sizeof bytes});
  }
  Value* base = ir.retype(low, type);
  Instruction* extracted = as_machine(high, Opcode::vextractf128);
  if (extracted && ir.retype(extracted->get_operand(0), type) == base) return base;
  return ir.instruction(Opcode::vinsertf128, type, {base, high}, 1);
}

Values pieces_of(Builder& ir, Value* vector) {
  Values pieces;
  const unsigned count = (vector->get_type()->bits() + 127) / 128;
  for (Value* part : ir.parts(vector)) {
    const bool is_wide = part->get_type()->bits() == 256;
    pieces.push_back(is_wide ? half_of(ir, part, false) : part);
    if (is_wide && pieces.size() < count) pieces.push_back(half_of(ir, part, true));
  }
  return pieces;
}

Value* from_pieces(Builder& ir, Type* type, Values pieces) {
  const Layout layout(ir, type);
  const bool is_wide = layout.part->bits() == 256;
  pieces.resize(std::min<size_t>(pieces.size(), (type->bits() + 127) / 128));
  pieces.resize(layout.count << is_wide, UndefValue::get(register_of(type->element())));
  Values parts;
  for (size_t i = 0; i < layout.count; ++i) {
    parts.push_back(is_wide ? join_halves(ir, layout.part, pieces[2 * i], pieces[2 * i + 1])
                            : ir.retype(pieces[i], layout.part));
  }
  return ir.bundle(type, parts);
}

Value* lower_vector_operation(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Value* first = instruction.get_operand(0);
  switch (instruction.opcode()) {
    case Op::load: return lower_vector_load(ir, instruction);
    case Op::store: lower_vector_store(ir, instruction); return nullptr;
    case Op::getelementptr: return lower_vector_address(ir, *instruction.as<GetElementPtrInst>());
    case Op::extractelement: return lower_extractelement(ir, instruction);
    case Op::insertelement: return lower_insertelement(ir, instruction);
    case Op::shufflevector: return shuffle_vectors(ir, first, instruction.get_operand(1), instruction.numbers());
    case Op::icmp:
    case Op::fcmp: return lower_vector_compare(ir, instruction);
    case Op::select: return lower_vector_select(ir, instruction);
    case Op::bitcast: return lower_vector_bitcast(ir, first, type);
    case Op::freeze: {
      if (first->is<UndefValue>()) return Constant::zero(type);
      Values parts = ir.parts(first);
      for (Value*& part : parts) part = ir.create(Op::freeze, part->get_type(), {part});
      return ir.bundle(type, parts);
    }
    default:
      if (instruction.is_cast()) return lower_vector_cast(ir, instruction);
      if (is_mask(type)) return lower_mask_logic(ir, instruction);
      return fills_registers(type) ? lower_vector_arithmetic(ir, instruction) : by_lanes(ir, instruction);
  }
}

}  // namespace lightir::x86
