#pragma once

#include <cstddef>
#include <vector>

#include "codegen/machine/symbols.hpp"
#include "codegen/regalloc/intervals.hpp"

namespace lightir::x86 {

/// A variable takes a register, or with `no_register` gives up the one that it has.
struct RegisterChange {
  Position position;
  Register variable;
  Register reg;
};

/// Watches each function go through the code generator, which should then have one thread.
class CodegenObserver {
 public:
  virtual ~CodegenObserver() = default;
  /// The IR as the selector will see it. Its debug positions may be changed.
  virtual void prepared(Function& function) = 0;
  virtual void selected(const MachineFunction& machine) = 0;
  /// The changes come in the order of their positions.
  virtual void allocated(const Intervals& intervals, const std::vector<RegisterChange>& changes) = 0;
  virtual void finished(const MachineFunction& machine, const Symbols& symbols) = 0;
};

}  // namespace lightir::x86
