// Rules for casts and for floating point.
#include <cmath>

#include "ir/passes/combine/rules.hpp"

namespace lightir {

namespace {

constexpr unsigned tree_depth_limit = 4;

Instruction* as_extension(Value* value) {
  Instruction* extension = as_op(value, Op::zext);
  return extension ? extension : as_op(value, Op::sext);
}

/// Whether the low bits of the result depend only on the low bits of the operands.
bool works_in_low_bits(Instruction& instruction, unsigned width) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::shl)
    return with_constant(&instruction, opcode) && as_integer(instruction.get_operand(1))->bits() < width;
  return (opcode >= Op::add && opcode <= Op::mul) || (opcode >= Op::and_ && opcode <= Op::xor_);
}

/// How many more instructions it takes to compute the value's low bits in a narrower type. Negative for a gain.
int narrowing_cost(Value* value, Type* type, unsigned depth) {
  if (value->is<Constant>()) return 0;
  if (const Instruction* extension = as_extension(value)) {
    return (extension->get_operand(0)->get_type() != type) - value->has_one_use();
  }
  auto* instruction = value->try_as<Instruction>();
  if (!instruction || !value->has_one_use() || depth == tree_depth_limit ||
      !works_in_low_bits(*instruction, type->bits()))
    return 1;
  return narrowing_cost(instruction->get_operand(0), type, depth + 1) +
         narrowing_cost(instruction->get_operand(1), type, depth + 1);
}

Value* build_narrowed(Value* value, Type* type, unsigned depth, Rewriter& rewriter) {
  if (const Instruction* extension = as_extension(value))
    return rewriter.resize(extension->get_operand(0), type, !extension->is_zext());
  auto* instruction = value->try_as<Instruction>();
  if (!instruction || !value->has_one_use() || depth == tree_depth_limit ||
      !works_in_low_bits(*instruction, type->bits())) {
    return rewriter.cast(Op::trunc, value, type);
  }
  Value* left = build_narrowed(instruction->get_operand(0), type, depth + 1, rewriter);
  Value* right = build_narrowed(instruction->get_operand(1), type, depth + 1, rewriter);
  return rewriter.binary(instruction->opcode(), left, right);
}

Value* extend_truncated(Instruction& extension, Value* original, Rewriter& rewriter) {
  Type* type = extension.get_type();
  const unsigned kept = width_of(extension.get_operand(0)), width = width_of(original);
  // ext(trunc(x)) => x, where the truncation loses nothing
  const bool is_lossless = extension.is_zext() ? (known_bits(original).zeros | low_mask(kept)) == low_mask(width)
                                               : sign_bit_count(original) > width - kept;
  if (is_lossless) return rewriter.resize(original, type, !extension.is_zext());
  // zext(trunc(x)) => x & mask, unless a move does it
  const bool is_move = kept == 8 || kept == 16 || kept == 32;
  if (!extension.is_zext() || is_move) return nullptr;
  return rewriter.binary_with(Op::and_, rewriter.resize(original, type, false), low_mask(kept));
}

/// The float that a double holds exactly: the source of an fpext, or a constant.
Value* as_single_precision(Value* value) {
  if (!value->get_type()->is_double_type()) return nullptr;
  if (const auto* constant = value->try_as<ConstantFP>()) {
    ConstantFP* narrow = ConstantFP::get(constant->to_double(), value->get_module());
    return narrow->to_double() == constant->to_double() ? narrow : nullptr;
  }
  Value* source = source_of(value, Op::fpext);
  return source && source->get_type()->is_float_type() ? source : nullptr;
}

/// x / 2^k => x * 2^-k, and any x / C => x * (1 / C) where the flags allow it
Value* multiply_by_reciprocal(Instruction& division, Rewriter& rewriter) {
  const auto* divisor = division.get_operand(1)->try_as<ConstantFP>();
  if (!divisor || !division.get_type()->is_plain_scalar()) return nullptr;
  int exponent = 0;
  const bool is_exact = std::abs(std::frexp(divisor->to_double(), &exponent)) == 0.5;
  constexpr int safe_exponent = 120;
  if (!std::isnormal(divisor->to_double()) || std::abs(exponent) > safe_exponent) return nullptr;
  if (!is_exact && !division.has(Instruction::reciprocal)) return nullptr;
  return rewriter.become(division, Op::fmul, division.get_operand(0),
                         ConstantFP::get(division.get_type(), 1 / divisor->to_double()), division.flags());
}

}  // namespace

