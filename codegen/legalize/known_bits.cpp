// What is known of the top bits of integers, which decides whether a cheaper multiplication or a saturating pack will
// do.
#include <algorithm>
#include <bit>

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

constexpr unsigned search_depth = 4;

struct TopBits {
  unsigned zeros = 0;
  unsigned same = 1;
};

TopBits common(TopBits a, TopBits b) { return {std::min(a.zeros, b.zeros), std::min(a.same, b.same)}; }
unsigned reduced(unsigned count, unsigned by) { return count - std::min(count, by); }

TopBits of_constant(Constant* constant, unsigned width) {
  if (const auto* integer = constant->try_as<ConstantInt>()) {
    const uint64_t bits = integer->bits() << (64 - width);
    const unsigned zeros = std::min<unsigned>(std::countl_zero(bits), width);
    return {zeros, std::max<unsigned>(zeros, std::countl_one(bits))};
  }
  if (constant->is_zero() || constant->is<UndefValue>()) return {width, width};
  if (!constant->is<ConstantAggregate>()) return {};
  TopBits result{width, width};
  for (Value* lane : constant->get_operands()) result = common(result, of_constant(lane->as<Constant>(), width));
  return result;
}

TopBits top_bits(Builder& ir, Value* value, unsigned depth);

TopBits of_instruction(Builder& ir, Instruction& instruction, unsigned width, unsigned depth) {
  const auto operand = [&](unsigned index) { return top_bits(ir, instruction.get_operand(index), depth); };
  const auto source_width = [&] { return instruction.get_operand(0)->get_type()->scalar()->bits(); };
  const ConstantInt* amount = is_shift(instruction.opcode()) ? integer_or_splat(instruction.get_operand(1)) : nullptr;
  const unsigned shift = amount ? std::min<uint64_t>(amount->bits(), width) : 0;
  const auto grown = [](TopBits top, unsigned by) { return TopBits{top.zeros ? top.zeros + by : 0, top.same + by}; };
  const auto shrunk = [](TopBits top, unsigned by) { return TopBits{reduced(top.zeros, by), reduced(top.same, by)}; };
  switch (instruction.opcode()) {
    case Op::zext: return {operand(0).zeros + width - source_width()};
    case Op::sext: return grown(operand(0), width - source_width());
    case Op::trunc: return shrunk(operand(0), source_width() - width);
    case Op::lshr: return {operand(0).zeros + shift};
    case Op::ashr: return grown(operand(0), shift);
    case Op::shl: return amount ? shrunk(operand(0), shift) : TopBits{};
    case Op::and_: {
      const TopBits left = operand(0);
      const TopBits right = operand(1);
      return {std::max(left.zeros, right.zeros), std::min(left.same, right.same)};
    }
    case Op::or_:
    case Op::xor_: return common(operand(0), operand(1));
    case Op::add: return shrunk(common(operand(0), operand(1)), 1);
    case Op::sub: return {0, reduced(common(operand(0), operand(1)).same, 1)};
    case Op::mul: {
      const TopBits left = operand(0);
      const TopBits right = operand(1);
      return {reduced(left.zeros + right.zeros, width), reduced(left.same + right.same, width + 1)};
    }
    case Op::urem: return {operand(1).zeros};
    case Op::select: return common(operand(1), operand(2));
    case Op::shufflevector: return common(operand(0), operand(1));
    case Op::insertelement: return common(operand(0), operand(1));
    default: break;
  }
  switch (instruction.intrinsic()) {
    case Intrinsic::umin: return {std::max(operand(1).zeros, operand(2).zeros)};
    case Intrinsic::umax:
    case Intrinsic::smin:
    case Intrinsic::smax: return common(operand(1), operand(2));
    case Intrinsic::abs: return {operand(1).same - 1 - (operand(1).same > 1)};
    default: return {};
  }
}

TopBits top_bits(Builder& ir, Value* value, unsigned depth) {
  Type* scalar = value->get_type()->scalar();
  if (!scalar->is_word_integer()) return {};
  const unsigned width = scalar->bits();
  if (auto* constant = value->try_as<Constant>()) return of_constant(constant, width);
  auto* instruction = ir.origin(value)->try_as<Instruction>();
  if (!instruction || depth == 0) return {};
  const TopBits top = of_instruction(ir, *instruction, width, depth - 1);
  return {std::min(top.zeros, width), std::clamp(std::max(top.zeros, top.same), 1U, width)};
}

}  // namespace

unsigned leading_zeros(Builder& ir, Value* integer) { return top_bits(ir, integer, search_depth).zeros; }
unsigned sign_bits(Builder& ir, Value* integer) { return top_bits(ir, integer, search_depth).same; }

}  // namespace lightir::x86
