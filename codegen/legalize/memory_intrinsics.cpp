// Copies and fills. A short one of known length is a few moves, of which the last may overlap the one before.
#include <algorithm>
#include <bit>

#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

constexpr uint64_t most_inline_moves = 8;
constexpr uint64_t va_list_size = 24;

struct Piece {
  Type* type;
  uint64_t offset;
};

bool is_short(Builder& ir, Value* size) {
  const auto* constant = size->try_as<ConstantInt>();
  return constant && constant->bits() <= most_inline_moves * ir.features().vector_bits() / 8;
}

std::vector<Piece> pieces(Builder& ir, Value* length) {
  const uint64_t size = length->as<ConstantInt>()->bits();
  const uint64_t widest = std::min<uint64_t>(std::bit_floor(size), ir.features().vector_bits() / 8);
  std::vector<Piece> result;
  for (uint64_t done = 0; done < size; done += widest) {
    const uint64_t width = std::min(widest, std::bit_ceil(size - done));
    Type* type = width > 8 ? VectorType::get(ir.module().get_int8_type(), width) : ir.integer_type(8 * width);
    result.push_back({type, std::min(done, size - width)});
  }
  return result;
}

uint16_t access_flags(const IntrinsicCall& call) {
  const auto* is_volatile = call[3]->try_as<ConstantInt>();
  return is_volatile && is_volatile->bits() == 0 ? 0 : Instruction::volatile_;
}

/// A call of the C library, or else the intrinsic, which the selector turns into a string instruction.
Value* copy_or_fill_long(Builder& ir, const IntrinsicCall& call, Intrinsic plain) {
  const std::string_view name = describe(plain).name;
  Value* size = ir.resize(call[2], ir.module().get_int64_type());
  if (call.id != plain || ir.module().defines(name)) {
    ir.raw().call(plain, call.type, {call[0], call[1], size, call[3]});
  } else {
    Value* second = plain == Intrinsic::memset ? ir.resize(call[1], ir.module().get_int32_type()) : call[1];
    ir.call_library(name, call.type, {call[0], second, size});
  }
  return nullptr;
}

/// Byte by byte, in the direction that reads each byte before it is overwritten.
void move_in_a_loop(Builder& ir, const IntrinsicCall& call) {
  Type* word = ir.module().get_int64_type();
  Type* byte = ir.module().get_int8_type();
  Value* size = ir.resize(call[2], word);
  // The loop runs at least once, so an empty move works on a scratch byte.
  Value* empty = ir.compare(Predicate::eq, size, 0);
  Value* scratch = ir.stack_slot(byte);
  Value* destination = ir.select(empty, scratch, call[0]);
  Value* source = ir.select(empty, scratch, call[1]);
  Value* backward = ir.compare(Predicate::ugt, destination, source);
  Value* step = ir.select(backward, ir.int64(-1), 1);
  ir.repeat({ir.select(backward, ir.sub(size, 1), 0)}, [&](Values& state) {
    Value* value = ir.load(byte, ir.raw().element_address(source, state[0], 1), 1, access_flags(call));
    ir.store(value, ir.raw().element_address(destination, state[0], 1), 1, access_flags(call));
    state[0] = ir.add(state[0], step);
    return ir.compare(Predicate::ult, state[0], size);
  });
}

Value* lower_copy(Builder& ir, const IntrinsicCall& call) {
  const bool may_overlap = call.id == Intrinsic::memmove;
  if (!is_short(ir, call[2])) {
    if (!may_overlap || !ir.module().defines("memmove")) {
      return copy_or_fill_long(ir, call, may_overlap ? Intrinsic::memmove : Intrinsic::memcpy);
    }
    move_in_a_loop(ir, call);
    return nullptr;
  }
  const uint16_t flags = access_flags(call);
  std::vector<std::pair<Value*, uint64_t>> loaded;
  const auto store_loaded = [&] {
    for (auto [value, offset] : loaded) ir.store(value, ir.offset(call[0], offset), 1, flags);
    loaded.clear();
  };
  for (const Piece& piece : pieces(ir, call[2])) {
    loaded.emplace_back(ir.load(piece.type, ir.offset(call[1], piece.offset), 1, flags), piece.offset);
    if (!may_overlap) store_loaded();
  }
  store_loaded();
  return nullptr;
}

