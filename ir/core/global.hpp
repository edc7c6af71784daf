#pragma once

#include <string>
#include <string_view>

#include "ir/core/constant.hpp"

namespace lightir {

enum class Linkage : uint8_t {
  external,
  internal,
  private_,
  weak,
  weak_odr,
  linkonce,
  linkonce_odr,
  common,
  extern_weak,
  available_externally,
  appending,
};

enum class Visibility : uint8_t { default_, hidden, protected_ };

enum class ThreadLocal : uint8_t { no, general_dynamic, local_dynamic, initial_exec, local_exec };

/// A function, variable or alias. As a value it is its address. Its Module owns it.
class GlobalValue : public Constant {
 public:
  ~GlobalValue() override;
  static void* operator new(size_t size) { return ::operator new(size); }
  static void operator delete(void* memory) { ::operator delete(memory); }

  Module* get_parent() const { return get_module(); }
  void set_parent(Module*) {}
  /// What it holds: for a function, its FunctionType.
  Type* value_type() const { return value_type_; }
  /// Whether its definition lies outside the module.
  bool is_declaration() const;
  bool has_local_linkage() const { return linkage == Linkage::internal || linkage == Linkage::private_; }
  /// Whether the linker may choose another definition that behaves differently.
  bool is_replaceable() const {
    return linkage == Linkage::weak || linkage == Linkage::linkonce || linkage == Linkage::common ||
           linkage == Linkage::extern_weak;
  }

  Linkage linkage = Linkage::external;
  Visibility visibility = Visibility::default_;
  ThreadLocal thread_local_mode = ThreadLocal::no;
  bool dso_local = false;
  bool unnamed_address = false;
  bool retained = false;   // By `llvm.used` or `llvm.compiler.used`.
  uint32_t alignment = 0;  // 0 where none is stated.
  Location location = no_location;
  std::string_view section;  // Kept by Module::keep_text, as is the next.
  std::string_view comdat;

  static bool classof(const Value* value) { return value->kind() >= Kind::function; }

 protected:
  GlobalValue(Kind kind, Type* value_type, std::string_view name);
  Type* value_type_;
};

class GlobalVariable : public GlobalValue, public ListNode<GlobalVariable> {
 public:
  /// A null initialiser declares a variable of another module.
  static GlobalVariable* create(const std::string& name, Module* module, Type* type, bool is_const, Constant* init);
  /// In no list yet.
  GlobalVariable(Type* type, std::string_view name) : GlobalValue(Kind::global_variable, type, name) {}

  Constant* get_init() const { return init_; }
  void set_init(Constant* init) { init_ = init; }
  bool is_const() const { return is_const_; }
  void set_const(bool is_const) { is_const_ = is_const; }
  /// Whether loads from it may be folded.
  bool has_fixed_contents() const { return is_const_ && init_ && !is_replaceable(); }
  void destroy() { init_ = nullptr; }

  static bool classof(const Value* value) { return value->kind() == Kind::global_variable; }

 private:
  Constant* init_ = nullptr;
  bool is_const_ = false;
};

class GlobalAlias : public GlobalValue, public ListNode<GlobalAlias> {
 public:
  /// In no list yet.
  GlobalAlias(Type* type, std::string_view name) : GlobalValue(Kind::global_alias, type, name) {}
  void destroy() { aliasee = nullptr; }

  Constant* aliasee = nullptr;
  bool is_ifunc = false;  // Then `aliasee` is the resolver.

  static bool classof(const Value* value) { return value->kind() == Kind::global_alias; }
};

inline GlobalValue* ConstantAddress::base() const { return static_cast<GlobalValue*>(get_operand(0)); }

}  // namespace lightir
