// Narrow stores of neighbouring bytes become one wide one, with a byte swap where the order is reversed.
// This runs last, as the wide store has no alias tag and hides its parts from other passes.
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <span>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned most_pieces = 16;

/// A store of the bits of a wider value that begin at `position`.
struct Piece {
  Instruction* access;
  BaseAndOffset address;
  unsigned bytes;
  unsigned position;
  Value* whole = nullptr;  // Null for a constant.
};
using Pieces = absl::InlinedVector<Piece, most_pieces>;

enum class Order : uint8_t { none, little, big };

bool is_whole_bytes(const Type* type) {
  return type->is_word_integer() && type->is_plain_scalar() && type->bits() >= 8;
}

unsigned total_bytes(std::span<const Piece> pieces) {
  return pieces.back().address.offset + pieces.back().bytes - pieces.front().address.offset;
}

/// Takes pieces by rising address.
bool are_adjacent(std::span<const Piece> pieces) {
  const auto is_gap = [](const Piece& a, const Piece& b) {
    return a.address.base != b.address.base || static_cast<uint64_t>(b.address.offset) - a.address.offset != a.bytes;
  };
  return std::ranges::adjacent_find(pieces, is_gap) == pieces.end() && is_power_of_two(total_bytes(pieces)) &&
         total_bytes(pieces) <= 8;
}

Order order_of(std::span<const Piece> pieces) {
  bool is_little = true;
  bool is_big = true;
  for (size_t i = 1; i < pieces.size(); ++i) {
    const Piece& previous = pieces[i - 1];
    if (pieces[i].whole != previous.whole) return Order::none;
    is_little = is_little && pieces[i].position == previous.position + 8 * previous.bytes;
    is_big = is_big && pieces[i].position + 8 == previous.position && pieces[i].bytes == 1 && previous.bytes == 1;
  }
  return is_little ? Order::little : is_big ? Order::big : Order::none;
}

Piece as_piece(Instruction& store) {
  Value* value = store.get_operand(0);
  Piece piece{&store, strip_constant_offsets(store.get_operand(1)),
              static_cast<unsigned>(value->get_type()->store_size()), 0};
  if (value->is<ConstantInt>()) return piece;
  piece.whole = source_of(value, Op::trunc) ? source_of(value, Op::trunc) : value;
  for (const Op opcode : {Op::lshr, Op::ashr}) {
    const WithConstant shift = with_constant(piece.whole, opcode);
    if (shift && shift.bits + width_of(value) <= width_of(piece.whole))
      return {&store, piece.address, piece.bytes, static_cast<unsigned>(shift.bits), shift.operand};
  }
  return piece;
}

/// What one store in place of these would write, or null.
Value* merged_value(Inserter& inserter, std::span<const Piece> pieces) {
  if (!are_adjacent(pieces)) return nullptr;
  Type* type = inserter.module().get_int_type(8 * total_bytes(pieces));
  if (std::ranges::none_of(pieces, &Piece::whole)) {
    uint64_t bits = 0;
    for (const Piece& piece : pieces)
      bits |= as_integer(piece.access->get_operand(0))->bits() << 8 * (piece.address.offset - pieces[0].address.offset);
    return ConstantInt::get(type, bits);
  }
  const Order order = order_of(pieces);
  if (order == Order::none || !pieces[0].whole->get_type()->is_word_integer()) return nullptr;
  Value* moved =
      inserter.binary_with(Op::lshr, pieces[0].whole, std::min(pieces.front().position, pieces.back().position));
  Value* bits = inserter.resize(moved, type, false);
  return order == Order::big ? inserter.call(Intrinsic::bswap, type, {bits}) : bits;
}

/// Takes stores to distinct bytes of one base, with no other access among them, in the order of the block.
bool merge_run(Pieces& run) {
  if (run.size() < 2) return false;
  Inserter inserter(run.back().access->next());
  std::ranges::sort(run, {}, [](const Piece& piece) { return piece.address.offset; });
  bool changed = false;
  for (std::span<const Piece> rest = run; rest.size() > 1;) {
    size_t count = std::min<size_t>(rest.size(), 8);
    Value* value = nullptr;
    while (count > 1 && !(value = merged_value(inserter, rest.first(count)))) --count;
    if (value) {
      inserter.store(value, inserter.offset_address(rest[0].address.base, rest[0].address.offset),
                     rest[0].access->alignment());
      for (const Piece& piece : rest.first(count)) {
        Value* narrow = piece.access->get_operand(0);
        piece.access->erase();
        erase_if_dead(narrow);
      }
      changed = true;
    }
    rest = rest.subspan(count);
  }
  return changed;
}

bool merge_in_block(BasicBlock& block) {
  bool changed = false;
  Pieces run;
  for (Instruction& instruction : block.get_instructions()) {
    if (instruction.opcode() < Op::load && !instruction.isTerminator()) continue;
    const bool is_piece =
        instruction.is_store() && instruction.is_simple() && is_whole_bytes(instruction.get_operand(0)->get_type());
    const Piece piece = is_piece ? as_piece(instruction) : Piece{};
    const auto is_apart = [&](const Piece& other) {
      const uint64_t distance = static_cast<uint64_t>(piece.address.offset) - other.address.offset;
      return other.address.base == piece.address.base && distance >= other.bytes && 0 - distance >= piece.bytes;
    };
    if (!is_piece || run.size() == most_pieces || !std::ranges::all_of(run, is_apart)) {
      changed |= merge_run(run);
      run.clear();
    }
    if (is_piece) run.push_back(piece);
  }
  return changed;
}

}  // namespace

Change merge_stores(Function& function, PassContext&) {
  bool changed = false;
  for (BasicBlock& block : function.get_basic_blocks()) changed |= merge_in_block(block);
  return instructions_if(changed);
}

}  // namespace lightir
