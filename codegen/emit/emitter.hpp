#pragma once

#include <memory>
#include <string>
#include <vector>

#include "codegen/compile.hpp"
#include "codegen/machine/machine_function.hpp"
#include "codegen/machine/symbols.hpp"

namespace lightir::x86 {

/// Turns finished functions, and then the module's data, into an output file.
class Emitter {
 public:
  virtual ~Emitter() = default;
  /// Called from any thread, once for each `index`, which is the function's place in the output.
  virtual void add_function(size_t index, const MachineFunction& machine, unsigned worker) = 0;
  /// The file, in pieces.
  virtual std::vector<std::string> finish() = 0;
};

struct EmitContext {
  const Module& module;
  const Symbols& symbols;
  const CodegenOptions& options;
  const Scheduler& scheduler;
  size_t function_count;
};

std::unique_ptr<Emitter> make_assembly_emitter(const EmitContext& context);
/// In codegen/encode.
std::unique_ptr<Emitter> make_object_emitter(const EmitContext& context);

/// Whether only GNU as can make an object of the module: it has inline assembly among the bodies that are read, or
/// tens of thousands of sections.
bool needs_assembler(const Module& module);

}  // namespace lightir::x86
