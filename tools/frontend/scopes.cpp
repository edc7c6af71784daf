#include "tools/frontend/scopes.hpp"

#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/text/diagnostics.hpp"

namespace lightir::frontend {

namespace {

struct RuntimeFunction {
  Language language;
  Scalar result;
  std::string_view name;
  std::string_view parameters;  // i: int, f: float, I and F: arrays of them, s: a format and its arguments.
};

constexpr RuntimeFunction runtime_functions[] = {
    {Language::cminusf, Scalar::int_, "input", ""},         {Language::cminusf, Scalar::void_, "output", "i"},
    {Language::cminusf, Scalar::void_, "outputFloat", "f"}, {Language::cminusf, Scalar::void_, "neg_idx_except", ""},
    {Language::sysy, Scalar::int_, "getint", ""},           {Language::sysy, Scalar::int_, "getch", ""},
    {Language::sysy, Scalar::float_, "getfloat", ""},       {Language::sysy, Scalar::int_, "getarray", "I"},
    {Language::sysy, Scalar::int_, "getfarray", "F"},       {Language::sysy, Scalar::void_, "putint", "i"},
    {Language::sysy, Scalar::void_, "putch", "i"},          {Language::sysy, Scalar::void_, "putfloat", "f"},
    {Language::sysy, Scalar::void_, "putarray", "iI"},      {Language::sysy, Scalar::void_, "putfarray", "iF"},
    {Language::sysy, Scalar::void_, "putf", "s"},           {Language::sysy, Scalar::void_, "_sysy_starttime", "i"},
    {Language::sysy, Scalar::void_, "_sysy_stoptime", "i"},
};

SourceType parameter_type(char letter) {
  if (letter == 's') return {Scalar::string};
  const Scalar scalar = letter == 'i' || letter == 'I' ? Scalar::int_ : Scalar::float_;
  return {scalar, std::vector<uint64_t>(letter == 'I' || letter == 'F')};
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& names) {
  Suggestion suggestion(word);
  for (const std::string_view name : names) suggestion.consider(name);
  return suggestion.help();
}

[[noreturn]] void fail_as_taken(Name name) {
  fail(name.span, formatted("'{}' is already declared in this scope", name.text));
}

}  // namespace

bool is_runtime_name(std::string_view name) {
  return std::ranges::find(runtime_functions, name, &RuntimeFunction::name) != std::end(runtime_functions);
}

Scopes::Scopes(Program& program) {
  for (const RuntimeFunction& function : runtime_functions) {
    if (function.language != program.language) continue;
    Routine& routine = program.routines.emplace_back(Routine{{function.name}, function.result});
    routine.is_variadic = function.parameters == "s";
    for (const char letter : function.parameters) {
      routine.parameters.push_back(&program.variables.emplace_back(Variable{.type = parameter_type(letter)}));
    }
    declare(routine);
  }
}

void Scopes::close() {
  for (; declared_.size() > starts_.back(); declared_.pop_back()) variables_[declared_.back()].pop_back();
  starts_.pop_back();
}

const Scopes::Binding* Scopes::innermost(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() || found->second.empty() ? nullptr : &found->second.back();
}

bool Scopes::defines_routine(std::string_view name) const {
  const auto found = routines_.find(name);
  return found != routines_.end() && found->second->body;
}

void Scopes::declare(const Variable& variable) {
  const std::string_view name = variable.name.text;
  const Binding* other = innermost(name);
  if ((other && other->depth == starts_.size()) || (is_global() && defines_routine(name))) fail_as_taken(variable.name);
  variables_[name].push_back({&variable, starts_.size()});
  declared_.push_back(name);
}

void Scopes::declare(const Routine& routine) {
  if (innermost(routine.name.text) || defines_routine(routine.name.text)) fail_as_taken(routine.name);
  routines_[routine.name.text] = &routine;
  routine_names_.push_back(routine.name.text);
}

const Variable& Scopes::variable(Name name) const {
  if (const Binding* binding = innermost(name.text)) return *binding->variable;
  if (routines_.contains(name.text)) {
    fail(name.span, formatted("'{}' is a function, not a variable", name.text),
         formatted("call it: {}(...)", name.text));
  }
  fail(name.span, formatted("'{}' is not declared", name.text), suggest(name.text, declared_));
}

const Routine& Scopes::routine(Name name) const {
  if (const auto found = routines_.find(name.text); found != routines_.end()) return *found->second;
  if (innermost(name.text)) fail(name.span, formatted("'{}' is a variable, not a function", name.text));
  const std::string help = suggest(name.text, routine_names_);
  fail(name.span, formatted("the function '{}' is not declared", name.text),
       help.empty() ? "a function must be defined before its use" : help);
}

}  // namespace lightir::frontend
