#include "ir/passes/vector/reduction.hpp"

#include <algorithm>

#include "ir/analysis/induction.hpp"

namespace lightir {

namespace {

constexpr size_t max_chain = 64;

struct Operation {
  Intrinsic kind;
  Op opcode;
  Intrinsic intrinsic = Intrinsic::none;
};
constexpr Operation operations[] = {
    {Intrinsic::reduce_add, Op::add},
    {Intrinsic::reduce_add, Op::sub},
    {Intrinsic::reduce_mul, Op::mul},
    {Intrinsic::reduce_and, Op::and_},
    {Intrinsic::reduce_or, Op::or_},
    {Intrinsic::reduce_xor, Op::xor_},
    {Intrinsic::reduce_fadd, Op::fadd},
    {Intrinsic::reduce_fadd, Op::fsub},
    {Intrinsic::reduce_fmul, Op::fmul},
    {Intrinsic::reduce_smin, Op::call, Intrinsic::smin},
    {Intrinsic::reduce_smax, Op::call, Intrinsic::smax},
    {Intrinsic::reduce_umin, Op::call, Intrinsic::umin},
    {Intrinsic::reduce_umax, Op::call, Intrinsic::umax},
};

Intrinsic kind_of(const Instruction& link) {
  if (link.get_type()->is_floating_point() && !link.has(Instruction::reassociate)) return Intrinsic::none;
  if (link.opcode() == Op::or_ && link.has(Instruction::disjoint)) return Intrinsic::reduce_add;
  for (const Operation& operation : operations) {
    if (operation.opcode == link.opcode() && operation.intrinsic == link.intrinsic()) return operation.kind;
  }
  return Intrinsic::none;
}

void find_scaling(Reduction& reduction, const Loop& loop) {
  Instruction* only = nullptr;
  for (Instruction* user : reduction.phi->users()) {
    if (loop.contains(user->get_parent()) && std::exchange(only, user)) return;
  }
  if (!only || (!only->is_mul() && only->opcode() != Op::shl)) return;
  const auto* constant = only->get_operand(1)->try_as<ConstantInt>();
  if (!constant || (!only->is_mul() && constant->bits() >= only->get_type()->bits())) return;
  reduction.scaling = only;
  reduction.factor = only->is_mul() ? constant->bits() : uint64_t{1} << constant->bits();
  reduction.kind = Intrinsic::reduce_add;
}

/// Whether the instruction passes on one partial result, or folds something else into one.
bool is_link(Reduction& reduction, const Instruction& link, const Loop& loop) {
  const auto is_partial = [&](const Value* value) { return std::ranges::count(reduction.chain, value) != 0; };
  const auto partials = std::ranges::count_if(link.get_operands(), is_partial);
  if (link.is_phi()) return link.get_parent() != loop.header && partials == link.get_num_operand() / 2;
  if (link.opcode() == Op::select) return partials == 2 && !is_partial(link.get_operand(0));
  if (partials != 1 || ((link.is_sub() || link.is_fsub()) && !is_partial(link.get_operand(0)))) return false;
  if (reduction.kind == Intrinsic::none) reduction.kind = kind_of(link);
  return reduction.kind != Intrinsic::none && reduction.kind == kind_of(link);
}

}  // namespace

std::optional<Reduction> find_reduction(PhiInst& phi, const Loop& loop) {
  Reduction reduction{.phi = &phi, .chain = {&phi}};
  for (size_t i = 0; i < reduction.chain.size(); ++i) {
    for (Instruction* user : reduction.chain[i]->users()) {
      if (loop.contains(user->get_parent()) && !std::ranges::count(reduction.chain, user))
        reduction.chain.push_back(user);
    }
    if (reduction.chain.size() > max_chain) return {};
  }
  Value* result = latch_value(phi, loop);
  if (result == &phi || !std::ranges::count(reduction.chain, result)) return {};
  find_scaling(reduction, loop);
  for (const Instruction* link : ArrayView<Instruction*>(reduction.chain).drop_front()) {
    if (link != reduction.scaling && !is_link(reduction, *link, loop)) return {};
  }
  if (reduction.kind == Intrinsic::none) return {};
  return reduction;
}

Value* apply_reduction(Inserter& inserter, Intrinsic kind, Value* left, Value* right) {
  const Operation& operation = *std::ranges::find(operations, kind, &Operation::kind);
  if (operation.opcode == Op::call) return inserter.call(operation.intrinsic, left->get_type(), {left, right});
  return inserter.binary(operation.opcode, left, right);
}

Constant* reduction_identity(Intrinsic kind, Type* type) {
  switch (kind) {
    case Intrinsic::reduce_mul: return Constant::integer(type, 1);
    case Intrinsic::reduce_and:
    case Intrinsic::reduce_umin: return Constant::integer(type, -1);
    case Intrinsic::reduce_smin: return ConstantInt::get(type, sign_bit(type->bits()) - 1);
    case Intrinsic::reduce_smax: return ConstantInt::get(type, sign_bit(type->bits()));
    case Intrinsic::reduce_fadd: return ConstantFP::get(type, -0.0);
    case Intrinsic::reduce_fmul: return ConstantFP::get(type, 1.0);
    default: return Constant::zero(type);
  }
}

uint64_t Reduction::factor_to_the(unsigned exponent) const {
  uint64_t power = 1;
  while (exponent-- > 0) power *= factor;
  return power;
}

// The start goes into the last lane, whose weight under Horner's rule is 1.
std::vector<Value*> Reduction::spread(Inserter& inserter, Value* start, unsigned lanes, unsigned parts) const {
  Constant* identity = reduction_identity(kind, start->get_type());
  std::vector<Value*> values(parts, inserter.splat(identity, lanes));
  if (start != identity) values.back() = inserter.insert_element(values.back(), start, lanes - 1);
  return values;
}

Value* Reduction::combine(Inserter& inserter, std::vector<Value*> parts) const {
  Type* type = parts[0]->get_type();
  const auto lanes = static_cast<unsigned>(type->element_count());
  auto exponent = static_cast<unsigned>(lanes * parts.size());
  for (Value*& part : parts) {
    if (!scaling) break;
    std::vector<Constant*> weights;
    while (weights.size() < lanes) weights.push_back(ConstantInt::get(type->scalar(), factor_to_the(--exponent)));
    part = inserter.binary(Op::mul, part, Constant::aggregate(type, weights));
  }
  for (size_t half = parts.size() / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) parts[i] = apply_reduction(inserter, kind, parts[i], parts[i + half]);
  }
  if (type->scalar()->is_integer_type()) return inserter.call(kind, type->scalar(), {parts[0]});
  CallInst* result = inserter.call(kind, type->scalar(), {reduction_identity(kind, type->scalar()), parts[0]});
  result->add_flags(Instruction::reassociate);
  return result;
}

}  // namespace lightir
