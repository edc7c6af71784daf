// A libFuzzer target. Any input must be refused with a message, or else print as text that reads back unchanged and go
// through the whole pipeline.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "codegen/lightc.hpp"
#include "ir/text/printer.hpp"
#include "tools/frontend/frontend.hpp"

namespace {

using namespace lightir;

[[noreturn]] void found(const std::string& fault) {
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}

/// Gives false where the work refuses its input in good order.
template <typename Work>
bool accepts(const Source& source, Work work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    const std::string message = MessageRenderer(source.name(), source.text()).render(error);
    if (std::string_view(error.what()).starts_with("internal error")) found(message);
    return false;
  }
}

std::unique_ptr<Module> read_module(const std::shared_ptr<const Source>& source, const Options& options) {
  const auto language = frontend::language_of(source->name());
  if (!language) return parse(source, options);
  return parse(frontend::translate(source->name(), source->text(), *language)->print(), options);
}

void check_round_trip(const Module& module, const Options& options) {
  const std::string printed = print_module(module);
  try {
    if (print_module(*parse(printed, options)) != printed) found("reading this changes it:\n" + printed);
  } catch (const Error& error) {
    found(MessageRenderer("printed.ll", printed).render(error));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto source = std::make_shared<const Source>(INPUT_NAME, std::string(data, data + size));
  Options options;
  options.threads = 1;
  options.verify_each = true;
  options.level = static_cast<int>(size % 4);
  options.features = {size / 4 % 2 ? Features::level3 : 0};

  std::unique_ptr<Module> module;
  if (!accepts(*source, [&] { module = read_module(source, options); })) return 0;
  check_round_trip(*module, options);
  module = optimized(std::move(module), options);  // Refuses nothing.
  options.level = std::min(options.level, 1);
  accepts(*source, [&] { compile(std::move(module), Output::assembly, options); });
  return 0;
}
