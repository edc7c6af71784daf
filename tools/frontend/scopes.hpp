#pragma once

#include <absl/container/flat_hash_map.h>

#include "tools/frontend/syntax.hpp"

namespace lightir::frontend {

/// What names mean at the current place. Functions have a table of their own, which locals do not hide. It starts with
/// the runtime's, and the program may define those names again.
class Scopes {
 public:
  explicit Scopes(Program& program);

  void open() { starts_.push_back(declared_.size()); }
  void close();
  bool is_global() const { return starts_.empty(); }

  // These throw an Error for a name that is taken, or unknown.
  void declare(const Variable& variable);
  void declare(const Routine& routine);
  const Variable& variable(Name name) const;
  const Routine& routine(Name name) const;
  bool defines_routine(std::string_view name) const;

 private:
  struct Binding {
    const Variable* variable;
    size_t depth;
  };
  const Binding* innermost(std::string_view name) const;

  absl::flat_hash_map<std::string_view, std::vector<Binding>> variables_;
  std::vector<std::string_view> declared_;  // The visible variables, outermost first.
  std::vector<size_t> starts_;              // Of each open scope in `declared_`.
  absl::flat_hash_map<std::string_view, const Routine*> routines_;
  std::vector<std::string_view> routine_names_;
};

/// Whether the runtime has a function of this name, in either language.
bool is_runtime_name(std::string_view name);

}  // namespace lightir::frontend
