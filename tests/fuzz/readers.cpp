// A libFuzzer target for the readers. LIGHTC_FUZZ_AS names the language by its extension: .ll, .sy or .cminus.
// A reader may refuse its input. What it accepts must print, read back the same, and get through the pipeline.
#include <cstdio>
#include <cstdlib>

#include "codegen/lightc.hpp"
#include "ir/text/printer.hpp"
#include "tools/frontend/frontend.hpp"

namespace {

using namespace lightir;

[[noreturn]] void report(const std::string& finding) {
  std::fprintf(stderr, "%s\n", finding.c_str());
  std::abort();
}

void try_input(const std::string& text) {
  static const char* const extension = std::getenv("LIGHTC_FUZZ_AS");
  const auto language = frontend::language_of(extension ? extension : "");
  Options options;
  options.threads = 1;
  options.verify_each = true;
  options.level = static_cast<int>(text.size() % 4);
  const auto module = language ? frontend::translate("input", text, *language) : parse(text, options);
  try {
    const std::string printed = print_module(*parse(print_module(*module), options));
    if (print_module(*parse(printed, options)) != printed) report("it reads back differently:\n" + printed);
  } catch (const Error& error) {
    report(std::string("what was printed is refused: ") + error.what());
  }
  compile(*module, Output::assembly, options);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  const std::string text(bytes, size);
  try {
    try_input(text);
  } catch (const Error& error) {
    // The second is IRBuilder's refusal, of what a front end should have refused itself.
    const std::string message = error.what();
    if (message.starts_with("internal error") || message.find(": cannot create '") != std::string::npos)
      report(message);
    MessageRenderer("input", text).render(error);
  }
  return 0;
}
