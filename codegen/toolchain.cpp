#include "codegen/toolchain.hpp"

#include <algorithm>
#include <list>

#include "codegen/process.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

struct ToolResult {
  bool succeeded;
  std::string messages;
};

ToolResult run_tool(const std::vector<std::string>& command, const std::list<MemoryFile>& files, const char* package) {
  const ProcessResult result =
      run_process(command, files, "", formatted("install it; on Debian and Ubuntu its package is {}", package));
  std::string messages = result.output + result.errors;
  if (result.status > 1) messages += formatted("{} ended with status {}", command[0], result.status);
  messages.erase(messages.find_last_not_of('\n') + 1);
  return {result.status == 0, messages};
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
