// Each integer rule of the combiner, against the unoptimised result. A small interpreter that knows poison runs both
// on edge values and random ones: wherever the original is defined, the rewritten function must agree.
#include <gmock/gmock.h>

#include <optional>
#include <random>

#include "codegen/lightc.hpp"
#include "ir/core/constant_fold.hpp"

namespace lightir {
namespace {

/// Nothing for poison.
using Number = std::optional<uint64_t>;

/// Runs a function of one block. Division by zero counts as poison, and no case discards a quotient.
class Interpreter {
 public:
  Number run(Function& function, uint64_t x, uint64_t y) {
    values_.assign(function.value_count(), {});
    const uint64_t arguments[] = {x, y, x >> 8 & 1};
    for (const Argument& argument : function.get_args()) {
      values_[argument.id()] = arguments[argument.get_arg_no()] & low_mask(argument.get_type()->bits());
    }
    for (const Instruction& instruction : function.get_entry_block()->get_instructions()) {
      if (instruction.is_ret()) return operand(instruction, 0);
      values_[instruction.id()] = evaluate(instruction);
    }
    return {};
  }

 private:
  Number operand(const Instruction& instruction, unsigned index) const {
    const Value* value = instruction.get_operand(index);
    return value->is<ConstantInt>() ? value->as<ConstantInt>()->bits() : values_[value->id()];
  }

  static bool breaks_promise(const Instruction& instruction, uint64_t left, uint64_t right, uint64_t result) {
    const unsigned width = instruction.get_type()->bits();
    const auto exactly = [&](__int128 a, __int128 b) {
      return instruction.is_add() ? a + b : instruction.is_sub() ? a - b : instruction.is_mul() ? a * b : a << right;
    };
    if (instruction.has(Instruction::no_signed_wrap) &&
        exactly(sign_extend(left, width), sign_extend(right, width)) != sign_extend(result, width))
      return true;
    if (instruction.has(Instruction::no_unsigned_wrap) && exactly(left, right) != result) return true;
    const Op undo = is_shift(instruction.opcode()) ? Op::shl : Op::mul;
    return instruction.has(Instruction::exact) && evaluate_binary(undo, result, right, width) != left;
  }

  Number call(const Instruction& instruction) const {
    const unsigned width = instruction.get_type()->bits();
    const Number first = operand(instruction, 1), last = operand(instruction, instruction.get_num_operand() - 1);
    if (!first || !last) return {};
    const auto choose = [&](Predicate predicate) {
      return evaluate_compare(predicate, *first, *last, width) ? first : last;
    };
    const auto rotated = [&](unsigned count) {
      return (*first << count % width | *first >> (width - count % width) % width) & low_mask(width);
    };
    switch (instruction.intrinsic()) {
      case Intrinsic::smin: return choose(Predicate::slt);
      case Intrinsic::smax: return choose(Predicate::sgt);
      case Intrinsic::umin: return choose(Predicate::ult);
      case Intrinsic::umax: return choose(Predicate::ugt);
      case Intrinsic::abs:
        return *last && *first == sign_bit(width) ? Number{} : std::abs(sign_extend(*first, width)) & low_mask(width);
      case Intrinsic::fshl: return rotated(*last);
      case Intrinsic::fshr: return rotated(width - *last % width);
      case Intrinsic::bswap: return __builtin_bswap64(*first) >> (64 - width);
      default: ADD_FAILURE() << "an unknown call"; return {};
    }
  }

  Number evaluate(const Instruction& instruction) const {
    if (instruction.is_call()) return call(instruction);
    const Number first = operand(instruction, 0);
    if (!first) return {};
    const unsigned width = instruction.get_operand(0)->get_type()->bits();
    if (instruction.opcode() == Op::select) return operand(instruction, *first ? 1 : 2);
    if (instruction.is_cast()) {
      if (instruction.has(Instruction::non_negative) && (*first & sign_bit(width))) return {};
      return (instruction.opcode() == Op::sext ? sign_extend(*first, width) : *first) &
             low_mask(instruction.get_type()->bits());
    }
    const Number second = operand(instruction, 1);
    if (!second) return {};
    if (instruction.is_cmp()) return evaluate_compare(instruction.predicate(), *first, *second, width);
    const Number result = evaluate_binary(instruction.opcode(), *first, *second, width);
    return result && !breaks_promise(instruction, *first, *second, *result) ? result : Number{};
  }

  std::vector<Number> values_;
};

/// The body takes %x and %y of i8, %c of i1, and computes %r. `after` is the opcodes that should remain.
struct Case {
  const char *type, *body, *after;
};

// clang-format off
const Case cases[] = {
#include "tests/library/combiner_cases.inc"
};
// clang-format on

std::string opcodes_of(Function& function) {
  std::string text;
  for (const Instruction& instruction : function.get_entry_block()->get_instructions()) {
    if (instruction.is_ret()) break;
    text.append(text.empty() ? "" : " ");
    text.append(instruction.is_call()  ? describe(instruction.intrinsic()).name
                : instruction.is_cmp() ? spelling(instruction.predicate())
                                       : spelling(instruction.opcode()));
  }
  return text;
}

TEST(Combiner, EachRuleAppliesAndKeepsTheResult) {
  Options options;
  options.passes = {"combine"};
  options.verify_each = true;
  options.threads = 1;
  for (const Case& rule : cases) {
    SCOPED_TRACE(rule.body);
    const std::string type = rule.type;
    const auto original = parse("declare i8 @llvm.smax.i8(i8, i8) declare i8 @llvm.abs.i8(i8, i1)\ndefine " + type +
                                " @f(i8 %x, i8 %y, i1 %c) {\n" + rule.body + "\nret " + type + " %r\n}\n");
    const auto combined = optimized(*original, options);
    Function &before = *original->find_global("f")->as<Function>(),
             &after = *combined->find_global("f")->as<Function>();
    EXPECT_EQ(opcodes_of(after), rule.after);
    std::mt19937 random(1);
    const uint64_t edges[] = {0, 1, 2, 3, 4, 7, 8, 126, 127, 128, 129, 254, 255};
    Interpreter interpreter;
    for (uint64_t x = 0; x < 512; ++x) {
      for (const uint64_t y : {edges[random() % std::size(edges)], random() & 0xFF, x & 0xFF}) {
        const Number expected = interpreter.run(before, x, y);
        ASSERT_TRUE(!expected || interpreter.run(after, x, y) == expected) << "x = " << (x & 0xFF) << ", y = " << y;
      }
    }
  }
}

}  // namespace
}  // namespace lightir
