// Moving scalars into and out of lanes, which is also the general path for any operation.
#include <algorithm>
#include <numeric>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

constexpr unsigned longest_chain_searched = 16;

/// The lane that an insertelement or extractelement names, or -1 if it is no constant.
int64_t constant_lane(Instruction& access) {
  const auto* index = access.get_operands().back()->try_as<ConstantInt>();
  return index ? static_cast<int64_t>(std::min<uint64_t>(index->bits(), INT32_MAX)) : -1;
}

/// Follows a lane back through shuffles and insertions. Returns its scalar, or null with the place where it starts.
Value* trace_lane(Builder& ir, Value*& vector, unsigned& lane) {
  for (unsigned step = 0; step < longest_chain_searched; ++step) {
    if (auto* constant = vector->try_as<Constant>()) return constant->element(lane);
    if (Instruction* shuffle = ir.origin(vector, Op::shufflevector)) {
      const int32_t source = shuffle->numbers()[lane];
      if (source < 0) return UndefValue::get(vector->get_type()->element());
      const unsigned count = lane_count(shuffle->get_operand(0));
      vector = shuffle->get_operand(source / count);
      lane = source % count;
      continue;
    }
    Instruction* insertion = ir.origin(vector, Op::insertelement);
    if (!insertion || constant_lane(*insertion) < 0) break;
    if (constant_lane(*insertion) == lane) return insertion->get_operand(1);
    vector = insertion->get_operand(0);
  }
  return nullptr;
}

Value* extract_from_piece(Builder& ir, Value* piece, unsigned lane) {
  Type* type = piece->get_type()->element();
  Type* word = ir.module().get_int32_type();
  if (lane == 0) return register_to_scalar(ir, piece, type);
  if (type->is_integer_type() && (ir.has(Features::sse41) || type->bits() == 16)) {
    Value* value = ir.machine(Opcode::pextrb + lane_order(type), type->bits() == 64 ? type : word, {piece}, lane);
    return ir.resize(value, type);
  }
  if (type->bits() == 8)
    return ir.resize(ir.lshr(ir.machine(Opcode::pextrw, word, {piece}, lane / 2), lane % 2 * 8), type);
  ShuffleMask mask(lane_count(piece), -1);
  mask[0] = static_cast<int32_t>(lane);
  return register_to_scalar(ir, shuffle_registers(ir, piece->get_type(), piece, piece, mask), type);
}

bool inserts_directly(Builder& ir, Type* lane) {
  return ir.has(Features::sse41) ? !lane->is_double_type() : lane->bits() == 16;
}

Value* insert_into_piece(Builder& ir, Value* piece, Value* scalar, unsigned lane) {
  Type* type = piece->get_type();
  if (scalar->is<UndefValue>()) return piece;
  if (lane == 0 && piece->is<UndefValue>()) return scalar_to_register(ir, scalar);
  if (inserts_directly(ir, type->element())) {
    if (type->element()->is_integer_type())
      return ir.machine(Opcode::pinsrb + lane_order(type), type, {piece, scalar}, lane);
    return ir.machine(Opcode::insertps, type, {piece, scalar_to_register(ir, scalar)}, lane << 4);
  }
  ShuffleMask mask(lane_count(type));
  std::iota(mask.begin(), mask.end(), 0);
  mask[lane] = static_cast<int32_t>(mask.size());
  return shuffle_registers(ir, type, piece, scalar_to_register(ir, scalar), mask);
}

bool is_plain_constant(Value* value) {
  return value->kind() >= Value::Kind::constant_int && value->kind() <= Value::Kind::constant_data;
}
bool is_undefined(Value* value) { return value->is<UndefValue>(); }

Value* constant_vector(Type* type, ArrayView<Value*> lanes) {
  std::vector<Constant*> constants;
  for (Value* lane : lanes)
    constants.push_back(is_plain_constant(lane) ? lane->as<Constant>() : Constant::zero(lane->get_type()));
  return Constant::aggregate(type, constants);
}

