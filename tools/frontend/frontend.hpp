// The SysY 2022 and Cminusf front ends: parse, check, then generate IR through IRBuilder.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lightir {

class Module;

namespace frontend {

enum class Language : uint8_t { sysy, cminusf };

/// By the file's extension.
std::optional<Language> language_of(std::string_view path);

/// A whole program as a module with typed pointers. Its locations point into `text`, which must outlive it.
/// Throws an Error, or Errors where there are several.
std::unique_ptr<Module> translate(const std::string& name, std::string_view text, Language language);

}  // namespace frontend
}  // namespace lightir
