#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace lightir {

/// The bytes of one input. Zero bytes follow them, so that a scanner can look ahead without checking for the end.
class Source {
 public:
  static constexpr size_t padding = 64;

  /// Reads a file, or standard input for "-". Throws an Error if it cannot.
  static std::shared_ptr<const Source> open(const std::string& path);
  Source(std::string name, std::string text);
  Source(const Source&) = delete;
  ~Source();

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }

 private:
  std::string name_;
  std::string storage_;
  std::string_view text_;
  bool mapped_ = false;
};

}  // namespace lightir
