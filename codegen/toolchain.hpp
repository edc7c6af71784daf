// The system's assembler and linker. They are started without a shell, and work on files in memory, so that nothing is
// left behind however lightc ends. Each function throws an Error that holds what the tool said.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "codegen/output_file.hpp"
#include "ir/support/error.hpp"

namespace lightir {

/// Gives the object that GNU `as` makes of the assembly.
std::string assemble(const Pieces& assembly);

struct LinkInputs {
  struct Object {
    std::string name;  // For messages.
    Pieces contents;
  };
  std::vector<Object> objects;
  /// Paths of .c, .s, .o and .a files.
  std::vector<std::string> files;
  std::vector<std::string> library_folders;
  std::vector<std::string> libraries;
  /// The runtime's archive, if it is wanted.
  std::string runtime;
};

struct LinkedProgram {
  std::string contents;
  std::string warnings;
};

/// What `link_program` throws where the linker names symbols that nothing defines.
class UndefinedSymbols : public Error {
 public:
  UndefinedSymbols(const std::string& message, std::vector<std::string> names)
      : Error(message), names(std::move(names)) {}
  std::vector<std::string> names;
};

/// Links with the C library, its maths included.
LinkedProgram link_program(const LinkInputs& inputs);

/// Replaces this process by the program. `arguments` starts with its name.
[[noreturn]] void execute_program(std::string program, const std::vector<std::string>& arguments);

}  // namespace lightir
