#include "tests/harness/cases.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

class FileTest : public testing::Test {
 public:
  FileTest(void (*check)(const std::string&), std::string path) : check_(check), path_(std::move(path)) {}
  void TestBody() override { check_(path_); }

 private:
  void (*check_)(const std::string&);
  std::string path_;
};

std::optional<Directive> parse_directive(const std::string& line) {
  const size_t start = line.find_first_not_of(";/* ");
  const size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", start);
  const size_t colon = line.find(':', start);
  if (colon == std::string::npos || name_end == start) return std::nullopt;
  Directive directive{.name = line.substr(start, name_end - start),
                      .value = join_words(split_words(line.substr(colon + 1)))};
  if (name_end == colon) return directive;
  if (line[name_end] != '(' || line[colon - 1] != ')') return std::nullopt;
  directive.argument = line.substr(name_end + 1, colon - name_end - 2);
  return directive;
}

}  // namespace

bool register_cases(const std::string& suite, void (*check)(const std::string& path)) {
  const std::set<std::string> extensions = {".ll", ".c", ".sy", ".cminus"};
  const std::filesystem::path root = source_path("tests/" + suite);
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (extensions.contains(entry.path().extension())) files.insert(entry.path());
  }
  for (const std::filesystem::path& file : files) {
    testing::RegisterTest(suite.c_str(), file.lexically_relative(root).c_str(), nullptr, nullptr, file.c_str(), 1,
                          [=]() -> testing::Test* { return new FileTest(check, file); });
  }
  return true;
}

std::vector<Directive> read_directives(const std::string& path) {
  std::vector<Directive> directives;
  std::istringstream text(read_file(path));
  for (std::string line; std::getline(text, line);) {
    if (auto directive = parse_directive(line)) directives.push_back(*directive);
  }
  return directives;
}

std::optional<std::string> read_companion(const std::string& path, const std::string& extension) {
  const std::string companion = std::filesystem::path(path).replace_extension(extension);
  return file_exists(companion) ? std::optional(read_file(companion)) : std::nullopt;
}

}  // namespace harness
