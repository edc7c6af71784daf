// Runs programs for the tests, and knows where the build put them.
#pragma once

#include <string>
#include <vector>

namespace harness {

using Command = std::vector<std::string>;

struct Result {
  int status = 0;  // As a shell reports it: 128 + N for signal N.
  std::string output;
  std::string errors;
};

struct RunOptions {
  std::string input;   // The bytes of standard input.
  std::string folder;  // The working directory, if not the test's own.
};

// Starts the command without a shell, and ends it after two minutes.
Result run(const Command& command, const RunOptions& options = {});
// The same, for a step that the test depends on: throws unless the status is 0. Returns standard output.
std::string must_run(const Command& command, const RunOptions& options = {});

Command operator+(Command first, const Command& second);
Command split_words(const std::string& text);
std::string join_words(const Command& words);

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& bytes);
bool file_exists(const std::string& path);

// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::string& folder() const { return folder_; }
  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  // Writes a file in the folder, and returns its path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::string folder_;
};

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
std::string lightc();
std::string runtime_archive();
// One of LLVM's programs, such as "lli" or "clang". Throws where it is missing, which fails the test.
std::string llvm_tool(const std::string& name);
// It reads `ptr` only on request, and none of the later flags, such as `nneg`.
bool is_llvm_14();
// The command that runs a module under lli, with the runtime.
Command lli(const std::string& module_path);

}  // namespace harness
