#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ir/support/error.hpp"

namespace lightir {

enum class Severity : uint8_t { error, warning, remark };

/// Independent errors, in the order of the text. As an Error it is the first of them.
class Errors : public Error {
 public:
  explicit Errors(std::vector<Error> errors) : Error(errors.front()), all(std::move(errors)) {}
  std::vector<Error> all;
};

/// Thrown in place of an error that only follows from one already reported.
struct FollowingError {};

/// Collects errors and warnings from any thread, and gives them back in the order of the text.
class Diagnostics {
 public:
  /// Where `strict`, warnings are errors.
  explicit Diagnostics(bool strict = false) : strict_(strict) {}

  void report(const Error& error);
  void warn(const Error& warning);
  /// Runs one independent piece of work, reports what it throws, and says whether it went well.
  template <typename Work>
  bool attempt(Work work) {
    try {
      work();
      return true;
    } catch (const Errors& errors) {
      for (const Error& error : errors.all) report(error);
    } catch (const Error& error) {
      report(error);
    } catch (const FollowingError&) {
      return false;
    }
    return false;
  }
  /// Whether there are as many errors as one run shows.
  bool is_full() const { return is_full_before(no_location); }
  bool is_full_before(Location location) const;
  bool has_errors() const;
  /// Throws the first errors as Errors, if there are any.
  void throw_errors() const;
  std::vector<Error> warnings() const;

 private:
  bool strict_;
  mutable std::mutex mutex_;
  std::vector<Error> errors_;
  std::vector<Error> warnings_;
};

/// Shows messages in the form `file:line:column: error: ...`, with the line underlined and any help below it.
class MessageRenderer {
 public:
  /// `text` is what the messages' locations point into.
  MessageRenderer(std::string_view file, std::string_view text, bool colour = false)
      : file_(file), text_(text), colour_(colour) {}
  /// Quickest for rising locations.
  std::string render(const Error& message, Severity severity = Severity::error);

 private:
  size_t line_of(size_t offset);
  std::string excerpt(size_t line_start, size_t offset, size_t length) const;
  std::string painted(std::string_view code, std::string_view text) const;

  std::string_view file_;
  std::string_view text_;
  bool colour_;
  size_t counted_offset_ = 0;
  size_t counted_line_ = 1;
};

/// The line, from 1, on which a location lies.
size_t line_number(std::string_view text, Location location);

/// Among the names that it is shown, finds the one that a misspelt word was most likely meant to be.
class Suggestion {
 public:
  explicit Suggestion(std::string_view word) : word_(word), distance_(word.size() / 3 + 1) {}
  void consider(std::string_view candidate);
  /// "did you mean '%name'?", or empty where nothing came close.
  std::string help(std::string_view sigil = "") const;

 private:
  std::string_view word_;
  std::string_view best_;
  size_t distance_;
};

}  // namespace lightir
