// Finds a reversal of bytes that is written with shifts and masks.
#include <algorithm>
#include <array>

#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

constexpr unsigned depth_limit = 12;

struct Byte {
  Value* source = nullptr;  // Null for a zero.
  unsigned index = 0;
};
using Bytes = std::array<Byte, 8>;

Bytes trace(Value* value, unsigned depth);

std::optional<Bytes> trace_operation(Instruction& instruction, unsigned depth) {
  const unsigned count = width_of(&instruction) / 8;
  const Op opcode = instruction.opcode();
  if (opcode == Op::or_) {
    if (instruction.get_operand(1)->is<Constant>()) return std::nullopt;
    Bytes result = trace(instruction.get_operand(0), depth);
    const Bytes other = trace(instruction.get_operand(1), depth);
    for (unsigned i = 0; i < count; ++i) {
      if (result[i].source && other[i].source) return std::nullopt;
      if (other[i].source) result[i] = other[i];
    }
    return result;
  }
  if (opcode == Op::zext)
    return width_of(instruction.get_operand(0)) % 8 ? std::nullopt
                                                    : std::optional(trace(instruction.get_operand(0), depth));
  const WithConstant operation = opcode == Op::shl || opcode == Op::lshr || opcode == Op::and_
                                     ? with_constant(&instruction, opcode)
                                     : WithConstant{};
  if (!operation || (opcode != Op::and_ && operation.bits % 8)) return std::nullopt;
  const Bytes source = trace(operation.operand, depth);
  Bytes result;
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t mask = opcode == Op::and_ ? operation.bits >> 8 * i & 0xFF : 0xFF;
    const uint64_t from = opcode == Op::and_ ? i : opcode == Op::shl ? i - operation.bits / 8 : i + operation.bits / 8;
    if (mask != 0 && mask != 0xFF) return std::nullopt;
    if (mask && from < count) result[i] = source[from];
  }
  return result;
}

/// Where each byte of the value comes from. Only what has no other use is looked into.
Bytes trace(Value* value, unsigned depth) {
  auto* instruction = value->try_as<Instruction>();
  if (instruction && depth < depth_limit && (depth == 0 || value->has_one_use())) {
    if (const auto bytes = trace_operation(*instruction, depth + 1)) return *bytes;
  }
  Bytes own;
  for (unsigned i = 0; i < width_of(value) / 8; ++i) own[i] = {value, i};
  return own;
}

}  // namespace

// x << 24 | (x << 8 & 0xFF0000) | (x >> 8 & 0xFF00) | x >> 24 => bswap(x)
Value* combine_bytes(Instruction& root, Rewriter& rewriter) {
  const auto moves_bytes = [](Value* operand) {
    const WithConstant shift = with_constant(operand, Op::shl);
    return (shift && shift.bits % 8 == 0) || as_op(operand, Op::or_);
  };
  if (width_of(&root) < 16 || !root.get_type()->is_plain_scalar()) return nullptr;
  if (std::ranges::none_of(root.get_operands(), moves_bytes)) return nullptr;
  const Bytes bytes = trace(&root, 0);
  const unsigned count = bytes[0].index + 1;
  if (!bytes[0].source || count < 2 || !is_power_of_two(count) || 8 * count > width_of(&root)) return nullptr;
  for (unsigned i = 1; i < bytes.size(); ++i) {
    const bool fits =
        i < count ? bytes[i].source == bytes[0].source && bytes[i].index == count - 1 - i : !bytes[i].source;
    if (!fits) return nullptr;
  }
  Type* type = rewriter.module().get_int_type(8 * count);
  Value* swapped = rewriter.call(Intrinsic::bswap, type, {rewriter.cast(Op::trunc, bytes[0].source, type)});
  return rewriter.cast(Op::zext, swapped, root.get_type());
}

}  // namespace lightir
