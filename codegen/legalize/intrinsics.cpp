// An intrinsic becomes one instruction where a row of `native_rules` fits, and else goes to its rule in the table of
// the file for its kind.
#include <algorithm>
#include <array>

#include "codegen/legalize/legality.hpp"
#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

// Shapes: a scalar type, or a vector of it.
constexpr unsigned i8 = 0, i16 = 1, i32 = 2, i64 = 3, f32 = 4, f64 = 5, other = 6, vector = 8;

struct NativeRule {
  Intrinsic id;
  unsigned shape;
  Opcode opcode;
  uint32_t features = 0;
  uint8_t immediate = 0;
};

// A row for f32 stands for four, in the order of the instruction table: float, double, and vectors of them.
// clang-format off
constexpr NativeRule native_rules[] = {
    {Intrinsic::sqrt, f32, Opcode::sqrtss},
    {Intrinsic::fma, f32, Opcode::vfmadd231ss, Features::fma},
    {Intrinsic::roundeven, f32, Opcode::roundss, Features::sse41, 8},
    {Intrinsic::floor, f32, Opcode::roundss, Features::sse41, 9},
    {Intrinsic::ceil, f32, Opcode::roundss, Features::sse41, 10},
    {Intrinsic::trunc, f32, Opcode::roundss, Features::sse41, 11},
    {Intrinsic::rint, f32, Opcode::roundss, Features::sse41, 4},
    {Intrinsic::nearbyint, f32, Opcode::roundss, Features::sse41, 12},
    {Intrinsic::ctpop, i32, Opcode::popcnt, Features::popcnt},
    {Intrinsic::ctpop, i64, Opcode::popcnt, Features::popcnt},
    {Intrinsic::ctlz, i32, Opcode::lzcnt, Features::lzcnt},
    {Intrinsic::ctlz, i64, Opcode::lzcnt, Features::lzcnt},
    {Intrinsic::cttz, i32, Opcode::tzcnt, Features::bmi},
    {Intrinsic::cttz, i64, Opcode::tzcnt, Features::bmi},
    {Intrinsic::bswap, i32, Opcode::bswap},
    {Intrinsic::bswap, i64, Opcode::bswap},
    {Intrinsic::abs, vector | i8, Opcode::pabsb, Features::ssse3},
    {Intrinsic::abs, vector | i16, Opcode::pabsw, Features::ssse3},
    {Intrinsic::abs, vector | i32, Opcode::pabsd, Features::ssse3},
    {Intrinsic::smin, vector | i8, Opcode::pminsb, Features::sse41},
    {Intrinsic::smin, vector | i16, Opcode::pminsw},
    {Intrinsic::smin, vector | i32, Opcode::pminsd, Features::sse41},
    {Intrinsic::smax, vector | i8, Opcode::pmaxsb, Features::sse41},
    {Intrinsic::smax, vector | i16, Opcode::pmaxsw},
    {Intrinsic::smax, vector | i32, Opcode::pmaxsd, Features::sse41},
    {Intrinsic::umin, vector | i8, Opcode::pminub},
    {Intrinsic::umin, vector | i16, Opcode::pminuw, Features::sse41},
    {Intrinsic::umin, vector | i32, Opcode::pminud, Features::sse41},
    {Intrinsic::umax, vector | i8, Opcode::pmaxub},
    {Intrinsic::umax, vector | i16, Opcode::pmaxuw, Features::sse41},
    {Intrinsic::umax, vector | i32, Opcode::pmaxud, Features::sse41},
    {Intrinsic::sadd_sat, vector | i8, Opcode::paddsb},
    {Intrinsic::sadd_sat, vector | i16, Opcode::paddsw},
    {Intrinsic::uadd_sat, vector | i8, Opcode::paddusb},
    {Intrinsic::uadd_sat, vector | i16, Opcode::paddusw},
    {Intrinsic::ssub_sat, vector | i8, Opcode::psubsb},
    {Intrinsic::ssub_sat, vector | i16, Opcode::psubsw},
    {Intrinsic::usub_sat, vector | i8, Opcode::psubusb},
    {Intrinsic::usub_sat, vector | i16, Opcode::psubusw},
};
// clang-format on

unsigned shape_of(Type* type) {
  Type* scalar = type->scalar();
  if (!scalar->is_plain_scalar() || scalar->bits() < 8) return other;
  const unsigned lane = scalar->is_float_type() ? f32 : scalar->is_double_type() ? f64 : floor_log2(scalar->bits()) - 3;
  return type->is_vector_type() ? vector | lane : lane;
}

