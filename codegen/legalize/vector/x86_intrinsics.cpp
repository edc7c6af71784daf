// The `llvm.x86.*` intrinsics behind <immintrin.h>. Clang writes most of that header in ordinary vector IR; the rest is
// here, one row for each.
#include <algorithm>

#include "codegen/legalize/legality.hpp"
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

struct Row;
using Lowering = Value* (*)(Builder & ir, const Row& row, const IntrinsicCall& call);

struct Row {
  /// Without `llvm.x86.`, the extension and `.128` or `.256`, so that one row serves SSE and AVX.
  std::string_view name;
  /// The result, a colon, and the arguments: x a vector of 16 bytes, V one of 16 or 32, v one as wide as the others
  /// so marked, w i32, i i32 or i64, n any integer, # a constant one, p ptr, - nothing.
  std::string_view shape;
  Opcode opcode = Opcode::count;
  Lowering lower = nullptr;  // Null for the instruction on the arguments as they stand.
  Predicate predicate = {};
};

Value* direct(Builder& ir, const Row& row, IntrinsicCall call) {
  int64_t immediate = 0;
  if (row.shape.back() == '#') {
    immediate = static_cast<int64_t>(immediate_argument(ir, call, call.arguments.size() - 1) & 0xff);
    call.arguments.pop_back();
  }
  Value* result = ir.instruction(row.opcode, call.type, call.arguments, immediate);
  return call.type->is_void_type() ? nullptr : result;
}

Value* exchanged(Builder& ir, const Row& row, const IntrinsicCall& call) {
  return ir.machine(row.opcode, call.type, {call[1], call[0]});
}

/// Unlike the IR's shifts, these are defined for any amount.
Value* shift(Builder& ir, const Row& row, const IntrinsicCall& call) {
  if (const auto* amount = call[1]->try_as<ConstantInt>()) {
    return ir.machine(row.opcode, call.type, {call[0]}, static_cast<int64_t>(std::min<uint64_t>(amount->bits(), 64)));
  }
  Value* count = call[1]->get_type()->is_vector_type() ? call[1] : scalar_to_register(ir, call[1]);
  return ir.machine(row.opcode + 1, call.type, {call[0], count});
}

/// The first lane of the packed instruction's result, with the other lanes of the first argument.
Value* first_lane(Builder& ir, const Row& row, const IntrinsicCall& call) {
  IntrinsicCall packed = call;
  if (row.opcode == Opcode::roundps || row.opcode == Opcode::roundpd) packed.arguments.erase(packed.arguments.begin());
  ShuffleMask mask(lane_count(call.type));
  for (size_t i = 0; i < mask.size(); ++i) mask[i] = static_cast<int32_t>(i ? i : mask.size());
  return shuffle_registers(ir, call.type, call[0], direct(ir, row, packed), mask);
}

Value* narrow_first_lane(Builder& ir, const Row&, const IntrinsicCall& call) {
  return insert_lane(ir, call[0], convert_float(ir, extract_lane(ir, call[1], 0), call.type->element()), 0);
}

Value* compare_first_lanes(Builder& ir, const Row& row, const IntrinsicCall& call) {
  return ir.resize(ir.compare(row.predicate, extract_lane(ir, call[0], 0), extract_lane(ir, call[1], 0)), call.type);
}

Value* sign_mask_of(Builder& ir, Value* vector) { return ir.compare(Predicate::slt, ir.bits_of(vector), 0); }

Value* blend_by_sign(Builder& ir, const Row&, const IntrinsicCall& call) {
  return ir.select(sign_mask_of(ir, call[2]), call[1], call[0]);
}

Value* load_by_sign(Builder& ir, const Row&, const IntrinsicCall& call) {
  return ir.intrinsic(Intrinsic::masked_load, call.type,
                      {call[0], sign_mask_of(ir, call[1]), Constant::zero(call.type)});
}

Value* store_by_sign(Builder& ir, const Row& row, const IntrinsicCall& call) {
  const bool address_is_first = row.shape[2] == 'p';
  return ir.intrinsic(Intrinsic::masked_store, call.type,
                      {call[address_is_first ? 2 : 0], call[address_is_first ? 0 : 2], sign_mask_of(ir, call[1])});
}

Value* load_unaligned(Builder& ir, const Row&, const IntrinsicCall& call) { return ir.load(call.type, call[0], 1); }

/// Lanes of the result for which there is no index are zero.
Value* gather(Builder& ir, const Row&, const IntrinsicCall& call) {
  const unsigned count = std::min(lane_count(call.type), lane_count(call[2]));
  Value* indices = slice(ir, call[2], 0, count);
  Type* address_type = Builder::with_scalar(indices->get_type(), call[1]->get_type());
  Value* offsets = ir.mul(ir.resize(indices, ir.with_integer(address_type, 64), true), immediate_argument(ir, call, 4));
  Value* base = splat(ir, offsets->get_type(), ir.cast(Op::ptrtoint, call[1], ir.module().get_int64_type()));
  Value* others = slice(ir, call[0], 0, count);
  Value* addresses = ir.cast(Op::inttoptr, ir.add(base, offsets), address_type);
  Value* loaded = ir.intrinsic(Intrinsic::masked_gather, others->get_type(),
                               {addresses, sign_mask_of(ir, slice(ir, call[3], 0, count)), others});
  ShuffleMask padded(lane_count(call.type));
  for (size_t i = 0; i < padded.size(); ++i) padded[i] = static_cast<int32_t>(std::min<size_t>(i, count));
  return ir.shuffle(loaded, Constant::zero(loaded->get_type()), padded);
}

