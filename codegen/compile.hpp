#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/core/module.hpp"
#include "ir/support/scheduler.hpp"

namespace lightir {

class PassTimes;
namespace x86 {
class CodegenObserver;
}

struct CodegenOptions {
  enum class Output : uint8_t { assembly, object };

  Output output = Output::assembly;
  int level = 2;
  Features features;
  /// The code goes into a program and not a shared library, so thread-local variables are near.
  bool executable = false;
  /// Checks the legalised IR, and proves each register allocation.
  bool verify = false;
  /// Leaves the allocator very few registers, to test it.
  bool few_registers = false;
  PassTimes* times = nullptr;
  x86::CodegenObserver* observer = nullptr;
};

/// Compiles a verified module with opaque pointers, and frees each body once it is emitted. The output is the
/// concatenation of the pieces. `load_body`, if given, is called for each defined function just before its turn, on
/// any thread: at -O0 that lets a body live only while it is compiled.
std::vector<std::string> generate_code(Module& module, const CodegenOptions& options, const Scheduler& scheduler,
                                       const std::function<void(Function&, unsigned worker)>& load_body = {});

}  // namespace lightir
