// Intrinsics that are too rare for the optimiser to know. The verifier has not checked their types, so each lowering
// does, and returns null for types that it cannot take.
#include "codegen/legalize/rare_intrinsics.hpp"

#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

bool is_vector(Value* value) { return value->get_type()->is_vector_type(); }
bool has_lanes_of(Type* type, Value* vector) {
  return type->is_vector_type() && is_vector(vector) && type->element() == vector->get_type()->element();
}

/// The shuffle whose lane `i` is `source(i)`.
template <typename Source>
Value* shuffle_by(Builder& ir, Value* first, Value* second, unsigned count, Source source) {
  ShuffleMask mask(count);
  for (unsigned i = 0; i < count; ++i) mask[i] = static_cast<int32_t>(source(i));
  return ir.shuffle(first, second, mask);
}

Value* lane_numbers(Builder& ir, Type* type) {
  Values lanes;
  for (unsigned i = 0; i < lane_count(type); ++i) lanes.push_back(Constant::integer(type->element(), i));
  return build_vector(ir, type, lanes);
}

/// Whether the last argument is a lane of `whole` at which `part` fits.
bool names_a_part(const IntrinsicCall& call, Type* whole, Type* part) {
  const auto* first = call.arguments.back()->try_as<ConstantInt>();
  return first && first->bits() < lane_count(whole) && first->bits() + lane_count(part) <= lane_count(whole);
}

Value* lower_extract(Builder& ir, const IntrinsicCall& call) {
  if (!has_lanes_of(call.type, call[0]) || !names_a_part(call, call[0]->get_type(), call.type)) return nullptr;
  return slice(ir, call[0], immediate_argument(ir, call, 1), lane_count(call.type));
}

Value* lower_insert(Builder& ir, const IntrinsicCall& call) {
  if (call[0]->get_type() != call.type || !has_lanes_of(call.type, call[1]) ||
      !names_a_part(call, call.type, call[1]->get_type())) {
    return nullptr;
  }
  const unsigned count = lane_count(call.type);
  const unsigned first = immediate_argument(ir, call, 2);
  const auto is_new = [&](unsigned i) { return i - first < lane_count(call[1]); };
  Value* placed = shuffle_by(ir, call[1], nullptr, count, [&](unsigned i) { return is_new(i) ? i - first : ~0U; });
  return shuffle_by(ir, call[0], placed, count, [&](unsigned i) { return is_new(i) ? count + i : i; });
}

Value* lower_reverse(Builder& ir, const IntrinsicCall& call) {
  if (!is_vector(call[0])) return nullptr;
  const unsigned count = lane_count(call[0]);
  return shuffle_by(ir, call[0], nullptr, count, [&](unsigned i) { return count - 1 - i; });
}

Value* lower_interleave(Builder& ir, const IntrinsicCall& call) {
  if (!is_vector(call[0]) || call[0]->get_type() != call[1]->get_type()) return nullptr;
  const unsigned count = lane_count(call[0]);
  return shuffle_by(ir, call[0], call[1], 2 * count, [&](unsigned i) { return i % 2 * count + i / 2; });
}

Value* lower_deinterleave(Builder& ir, const IntrinsicCall& call) {
  if (!is_vector(call[0]) || lane_count(call[0]) % 2) return nullptr;
  Values halves;
  for (const unsigned odd : {0, 1}) {
    halves.push_back(
        shuffle_by(ir, call[0], nullptr, lane_count(call[0]) / 2, [&](unsigned i) { return 2 * i + odd; }));
  }
  return ir.bundle(StructType::get(&ir.module(), {halves[0]->get_type(), halves[1]->get_type()}), halves);
}

Value* lower_stepvector(Builder& ir, const IntrinsicCall& call) {
  return call.type->is_vector_type() && call.type->element()->is_integer_type() ? lane_numbers(ir, call.type) : nullptr;
}

/// Lane `i` says whether start + i < end, where the sum does not wrap.
Value* lower_active_lanes(Builder& ir, const IntrinsicCall& call) {
  Type* index = call[0]->get_type();
  if (!is_mask(call.type) || !index->is_integer_type() || call[1]->get_type() != index) return nullptr;
  Type* type = Builder::with_scalar(call.type, index);
  Value* left = ir.intrinsic(Intrinsic::usub_sat, index, {call[1], call[0]});
  return ir.compare(Predicate::ult, lane_numbers(ir, type), splat(ir, type, left));
}

