#pragma once

#include <absl/container/flat_hash_map.h>

#include "ir/core/module.hpp"
#include "tools/frontend/syntax.hpp"

namespace lightir::frontend {

/// The module's side of a checked program: its types, constants, variables and functions, but no bodies.
class Globals {
 public:
  explicit Globals(Module& module) : module_(module) {}

  Module& module() const { return module_; }
  Type* type_of(Scalar scalar) const;
  /// The type of the part that `depth` subscripts select.
  Type* type_of(const SourceType& type, size_t depth = 0) const;
  Constant* constant(Number number) const;

  /// A variable with static storage: a global, or a local `const` array.
  GlobalVariable* define(const Variable& variable);
  /// Declared at its first use.
  Function* function_of(const Routine& routine);
  Function* library_function(const std::string& name, FunctionType* type);
  /// Call this last.
  void initialise_sparse_arrays();

 private:
  struct SparseArray {
    const Variable* variable;
    GlobalVariable* global;
  };
  std::string symbol_for(std::string_view name) const;
  Constant* dense_contents(const Variable& variable) const;

  Module& module_;
  absl::flat_hash_map<const Routine*, Function*> functions_;
  std::vector<SparseArray> sparse_arrays_;
};

/// Whether the initialiser's element is a constant with no bit set, which memory that was cleared holds already.
bool is_zero(const Variable& variable, const Variable::Element& element);

}  // namespace lightir::frontend
