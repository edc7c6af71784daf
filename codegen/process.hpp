// Starts programs without a shell, on files in memory, so that nothing is left behind however lightc ends.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "codegen/output_file.hpp"
#include "ir/support/file.hpp"

namespace lightir {

/// A file with no name in any folder, which other programs reach through its descriptor.
class MemoryFile {
 public:
  /// `name` is for messages.
  explicit MemoryFile(std::string name, const Pieces& contents = {});
  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_.get(); }
  std::string path() const;
  std::string contents() const;

 private:
  std::string name_;
  Descriptor descriptor_;
};

struct ProcessResult {
  int status;  // As a shell gives it: 128 + N for signal N.
  std::string output;
  std::string errors;  // With the names of the files in place of their paths.
};

/// Runs a command, which may open `files`, to its end. Throws an Error if it cannot start, with `help` if it is
/// missing.
ProcessResult run_process(const std::vector<std::string>& command, const std::list<MemoryFile>& files,
                          const std::string& input = {}, const std::string& help = {});

/// As `exec` takes them. The pointers live as long as the strings.
std::vector<char*> argument_vector(const std::vector<std::string>& arguments);

}  // namespace lightir
