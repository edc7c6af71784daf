#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/verify/instruction_rules.hpp"
#include "ir/verify/limits.hpp"

namespace lightir {

namespace {

[[noreturn]] void fail(const GlobalValue& global, const std::string& predicate, const std::string& help = {}) {
  throw Error(formatted("'{}' {}", name_in_message(global), predicate), global.location, help);
}

void check_linkage(const GlobalValue& global) {
  if (global.is_declaration() && global.linkage != Linkage::available_externally) {
    if (global.linkage != Linkage::external && global.linkage != Linkage::extern_weak) {
      fail(global, "is only declared, so it must be external");
    }
    if (global.name().empty()) fail(global, "is only declared, so it needs a name");
  } else if (global.linkage == Linkage::extern_weak) {
    fail(global, "is defined here, so it cannot be extern_weak");
  }
  const bool is_list = global.name() == "llvm.global_ctors" || global.name() == "llvm.global_dtors";
  if (is_list != (global.linkage == Linkage::appending)) {
    fail(global, is_list ? "must have appending linkage" : "has appending linkage, which is not supported");
  }
  if (!global.is<GlobalVariable>() && (is_list || global.linkage == Linkage::common))
    fail(global, "must be a variable to have this linkage");
}

bool is_list_of_functions(const GlobalVariable& variable) {
  const Type* type = variable.value_type();
  if (!type->is_array_type() || !type->element()->is_struct_type() || type->element()->element_count() < 2)
    return false;
  if (!type->element()->element(0)->is_int32_type() || !type->element()->element(1)->is_pointer_type()) return false;
  return std::ranges::all_of(variable.get_init()->get_operands(),
                             [](const Value* entry) { return entry->as<Constant>()->element(0)->is<ConstantInt>(); });
}

void check_variable(const GlobalVariable& variable) {
  check_linkage(variable);
  const Constant* contents = variable.get_init();
  if (!contents) return;
  const Type* type = variable.value_type();
  if (!type->is_sized()) fail(variable, formatted("has the type {}, which has no size", type->print()));
  if (type->size() > limits::object_bytes)
    fail(variable, formatted("is larger than the limit of {} GiB", limits::object_bytes >> 30));
  if (!same_type(contents->get_type(), type)) {
    fail(variable, formatted("is {}, but its initialiser is {}", type->print(), contents->get_type()->print()));
  }
  if (variable.linkage == Linkage::common && !contents->is_zero())
    fail(variable, "is common, so it must start as zero");
  if (variable.linkage == Linkage::appending && !is_list_of_functions(variable))
    fail(variable, "must be an array of { i32, ptr, ptr }");
}

void check_function(const Function& function) {
  check_linkage(function);
  for (const Argument& argument : function.get_args()) {
    if (argument.passing().has(Passing::by_value) && !argument.get_type()->is_pointer_type()) {
      fail(function, "has a byval parameter that is no pointer");
    }
  }
  if (function.intrinsic() == Intrinsic::none) return;
  if (!function.is_declaration()) fail(function, "cannot be defined, as names that start with 'llvm.' are reserved");
  if (!fits_shape(function.intrinsic(), function.get_function_type())) {
    fail(function, formatted("cannot have the type {}", function.value_type()->print()),
         "see its entry in LLVM's Language Reference");
  }
}

void check_alias(const GlobalAlias& alias) {
  check_linkage(alias);
  const Constant* target = &alias;
  for (unsigned steps = 0; target && (target->is<GlobalAlias>() || target->is<ConstantAddress>()); ++steps) {
    if (steps > limits::nesting) fail(alias, "leads through too many aliases, or back to itself");
    target = target->is<GlobalAlias>() ? target->as<GlobalAlias>()->aliasee : target->as<ConstantAddress>()->base();
  }
  if (!target || !target->is<GlobalValue>() || target->as<GlobalValue>()->is_declaration()) {
    fail(alias, "must stand for something that this module defines");
  }
}

}  // namespace

void verify_globals(const Module& module) {
  Diagnostics diagnostics;
  const auto check_all = [&](const auto& globals, auto check) {
    for (const auto& global : globals) {
      if (!diagnostics.attempt([&] { check(global); }) && diagnostics.is_full()) return;
    }
  };
  check_all(module.get_global_variable(), check_variable);
  check_all(module.get_functions(), check_function);
  check_all(module.get_aliases(), check_alias);
  diagnostics.throw_errors();
}

}  // namespace lightir
