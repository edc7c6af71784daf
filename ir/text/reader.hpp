// Reads LLVM's text, straight into the IR, in three phases:
//
//  1. outline.cpp finds where each top-level entity starts, and passes over whatever stands in brackets.
//  2. global_parser.cpp reads types, attributes and the headers of globals, which may all come after their uses.
//     Initialisers and metadata then follow on all threads.
//  3. body_parser.cpp reads a function's body when it is asked to, on any thread, and has it verified.
//
// Only the first two are serial, and they see a small part of the tokens.
#pragma once

#include <memory>

#include "ir/core/module.hpp"
#include "ir/support/scheduler.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/text/source.hpp"

namespace lightir {

class PassTimes;

struct ReadOptions {
  /// Reads `!tbaa` and `!prof`, which only the optimiser needs.
  bool optimization_metadata = true;
  /// Gives a module that has no debug information some that points at its own lines.
  bool source_lines = false;
  /// Takes the module for x86-64 Linux, whatever its triple and data layout say.
  bool override_target = false;
  PassTimes* times = nullptr;
};

/// Bad input is thrown as an Error, or as Errors. Warnings go to the Diagnostics.
class Reader {
 public:
  /// Reads all but the bodies of functions.
  Reader(std::shared_ptr<const Source> source, const ReadOptions& options, Diagnostics& diagnostics,
         const Scheduler& scheduler);
  ~Reader();

  Module& module() { return *module_; }
  /// Reads and verifies one body. `worker` is one of the scheduler's.
  void read_body(Function& function, unsigned worker);
  /// Reads each body that is still unread.
  void read_bodies();
  /// The same, to find the errors of bodies that will not be compiled. It keeps none of them.
  void check_unread_bodies();
  /// Whether a body that is still unread seems to hold inline assembly that is not empty.
  bool may_have_unread_assembly() const;
  /// The module keeps its source alive.
  std::unique_ptr<Module> take_module() && { return std::move(module_); }

 private:
  struct State;
  void visit_unread_bodies(bool keep);

  std::unique_ptr<Module> module_;
  std::unique_ptr<State> state_;
};

}  // namespace lightir
