// Reductions fold the upper half of a vector onto the lower until one lane is left.
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

using Combine = std::function<Value*(Value* left, Value* right)>;

Value* fold_halves(Builder& ir, Value* vector, const Combine& combine) {
  Values odd_lanes;
  for (unsigned count = lane_count(vector); count > 1; count /= 2) {
    if (count % 2) odd_lanes.push_back(extract_lane(ir, vector, count - 1));
    // One lane would leave the register, so the last step keeps two.
    Value* upper = count < 4 ? ir.shuffle(vector, nullptr, {1, -1}) : slice(ir, vector, count / 2, count / 2);
    vector = combine(slice(ir, vector, 0, lane_count(upper)), upper);
  }
  Value* result = extract_lane(ir, vector, 0);
  for (Value* lane : odd_lanes) result = combine(result, lane);
  return result;
}

/// Every integer reduction of a mask is `and`, `or` or `xor`.
Value* reduce_mask(Builder& ir, const IntrinsicCall& call) {
  const Intrinsic id = call.id;
  const bool is_xor = id == Intrinsic::reduce_add || id == Intrinsic::reduce_xor;
  const bool is_or = id == Intrinsic::reduce_or || id == Intrinsic::reduce_umax || id == Intrinsic::reduce_smin;
  Value* mask = call[0];
  while (lane_count(mask) % 2 == 0 && ir.parts(mask_lanes(ir, mask)).size() > 1) {
    const unsigned half = lane_count(mask) / 2;
    Value* low = slice(ir, mask, 0, half);
    mask = ir.binary(is_xor ? Op::xor_ : is_or ? Op::or_ : Op::and_, low, slice(ir, mask, half, half));
  }
  Value* bits = ir.bitcast(mask, ir.integer_type(lane_count(mask)));
  if (is_xor) return ir.resize(ir.intrinsic(Intrinsic::ctpop, bits->get_type(), {bits}), call.type);
  return is_or ? ir.compare(Predicate::ne, bits, 0) : ir.compare(Predicate::eq, bits, -1);
}

Value* reduce(Builder& ir, const IntrinsicCall& call, const Combine& combine) {
  Value* vector = call.arguments.back();
  if (!vector->get_type()->is_vector_type()) ir.refuse("a reduction of a scalar");
  if (is_mask(vector->get_type())) return reduce_mask(ir, call);
  if (call.arguments.size() == 1) return fold_halves(ir, vector, combine);
  if (call.flags & Instruction::reassociate) return combine(call[0], fold_halves(ir, vector, combine));
  Value* result = call[0];
  for (unsigned lane = 0; lane < lane_count(vector); ++lane) result = combine(result, extract_lane(ir, vector, lane));
  return result;
}

template <Op opcode>
Value* by_operation(Builder& ir, const IntrinsicCall& call) {
  return reduce(ir, call, [&](Value* left, Value* right) { return ir.binary(opcode, left, right); });
}

template <Intrinsic id>
Value* by_intrinsic(Builder& ir, const IntrinsicCall& call) {
  return reduce(ir, call, [&](Value* left, Value* right) {
    return lower_intrinsic(ir, {id, left->get_type(), {left, right}, call.flags});
  });
}

constexpr IntrinsicRule rules[] = {
    {Intrinsic::reduce_add, by_operation<Op::add>},
    {Intrinsic::reduce_mul, by_operation<Op::mul>},
    {Intrinsic::reduce_and, by_operation<Op::and_>},
    {Intrinsic::reduce_or, by_operation<Op::or_>},
    {Intrinsic::reduce_xor, by_operation<Op::xor_>},
    {Intrinsic::reduce_fadd, by_operation<Op::fadd>},
    {Intrinsic::reduce_fmul, by_operation<Op::fmul>},
    {Intrinsic::reduce_smin, by_intrinsic<Intrinsic::smin>},
    {Intrinsic::reduce_smax, by_intrinsic<Intrinsic::smax>},
    {Intrinsic::reduce_umin, by_intrinsic<Intrinsic::umin>},
    {Intrinsic::reduce_umax, by_intrinsic<Intrinsic::umax>},
    {Intrinsic::reduce_fmin, by_intrinsic<Intrinsic::minnum>},
    {Intrinsic::reduce_fmax, by_intrinsic<Intrinsic::maxnum>},
    {Intrinsic::reduce_fminimum, by_intrinsic<Intrinsic::minimum>},
    {Intrinsic::reduce_fmaximum, by_intrinsic<Intrinsic::maximum>},
    {Intrinsic::masked_load, lower_masked_read},
    {Intrinsic::masked_gather, lower_masked_read},
    {Intrinsic::masked_store, lower_masked_write},
    {Intrinsic::masked_scatter, lower_masked_write},
};

}  // namespace

ArrayView<IntrinsicRule> vector_intrinsics() { return rules; }

}  // namespace lightir::x86
