#include "ir/core/module.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <mutex>

#include "ir/core/interner.hpp"
#include "ir/support/format.hpp"

namespace lightir {

struct Module::Globals {
  std::recursive_mutex mutex;
  std::vector<GlobalValue*> owned;  // By id; null once deleted.
  absl::flat_hash_map<std::string_view, GlobalValue*> by_name;
  absl::flat_hash_map<std::pair<Intrinsic, FunctionType*>, Function*> intrinsics;
  absl::flat_hash_map<std::string_view, Function*> library;
  absl::flat_hash_map<const Function*, unsigned> private_constant_counts;
  std::vector<GlobalVariable*> private_constants;
  Function* orphanage = nullptr;
  bool closing = false;
};

namespace {

std::string mangled(Type* type) {
  if (type->is_vector_type()) return formatted("v{}{}", type->element_count(), mangled(type->scalar()));
  if (type->is_pointer_type()) return "p0";
  return formatted("{}{}", type->is_integer_type() ? 'i' : 'f', type->bits());
}

/// The name that LLVM gives an intrinsic at this type.
std::string intrinsic_name(Intrinsic intrinsic, const FunctionType* type) {
  const IntrinsicInfo& info = describe(intrinsic);
  std::string name = formatted("llvm.{}", info.name);
  bool own_type_named = false;
  const auto add = [&](char letter, Type* operand) {
    if (std::string_view("IFTosd").find(letter) != std::string_view::npos) {
      if (!std::exchange(own_type_named, true))
        name += "." + mangled(operand->is_struct_type() ? operand->element(0) : operand);
      if (letter == 's') name += "." + mangled(operand->element(1));
    } else if (std::string_view("ifpP").find(letter) != std::string_view::npos) {
      name += "." + mangled(operand);
    }
  };
  add(info.shape[0], type->get_return_type());
  for (size_t i = 2; i < info.shape.size() && info.shape[i] != '*'; ++i) add(info.shape[i], type->parameters()[i - 2]);
  return name;
}

}  // namespace

Module::Module(std::string name) : Module(std::move(name), Pointers::typed) {}

Module::Module(std::string name, Pointers pointers, DataLayout layout)
    : name_(std::move(name)),
      pointers_(pointers),
      layout_(layout),
      interner_(std::make_unique<Interner>()),
      globals_(std::make_unique<Globals>()) {
  interner_->allocate([&](Interner::Storage& storage) {
    void_ = storage.make_type<Type>(Type::VoidTyID, this);
    label_ = storage.make_type<Type>(Type::LabelTyID, this);
    metadata_ = storage.make_type<Type>(Type::MetadataTyID, this);
    ptr_ = storage.make_type<PointerType>(nullptr, this);
    for (unsigned i = 0; i < floats_.size(); ++i) {
      floats_[i] = storage.make_type<FloatType>(this, static_cast<Type::TypeID>(Type::FloatTyID + i));
    }
  });
  int1_ = IntegerType::get(1, this);
  for (unsigned i = 0; i < integers_.size(); ++i) integers_[i] = IntegerType::get(8 << i, this);
}

Module::~Module() {
  globals_->closing = true;
  for (GlobalValue* global : globals_->owned) delete global;
}

IntegerType* Module::get_int_type(unsigned bits) {
  if (bits == 1) return int1_;
  return bits >= 8 && bits <= 64 && is_power_of_two(bits) ? integers_[floor_log2(bits) - 3]
                                                          : IntegerType::get(bits, this);
}

PointerType* Module::get_pointer_type(Type* pointee) { return has_typed_pointers() ? PointerType::get(pointee) : ptr_; }

void Module::add_function(Function* function) {
  if (!functions_.contains(function)) functions_.push_back(function);
}

void Module::add_global_variable(GlobalVariable* variable) {
  if (!variables_.contains(variable)) variables_.push_back(variable);
}

uint32_t Module::global_count() const {
  std::lock_guard lock(globals_->mutex);
  return globals_->owned.size();
}

void Module::adopt(GlobalValue* global, std::string_view name) {
  std::lock_guard lock(globals_->mutex);
  global->id_ = globals_->owned.size();
  globals_->owned.push_back(global);
  if (name.empty()) return;
  name = keep_text(name);
  global->adopt_name(name.data());
  globals_->by_name.try_emplace(name, global);
}

void Module::disown(GlobalValue* global) {
  if (globals_->closing) return;
  globals_->owned[global->id()] = nullptr;
  const auto found = globals_->by_name.find(global->name());
  if (found != globals_->by_name.end() && found->second == global) globals_->by_name.erase(found);
}

GlobalValue* Module::find_global(std::string_view name) const {
  std::lock_guard lock(globals_->mutex);
  const auto found = globals_->by_name.find(name);
  if (found == globals_->by_name.end()) return nullptr;
  GlobalValue* global = found->second;
  const bool listed = global->is<Function>()         ? functions_.contains(global->as<Function>())
                      : global->is<GlobalVariable>() ? variables_.contains(global->as<GlobalVariable>())
                                                     : aliases_.contains(global->as<GlobalAlias>());
  return listed ? global : nullptr;
}

Function* Module::get_intrinsic(Intrinsic intrinsic, FunctionType* type) {
  std::lock_guard lock(globals_->mutex);
  Function*& function = globals_->intrinsics[{intrinsic, type}];
  if (function) return function;
  const std::string name = intrinsic_name(intrinsic, type);
  GlobalValue* declared = find_global(name);
  const bool usable = declared && declared->is<Function>() && declared->value_type() == type;
  return function = usable ? declared->as<Function>() : new Function(type->plain_signature(), name);
}

GlobalValue* Module::get_library_function(std::string_view name, FunctionType* type) {
  std::lock_guard lock(globals_->mutex);
  if (GlobalValue* own = find_global(name); own && !own->has_local_linkage()) return own;
  if (const auto found = globals_->library.find(name); found != globals_->library.end()) return found->second;
  auto* function = new Function(type->plain_signature(), name);
  return globals_->library[function->name()] = function;
}

bool Module::defines(std::string_view name) const {
  const GlobalValue* global = find_global(name);
  return global && !global->has_local_linkage() && !global->is_declaration();
}

GlobalVariable* Module::add_private_constant(Function& owner, Constant* contents) {
  std::lock_guard lock(globals_->mutex);
  std::string name = formatted("table.{}.{}", owner.id(), globals_->private_constant_counts[&owner]++);
  while (globals_->by_name.contains(name)) name += '_';
  auto* variable = new GlobalVariable(contents->get_type(), name);
  variable->set_init(contents);
  variable->set_const(true);
  variable->linkage = Linkage::private_;
  variable->unnamed_address = variable->dso_local = true;
  return globals_->private_constants.emplace_back(variable);
}

void Module::adopt_private_constants() {
  std::ranges::sort(globals_->private_constants, {}, &Value::name);
  for (GlobalVariable* variable : std::exchange(globals_->private_constants, {})) variables_.push_back(variable);
}

std::string_view Module::keep_text(std::string_view text) {
  return {interner_->allocate([&](Interner::Storage& storage) { return storage.arena.copy_text(text); }), text.size()};
}

void* Module::allocate(size_t size) {
  return interner_->allocate([&](Interner::Storage& storage) { return storage.arena.allocate(size); });
}

Function& Module::orphanage() {
  if (!globals_->orphanage) globals_->orphanage = new Function(FunctionType::get(void_, {})->plain_signature(), "");
  return *globals_->orphanage;
}

}  // namespace lightir
