#pragma once

#include <memory>
#include <string>

#include "codegen/lightc.hpp"

namespace lightir::explain {

/// Compiles the module, and gives one HTML page that shows what each stage did to each function, or only to the one
/// named. Throws an Error if no function has that name.
std::string explain_compilation(std::unique_ptr<Module> module, Options options, const std::string& only_function);

}  // namespace lightir::explain
