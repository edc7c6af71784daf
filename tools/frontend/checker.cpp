// Resolves names, gives each expression its type and constant value, lays out initialisers, and finds every error that
// the grammar cannot. An error ends the check of one statement or declarator, and the next goes on.
#include <algorithm>
#include <ranges>

#include "ir/support/format.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/verify/limits.hpp"
#include "tools/frontend/constants.hpp"
#include "tools/frontend/scopes.hpp"

namespace lightir::frontend {

namespace {

constexpr uint64_t most_elements = limits::object_bytes / sizeof(int32_t);

std::string spelling(const SourceType& type) {
  constexpr std::string_view names[] = {"void", "int", "float", "a string"};
  std::string text(names[static_cast<size_t>(type.scalar)]);
  for (const uint64_t dimension : type.dimensions) text += dimension ? formatted("[{}]", dimension) : "[]";
  return text;
}

std::string counted(size_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool can_pass(const SourceType& argument, const SourceType& parameter, bool to_runtime) {
  if (parameter.is_number()) return argument.is_number();
  if (argument.scalar != parameter.scalar || argument.is_array() != parameter.is_array()) return false;
  // The runtime's functions see any array as flat.
  return to_runtime ||
         std::ranges::equal(argument.dimensions | std::views::drop(1), parameter.dimensions | std::views::drop(1));
}

class ExpressionChecker {
 public:
  ExpressionChecker(const Scopes& scopes, Language language) : scopes_(scopes), language_(language) {}

  void check(Expression& expression) {
    expression.type = std::visit([&](auto& node) { return type_of(node, expression.span); }, expression.node);
    expression.constant = evaluate(expression);
  }

  /// An expression whose value is used.
  void check_operand(Expression& expression) {
    if (language_ == Language::sysy && std::holds_alternative<Assignment>(expression.node)) {
      fail(expression.span, "an assignment has no value in SysY", "to compare, write ==");
    }
    check(expression);
  }

  Scalar check_number(Expression& expression) {
    check_operand(expression);
    if (expression.type.is_number()) return expression.type.scalar;
    fail(expression.span, formatted("a number is needed here, but this is {}", spelling(expression.type)),
         expression.type.is_array() ? "choose an element with [...]" : "");
  }

  void check_integer(Expression& expression, std::string_view role) {
    if (check_number(expression) == Scalar::float_)
      fail(expression.span, formatted("{} must be an int, but this is float", role));
  }

 private:
  static SourceType type_of(Number number, Span) {
    return {std::holds_alternative<float>(number) ? Scalar::float_ : Scalar::int_};
  }
  static SourceType type_of(const std::string&, Span) { return {Scalar::string}; }
  static SourceType type_of(const Braces&, Span span) { fail(span, "a number is needed here, but this is a list"); }

  SourceType type_of(Access& access, Span span) {
    access.variable = &scopes_.variable(access.name);
    const SourceType& whole = access.variable->type;
    if (access.indices.size() > whole.dimensions.size()) {
      fail(span, formatted("'{}' is {}, but has {}", access.name.text, spelling(whole),
                           counted(access.indices.size(), "subscript")));
    }
    for (Expression* index : access.indices) {
      if (language_ == Language::sysy) {
        check_integer(*index, "a subscript");
      } else {
        check_number(*index);
      }
    }
    return {whole.scalar, {whole.dimensions.begin() + access.indices.size(), whole.dimensions.end()}};
  }

  SourceType type_of(Call& call, Span span) {
    const Routine& routine = *(call.routine = &scopes_.routine(call.name));
    const size_t count = routine.parameters.size();
    if (call.arguments.size() < count || (call.arguments.size() > count && !routine.is_variadic)) {
      fail(span, formatted("'{}' takes {}, but is given {}", call.name.text, counted(count, "argument"),
                           call.arguments.size()));
    }
    for (size_t i = 0; i < count; ++i) {
      Expression& argument = *call.arguments[i];
      check_operand(argument);
      if (can_pass(argument.type, routine.parameters[i]->type, !routine.body)) continue;
      fail(argument.span, formatted("argument {} of '{}' must be {}, but this is {}", i + 1, call.name.text,
                                    spelling(routine.parameters[i]->type), spelling(argument.type)));
    }
    for (size_t i = count; i < call.arguments.size(); ++i) check_number(*call.arguments[i]);
    return {routine.result};
  }

  SourceType type_of(const Unary& unary, Span) {
    const Scalar scalar = check_number(*unary.operand);
    return {unary.operation == Operator::not_ ? Scalar::int_ : scalar};
  }

  SourceType type_of(Chain& chain, Span span) {
    Scalar scalar = check_number(*chain.first);
    for (Chain::Step& step : chain.steps) {
      step.common = check_number(*step.operand) == Scalar::float_ ? Scalar::float_ : scalar;
      if (step.operation == Operator::remainder && step.common == Scalar::float_) {
        fail(span, "'%' needs ints, but is given a float");
      }
      scalar = is_comparison(step.operation) ? Scalar::int_ : step.common;
    }
    return {scalar};
  }

  SourceType type_of(const Logical& logical, Span) {
    for (Expression* operand : logical.operands) check_number(*operand);
    return {Scalar::int_};
  }

  SourceType type_of(const Assignment& assignment, Span) {
    Expression& target = *assignment.target;
    check(target);
    const Variable& variable = *std::get<Access>(target.node).variable;
    if (variable.is_const) fail(target.span, formatted("cannot assign to '{}', which is const", variable.name.text));
    if (target.type.is_array()) fail(target.span, "cannot assign to a whole array", "assign to each element");
    check_number(*assignment.value);
    return target.type;
  }

  const Scopes& scopes_;
  Language language_;
};

/// Places the items of an initialiser by C's rules for omitted braces.
class InitialiserChecker {
 public:
  InitialiserChecker(ExpressionChecker& expressions, Variable& variable, bool must_be_constant)
      : expressions_(expressions), variable_(variable), must_be_constant_(must_be_constant) {}

  /// Initialises the part at `start` that `depth` subscripts select.
  void place(Expression& initialiser, size_t depth, uint64_t start) {
    const SourceType& type = variable_.type;
    const auto* braces = std::get_if<Braces>(&initialiser.node);
    if (!braces) {
      if (depth < type.dimensions.size()) fail(initialiser.span, "an array's initialiser needs braces");
      return place_number(initialiser, start);
    }
    uint64_t offset = 0;
    for (Expression* item : braces->items) {
      if (offset == type.count(depth)) {
        const SourceType part = {type.scalar, {type.dimensions.begin() + depth, type.dimensions.end()}};
        fail(item->span, formatted("too many initial values for {}", spelling(part)));
      }
      // A list fills the largest part that starts here, and a number one scalar.
      size_t inner = std::holds_alternative<Braces>(item->node) ? depth + 1 : type.dimensions.size();
      while (offset % type.count(inner) != 0) ++inner;
      place(*item, std::min(inner, type.dimensions.size()), start + offset);
      offset += type.count(inner);
    }
  }

 private:
  void place_number(Expression& value, uint64_t position) {
    expressions_.check_number(value);
    if (must_be_constant_ && !value.constant) {
      fail(value.span, formatted("the initial value of '{}' must be a constant", variable_.name.text));
    }
    variable_.elements.push_back({position, &value});
  }

  ExpressionChecker& expressions_;
  Variable& variable_;
  bool must_be_constant_;
};

class Checker {
 public:
  explicit Checker(Program& program)
      : language_(program.language), scopes_(program), expressions_(scopes_, program.language) {}

  void run(Program& program) {
    for (auto& item : program.items) std::visit([&](auto& node) { check(node, {}); }, item);
    if (!scopes_.defines_routine("main")) diagnostics_.report(Error("the program has no function 'main'"));
    diagnostics_.throw_errors();
  }

 private:
  void attempt(const auto& step) {
    if (error_count_ >= limits::errors) return;
    try {
      step();
    } catch (const Error& error) {
      diagnostics_.report(error);
      ++error_count_;
    }
  }

  void check(Statement& statement) {
    std::visit([&](auto& node) { check(node, statement.span); }, statement.node);
  }

  void check(Routine* routine, Span) {
    attempt([&] { scopes_.declare(*routine); });
    attempt([&] {
      if (routine->name.text != "main" || (routine->parameters.empty() && routine->result != Scalar::float_)) return;
      fail(routine->name.span, "'main' takes no parameters, and returns int or void");
    });
    routine_ = routine;
    scopes_.open();
    for (Variable* parameter : routine->parameters) declare(*parameter);
    check(*routine->body);
    scopes_.close();
  }

  void check_type(Variable& variable) {
    SourceType& type = variable.type;
    type.dimensions.assign(variable.bounds.size(), 1);  // What later statements see, should a bound be wrong.
    if (type.scalar == Scalar::void_) {
      // Cminusf's grammar allows it, and the course's programs rely on that.
      type.scalar = Scalar::int_;
      if (language_ == Language::sysy)
        fail(variable.name.span, formatted("the variable '{}' cannot be void", variable.name.text));
    }
    for (size_t i = type.dimensions.size(); i-- > 0;) {
      type.dimensions[i] = variable.bounds[i] ? check_bound(*variable.bounds[i], type.count(i + 1)) : 0;
    }
  }

  uint64_t check_bound(Expression& bound, uint64_t inner_count) {
    expressions_.check_integer(bound, "an array's length");
    if (!bound.constant)
      fail(bound.span, "an array's length must be a constant", "only literals and 'const' names are");
    const int32_t length = std::get<int32_t>(*bound.constant);
    if (length <= 0) fail(bound.span, formatted("an array's length must be positive, but this is {}", length));
    if (inner_count > most_elements / length)
      fail(bound.span, formatted("an array has at most {} elements", most_elements));
    return length;
  }

  /// Whether all went well.
  bool declare(Variable& variable) {
    const size_t errors = error_count_;
    attempt([&] { check_type(variable); });
    attempt([&] { scopes_.declare(variable); });
    return error_count_ == errors;
  }

  void check(const Declaration& declaration, Span) {
    for (Variable* variable : declaration.variables) {
      // A constant has no value within its own initialiser.
      const bool is_const = std::exchange(variable->is_const, false);
      if (declare(*variable)) attempt([&] { check_initialiser(*variable, is_const); });
      variable->is_const = is_const;
    }
  }

  void check_initialiser(Variable& variable, bool is_const) {
    if (variable.initialiser) {
      InitialiserChecker(expressions_, variable, is_const || scopes_.is_global()).place(*variable.initialiser, 0, 0);
    } else if (is_const) {
      fail(variable.name.span, formatted("the constant '{}' needs an initial value", variable.name.text));
    }
  }

  void check(Expression* expression, Span) {
    attempt([&] { expressions_.check(*expression); });
  }

  void check(const Block& block, Span) {
    scopes_.open();
    for (Statement* statement : block.statements) check(*statement);
    scopes_.close();
  }

  void check(const If& choice, Span) {
    for (const If::Arm& arm : choice.reversed_arms | std::views::reverse) {
      attempt([&] { expressions_.check_number(*arm.condition); });
      check(*arm.body);
    }
    if (choice.otherwise) check(*choice.otherwise);
  }

  void check(const While& loop, Span) {
    attempt([&] { expressions_.check_number(*loop.condition); });
    ++loop_depth_;
    check(*loop.body);
    --loop_depth_;
  }

  void check(const Return& exit, Span span) {
    attempt([&] {
      const std::string_view name = routine_->name.text;
      if (routine_->result == Scalar::void_) {
        if (exit.value) fail(exit.value->span, formatted("'{}' is void, so it cannot return a value", name));
        return;
      }
      if (!exit.value) fail(span, formatted("'{}' must return {}", name, spelling({routine_->result})));
      expressions_.check_number(*exit.value);
    });
  }

  void check(Jump jump, Span span) {
    attempt([&] {
      if (loop_depth_ == 0)
        fail(span, formatted("'{}' is not inside a loop", jump == Jump::break_ ? "break" : "continue"));
    });
  }

  Language language_;
  Scopes scopes_;
  ExpressionChecker expressions_;
  Diagnostics diagnostics_;
  size_t error_count_ = 0;
  const Routine* routine_ = nullptr;
  unsigned loop_depth_ = 0;
};

}  // namespace

void check(Program& program) { Checker(program).run(program); }

}  // namespace lightir::frontend