/// `ptest`: whether a & b is zero (predicate eq), whether ~a & b is (ult), or whether neither is (ugt).
Value* test_bits(Builder& ir, const Row& row, const IntrinsicCall& call) {
  const auto is_clear = [&](Value* first) {
    Value* bytes =
        ir.bitcast(ir.bit_and(first, call[1]), register_of(ir.module().get_int8_type(), first->get_type()->bits()));
    return ir.intrinsic(Intrinsic::reduce_and, ir.module().get_int1_type(), {ir.compare(Predicate::eq, bytes, 0)});
  };
  if (row.predicate == Predicate::ugt)
    return ir.resize(ir.invert(ir.bit_or(is_clear(call[0]), is_clear(ir.invert(call[0])))), call.type);
  return ir.resize(is_clear(row.predicate == Predicate::eq ? call[0] : ir.invert(call[0])), call.type);
}

Value* checksum_word(Builder& ir, const Row& row, const IntrinsicCall& call) {
  Value* low = ir.machine(row.opcode, call.type, {call[0], call[1]});
  return ir.machine(row.opcode, call.type, {low, ir.lshr(call[1], 8)});
}

Value* time_stamp(Builder& ir, const Row&, const IntrinsicCall& call) {
  return ir.raw().call(Intrinsic::readcyclecounter, call.type, {});
}

/// The backend places `vzeroupper` itself, knowing which registers are live.
Value* nothing(Builder&, const Row&, const IntrinsicCall&) { return nullptr; }

using enum Opcode;
constexpr Opcode none = Opcode::count;

// clang-format off
constexpr Row rows[] = {
#include "codegen/legalize/vector/x86_intrinsics.def"
};
// clang-format on

const Row* find_row(std::string_view name) {
  constexpr std::string_view prefix = "llvm.x86.";
  if (!name.starts_with(prefix)) return nullptr;
  name.remove_prefix(prefix.size());
  for (const std::string_view extension :
       {"sse.", "sse2.", "sse3.", "ssse3.", "sse41.", "sse42.", "avx.", "avx2.", "bmi.", "aesni."}) {
    if (name.starts_with(extension)) name.remove_prefix(extension.size());
  }
  if (name.ends_with(".128") || name.ends_with(".256")) name.remove_suffix(4);
  const Row* row = std::ranges::find(rows, name, &Row::name);
  return row == std::end(rows) ? nullptr : row;
}

bool fits_shape(std::string_view shape, const IntrinsicCall& call) {
  if (shape.size() != call.arguments.size() + 2) return false;
  unsigned vector_bits = 0;
  const auto fits = [&](char letter, Type* type) {
    const bool is_vector = type->is_vector_type() && fills_registers(type) && !type->element()->is_pointer_type();
    switch (letter) {
      case 'v':
        if (!vector_bits) vector_bits = type->bits();
        [[fallthrough]];
      case 'V':
        return is_vector && (type->bits() == 128 || type->bits() == 256) &&
               (letter == 'V' || type->bits() == vector_bits);
      case 'x': return is_vector && type->bits() == 128;
      case 'w': return type->is_integer_type(32);
      case 'i': return type->is_integer_type(32) || type->is_integer_type(64);
      case 'p': return type->is_pointer_type();
      case '-': return type->is_void_type();
      default: return type->is_integer_type() && type->is_plain_scalar();
    }
  };
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (!fits(shape[i + 2], call[i]->get_type())) return false;
  }
  return fits(shape[0], call.type);
}

/// With AVX alone, 256-bit values are kept in halves; the instruction itself takes them whole.
Value* on_whole_registers(Builder& ir, const Row& row, IntrinsicCall call) {
  const auto is_split = [&](Type* type) { return type->is_vector_type() && !is_legal(type, ir.features()); };
  for (Value*& argument : call.arguments) {
    if (!is_split(argument->get_type())) continue;
    const Values halves = ir.parts(argument);
    argument = join_halves(ir, argument->get_type(), halves[0], halves[1]);
  }
  Value* result = direct(ir, row, call);
  return is_split(call.type) ? ir.bundle(call.type, {half_of(ir, result, false), half_of(ir, result, true)}) : result;
}

}  // namespace

Value* lower_x86_intrinsic(Builder& ir, CallInst& instruction) {
  const std::string name = instruction.callee()->get_name();
  const IntrinsicCall call{Intrinsic::unknown, instruction.get_type(), instruction.arguments()};
  const Row* row = find_row(name);
  if (!row) ir.refuse("the intrinsic `" + name + "`", "docs/supported-ir.md lists the intrinsics that lightc has");
  if (!fits_shape(row->shape, call)) ir.refuse("`" + name + "` with these operand types");
  const auto is_wide = [](Value* value) { return value->get_type()->bits() == 256; };
  const bool has_wide = call.type->bits() == 256 || std::ranges::any_of(call.arguments, is_wide);
  const bool needs_avx2 = name.starts_with("llvm.x86.avx2.");
  if ((has_wide || needs_avx2 || name.starts_with("llvm.x86.avx.")) &&
      !ir.has(needs_avx2 ? Features::avx2 : Features::avx)) {
    ir.refuse("`" + name + "` without " + (needs_avx2 ? "AVX2" : "AVX"), "use -march=x86-64-v3");
  }
  return row->lower ? row->lower(ir, *row, call) : on_whole_registers(ir, *row, call);
}

}  // namespace lightir::x86
