#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.hpp"

namespace lightir::x86 {

/// What each global is called in the output, and how position-independent code reaches it.
class Symbols {
 public:
  enum class Reach : uint8_t {
    direct,  // Relative to rip.
    got,     // It may lie in another shared object.
    far,     // It lies in a large section, so its address is loaded from the constant pool.
  };

  Symbols(const Module& module, bool executable);

  /// Its name in the symbol table. Local names that an assembler or a library call would trip over are changed.
  std::string_view name(const GlobalValue& global) const {
    return global.id() < names_.size() && !names_[global.id()].empty() ? names_[global.id()] : global.name();
  }
  Reach reach(const GlobalValue& global) const;
  /// Whether code reaches it directly although a shared library would let it be replaced. The linker allows
  /// that only through a local label.
  bool needs_local_label(const GlobalValue& global) const {
    return !executable_ && global.dso_local && !global.has_local_linkage() &&
           global.visibility == Visibility::default_ && reach(global) == Reach::direct;
  }
  bool is_large(const GlobalValue& global) const { return global.id() < large_.size() && large_[global.id()]; }
  /// Whether a thread-local variable is surely in the block that each thread starts with.
  bool has_static_thread_offset(const GlobalValue& global) const {
    return executable_ || global.thread_local_mode >= ThreadLocal::initial_exec;
  }
  bool has_thread_locals() const { return has_thread_locals_; }
  /// `.L`, or more where that is needed to start no name of the module. The generated labels go on with a digit.
  const std::string& label_prefix() const { return label_prefix_; }

 private:
  void choose_name(const GlobalValue& global, unsigned position);

  std::vector<std::string> names_;  // Empty where the global's own name serves.
  std::vector<bool> large_;
  std::string label_prefix_ = ".L";
  bool executable_;
  bool has_thread_locals_ = false;
};

/// Whether GNU as takes the name without quotes.
bool is_plain_symbol(std::string_view name);

template <typename Visit>
void for_each_global(const Module& module, Visit visit) {
  for (const Function& function : module.get_functions()) visit(function);
  for (const GlobalVariable& variable : module.get_global_variable()) visit(variable);
  for (const GlobalAlias& alias : module.get_aliases()) visit(alias);
}

}  // namespace lightir::x86