Value* combine_trunc(Instruction& trunc, Rewriter& rewriter) {
  Value* source = trunc.get_operand(0);
  Type* type = trunc.get_type();
  // trunc(trunc(x)) => trunc(x)
  if (Value* original = source_of(source, Op::trunc)) return rewriter.cast(Op::trunc, original, type);
  // trunc(ext(x)) => trunc(x) or ext(x)
  if (as_extension(source)) return build_narrowed(source, type, 0, rewriter);
  // trunc(ext(a) + b) => a + trunc(b), where that takes fewer casts
  if (type->is_plain_scalar() && type->bits() > 1 && narrowing_cost(source, type, 0) <= 0)
    return build_narrowed(source, type, 0, rewriter);
  return narrow_to_demanded(trunc, low_mask(type->bits()), rewriter);
}

Value* combine_extension(Instruction& extension, Rewriter& rewriter) {
  Value* source = extension.get_operand(0);
  Type* type = extension.get_type();
  // ext(ext(x)) => ext(x)
  if (const Instruction* inner = as_extension(source)) {
    if (inner->is_zext() || !extension.is_zext()) return rewriter.cast(inner->opcode(), inner->get_operand(0), type);
  }
  if (Value* original = source_of(source, Op::trunc); original && original->get_type()->is_word_integer()) {
    if (Value* result = extend_truncated(extension, original, rewriter)) return result;
  }
  // sext(x) => zext nneg(x), where x is not negative
  if (extension.is_zext() || !is_non_negative(source)) return nullptr;
  Instruction* result = rewriter.create(Op::zext, type, {source});
  result->set_flags(Instruction::non_negative);
  return result;
}

Value* combine_conversion(Instruction& cast, Rewriter& rewriter) {
  Value* source = cast.get_operand(0);
  Type* type = cast.get_type();
  const auto* inner = source->try_as<Instruction>();
  if (!inner || type->is_vector_type()) return nullptr;
  switch (cast.opcode()) {
    case Op::bitcast:  // bitcast(bitcast(x)) => bitcast(x)
    case Op::fpext:    // fpext(fpext(x)) => fpext(x)
      return inner->opcode() == cast.opcode() ? rewriter.cast(cast.opcode(), inner->get_operand(0), type) : nullptr;
    case Op::uitofp:  // uitofp(x) => sitofp(x), where x is not negative
      return is_non_negative(source) ? rewriter.cast(Op::sitofp, source, type) : nullptr;
    case Op::sitofp:  // sitofp(sext(x)) => sitofp(x)
      return inner->opcode() == Op::sext && width_of(inner->get_operand(0)) == 32
                 ? rewriter.cast(Op::sitofp, inner->get_operand(0), type)
                 : nullptr;
    case Op::fptosi:  // fptosi(fpext(x)) => fptosi(x)
      return as_single_precision(source) ? rewriter.cast(Op::fptosi, inner->get_operand(0), type) : nullptr;
    case Op::fptrunc: {
      // fptrunc(fpext(a) + fpext(b)) => a + b: a double is wide enough that rounding twice changes nothing
      if (!type->is_float_type() || inner->opcode() < Op::fadd || inner->opcode() > Op::fdiv || !inner->has_one_use())
        return nullptr;
      Value *left = as_single_precision(inner->get_operand(0)), *right = as_single_precision(inner->get_operand(1));
      return left && right ? rewriter.binary(inner->opcode(), left, right) : nullptr;
    }
    default: return nullptr;
  }
}

Value* combine_floating(Instruction& instruction, Rewriter& rewriter) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::fneg || opcode == Op::frem) return nullptr;
  Value *left = instruction.get_operand(0), *right = instruction.get_operand(1);
  switch (opcode) {
    case Op::fcmp: {
      // fpext(a) < fpext(b) => a < b
      Value *first = as_single_precision(left), *second = first ? as_single_precision(right) : nullptr;
      return second ? rewriter.compare(instruction.predicate(), first, second) : nullptr;
    }
    case Op::fadd:
    case Op::fsub: {
      // x + -y => x - y, and x - -y => x + y
      Value* negated = source_of(right, Op::fneg);
      return negated ? rewriter.become(instruction, opcode == Op::fadd ? Op::fsub : Op::fadd, left, negated,
                                       instruction.flags())
                     : nullptr;
    }
    case Op::fdiv: return multiply_by_reciprocal(instruction, rewriter);
    default: return nullptr;
  }
}

}  // namespace lightir
