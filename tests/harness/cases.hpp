// Test cases that are files, with directives in their comments.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace harness {

// Makes a test of each .ll, .c, .sy and .cminus file below tests/SUITE. Returns true, to initialise a static.
bool register_cases(const std::string& suite, void (*check)(const std::string& path));

// A line such as `; NAME: value` or `// NAME(argument): value`.
struct Directive {
  std::string name;
  std::string argument;
  std::string value;
};

std::vector<Directive> read_directives(const std::string& path);

// The bytes of the file beside `path` with another extension, if there is one.
std::optional<std::string> read_companion(const std::string& path, const std::string& extension);

}  // namespace harness
