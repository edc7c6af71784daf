#include "tools/frontend/tree_builder.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "ir/support/format.hpp"

namespace lightir::frontend {

namespace {

constexpr unsigned most_nesting = 1000;
constexpr size_t most_dimensions = 100;

unsigned above(unsigned height, Span span) {
  if (height >= most_nesting) fail(span, formatted("this is nested more than {} levels deep", most_nesting));
  return height + 1;
}

template <typename Node>
unsigned greatest_height(const std::vector<Node*>& nodes) {
  unsigned height = 0;
  for (const Node* node : nodes) height = std::max(height, node->height);
  return height;
}

/// Takes an escape from the front of `rest`, which follows a backslash.
std::optional<char> take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  if (const size_t index = letters.find(rest[0]); index != std::string_view::npos) {
    rest.remove_prefix(1);
    return meanings[index];
  }
  const bool hexadecimal = rest[0] == 'x';
  const std::string_view digits = hexadecimal ? rest.substr(1, 2) : rest.substr(0, 3);
  uint8_t byte = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), byte, hexadecimal ? 16 : 8);
  rest.remove_prefix(end - rest.begin());
  return error == std::errc() ? std::optional(static_cast<char>(byte)) : std::nullopt;
}

}  // namespace

void TreeBuilder::only_in_sysy(Span span, std::string_view feature) const {
  if (!is_sysy()) fail(span, formatted("Cminusf has no {}", feature), "SysY allows this; its files end in .sy");
}

void TreeBuilder::advance(size_t length) { token_ = {token_.end, static_cast<Location>(token_.end + length)}; }

Expression* TreeBuilder::integer_literal() {
  std::string_view digits = token_text();
  int base = is_sysy() && digits[0] == '0' ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    only_in_sysy(token_, "hexadecimal numbers");
    digits.remove_prefix(2);
    base = 16;
  }
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc()) fail(token_, "this number does not fit in an int");
  if (end != digits.end())
    fail(token_, formatted("'{}' is no octal digit", *end), "a number that starts with 0 is octal");
  return expression(Number(static_cast<int32_t>(value)), token_);
}

Expression* TreeBuilder::float_literal() {
  if (token_text().find_first_not_of("0123456789.") != std::string_view::npos) only_in_sysy(token_, "exponents");
  return expression(Number(std::strtof(std::string(token_text()).c_str(), nullptr)), token_);
}

Expression* TreeBuilder::string_literal() {
  only_in_sysy(token_, "strings");
  std::string bytes;
  for (std::string_view rest = token_text().substr(1); rest.size() > 1;) {
    std::optional<char> byte = rest[0];
    rest.remove_prefix(1);
    if (byte == '\\') byte = take_escape(rest);
    if (!byte) fail(token_, "this string has an unknown escape");
    bytes += *byte;
  }
  return expression(std::move(bytes), token_);
}

void TreeBuilder::syntax_error(const std::vector<std::string_view>& expected) const {
  const auto expects = [&](std::string_view token) { return std::ranges::find(expected, token) != expected.end(); };
  const std::string found =
      token_text().empty() ? "the end of the file" : formatted("'{}'", token_text().substr(0, 40));
  const bool on_new_line = text_.substr(previous_end_, token_.begin - previous_end_).find('\n') != std::string::npos;
  if (expects("'}'") && token_text().empty()) fail(token_, "expected '}', but found " + found);
  if (expects("'while'")) fail(token_, "expected a statement, but found " + found);
  if (expects("a number")) fail(token_, "expected an expression, but found " + found);
  if (expects("';'"))
    fail(on_new_line ? Span{previous_end_, previous_end_ + 1} : token_, "expected ';' before " + found);
  std::string choices;
  for (const std::string_view token : expected) {
    // After an expression, any operator would do as well as the closing bracket.
    if (expects("'+'") && token != "')'" && token != "']'" && token != "'}'") continue;
    choices += formatted("{}{}", choices.empty() ? "" : " or ", token);
  }
  fail(token_, formatted("expected {}, but found {}", choices, found));
}

Expression* TreeBuilder::expression(decltype(Expression::node) node, Span span, unsigned inner_height) {
  return &program_.expressions.emplace_back(Expression{std::move(node), span, above(inner_height, span)});
}

Expression* TreeBuilder::access(Name name, std::vector<Expression*> indices, Span span) {
  const unsigned height = greatest_height(indices);
  return expression(Access{name, std::move(indices)}, span, height);
}

