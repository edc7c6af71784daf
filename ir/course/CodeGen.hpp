#pragma once

#include "codegen/lightc.hpp"
#include "lightir_course.hpp"

/// The course's interface to a backend. It leaves the module as it was.
class CodeGen {
 public:
  explicit CodeGen(Module* module) : module_(module) {}

  /// Optimises and compiles. Throws an Error if the module is invalid.
  void run() { assembly_ = lightir::compile(*module_, lightir::Output::assembly).joined(); }
  std::string print() const { return assembly_; }

 private:
  Module* module_;
  std::string assembly_;
};
