#include "codegen/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>

#include "ir/support/file.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

/// Holds back the signals that would end the process while a temporary file exists.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Renaming onto a symbolic link would replace the link, and not the file.
std::string followed(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(path.c_str(), nullptr), &std::free);
  return resolved ? resolved.get() : path;
}

void replace_file(const std::string& path, const Pieces& contents, mode_t mode) {
  const std::string target = followed(path);
  const SignalsHeld held;
  std::string temporary;
  int descriptor = -1;
  for (unsigned attempt = 0; descriptor < 0; ++attempt) {
    temporary = formatted("{}.lightc-{}-{}", target.substr(0, target.rfind('/') + 1), getpid(), attempt);
    descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0 && errno != EEXIST) throw_system_error("write", path);
  }
  try {
    const Descriptor file(descriptor);
    write_pieces(file.get(), contents, path);
    if (std::rename(temporary.c_str(), target.c_str()) != 0) throw_system_error("write", path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

void write_pieces(int descriptor, const Pieces& pieces, const std::string& name) {
  std::vector<iovec> parts;
  for (const std::string& piece : pieces) {
    if (!piece.empty()) parts.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span rest(parts); !rest.empty();) {
    const ssize_t written = writev(descriptor, rest.data(), static_cast<int>(std::min<size_t>(rest.size(), IOV_MAX)));
    if (written < 0 && errno != EINTR) throw_system_error("write", name);
    size_t done = std::max<ssize_t>(written, 0);
    for (; !rest.empty() && done >= rest[0].iov_len; rest = rest.subspan(1)) done -= rest[0].iov_len;
    if (done > 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + done, rest[0].iov_len - done};
  }
}

void write_file(const std::string& path, const Pieces& contents, bool executable) {
  if (path == "-" || path == "/dev/stdout") return write_pieces(STDOUT_FILENO, contents, "<stdout>");
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))
    return replace_file(path, contents, executable ? 0777 : 0666);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (file.get() < 0) throw_system_error("write", path);
  write_pieces(file.get(), contents, path);
}

}  // namespace lightir
