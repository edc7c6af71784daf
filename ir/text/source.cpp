#include "ir/text/source.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/support/error.hpp"
#include "ir/support/file.hpp"
#include "ir/support/format.hpp"
#include "ir/verify/limits.hpp"

namespace lightir {

namespace {

/// Below this, copying a file costs less than mapping it.
constexpr size_t smallest_mapped_file = size_t{64} * 1024;

void check_size(const std::string& name, uint64_t size) {
  if (size > limits::file_bytes) {
    throw Error(formatted("'{}' is larger than the limit of {} GiB", name, limits::file_bytes >> 30));
  }
}

/// Maps the file over a slightly longer run of zero pages, which gives the padding.
const char* map_padded(int descriptor, size_t size, const std::string& name) {
  void* zeros = mmap(nullptr, size + Source::padding, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) throw_system_error("read", name);
  if (mmap(zeros, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, descriptor, 0) == MAP_FAILED) {
    munmap(zeros, size + Source::padding);
    throw_system_error("read", name);
  }
  return static_cast<const char*>(zeros);
}

}  // namespace

std::shared_ptr<const Source> Source::open(const std::string& path) {
  if (path == "-") return std::make_shared<Source>("<stdin>", read_to_end(STDIN_FILENO, "<stdin>", limits::file_bytes));
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw_system_error("open", path);
  const auto size = static_cast<size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size < smallest_mapped_file) {
    return std::make_shared<Source>(path, read_to_end(file.get(), path, limits::file_bytes));
  }
  check_size(path, size);
  auto source = std::make_shared<Source>(path, "");
  source->text_ = {map_padded(file.get(), size, path), size};
  source->mapped_ = true;
  return source;
}

Source::Source(std::string name, std::string text) : name_(std::move(name)), storage_(std::move(text)) {
  check_size(name_, storage_.size());
  storage_.append(padding, '\0');
  text_ = {storage_.data(), storage_.size() - padding};
}

Source::~Source() {
  if (mapped_) munmap(const_cast<char*>(text_.data()), text_.size() + padding);
}

}  // namespace lightir
