// Words that are put together from bytes: loads of neighbouring bytes become one load, and a reversal becomes bswap.
#include <algorithm>
#include <array>

#include "ir/analysis/alias.hpp"
#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

constexpr unsigned depth_limit = 12;
constexpr unsigned distance_limit = 96;

struct Byte {
  Value* source = nullptr;  // Null for a zero.
  unsigned index = 0;
};
using Bytes = std::array<Byte, 8>;

Bytes trace(Value* value, unsigned depth);

std::optional<Bytes> trace_operation(Instruction& instruction, unsigned depth) {
  const unsigned count = width_of(&instruction) / 8;
  const Op opcode = instruction.opcode();
  if (opcode == Op::or_ || opcode == Op::add) {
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

/// The last of the loads, if they all stand a little way before `user` with nothing between them that writes.
Instruction* last_of_run(ArrayView<Byte> bytes, const Instruction& user) {
  Instruction* last = nullptr;
  size_t missing = bytes.size();
  Instruction* instruction = user.previous();
  for (unsigned steps = 0; instruction && missing > 0 && steps < distance_limit;
       instruction = instruction->previous(), ++steps) {
    if (last && instruction->has_side_effects()) return nullptr;
    const size_t found = std::ranges::count(bytes, instruction, &Byte::source);
    if (found && !last) last = instruction;
    missing -= found;
  }
  return missing == 0 ? last : nullptr;
}

/// One load for bytes that lie in this order in memory.
Value* load_together(ArrayView<Byte> bytes, Instruction& root, Rewriter& rewriter) {
  BaseAndOffset start{};
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto* load = bytes[i].source->try_as<LoadInst>();
    if (!load || !load->is_simple() || !load->has_one_use()) return nullptr;
    const BaseAndOffset place = strip_constant_offsets(load->get_operand(0));
    const auto offset = static_cast<int64_t>(static_cast<uint64_t>(place.offset) + bytes[i].index - i);
    if (i == 0) start = {place.base, offset};
    if (place.base != start.base || offset != start.offset) return nullptr;
  }
  Instruction* position = last_of_run(bytes, root);
  if (!position) return nullptr;
  Inserter inserter(position);
  return inserter.load(rewriter.module().get_int_type(8 * bytes.size()),
                       inserter.offset_address(start.base, start.offset), 1);
}

bool is_whole_value(ArrayView<Byte> bytes) {
  for (unsigned i = 0; i < bytes.size(); ++i) {
    if (bytes[i].source != bytes[0].source || bytes[i].index != i) return false;
  }
  return true;
}

}  // namespace

// p[0] | p[1] << 8 => *(i16*)p, and p[0] << 8 | p[1] => bswap(*(i16*)p)
Value* combine_bytes(Instruction& root, Rewriter& rewriter) {
  const auto moves_bytes = [](Value* operand) {
    const WithConstant shift = with_constant(operand, Op::shl);
    return (shift && shift.bits % 8 == 0) || as_op(operand, Op::or_);
  };
  if (width_of(&root) < 16 || !root.get_type()->is_plain_scalar() ||
      std::ranges::none_of(root.get_operands(), moves_bytes))
    return nullptr;
  // A part of a longer chain waits for the whole, unless the rest of that is no byte.
  if (const Instruction* user = root.first_use()->user();
      root.has_one_use() && user->opcode() == root.opcode() && trace(root.first_use()->user(), 0)[0].source != user)
    return nullptr;
  Bytes all = trace(&root, 0);
  const auto end = std::ranges::find(all, nullptr, &Byte::source);
  const size_t count = end - all.begin();
  if (all[0].source == &root || count < 2 || !is_power_of_two(count) ||
      std::ranges::any_of(end, all.end(), &Byte::source))
    return nullptr;
  const ArrayView<Byte> bytes(all.data(), count);
  Type* type = rewriter.module().get_int_type(8 * count);
  for (const bool is_reversed : {false, true}) {
    if (is_reversed) std::reverse(all.begin(), end);
    Value* word =
        is_whole_value(bytes) ? rewriter.cast(Op::trunc, bytes[0].source, type) : load_together(bytes, root, rewriter);
    if (word)
      return rewriter.cast(Op::zext, is_reversed ? rewriter.call(Intrinsic::bswap, type, {word}) : word,
                           root.get_type());
  }
  return nullptr;
}

}  // namespace lightir