Value* lower_natively(Builder& ir, const IntrinsicCall& call) {
  const unsigned shape = shape_of(call.type);
  const unsigned lane = shape & ~vector;
  const bool is_float = lane == f32 || lane == f64;
  for (const NativeRule& rule : native_rules) {
    if (rule.id != call.id || rule.shape != (is_float ? f32 : shape) || !ir.has(rule.features)) continue;
    const Opcode opcode = rule.opcode + (is_float ? (lane == f64) + 2 * (shape != lane) : 0);
    // The addend comes first, so that a running sum keeps its register.
    if (call.id == Intrinsic::fma) return ir.machine(opcode, call.type, {call[2], call[0], call[1]});
    const size_t inputs = describe(opcode).operands[2].place == OperandInfo::absent ? 1 : 2;
    return ir.machine(opcode, call.type, ArrayView<Value*>(call.arguments).take_front(inputs), rule.immediate);
  }
  return nullptr;
}

Value* lower_is_constant(Builder& ir, const IntrinsicCall& call) {
  return ConstantInt::get(call[0]->is<ConstantInt>() || call[0]->is<ConstantFP>(), &ir.module());
}

/// What the optimiser has not worked out is unknown.
Value* lower_objectsize(Builder& ir, const IntrinsicCall& call) {
  return Constant::integer(call.type, immediate_argument(ir, call, 1) ? 0 : -1);
}

Value* lower_ubsantrap(Builder& ir, const IntrinsicCall& call) {
  ir.raw().call(Intrinsic::trap, call.type, {});
  return nullptr;
}

constexpr IntrinsicRule hint_rules[] = {
    {Intrinsic::expect, first_argument},         {Intrinsic::expect_with_probability, first_argument},
    {Intrinsic::is_constant, lower_is_constant}, {Intrinsic::objectsize, lower_objectsize},
    {Intrinsic::ubsantrap, lower_ubsantrap},
};

using Lowering = decltype(IntrinsicRule::lower);

Lowering find_lowering(Intrinsic id) {
  static const auto table = [] {
    std::array<Lowering, 256> result{};
    for (const ArrayView<IntrinsicRule> rules :
         {ArrayView<IntrinsicRule>(hint_rules), integer_intrinsics(), bit_intrinsics(), float_intrinsics(),
          memory_intrinsics(), vector_intrinsics()}) {
      for (const IntrinsicRule& rule : rules) result[static_cast<size_t>(rule.id)] = rule.lower;
    }
    return result;
  }();
  return table[static_cast<size_t>(id)];
}

}  // namespace

Value* lower_intrinsic(Builder& ir, const IntrinsicCall& call) {
  const IntrinsicInfo& info = describe(call.id);
  if (info.effects == IntrinsicInfo::ignored) return nullptr;
  if (info.effects == IntrinsicInfo::lanewise) {
    if (call.type->is_vector_type() && !fills_registers(call.type)) return call_by_lanes(ir, call);
    if (Value* result = lower_natively(ir, call)) return result;
  }
  const Lowering lowering = find_lowering(call.id);
  if (!lowering) ir.refuse("this use of `llvm." + std::string(info.name) + "`");
  return lowering(ir, call);
}

Value* call_by_lanes(Builder& ir, const IntrinsicCall& call) {
  if (!call.type->is_struct_type()) {
    return by_lanes(ir, call.type, call.arguments, [&](Type* scalar, const Values& arguments) {
      return lower_intrinsic(ir, {call.id, scalar, arguments, call.flags});
    });
  }
  Type* first = call.type->element(0);
  Type* second = call.type->element(1);
  Type* pair = StructType::get(&ir.module(), {first->scalar(), second->scalar()});
  Values seconds;
  Value* firsts = by_lanes(ir, first, call.arguments, [&](Type*, const Values& arguments) {
    const Values members = ir.parts(ir.intrinsic(call.id, pair, arguments));
    seconds.push_back(members[1]);
    return members[0];
  });
  return ir.bundle(call.type, {firsts, build_vector(ir, second, seconds)});
}

uint64_t immediate_argument(Builder& ir, const IntrinsicCall& call, size_t index) {
  const auto* constant = call[index]->try_as<ConstantInt>();
  if (!constant) {
    ir.refuse("a variable as argument " + std::to_string(index + 1) + " of `llvm." +
                  std::string(describe(call.id).name) + "`",
              "it must be a constant");
  }
  return constant->bits();
}

}  // namespace lightir::x86