Expression* TreeBuilder::call(Name name, std::vector<Expression*> arguments, Span span) {
  // In SysY's header these two are macros.
  if (is_sysy() && arguments.empty() && (name.text == "starttime" || name.text == "stoptime")) {
    line_ += std::count(text_.begin() + counted_, text_.begin() + span.begin, '\n');
    counted_ = span.begin;
    name.text = name.text == "starttime" ? "_sysy_starttime" : "_sysy_stoptime";
    arguments.push_back(expression(Number(static_cast<int32_t>(line_)), span));
  }
  const unsigned height = greatest_height(arguments);
  return expression(Call{name, std::move(arguments)}, span, height);
}

Expression* TreeBuilder::unary(Operator operation, Expression* operand, Span span) {
  if (!is_sysy()) fail(span, "Cminusf has no unary operators", "write (0 - x) for -x, and (x == 0) for !x");
  return expression(Unary{operation, operand}, span, operand->height);
}

Expression* TreeBuilder::binary(Operator operation, Expression* left, Expression* right, Span span, Span sign) {
  if (operation == Operator::remainder) only_in_sysy(sign, "remainder operator");
  if (operation == Operator::and_ || operation == Operator::or_) {
    only_in_sysy(sign, "logical operators");
    const auto* logical = std::get_if<Logical>(&left->node);
    if (!logical || logical->operation != operation) left = expression(Logical{operation, {left}}, span, left->height);
    std::get<Logical>(left->node).operands.push_back(right);
  } else {
    if (!std::holds_alternative<Chain>(left->node)) left = expression(Chain{left}, span, left->height);
    std::get<Chain>(left->node).steps.push_back({operation, right});
  }
  left->span = span;
  left->height = std::max(left->height, above(right->height, span));
  return left;
}

Expression* TreeBuilder::assignment(Expression* target, Expression* value, Span span) {
  return expression(Assignment{target, value}, span, std::max(target->height, value->height));
}

Expression* TreeBuilder::braces(std::vector<Expression*> items, Span span) {
  const unsigned height = greatest_height(items);
  return expression(Braces{std::move(items)}, span, height);
}

Variable* TreeBuilder::variable(Name name, std::vector<Expression*> bounds, Expression* initialiser) {
  if (initialiser) only_in_sysy(initialiser->span, "initialisers");
  if (bounds.size() > 1) only_in_sysy(name.span, "arrays of several dimensions");
  if (bounds.size() > most_dimensions)
    fail(name.span, formatted("an array has at most {} dimensions", most_dimensions));
  return &program_.variables.emplace_back(
      Variable{.name = name, .bounds = std::move(bounds), .initialiser = initialiser});
}

Variable* TreeBuilder::parameter(Scalar scalar, Name name, std::vector<Expression*> bounds) {
  Variable* result = variable(name, std::move(bounds), nullptr);
  result->type.scalar = scalar;
  return result;
}

Declaration TreeBuilder::declaration(bool is_const, Scalar scalar, std::vector<Variable*> variables) const {
  if (variables.size() > 1) only_in_sysy(variables[1]->name.span, "declarations of several variables");
  for (Variable* variable : variables) {
    variable->is_const = is_const;
    variable->type.scalar = scalar;
  }
  return {std::move(variables)};
}

void TreeBuilder::add_routine(Routine routine) {
  program_.items.emplace_back(&program_.routines.emplace_back(std::move(routine)));
}

Statement* TreeBuilder::statement(decltype(Statement::node) node, Span span, unsigned inner_height) {
  return &program_.statements.emplace_back(Statement{std::move(node), span, above(inner_height, span)});
}

Statement* TreeBuilder::block(std::vector<Statement*> statements, Span span) {
  const auto declares = [](const Statement* item) { return std::holds_alternative<Declaration>(item->node); };
  const auto late = std::find_if(std::ranges::find_if_not(statements, declares), statements.end(), declares);
  if (late != statements.end()) only_in_sysy((*late)->span, "declarations after statements");
  const unsigned height = greatest_height(statements);
  return statement(Block{std::move(statements)}, span, height);
}

Statement* TreeBuilder::conditional(Expression* condition, Statement* body, Statement* otherwise, Span span) {
  Statement* result = otherwise;
  if (!otherwise || !std::holds_alternative<If>(otherwise->node)) {
    result = statement(If{.otherwise = otherwise}, span, otherwise ? otherwise->height : 0);
  }
  std::get<If>(result->node).reversed_arms.push_back({condition, body});
  result->span = span;
  result->height = std::max(result->height, above(body->height, span));
  return result;
}

}  // namespace lightir::frontend
