#include "tools/frontend/constants.hpp"

#include <algorithm>

namespace lightir::frontend {

namespace {

/// `Wide` holds any result of two ints exactly, so narrowing it wraps.
template <typename Narrow, typename Wide>
std::optional<Number> apply(Operator operation, Wide left, Wide right) {
  switch (operation) {
    case Operator::add: return static_cast<Narrow>(left + right);
    case Operator::subtract: return static_cast<Narrow>(left - right);
    case Operator::multiply: return static_cast<Narrow>(left * right);
    case Operator::less: return left < right;
    case Operator::less_equal: return left <= right;
    case Operator::greater: return left > right;
    case Operator::greater_equal: return left >= right;
    case Operator::equal: return left == right;
    case Operator::not_equal: return left != right;
    default: break;
  }
  if constexpr (std::is_integral_v<Wide>) {
    if (right == 0) return std::nullopt;
    if (operation == Operator::remainder) return static_cast<Narrow>(left % right);
  }
  return static_cast<Narrow>(left / right);
}

struct Evaluator {
  std::optional<Number> operator()(Number number) const { return number; }

  std::optional<Number> operator()(const Access& access) const {
    const Variable& variable = *access.variable;
    if (!variable.is_const || access.indices.size() != variable.type.dimensions.size()) return std::nullopt;
    uint64_t position = 0;
    for (size_t i = 0; i < access.indices.size(); ++i) {
      if (!access.indices[i]->constant) return std::nullopt;
      const auto index = static_cast<uint64_t>(std::get<int32_t>(convert(*access.indices[i]->constant, Scalar::int_)));
      if (index >= variable.type.dimensions[i]) return std::nullopt;
      position = position * variable.type.dimensions[i] + index;
    }
    const auto element = std::ranges::lower_bound(variable.elements, position, {}, &Variable::Element::position);
    const bool given = element != variable.elements.end() && element->position == position;
    return convert(given ? *element->value->constant : 0, variable.type.scalar);
  }

  std::optional<Number> operator()(const Unary& unary) const {
    const std::optional<Number>& operand = unary.operand->constant;
    if (!operand || unary.operation == Operator::add) return operand;
    if (unary.operation == Operator::not_) return !is_true(*operand);
    if (const auto* real = std::get_if<float>(&*operand)) return -*real;
    return apply<int32_t, int64_t>(Operator::subtract, 0, std::get<int32_t>(*operand));
  }

  std::optional<Number> operator()(const Chain& chain) const {
    std::optional<Number> value = chain.first->constant;
    for (const Chain::Step& step : chain.steps) {
      if (!value || !step.operand->constant) return std::nullopt;
      const Number left = convert(*value, step.common);
      const Number right = convert(*step.operand->constant, step.common);
      value = step.common == Scalar::float_
                  ? apply<float, float>(step.operation, std::get<float>(left), std::get<float>(right))
                  : apply<int32_t, int64_t>(step.operation, std::get<int32_t>(left), std::get<int32_t>(right));
      // Cminusf's comparisons differ from C's on a NaN, so whatever makes one is left to the program.
      if (value != value) return std::nullopt;  // NOLINT(misc-redundant-expression)
    }
    return value;
  }

  std::optional<Number> operator()(const Logical& logical) const {
    const bool deciding = logical.operation == Operator::or_;
    for (const Expression* operand : logical.operands) {
      if (!operand->constant) return std::nullopt;
      if (is_true(*operand->constant) == deciding) return deciding;
    }
    return !deciding;
  }

  std::optional<Number> operator()(const auto&) const { return std::nullopt; }
};

}  // namespace

Number convert(Number number, Scalar scalar) {
  if (scalar == Scalar::float_) return std::visit([](auto value) { return static_cast<float>(value); }, number);
  const auto* real = std::get_if<float>(&number);
  if (!real) return number;
  // Out of range, this is what the processor gives.
  return *real >= -0x1p31F && *real < 0x1p31F ? static_cast<int32_t>(*real) : INT32_MIN;
}

bool is_true(Number number) {
  return std::visit([](auto value) { return value != 0; }, number);
}

std::optional<Number> evaluate(const Expression& expression) { return std::visit(Evaluator{}, expression.node); }

}  // namespace lightir::frontend
