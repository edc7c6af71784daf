#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>

namespace lightir {

/// Closes a file descriptor, unless it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

/// Reads to the end, or until there are more than `limit` bytes. `name` is for messages.
std::string read_to_end(int descriptor, const std::string& name, size_t limit = SIZE_MAX);

/// "cannot open 'a.ll': No such file or directory"
[[noreturn]] void throw_system_error(const char* action, const std::string& path, int code = errno);

}  // namespace lightir
