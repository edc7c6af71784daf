// What a module says about itself and the system that it was made for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.hpp"
#include "ir/text/outline.hpp"

namespace lightir::text {

struct Target {
  std::string triple;
  DataLayout layout;
  std::string source_filename;
  std::string assembly;
  /// A module for another 64-bit system is compiled unless it depends on one of these.
  bool has_foreign_va_list = false;
  bool has_foreign_assembly = false;

  /// The error for a module that does.
  Error dependence(std::string_view what, Location location) const;
};

/// Reads `target`, `source_filename` and `module asm`. Throws an Error for a system too unlike x86-64.
Target read_target(std::string_view text, const std::vector<Entity>& directives, bool override_target);

}  // namespace lightir::text