Value* lower_fill(Builder& ir, const IntrinsicCall& call) {
  if (!call[1]->get_type()->is_integer_type(8)) ir.refuse("`llvm.memset` with a value that is no i8");
  if (!is_short(ir, call[2])) return copy_or_fill_long(ir, call, Intrinsic::memset);
  Value* pattern = nullptr;
  for (const Piece& piece : pieces(ir, call[2])) {
    if (!pattern || pattern->get_type() != piece.type) {
      pattern = piece.type->is_vector_type() ? splat(ir, piece.type, call[1])
                                             : ir.mul(ir.resize(call[1], piece.type), 0x0101010101010101);
    }
    ir.store(pattern, ir.offset(call[0], piece.offset), 1, access_flags(call));
  }
  return nullptr;
}

Value* lower_va_copy(Builder& ir, const IntrinsicCall& call) {
  copy_memory(ir, call[0], call[1], va_list_size);
  return nullptr;
}

Value* lower_load_relative(Builder& ir, const IntrinsicCall& call) {
  Type* word = ir.module().get_int64_type();
  Value* entry = ir.raw().element_address(call[0], ir.resize(call[1], word, true), 1);
  Value* distance = ir.load(ir.module().get_int32_type(), ir.materialize(entry), 4);
  return ir.raw().element_address(call[0], ir.resize(distance, word, true), 1);
}

Value* lower_ptrmask(Builder& ir, const IntrinsicCall& call) {
  Type* word = ir.with_integer(call.type, 64);
  return ir.cast(Op::inttoptr, ir.bit_and(ir.cast(Op::ptrtoint, call[0], word), ir.resize(call[1], word)), call.type);
}

/// Outer frames are found through their frame pointers, as in LLVM and gcc.
Value* lower_frame_query(Builder& ir, const IntrinsicCall& call) {
  const uint64_t depth = immediate_argument(ir, call, 0);
  if (depth == 0) return ir.raw().call(call.id, call.type, {call[0]});
  Value* innermost = ir.raw().call(Intrinsic::frameaddress, call.type, {ir.int32(0)});
  Value* frame = ir.repeat({innermost, call[0]}, [&](Values& state) {
    state = {ir.load(call.type, state[0], 8), ir.sub(state[1], 1)};
    return ir.compare(Predicate::ne, state[1], 0);
  })[0];
  return call.id == Intrinsic::frameaddress ? frame : ir.load(call.type, ir.offset(frame, 8), 8);
}

constexpr IntrinsicRule memory_table[] = {
    {Intrinsic::memcpy, lower_copy},
    {Intrinsic::memcpy_inline, lower_copy},
    {Intrinsic::memmove, lower_copy},
    {Intrinsic::memset, lower_fill},
    {Intrinsic::memset_inline, lower_fill},
    {Intrinsic::va_copy, lower_va_copy},
    {Intrinsic::load_relative, lower_load_relative},
    {Intrinsic::ptrmask, lower_ptrmask},
    {Intrinsic::frameaddress, lower_frame_query},
    {Intrinsic::returnaddress, lower_frame_query},
};

Value* volatility(Builder& ir, uint16_t flags) {
  return ConstantInt::get((flags & Instruction::volatile_) != 0, &ir.module());
}

}  // namespace

ArrayView<IntrinsicRule> memory_intrinsics() { return memory_table; }

void copy_memory(Builder& ir, Value* destination, Value* source, uint64_t size, uint16_t flags) {
  ir.intrinsic(Intrinsic::memcpy, ir.module().get_void_type(),
               {destination, source, ir.int64(size), volatility(ir, flags)});
}

void clear_memory(Builder& ir, Value* destination, uint64_t size, uint16_t flags) {
  ir.intrinsic(Intrinsic::memset, ir.module().get_void_type(),
               {destination, Constant::zero(ir.module().get_int8_type()), ir.int64(size), volatility(ir, flags)});
}

}  // namespace lightir::x86
