// One syntax tree for both languages. The parser builds it, the checker fills in what is marked "checked", and the
// generator reads it. Each stage is a visitor over the variants below.
//
// What programs repeat without nesting (`a + b + c`, `else if`) is a list and not a spine of nodes. The height of the
// tree is then the nesting that a reader sees, which the parser limits, so visitors may recurse.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/support/error.hpp"
#include "tools/frontend/frontend.hpp"

namespace lightir::frontend {

/// Byte offsets into the text.
struct Span {
  Location begin = 0;
  Location end = 0;
};

[[noreturn]] inline void fail(Span span, const std::string& message, const std::string& help = {}) {
  throw Error(message, span.begin, help, span.end - span.begin);
}

struct Name {
  std::string_view text;
  Span span;
};

enum class Scalar : uint8_t { void_, int_, float_, string };

struct SourceType {
  Scalar scalar = Scalar::void_;
  std::vector<uint64_t> dimensions;  // Outermost first. A parameter's first is 0.

  bool is_array() const { return !dimensions.empty(); }
  bool is_number() const { return !is_array() && (scalar == Scalar::int_ || scalar == Scalar::float_); }
  /// The scalars in one part that `depth` subscripts select.
  uint64_t count(size_t depth = 0) const {
    uint64_t product = 1;
    for (size_t i = depth; i < dimensions.size(); ++i) product *= dimensions[i];
    return product;
  }
};

using Number = std::variant<int32_t, float>;

// clang-format off
enum class Operator : uint8_t {
  add, subtract, multiply, divide, remainder,
  less, less_equal, greater, greater_equal, equal, not_equal,
  not_, and_, or_,
};
// clang-format on

inline bool is_comparison(Operator operation) {
  return operation >= Operator::less && operation <= Operator::not_equal;
}

struct Expression;
struct Statement;
struct Variable;
struct Routine;

/// A variable, with some or all of its subscripts.
struct Access {
  Name name;
  std::vector<Expression*> indices;
  const Variable* variable = nullptr;  // Checked.
};

struct Call {
  Name name;
  std::vector<Expression*> arguments;
  const Routine* routine = nullptr;  // Checked.
};

/// `+`, `-` or `!`.
struct Unary {
  Operator operation;
  Expression* operand;
};

/// Arithmetic and comparisons, applied from left to right.
struct Chain {
  struct Step {
    Operator operation;
    Expression* operand;
    Scalar common = Scalar::int_;  // Checked: the type to which both sides convert.
  };
  Expression* first;
  std::vector<Step> steps;
};

/// `&&` or `||`.
struct Logical {
  Operator operation;
  std::vector<Expression*> operands;
};

struct Assignment {
  Expression* target;
  Expression* value;
};

/// Only in an initialiser.
struct Braces {
  std::vector<Expression*> items;
};

struct Expression {
  std::variant<Number, std::string, Access, Call, Unary, Chain, Logical, Assignment, Braces> node;
  Span span;
  unsigned height = 0;
  SourceType type;                 // Checked.
  std::optional<Number> constant;  // Checked.
};

struct Variable {
  /// A scalar that the initialiser gives, by its position in memory. All others are zero.
  struct Element {
    uint64_t position;
    const Expression* value;
  };

  Name name;
  SourceType type;                  // The dimensions are checked.
  std::vector<Expression*> bounds;  // A parameter's first is null.
  Expression* initialiser = nullptr;
  bool is_const = false;
  std::vector<Element> elements;  // Checked; by rising position.
};

struct Declaration {
  std::vector<Variable*> variables;
};

struct Block {
  std::vector<Statement*> statements;
};

struct If {
  struct Arm {
    Expression* condition;
    Statement* body;
  };
  std::vector<Arm> reversed_arms;  // The last `else if` comes first, as the parser finishes it first.
  Statement* otherwise = nullptr;
};

struct While {
  Expression* condition;
  Statement* body;
};

struct Return {
  Expression* value;  // May be null.
};

enum class Jump : uint8_t { break_, continue_ };

struct Statement {
  std::variant<Expression*, Declaration, Block, If, While, Return, Jump> node;
  Span span;
  unsigned height = 0;
};

struct Routine {
  Name name;
  Scalar result = Scalar::void_;
  std::vector<Variable*> parameters;
  Statement* body = nullptr;  // Null for the runtime's.
  bool is_variadic = false;
};

struct Program {
  Language language;
  std::vector<std::variant<Declaration, Routine*>> items;
  // The owners of all nodes.
  std::deque<Expression> expressions;
  std::deque<Statement> statements;
  std::deque<Variable> variables;
  std::deque<Routine> routines;
};

// The stages, in order.
void parse(std::string_view text, Program& program);
void check(Program& program);
void generate(const Program& program, Module& module);

}  // namespace lightir::frontend
