#include "tests/harness/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace harness {

Result run(const Command& command, const RunOptions& options) {
  const Scratch scratch;
  const std::string input = scratch.write("input", options.input);
  const std::string output = scratch.path("output");
  const std::string errors = scratch.path("errors");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  Command words = Command{"timeout", "--verbose", "120"} + command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + join_words(command));
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(output), read_file(errors)};
}

std::string must_run(const Command& command, const RunOptions& options) {
  const Result result = run(command, options);
  if (result.status == 0) return result.output;
  throw std::runtime_error(join_words(command) + "\nended with status " + std::to_string(result.status) + "\n" +
                           result.output + result.errors);
}

Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Command split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), std::istream_iterator<std::string>()};
}

std::string join_words(const Command& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const std::string& path, const std::string& bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes)) throw std::runtime_error("cannot write " + path);
}

bool file_exists(const std::string& path) { return std::filesystem::exists(path); }

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "lightc-test-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make " + folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  write_file(path(name), bytes);
  return path(name);
}

std::string source_path(const std::string& relative) { return LIGHTC_SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return LIGHTC_BUILD_DIR "/" + relative; }
std::string lightc() { return build_path("bin/lightc"); }
std::string runtime_archive() { return build_path("lib/liblightc_runtime.a"); }

std::string llvm_tool(const std::string& name) {
  std::string path = LIGHTC_LLVM_DIR "/" + name;
  if (!file_exists(path)) throw std::runtime_error("the tests need LLVM's " + name + "; ./dev test installs it");
  return path;
}

bool is_llvm_14() { return llvm_tool("lli").find("llvm-14") != std::string::npos; }

Command lli(const std::string& module_path) {
  Command command = {llvm_tool("lli"), "-O0", "--extra-archive=" + runtime_archive()};
  if (is_llvm_14()) command.emplace_back("-opaque-pointers");
  return command + Command{module_path};
}

}  // namespace harness
