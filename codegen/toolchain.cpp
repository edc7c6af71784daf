#include "codegen/toolchain.hpp"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <list>

#include "ir/support/file.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

/// A file with no name in any folder, which tools reach through its descriptor.
class MemoryFile {
 public:
  explicit MemoryFile(std::string name, const Pieces& contents = {})
      : name_(std::move(name)), descriptor_(memfd_create("lightc", MFD_CLOEXEC)) {
    if (descriptor() < 0) throw_system_error("make a temporary file for", name_);
    write_pieces(descriptor(), contents, name_);
  }
  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_.get(); }
  std::string path() const { return formatted("/proc/self/fd/{}", descriptor()); }
  std::string contents() const {
    lseek(descriptor(), 0, SEEK_SET);
    return read_to_end(descriptor(), name_);
  }

 private:
  std::string name_;
  Descriptor descriptor_;
};

std::vector<char*> argument_vector(const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct ToolResult {
  bool succeeded;
  std::string messages;  // With the names of the files in place of their paths.
};

ToolResult run_tool(const std::vector<std::string>& command, const std::list<MemoryFile>& files, const char* package) {
  const MemoryFile log("messages");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Standard input belongs to the program that may run afterwards.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
  for (const MemoryFile& file : files) posix_spawn_file_actions_adddup2(&actions, file.descriptor(), file.descriptor());
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == ENOENT) {
    throw Error(formatted("cannot run '{}', as it is not on the PATH", command[0]), no_location,
                formatted("install it; on Debian and Ubuntu its package is {}", package));
  }
  if (failure) throw_system_error("run", command[0], failure);

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::vector<std::pair<std::string, std::string>> names;
  for (const MemoryFile& file : files) names.emplace_back(file.path(), file.name());
  std::string messages = absl::StrReplaceAll(log.contents(), names);
  if (WIFSIGNALED(status)) messages += formatted("{} ended with signal {}", command[0], WTERMSIG(status));
  messages.erase(messages.find_last_not_of('\n') + 1);
  return {status == 0, messages};
}

/// So that a tool takes no path for an option, or for a file of options.
std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::vector<std::string> undefined_symbols(std::string_view messages) {
  constexpr std::string_view lead = "undefined reference to `";
  std::vector<std::string> names;
  for (size_t start = messages.find(lead); start != std::string_view::npos; start = messages.find(lead, start)) {
    start += lead.size();
    const std::string_view line = messages.substr(start, messages.find('\n', start) - start);
    names.emplace_back(line.substr(0, line.rfind('\'')));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace

std::string assemble(const Pieces& assembly) {
  std::list<MemoryFile> files;
  const MemoryFile& input = files.emplace_back("assembly", assembly);
  const MemoryFile& output = files.emplace_back("object");
  const ToolResult result = run_tool({"as", "--64", "-o", output.path(), input.path()}, files, "binutils");
  if (!result.succeeded)
    throw Error("the assembler failed:\n" + result.messages, no_location, "--emit=asm shows what it was given");
  return output.contents();
}

LinkedProgram link_program(const LinkInputs& inputs) {
  std::list<MemoryFile> files;
  const MemoryFile& output = files.emplace_back("program");
  std::vector<std::string> command{"cc", "-O2", "-o", output.path()};
  for (const LinkInputs::Object& object : inputs.objects)
    command.push_back(files.emplace_back(object.name, object.contents).path());
  for (const std::string& file : inputs.files) command.push_back(as_operand(file));
  for (const std::string& folder : inputs.library_folders) command.push_back("-L" + folder);
  for (const std::string& library : inputs.libraries) command.push_back("-l" + library);
  if (!inputs.runtime.empty()) command.push_back(as_operand(inputs.runtime));
  command.emplace_back("-lm");

  ToolResult result = run_tool(command, files, "gcc");
  if (result.succeeded) return {output.contents(), std::move(result.messages)};
  const std::string message = "linking failed:\n" + result.messages;
  if (auto names = undefined_symbols(result.messages); !names.empty())
    throw UndefinedSymbols(message, std::move(names));
  throw Error(message);
}

void execute_program(std::string program, const std::vector<std::string>& arguments) {
  const MemoryFile file("program", {std::move(program)});
  fexecve(file.descriptor(), argument_vector(arguments).data(), environ);
  throw_system_error("run", arguments[0]);
}

}  // namespace lightir
