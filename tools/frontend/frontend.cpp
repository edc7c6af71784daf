#include "tools/frontend/frontend.hpp"

#include "ir/core/module.hpp"
#include "tools/frontend/syntax.hpp"

namespace lightir::frontend {

std::optional<Language> language_of(std::string_view path) {
  if (path.ends_with(".sy")) return Language::sysy;
  if (path.ends_with(".cminus")) return Language::cminusf;
  return std::nullopt;
}

std::unique_ptr<Module> translate(const std::string& name, std::string_view text, Language language) {
  Program program{.language = language};
  parse(text, program);
  check(program);
  auto module = std::make_unique<Module>(name);
  module->source_filename = name;
  module->source = text;
  generate(program, *module);
  return module;
}

}  // namespace lightir::frontend
