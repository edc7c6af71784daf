#pragma once

#include "tools/frontend/syntax.hpp"

namespace lightir::frontend {

/// What the lexer's and the grammar's actions call. The grammar accepts both languages at once, and this refuses by
/// name what the current one lacks.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Program& program) : text_(text), program_(program) {}

  Program& program() const { return program_; }
  bool is_sysy() const { return program_.language == Language::sysy; }
  void only_in_sysy(Span span, std::string_view feature) const;

  /// The lexer has matched this many more bytes.
  void advance(size_t length);
  /// The parser is about to ask for another token.
  void finish_token() { previous_end_ = token_.end; }
  Span token() const { return token_; }
  std::string_view token_text() const { return text_.substr(token_.begin, token_.end - token_.begin); }
  Expression* integer_literal();
  Expression* float_literal();
  Expression* string_literal();
  [[noreturn]] void syntax_error(const std::vector<std::string_view>& expected) const;

  Expression* access(Name name, std::vector<Expression*> indices, Span span);
  Expression* call(Name name, std::vector<Expression*> arguments, Span span);
  Expression* unary(Operator operation, Expression* operand, Span span);
  Expression* binary(Operator operation, Expression* left, Expression* right, Span span, Span sign);
  Expression* assignment(Expression* target, Expression* value, Span span);
  Expression* braces(std::vector<Expression*> items, Span span);

  Variable* variable(Name name, std::vector<Expression*> bounds, Expression* initialiser);
  Variable* parameter(Scalar scalar, Name name, std::vector<Expression*> bounds);
  Declaration declaration(bool is_const, Scalar scalar, std::vector<Variable*> variables) const;
  void add_routine(Routine routine);

  Statement* statement(decltype(Statement::node) node, Span span, unsigned inner_height = 0);
  Statement* block(std::vector<Statement*> statements, Span span);
  Statement* conditional(Expression* condition, Statement* body, Statement* otherwise, Span span);

 private:
  Expression* expression(decltype(Expression::node) node, Span span, unsigned inner_height = 0);

  std::string_view text_;
  Program& program_;
  Span token_;
  Location previous_end_ = 0;
  unsigned line_ = 1;  // Of `counted_`.
  Location counted_ = 0;
};

}  // namespace lightir::frontend