/// `lanes` fill a 128-bit register.
Value* build_piece(Builder& ir, Values lanes) {
  Type* lane = lanes[0]->get_type();
  Type* type = register_of(lane);
  if (std::ranges::all_of(lanes, is_plain_constant)) return constant_vector(type, lanes);
  if (inserts_directly(ir, lane)) {
    const bool has_constants =
        std::ranges::any_of(lanes, [](Value* value) { return is_plain_constant(value) && !is_undefined(value); });
    Value* piece = has_constants ? constant_vector(type, lanes) : UndefValue::get(type);
    for (unsigned i = 0; i < lanes.size(); ++i) {
      if (!is_plain_constant(lanes[i])) piece = insert_into_piece(ir, piece, lanes[i], i);
    }
    return piece;
  }
  if (lane->bits() == 8) {
    Type* word = ir.module().get_int32_type();
    Values pairs;
    for (size_t i = 0; i < lanes.size(); i += 2) {
      Value* pair = is_undefined(lanes[i + 1]) && is_undefined(lanes[i])
                        ? UndefValue::get(word)
                        : ir.bit_or(ir.resize(lanes[i], word), ir.shl(ir.resize(lanes[i + 1], word), 8));
      pairs.push_back(ir.resize(pair, ir.module().get_int16_type()));
    }
    return ir.retype(build_piece(ir, pairs), type);
  }
  for (Value*& value : lanes) value = scalar_to_register(ir, value);
  for (int order = lane_order(lane); lanes.size() > 1; ++order) {
    for (size_t i = 0; i < lanes.size(); i += 2) {
      lanes[i / 2] =
          is_undefined(lanes[i + 1]) ? lanes[i] : ir.machine(Opcode::punpcklbw + order, type, {lanes[i], lanes[i + 1]});
    }
    lanes.resize(lanes.size() / 2);
  }
  return lanes[0];
}

/// A scalar as the lane of a register holds it.
Value* to_lane(Builder& ir, Value* scalar) {
  return scalar->get_type()->is_pointer_type() ? ir.cast(Op::ptrtoint, scalar, ir.module().get_int64_type()) : scalar;
}

/// An integer that is loaded, as a load beside it of a float, which a broadcast can read from memory. Else the value.
Value* reloaded_as_float(Builder& ir, Value* scalar) {
  auto* load = scalar->try_as<LoadInst>();
  const unsigned bits = scalar->get_type()->bits();
  if (!load || !load->is_simple() || bits < 32 || scalar->get_type()->is_floating_point()) return scalar;
  Type* real = bits == 32 ? ir.module().get_float_type() : ir.module().get_double_type();
  return Inserter(load).load(real, load->get_lval(), load->alignment());
}

/// A vector's parts on the stack, for a lane that is chosen at run time.
class SpilledVector {
 public:
  SpilledVector(Builder& ir, Value* vector) : ir_(ir), type_(vector->get_type()), parts_(ir.parts(vector)) {
    slot_ = ir.stack_slot(ArrayType::get(parts_[0]->get_type(), parts_.size()), 16);
    for (size_t i = 0; i < parts_.size(); ++i) ir.store(parts_[i], part_address(i), alignment_at(16, i * part_size()));
  }

  /// A lane that does not exist gives poison, but must not reach outside the slot.
  Value* lane_address(Value* index) {
    Type* word = ir_.module().get_int64_type();
    const unsigned last = lane_count(type_) - 1;
    index = ir_.resize(index, word);
    index = is_power_of_two(last + 1) ? ir_.bit_and(index, last)
                                      : ir_.intrinsic(Intrinsic::umin, word, {index, ir_.int64(last)});
    return ir_.raw().element_address(slot_, index, type_->element()->size());
  }

  Value* reload() {
    for (size_t i = 0; i < parts_.size(); ++i) parts_[i] = ir_.load(parts_[i]->get_type(), part_address(i), 1);
    return ir_.bundle(type_, parts_);
  }

 private:
  uint64_t part_size() const { return parts_[0]->get_type()->size(); }
  Value* part_address(size_t index) { return ir_.offset(slot_, index * part_size()); }

  Builder& ir_;
  Type* type_;
  Values parts_;
  Value* slot_;
};

Value* insert_at(Builder& ir, Value* vector, Value* scalar, Value* index) {
  if (is_mask(vector->get_type())) {
    Value* lanes = mask_lanes(ir, vector);
    return as_mask(ir, insert_at(ir, lanes, ir.resize(scalar, lanes->get_type()->element(), true), index));
  }
  SpilledVector spilled(ir, vector);
  ir.store(scalar, spilled.lane_address(index), 1);
  return spilled.reload();
}

