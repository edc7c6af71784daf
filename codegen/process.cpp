#include "codegen/process.hpp"

#include <absl/strings/str_replace.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "ir/support/error.hpp"
#include "ir/support/format.hpp"

namespace lightir {

MemoryFile::MemoryFile(std::string name, const Pieces& contents)
    : name_(std::move(name)), descriptor_(memfd_create("lightc", MFD_CLOEXEC)) {
  if (descriptor() < 0) throw_system_error("make a temporary file for", name_);
  write_pieces(descriptor(), contents, name_);
  lseek(descriptor(), 0, SEEK_SET);
}

std::string MemoryFile::path() const { return formatted("/proc/self/fd/{}", descriptor()); }

std::string MemoryFile::contents() const {
  lseek(descriptor(), 0, SEEK_SET);
  return read_to_end(descriptor(), name_);
}

std::vector<char*> argument_vector(const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ProcessResult run_process(const std::vector<std::string>& command, const std::list<MemoryFile>& files,
                          const std::string& input, const std::string& help) {
  const MemoryFile standard_input("input", {input}), output("output"), errors("messages");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, standard_input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  for (const MemoryFile& file : files) posix_spawn_file_actions_adddup2(&actions, file.descriptor(), file.descriptor());
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == ENOENT)
    throw Error(formatted("cannot run '{}', as it is not on the PATH", command[0]), no_location, help);
  if (failure) throw_system_error("run", command[0], failure);

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::vector<std::pair<std::string, std::string>> names;
  for (const MemoryFile& file : files) names.emplace_back(file.path(), file.name());
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), output.contents(),
          absl::StrReplaceAll(errors.contents(), names)};
}

}  // namespace lightir
