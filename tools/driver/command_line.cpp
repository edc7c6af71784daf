// The only file that includes CLI11, which is slow to compile.
#include "tools/driver/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

namespace lightc {

namespace {

/// llc and cc write these with one dash, which CLI11 keeps for single letters.
void double_the_dash(std::string& argument) {
  const std::string name = argument.substr(0, argument.find('='));
  for (const char* option : {"-march", "-mcpu", "-mtriple", "-filetype", "-fno-integrated-as", "-help", "-version"}) {
    if (name == option) argument.insert(0, "-");
  }
}

/// An option that may be repeated, and of which the last counts.
template <typename Value>
CLI::Option* add_setting(CLI::App& app, const char* name, Value& value, const char* meaning, const char* placeholder) {
  return app.add_option(name, value, meaning)
      ->option_text(placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& list, const char* meaning,
                      const char* placeholder) {
  return app.add_option(name, list, meaning)->option_text(placeholder)->allow_extra_args(false);
}

CLI::Validator one_of(const std::vector<std::string>& choices) {
  const auto check = [choices](const std::string& value) -> std::string {
    if (std::ranges::find(choices, value) != choices.end()) return "";
    return "'" + value + "' is not one of " + CLI::detail::join(choices, ", ");
  };
  return {check, ""};
}

void add_options(CLI::App& app, CommandLine& command) {
  app.add_option(
         "inputs", command.inputs,
         "A module (.ll, .sy or .cminus), or - for standard input; when linking, more .ll, .c, .s, .o and .a files")
      ->option_text("FILE...");
  add_setting(app, "-o", command.output, "The output, or - for standard output", "FILE");
  add_setting(app, "-O", command.level,
              "0: nothing; 1: clean-up; 2: scalar optimiser (default); 3: loop nests and vectors", "LEVEL")
      ->check(one_of({"0", "1", "2", "3"}));
  auto* emit = add_setting(app, "--emit,--filetype", command.emit, "asm (default), ir, dot, obj or exe", "KIND")
                   ->check(one_of({"asm", "ir", "dot", "obj", "exe"}));
  auto* assembly = app.add_flag_callback("-S", [&] { command.emit = "asm"; }, "The same as --emit=asm")->excludes(emit);
  auto* object =
      app.add_flag_callback("-c", [&] { command.emit = "obj"; }, "The same as --emit=obj")->excludes(emit, assembly);
  app.add_flag("--run", command.run, "Compile, link and run; what follows -- goes to the program")
      ->excludes(emit, assembly, object, "-o");
  app.add_flag("--check", command.check, "Run it under lli and as compiled, and say whether they agree")
      ->excludes(emit, assembly, object, "-o", "--run");
  add_setting(app, "--march,--mcpu", command.march,
              "x86-64 (default), x86-64-v2, -v3, -v4, or native (default with --run)", "CPU")
      ->check(one_of({"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "native"}));
  add_setting(app, "--mtriple", command.mtriple, "x86_64-linux-gnu overrides the module's triple and data layout",
              "TRIPLE");
  add_setting(app, "-j", command.threads, "Threads; by default one for each core", "N")->check(CLI::Range(1, 1024));
  add_list(app, "-l", command.libraries, "Link with a library", "NAME");
  add_list(app, "-L", command.library_folders, "Look for libraries here too", "FOLDER");
  app.add_flag("-g", command.debug, "Let a debugger show the module's own lines, if it has no debug information");
  app.add_flag("--fno-integrated-as", command.external_assembler, "Make objects with GNU as");
  app.add_flag("--strict", command.strict, "Refuse what LLVM would refuse, where the default is a warning");
  app.add_flag("--remarks", command.remarks, "Say for each loop what was done, or what stood in the way");
  add_setting(app, "--explain", command.explain, "Also write a page that shows what each stage did", "PAGE.html");
  add_setting(app, "--explain-function", command.explain_function, "Narrow that page to one function", "NAME")
      ->needs("--explain");
  app.add_flag("--print-runtime", command.print_runtime, "Print the path of the runtime archive");
  app.set_version_flag("--version", "lightc " LIGHTC_VERSION);
}

void add_debugging_options(CLI::App& app, CommandLine& command) {
  app.option_defaults()->group("For finding faults");
  app.add_flag("--verify", command.verify, "Verify the IR after each pass, and prove each register allocation");
  app.add_flag("--time-passes", command.time_passes, "Print the time spent in each stage");
  add_setting(app, "--print-after", command.print_after, "Print each function that a pass changed", "PASS|all");
  add_list(app, "--passes", command.passes, "Run these passes in place of the level's", "A,B")->delimiter(',');
  add_setting(app, "--bisect", command.bisect, "Stop optimising after this many runs of a pass", "N")
      ->check(CLI::Range(int64_t{0}, INT64_MAX));
  add_setting(app, "--registers", command.registers, "Leave the allocator very few registers", "few")
      ->check(one_of({"few", "all"}));
}

}  // namespace

int usage_error(const std::string& message) {
  std::fprintf(stderr, "lightc: error: %s\nhelp: 'lightc --help' lists the options\n", message.c_str());
  return usage_status;
}

std::optional<int> parse_command_line(std::vector<std::string> arguments, CommandLine& command) {
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    command.program_arguments.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  std::ranges::for_each(arguments, double_the_dash);
  std::ranges::reverse(arguments);  // As CLI11 takes them.

  CLI::App app("Compiles Light IR and LLVM IR to x86-64.", "lightc");
  app.footer(
      "Examples:\n  lightc prog.ll                 writes prog.s\n  lightc --run prog.ll -- ARGS   compiles, links and "
      "runs it");
  add_options(app, command);
  add_debugging_options(app, command);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return usage_error(error.what());
  }
  if (command.emit.empty() && !command.executes()) command.emit = "asm";
  if (command.march.empty()) command.march = command.executes() ? "native" : "x86-64";
  return std::nullopt;
}

}  // namespace lightc
