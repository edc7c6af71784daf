#include "ir/core/global.hpp"

#include "ir/core/module.hpp"

namespace lightir {

GlobalValue::GlobalValue(Kind kind, Type* value_type, std::string_view name)
    : Constant(kind, PointerType::get(value_type)), value_type_(value_type) {
  get_module()->adopt(this, name);
}

GlobalValue::~GlobalValue() { get_module()->disown(this); }

bool GlobalValue::is_declaration() const {
  if (linkage == Linkage::available_externally) return true;
  if (const auto* function = try_as<Function>()) return function->is_declaration();
  return is<GlobalVariable>() && !as<GlobalVariable>()->get_init();
}

GlobalVariable* GlobalVariable::create(const std::string& name, Module* module, Type* type, bool is_const,
                                       Constant* init) {
  auto* variable = new GlobalVariable(type, name);
  variable->is_const_ = is_const;
  // The course's 2020 edition gives an i32 zero for a whole array.
  variable->init_ = init && init->is<ConstantZero>() ? ConstantZero::get(type) : init;
  module->add_global_variable(variable);
  return variable;
}

}  // namespace lightir
