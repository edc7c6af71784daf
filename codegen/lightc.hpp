// The library's front door: parse, verify, optimise and compile. codegen/toolchain.hpp links what it makes.
//
// Bad or unsupported input is thrown as an Error, or as Errors where there are several; MessageRenderer shows them as
// the command does. Nothing here exits or prints.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "codegen/toolchain.hpp"
#include "ir/core/module.hpp"
#include "ir/passes/pipeline.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/text/source.hpp"
#include "ir/verify/verify.hpp"

namespace lightir {

namespace x86 {
class CodegenObserver;
}

enum class Output : uint8_t { ir, assembly, object };

/// The level, the features and one's own passes are among the OptimizeOptions.
struct Options : OptimizeOptions {
  /// 0 for one on each core. The output does not depend on it.
  unsigned threads = 0;
  /// Refuses what LLVM would, where the default is a warning.
  bool strict = false;
  /// Receives the reader's warnings, even where an error follows.
  std::vector<Error>* warnings = nullptr;
  /// Takes text for x86-64 Linux, whatever its triple and data layout say.
  bool override_target = false;
  /// Gives text that has no debug information some that points at its own lines.
  bool source_lines = false;
  /// The code goes into a program, and not a shared library.
  bool executable = false;
  /// Makes objects without GNU `as`, unless the module has inline assembly.
  bool integrated_assembler = true;
  /// Verifies the IR after each pass, and proves each register allocation.
  bool verify_each = false;
  /// Leaves the allocator very few registers, to test it.
  bool few_registers = false;
  /// For tools inside the project: see codegen/observer.hpp.
  x86::CodegenObserver* codegen_observer = nullptr;
};

struct Compiled {
  Pieces pieces;
  /// What was compiled. Once code is generated, its functions have no bodies.
  std::unique_ptr<Module> module;

  std::string joined() const;
};

/// What this machine's processor has, as for `-march=native`.
Features host_features();

/// Reads and verifies LLVM text. The module keeps the source alive.
std::unique_ptr<Module> parse(std::shared_ptr<const Source> source, const Options& options = {});
std::unique_ptr<Module> parse(std::string text, const Options& options = {});

// These verify the module first. Given a reference they work on a copy, and leave the original usable.
std::unique_ptr<Module> optimized(Module& module, const Options& options = {});
std::unique_ptr<Module> optimized(std::unique_ptr<Module> module, const Options& options = {});
Compiled compile(Module& module, Output output, const Options& options = {});
Compiled compile(std::unique_ptr<Module> module, Output output, const Options& options = {});

/// Quicker than `parse` and then `compile`, and at level 0 it holds only the functions that it is working on.
Compiled compile(const std::shared_ptr<const Source>& source, Output output, const Options& options = {});

}  // namespace lightir
