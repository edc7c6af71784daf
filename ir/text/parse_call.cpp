#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/text/body_parser.hpp"
#include "ir/text/target.hpp"

namespace lightir::text {

namespace {

bool is_ignored(Intrinsic intrinsic) {
  return intrinsic != Intrinsic::none && describe(intrinsic).effects == IntrinsicInfo::ignored;
}

}  // namespace

void BodyParser::refuse_foreign_va_list(Location location) const {
  if (scope_.target.has_foreign_va_list) throw scope_.target.dependence("va_list", location);
}

Value* BodyParser::read_call() {
  skip_calling_convention();
  const ValueAttributes result = read_value_attributes();
  skip_address_space();
  const Location type_start = location();
  if (peek() == '@') fail_expected("a type", "a call names the type of its result first, as in: call i32 @f()");
  Type* type = read_type();
  if (!type->is_function_type() && !type->is_void_type()) check_sized(type, type_start);

  // As in LLVM, an intrinsic needs no declaration. Its type is known only after the arguments.
  Value* callee = nullptr;
  Intrinsic intrinsic = Intrinsic::none;
  Name name{.location = location()};
  if (peek() == '@') {
    name = read_name();
    if (name.text.starts_with("llvm.") && !scope_.globals.find(name)) intrinsic = find_intrinsic(name.text);
    if (intrinsic == Intrinsic::none || intrinsic == Intrinsic::unknown) callee = find_global(name);
  } else {
    callee = at("asm") ? read_inline_assembly() : read_value(module_.get_ptr_type());
  }
  auto* function = callee ? callee->try_as<Function>() : nullptr;
  if (function) intrinsic = function->intrinsic();
  if (intrinsic == Intrinsic::va_start) refuse_foreign_va_list(name.location);

  FunctionAttributes attributes;
  if (peek() != '(') fail_expected("'('");
  is_ignored(intrinsic) ? skip_group() : read_arguments(name);
  read_function_attributes(attributes);
  if (is_ignored(intrinsic)) {
    if (peek() == '[') skip_group();
    return nullptr;
  }
  if (peek() == '[') refuse("an operand bundle");
  const bool annotates = intrinsic == Intrinsic::unknown &&
                         (name.text.starts_with("llvm.ptr.annotation") || name.text.starts_with("llvm.annotation"));
  if (annotates && operands_.size() > 1 && operands_[1]->get_type() == type && type->is_plain_scalar())
    return pass_through(operands_[1]);

  auto* function_type =
      type->is_function_type() ? static_cast<FunctionType*>(type) : infer_function_type(type, function);
  if (!callee) {
    if (!fits_shape(intrinsic, function_type)) {
      throw Error(formatted("'{}' cannot have the type {}", name.spelled('@'), function_type->print()), name.location);
    }
    callee = function = module_.get_intrinsic(intrinsic, function_type);
  }
  if (Type* returned = function_type->get_return_type(); !returned->is_void_type()) check_sized(returned, type_start);
  operands_[0] = callee;
  auto* call = emit(Op::call, function_type->get_return_type(), operands_)->as<CallInst>();
  call->set_signature(call_signature(function_type, result.passing, function));
  call->set_own_attributes(attributes.flags | result.as_result());
  return call;
}

Value* BodyParser::read_inline_assembly() {
  const Location start = location();
  expect("asm");
  const bool side_effects = accept("sideeffect");
  accept("alignstack");
  const bool intel_syntax = accept("inteldialect");
  if (at("unwind")) refuse("inline assembly that unwinds");
  const std::string_view code = read_string();
  expect(',');
  if (scope_.target.has_foreign_assembly && !code.empty()) throw scope_.target.dependence("assembly language", start);
  return InlineAssembly::create(&module_, code, read_string(), side_effects, intel_syntax);
}

// Leaves room for the callee in `operands_`.
void BodyParser::read_arguments(const Name& callee) {
  operands_.assign(1, nullptr);
  passings_.clear();
  expect('(');
  read_list(')', [&] {
    if (at("metadata")) {
      const bool is_strict = callee.text.starts_with("llvm.experimental.constrained");
      throw Error(formatted("{} is not supported", callee.text.empty() ? "a metadata argument" : callee.spelled('@')),
                  callee.location, is_strict ? "compile without -frounding-math, -ftrapping-math and FENV_ACCESS" : "");
    }
    if (at("...")) refuse("forwarding variadic arguments");
    Type* type = read_sized_type();
    if (const Passing passing = read_value_attributes().passing; !(passing == Passing{})) {
      passings_.resize(operands_.size());
      passings_.back() = passing;
    }
    operands_.push_back(read_value(type));
  });
}

// People leave out the type of a variadic callee, and mean that it be called as it is declared.
FunctionType* BodyParser::infer_function_type(Type* result, const Function* callee) const {
  TypeList types;
  for (size_t i = 1; i < operands_.size(); ++i) types.push_back(operands_[i]->get_type());
  if (callee && callee->get_return_type() == result) {
    FunctionType* declared = callee->get_function_type();
    const ArrayView<Type*> parameters = declared->parameters();
    const bool fits = declared->is_variadic() ? types.size() >= parameters.size() : types.size() == parameters.size();
    if (fits && std::equal(parameters.begin(), parameters.end(), types.begin())) return declared;
  }
  return FunctionType::get(result, types);
}

// What a direct call does not say of how its values travel, its callee does.
const Signature* BodyParser::call_signature(FunctionType* type, Passing result, const Function* callee) {
  if (callee && callee->get_function_type() == type) {
    const Signature* declared = callee->signature();
    if (passings_.empty() && result == Passing{}) return declared;
    if (result == Passing{}) result = declared->result;
    passings_.resize(std::max(passings_.size(), declared->arguments.size()));
    for (size_t i = 0; i < declared->arguments.size(); ++i) {
      if (passings_[i].flags == 0) passings_[i] = declared->arguments[i];
      if (passings_[i].alignment == 0) passings_[i].alignment = declared->arguments[i].alignment;
    }
  }
  return Signature::get(type, result, passings_);
}

}  // namespace lightir::text