/// The number of the first lane that is not zero, or the number of lanes.
Value* lower_first_true_lane(Builder& ir, const IntrinsicCall& call) {
  if (!is_vector(call[0]) || !call[0]->get_type()->element()->is_integer_type() || !call.type->is_integer_type())
    return nullptr;
  Value* mask = is_mask(call[0]->get_type()) ? call[0] : ir.compare(Predicate::ne, call[0], 0);
  Value* bits = ir.bitcast(mask, ir.integer_type(lane_count(mask)));
  return ir.resize(ir.intrinsic(Intrinsic::cttz, bits->get_type(), {bits, ConstantInt::get(false, &ir.module())}),
                   call.type);
}

/// FLT_ROUNDS, from the control register of SSE.
Value* lower_rounding_mode(Builder& ir, const IntrinsicCall&) {
  constexpr int rounding_control = 13;
  constexpr int modes = 0b00'10'11'01;  // From the top: to zero, up, down, to nearest.
  Type* word = ir.module().get_int32_type();
  Value* slot = ir.stack_slot(word);
  ir.machine(Opcode::stmxcsr, ir.module().get_void_type(), {slot});
  Value* position = ir.bit_and(ir.lshr(ir.load(word, slot, 4), rounding_control - 1), 0b110);
  return ir.bit_and(ir.lshr(ir.int32(modes), position), 0b11);
}

/// `_addcarry_u64` and its kin: the carry out as an i8, then the result.
template <Op opcode>
Value* lower_with_carry(Builder& ir, const IntrinsicCall& call) {
  Type* type = call[1]->get_type();
  Type* byte = ir.module().get_int8_type();
  if (call[0]->get_type() != byte || !type->is_word_integer() || call[2]->get_type() != type) return nullptr;
  Type* wide = ir.integer_type(2 * type->bits());
  Value* total = ir.binary(opcode, ir.resize(call[1], wide), ir.resize(call[2], wide));
  total = ir.binary(opcode, total, ir.resize(ir.compare(Predicate::ne, call[0], 0), wide));
  Value* carry = ir.bit_and(ir.resize(ir.lshr(total, type->bits()), byte), 1);
  return ir.bundle(StructType::get(&ir.module(), {byte, type}), {carry, ir.resize(total, type)});
}

struct Row {
  std::string_view name;  // Without `llvm.` and the type suffixes.
  unsigned fewest_arguments;
  decltype(IntrinsicRule::lower) lower;
};

constexpr Row rows[] = {
    {"vector.extract", 2, lower_extract},
    {"vector.insert", 3, lower_insert},
    {"vector.reverse", 1, lower_reverse},
    {"vector.interleave2", 2, lower_interleave},
    {"vector.deinterleave2", 1, lower_deinterleave},
    {"stepvector", 0, lower_stepvector},
    {"get.active.lane.mask", 2, lower_active_lanes},
    {"experimental.cttz.elts", 2, lower_first_true_lane},
    {"get.rounding", 0, lower_rounding_mode},
    {"flt.rounds", 0, lower_rounding_mode},
    {"x86.addcarry", 3, lower_with_carry<Op::add>},
    {"x86.subborrow", 3, lower_with_carry<Op::sub>},
    {"annotation", 1, first_argument},
    {"ptr.annotation", 1, first_argument},
    {"launder.invariant.group", 1, first_argument},
    {"strip.invariant.group", 1, first_argument},
};

}  // namespace

Value* lower_rare_intrinsic(Builder& ir, CallInst& instruction) {
  const std::string name = instruction.callee()->get_name();
  const std::string rest = name.substr(std::string_view("llvm.").size()) + '.';
  const Row* row =
      std::ranges::find_if(rows, [&](const Row& each) { return rest.starts_with(std::string(each.name) + '.'); });
  if (row == std::end(rows)) return lower_x86_intrinsic(ir, instruction);
  const IntrinsicCall call{Intrinsic::unknown, instruction.get_type(), instruction.arguments()};
  Value* result = call.arguments.size() >= row->fewest_arguments ? row->lower(ir, call) : nullptr;
  if (!result || result->get_type() != call.type) ir.refuse("`" + name + "` with these operand types");
  return result;
}

}  // namespace lightir::x86
