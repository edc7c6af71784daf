#include "ir/text/target.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "ir/support/format.hpp"
#include "ir/text/scanner.hpp"

namespace lightir::text {

namespace {

constexpr const char* override_help =
    "make the IR for x86_64-linux-gnu; or, if it does not depend on its target, give -mtriple=x86_64-linux-gnu";

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void classify_triple(Target& target, Location location) {
  const std::string_view triple = target.triple, machine = triple.substr(0, triple.find('-'));
  if (machine.empty() || machine == "unknown") return;
  const bool is_64_bit = (contains(machine, "64") || machine == "s390x" || machine == "sparcv9") &&
                         !triple.ends_with("x32") && !contains(machine, "_32");
  if (!is_64_bit)
    throw Error(formatted("the module is for {}, which has no 64-bit pointers", triple), location, override_help);
  const bool is_x86 = machine.starts_with("x86_64") || machine == "amd64";
  const bool is_windows = contains(triple, "windows") || contains(triple, "mingw") || contains(triple, "cygwin") ||
                          contains(triple, "win32");
  target.has_foreign_va_list = !is_x86 || is_windows;
  target.has_foreign_assembly = target.has_foreign_va_list || contains(triple, "apple");
}

/// The number of bits at the start of `text`, as an alignment in bytes.
uint32_t alignment_in(std::string_view text, Location location) {
  uint32_t bits = 0;
  std::from_chars(text.data(), text.data() + text.size(), bits);
  if (bits < 8 || bits > 1024 || !is_power_of_two(bits))
    throw Error("the data layout has an impossible alignment", location);
  return bits / 8;
}

// Where a layout is silent, LLVM's defaults hold, and those are not x86-64's.
DataLayout read_layout(std::string_view text, Location location) {
  if (text.empty()) return {};
  DataLayout layout{.i64_alignment = 4, .i128_alignment = 0};
  for (const auto piece : std::views::split(text, '-')) {
    const std::string_view item(piece.begin(), piece.end());
    const std::string_view key = item.substr(0, item.find(':')),
                           rest = item.substr(std::min(key.size() + 1, item.size()));
    if (item == "E") throw Error("the module is for a big-endian machine", location, override_help);
    if ((key == "p" || key == "p0") && rest != "64" && !rest.starts_with("64:64")) {
      throw Error("the module's pointers are not 64 bits wide", location, override_help);
    }
    if (key == "i64") layout.i64_alignment = alignment_in(rest, location);
    if (key == "i128") layout.i128_alignment = alignment_in(rest, location);
    if (key == "f64") layout.double_alignment = alignment_in(rest, location);
    if (key == "f80") layout.fp80_alignment = alignment_in(rest, location);
  }
  if (layout.i128_alignment == 0) layout.i128_alignment = layout.i64_alignment;
  return layout;
}

}  // namespace

Error Target::dependence(std::string_view what, Location location) const {
  return Error(formatted("this depends on the {} of {}", what, triple), location, override_help);
}

Target read_target(std::string_view text, const std::vector<Entity>& directives, bool override_target) {
  Target target;
  Scanner scanner(text);
  Location assembly = no_location;
  for (const Entity& directive : directives) {
    scanner.seek(directive.start);
    if (scanner.accept("module")) {
      scanner.expect("asm");
      assembly = scanner.location();
      scanner.append_string(target.assembly);
      target.assembly += '\n';
    } else if (scanner.accept("source_filename")) {
      scanner.expect('=');
      target.source_filename = scanner.read_string();
    } else {
      scanner.expect("target");
      const bool is_triple = scanner.accept("triple");
      if (!is_triple && !scanner.accept("datalayout")) scanner.fail_expected("'triple' or 'datalayout'");
      scanner.expect('=');
      const Location location = scanner.location();
      const std::string_view value = scanner.read_string();
      if (!override_target && is_triple) target.triple = value, classify_triple(target, location);
      if (!override_target && !is_triple) target.layout = read_layout(value, location);
    }
    if (scanner.location() != directive.end) scanner.fail_expected("'define', 'declare' or a global");
  }
  if (target.has_foreign_assembly && assembly != no_location) throw target.dependence("assembly language", assembly);
  return target;
}

}  // namespace lightir::text
