#pragma once

#include <cstdint>
#include <vector>

#include "ir/analysis/value_facts.hpp"

namespace lightir {

/// Memory that a function may touch, besides its own frame.
struct Reach {
  uint64_t globals = 0;    // The bits of the global variables that it names. Several may share one.
  bool arguments = false;  // What its pointer arguments point to.
  bool escaped = false;    // Anything whose address has been captured.
  bool outside = false;    // State that the module cannot name, such as a stream's.

  static Reach everything() { return {~uint64_t{0}, true, true, true}; }
  bool is_empty() const { return *this == Reach{}; }
  bool operator==(const Reach&) const = default;
  Reach& operator|=(const Reach& other) {
    return *this = {globals | other.globals, arguments || other.arguments, escaped || other.escaped,
                    outside || other.outside};
  }
};

struct Effects {
  Reach reads, writes;

  static Effects unknown() { return {Reach::everything(), Reach::everything()}; }
  bool operator==(const Effects&) const = default;
};

/// The functions of the C library that some rule rewrites.
enum class Library : uint8_t { none, memcpy, memmove, memset, memcmp, strlen, strcpy, strcmp, abs, fabs, sqrt };

/// What the interprocedural passes have found, for the function passes to read. A new global has no facts.
class ModuleFacts {
 public:
  struct Variable {
    uint64_t bit = ~uint64_t{0};  // In Reach::globals.
    bool captured = true;         // Its address may be in memory, or known outside the module.
    bool passed = true;           // Its address may be an argument.
    bool read = true;
  };

  /// Makes room for all the globals there are, after which threads may set the facts of different ones.
  void grow(const Module& module) {
    effects_.resize(module.global_count(), Effects::unknown());
    variables_.resize(module.global_count());
    library_.resize(module.global_count());
    results_.resize(module.global_count(), IntegerRange::full(64));
  }
  void set_effects(const Function& function, const Effects& effects) { effects_[function.id()] = effects; }
  void set_variable(const GlobalVariable& global, Variable facts) { variables_[global.id()] = facts; }
  void set_result_range(const Function& function, IntegerRange range) { results_[function.id()] = range; }
  void set_library(const Function& function, Library which) { library_[function.id()] = which; }

  /// Of a function that returns an integer. It may be wider than the type.
  IntegerRange result_range(const Function& function) const {
    return function.id() < results_.size() ? results_[function.id()] : IntegerRange::full(64);
  }
  Library library(const Function& function) const {
    return function.id() < library_.size() ? library_[function.id()] : Library::none;
  }
  Variable variable(const GlobalVariable& global) const {
    return global.id() < variables_.size() ? variables_[global.id()] : Variable{};
  }
  Effects effects(const Function& function) const {
    return function.id() < effects_.size() ? effects_[function.id()] : Effects::unknown();
  }
  /// The callee's, narrowed by the call's attributes.
  Effects effects(const CallInst& call) const;

  /// The bits of the variables that are captured, and of those that are captured or passed.
  uint64_t captured_globals = ~uint64_t{0};
  uint64_t exposed_globals = ~uint64_t{0};
  bool calls_square_root = false;

 private:
  std::vector<Effects> effects_;
  std::vector<Variable> variables_;
  std::vector<Library> library_;
  std::vector<IntegerRange> results_;
};

}  // namespace lightir