/// Whether the only use of an insertion is the next one, which will then do the work of both.
bool continues_chain(Instruction& insertion) {
  if (!insertion.has_one_use()) return false;
  Instruction* user = insertion.first_use()->user();
  return user->opcode() == Op::insertelement && user->get_parent() == insertion.get_parent() &&
         constant_lane(*user) >= 0;
}

bool is_unfinished_chain(Value* vector) {
  return Builder::is_bundle(vector) && vector->as<Instruction>()->get_num_operand() == 0;
}

}  // namespace

Value* scalar_to_register(Builder& ir, Value* scalar) {
  scalar = to_lane(ir, scalar);
  Type* lane = scalar->get_type();
  Type* type = register_of(lane);
  if (lane->is_floating_point() || is_plain_constant(scalar)) return ir.retype(scalar, type);
  if (lane->bits() == 64) return ir.machine(Opcode::movq_to_vector, type, {scalar});
  return ir.machine(Opcode::movd_to_vector, type, {ir.resize(scalar, ir.module().get_int32_type())});
}

Value* register_to_scalar(Builder& ir, Value* source, Type* type) {
  if (type->is_floating_point() || source->is<Constant>()) return ir.retype(source, type);
  source = ir.retype(source, register_of(source->get_type()->element()));
  if (type->bits() == 64) return ir.machine(Opcode::movq_from_vector, type, {source});
  return ir.resize(ir.machine(Opcode::movd_from_vector, ir.module().get_int32_type(), {source}), type);
}

Value* extract_lane(Builder& ir, Value* vector, unsigned lane) {
  Type* type = vector->get_type()->element();
  Value* source = vector;
  unsigned source_lane = lane;
  if (Value* known = trace_lane(ir, source, source_lane)) return ir.materialize(known);
  if (!is_unfinished_chain(source)) {
    vector = source;
    lane = source_lane;
  }
  if (is_mask(vector->get_type())) return ir.resize(extract_lane(ir, mask_lanes(ir, vector), lane), type);
  const Layout layout(ir, vector->get_type());
  Value* part = Builder::is_bundle(vector) ? vector->as<Instruction>()->get_operand(lane / layout.lanes) : vector;
  if (layout.is_scalar()) return part;
  const unsigned piece_lanes = 128 / type->bits();
  if (layout.lanes > piece_lanes) part = half_of(ir, part, lane % layout.lanes >= piece_lanes);
  Value* scalar = part->is<Constant>() ? part->as<Constant>()->element(lane % piece_lanes)
                                       : extract_from_piece(ir, part, lane % piece_lanes);
  return ir.cast(Op::inttoptr, scalar, type);
}

Value* insert_lane(Builder& ir, Value* vector, Value* scalar, unsigned lane) {
  Type* type = vector->get_type();
  if (is_mask(type)) {
    Value* lanes = mask_lanes(ir, vector);
    return as_mask(ir, insert_lane(ir, lanes, ir.resize(scalar, lanes->get_type()->element(), true), lane));
  }
  const Layout layout(ir, type);
  Values parts = ir.parts(vector);
  Value*& part = parts[lane / layout.lanes];
  lane %= layout.lanes;
  if (layout.is_scalar()) {
    part = scalar;
  } else if (layout.part->bits() == 128) {
    part = insert_into_piece(ir, part, to_lane(ir, scalar), lane);
  } else {
    Values halves = pieces_of(ir, part);
    Value*& half = halves[lane / (layout.lanes / 2)];
    half = insert_into_piece(ir, half, to_lane(ir, scalar), lane % (layout.lanes / 2));
    part = from_pieces(ir, layout.part, halves);
  }
  return ir.bundle(type, parts);
}

Value* splat(Builder& ir, Type* type, Value* scalar) {
  if (is_plain_constant(scalar)) return Constant::splat(type, scalar->as<Constant>());
  if (is_mask(type)) {
    Type* lanes = ir.with_integer(type, default_mask_bits(type));
    return as_mask(ir, splat(ir, lanes, ir.resize(scalar, lanes->element(), true)));
  }
  const Layout layout(ir, type);
  if (!layout.is_scalar()) {
    if (ir.has(Features::avx2)) scalar = reloaded_as_float(ir, scalar);
    scalar = ir.retype(scalar_to_register(ir, scalar), layout.part);
    scalar = shuffle_registers(ir, layout.part, scalar, scalar, ShuffleMask(layout.lanes, 0));
  }
  return ir.bundle(type, Values(layout.count, scalar));
}

