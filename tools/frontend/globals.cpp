#include "tools/frontend/globals.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/core/ir_builder.hpp"
#include "ir/support/format.hpp"
#include "tools/frontend/constants.hpp"
#include "tools/frontend/scopes.hpp"

namespace lightir::frontend {

namespace {

uint32_t bits_of(const Variable& variable, const Variable::Element& element) {
  return std::visit([](auto value) { return std::bit_cast<uint32_t>(value); },
                    convert(*element.value->constant, variable.type.scalar));
}

}  // namespace

bool is_zero(const Variable& variable, const Variable::Element& element) {
  return element.value->constant && bits_of(variable, element) == 0;
}

Type* Globals::type_of(Scalar scalar) const {
  switch (scalar) {
    case Scalar::int_: return module_.get_int32_type();
    case Scalar::float_: return module_.get_float_type();
    case Scalar::string: return module_.get_pointer_type(module_.get_int8_type());
    default: return module_.get_void_type();
  }
}

Type* Globals::type_of(const SourceType& type, size_t depth) const {
  if (depth == type.dimensions.size()) return type_of(type.scalar);
  Type* element = type_of(type, depth + 1);
  if (type.dimensions[depth] == 0) return module_.get_pointer_type(element);
  return ArrayType::get(element, type.dimensions[depth]);
}

Constant* Globals::constant(Number number) const {
  if (const auto* real = std::get_if<float>(&number)) return ConstantFP::get(*real, &module_);
  return ConstantInt::get(std::get<int32_t>(number), &module_);
}

/// The program's own names keep clear of each other, and of those that its code may call.
std::string Globals::symbol_for(std::string_view name) const {
  const bool reserved =
      is_runtime_name(name) || name == "main" || name == "memset" || name == "memcpy" || name == "memmove";
  return reserved || module_.find_global(name) ? formatted("{}.{}", name, module_.global_count()) : std::string(name);
}

Constant* Globals::dense_contents(const Variable& variable) const {
  std::string bytes(variable.type.count() * sizeof(uint32_t), '\0');
  for (const Variable::Element& element : variable.elements) {
    const uint32_t bits = bits_of(variable, element);
    std::memcpy(&bytes[element.position * sizeof bits], &bits, sizeof bits);
  }
  return Constant::from_bytes(type_of(variable.type), bytes);
}

GlobalVariable* Globals::define(const Variable& variable) {
  const uint64_t non_zero =
      std::ranges::count_if(variable.elements, [&](auto& item) { return !is_zero(variable, item); });
  // A large array of mostly zeros takes no room in the file: it starts as zeros, and the rest is stored at start-up.
  const bool sparse = non_zero > 0 && variable.type.count() > 4096 + 16 * non_zero;
  Type* type = type_of(variable.type);
  Constant* contents = non_zero == 0 || sparse ? Constant::zero(type) : dense_contents(variable);
  auto* global =
      GlobalVariable::create(symbol_for(variable.name.text), &module_, type, variable.is_const && !sparse, contents);
  global->linkage = Linkage::internal;
  global->location = variable.name.span.begin;
  if (sparse) sparse_arrays_.push_back({&variable, global});
  return global;
}

Function* Globals::function_of(const Routine& routine) {
  Function*& function = functions_[&routine];
  if (function) return function;
  std::vector<Type*> parameters;
  for (const Variable* parameter : routine.parameters) parameters.push_back(type_of(parameter->type));
  const bool is_main = routine.name.text == "main";
  auto* type = FunctionType::get(type_of(is_main ? Scalar::int_ : routine.result), parameters, routine.is_variadic);
  if (!routine.body) return function = library_function(std::string(routine.name.text), type);
  function = Function::create(type, is_main ? "main" : symbol_for(routine.name.text), &module_);
  function->location = routine.name.span.begin;
  if (!is_main) function->linkage = Linkage::internal;
  return function;
}

Function* Globals::library_function(const std::string& name, FunctionType* type) {
  GlobalValue* declared = module_.find_global(name);
  return declared ? declared->as<Function>() : Function::create(type, name, &module_);
}

void Globals::initialise_sparse_arrays() {
  if (sparse_arrays_.empty()) return;
  // The program may call its `main` again, so the stores go in a new one.
  auto* own_main = module_.find_global("main")->as<Function>();
  own_main->adopt_name("main.body");
  own_main->linkage = Linkage::internal;
  IRBuilder builder(BasicBlock::create(*Function::create(own_main->get_function_type(), "main", &module_)), &module_);
  for (const auto& [variable, global] : sparse_arrays_) {
    Value* first = builder.create_bitcast(global, module_.get_pointer_type(type_of(variable->type.scalar)));
    for (const Variable::Element& element : variable->elements) {
      if (is_zero(*variable, element)) continue;
      builder.create_store(constant(convert(*element.value->constant, variable->type.scalar)),
                           builder.create_gep(first, {ConstantInt::get(module_.get_int64_type(), element.position)}));
    }
  }
  builder.create_ret(builder.create_call(own_main, {}));
}

}  // namespace lightir::frontend
