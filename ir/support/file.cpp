#include "ir/support/file.hpp"

#include <array>
#include <system_error>

#include "ir/support/error.hpp"
#include "ir/support/format.hpp"

namespace lightir {

std::string read_to_end(int descriptor, const std::string& name, size_t limit) {
  std::string text;
  std::array<char, size_t{64} * 1024> chunk;
  while (text.size() <= limit) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read", name);
    if (count > 0) text.append(chunk.data(), count);
  }
  return text;
}

void throw_system_error(const char* action, const std::string& path, int code) {
  throw Error(formatted("cannot {} '{}': {}", action, path, std::generic_category().message(code)));
}

}  // namespace lightir