Value* splat_source(Builder& ir, Value* vector) {
  if (auto* constant = vector->try_as<Constant>()) return constant->splat_element();
  Instruction* shuffle = ir.origin(vector, Op::shufflevector);
  if (!shuffle || shuffle->numbers()[0] < 0) return nullptr;
  const ArrayView<int32_t> mask = shuffle->numbers();
  return std::ranges::all_of(mask, [&](int32_t lane) { return lane == mask[0]; }) ? extract_lane(ir, vector, 0)
                                                                                  : nullptr;
}

Value* build_vector(Builder& ir, Type* type, ArrayView<Value*> lanes) {
  if (std::ranges::all_of(lanes, is_plain_constant)) return constant_vector(type, lanes);
  if (std::ranges::all_of(lanes, [&](Value* lane) { return lane == lanes[0]; })) return splat(ir, type, lanes[0]);
  Values scalars(lanes.begin(), lanes.end());
  if (is_mask(type)) {
    Type* wide = ir.with_integer(type, default_mask_bits(type));
    for (Value*& scalar : scalars) scalar = ir.resize(scalar, wide->element(), true);
    return as_mask(ir, build_vector(ir, wide, scalars));
  }
  if (!fills_registers(type)) return ir.bundle(type, lanes);
  for (Value*& scalar : scalars) scalar = to_lane(ir, scalar);
  const unsigned piece_lanes = 128 / lane_bits(type);
  scalars.resize(align_up(scalars.size(), piece_lanes), UndefValue::get(scalars[0]->get_type()));
  Values pieces;
  for (auto first = scalars.begin(); first != scalars.end(); first += piece_lanes) {
    pieces.push_back(build_piece(ir, Values(first, first + piece_lanes)));
  }
  return from_pieces(ir, type, pieces);
}

Value* by_lanes(Builder& ir, Type* type, ArrayView<Value*> operands, const PartOperation& operation) {
  Values results;
  Values scalars(operands.begin(), operands.end());
  for (unsigned lane = 0; lane < lane_count(type); ++lane) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i]->get_type()->is_vector_type()) scalars[i] = extract_lane(ir, operands[i], lane);
    }
    results.push_back(operation(type->element(), scalars));
  }
  return build_vector(ir, type, results);
}

Value* by_lanes(Builder& ir, Instruction& instruction) {
  return by_lanes(ir, instruction.get_type(), Values(instruction.get_operands()),
                  [&](Type* type, const Values& scalars) { return ir.like(instruction, type, scalars); });
}

Value* lower_extractelement(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Value* vector = instruction.get_operand(0);
  const int64_t lane = constant_lane(instruction);
  if (lane >= 0) return lane < lane_count(vector) ? extract_lane(ir, vector, lane) : UndefValue::get(type);
  if (is_mask(vector->get_type())) vector = mask_lanes(ir, vector);
  Value* address = SpilledVector(ir, vector).lane_address(instruction.get_operand(1));
  return ir.resize(ir.load(vector->get_type()->element(), address, 1), type);
}

Value* lower_insertelement(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  if (constant_lane(instruction) < 0) {
    return insert_at(ir, instruction.get_operand(0), instruction.get_operand(1), instruction.get_operand(2));
  }
  if (continues_chain(instruction)) return ir.placeholder(type);
  Values lanes(lane_count(type));
  Value* base = nullptr;
  for (Instruction* link = &instruction; link;
       link = is_unfinished_chain(base) ? ir.origin(base, Op::insertelement) : nullptr) {
    const auto lane = static_cast<size_t>(constant_lane(*link));
    if (lane < lanes.size() && !lanes[lane]) lanes[lane] = link->get_operand(1);
    base = link->get_operand(0);
  }
  if (base->is<Constant>() || std::ranges::find(lanes, nullptr) == lanes.end()) {
    for (unsigned i = 0; i < lanes.size(); ++i) {
      if (!lanes[i]) lanes[i] = base->as<Constant>()->element(i);
    }
    return build_vector(ir, type, lanes);
  }
  for (unsigned i = 0; i < lanes.size(); ++i) {
    if (lanes[i]) base = insert_lane(ir, base, lanes[i], i);
  }
  return base;
}

}  // namespace lightir::x86
