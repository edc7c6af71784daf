// The lightc command: a thin client of codegen/lightc.hpp.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <new>

#include "codegen/lightc.hpp"
#include "ir/support/file.hpp"
#include "ir/support/format.hpp"
#include "ir/support/pass_times.hpp"
#include "tools/driver/check.hpp"
#include "tools/driver/command_line.hpp"
#include "tools/driver/heap.hpp"
#include "tools/explain/flow_graph.hpp"
#include "tools/explain/page.hpp"
#include "tools/frontend/frontend.hpp"

namespace lightc {

namespace {

using namespace lightir;

void print_error_text(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

/// Beside the command, in the build tree as in an installation.
std::string runtime_path() {
  std::array<char, PATH_MAX> buffer{};
  if (readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) < 0) throw_system_error("find", "/proc/self/exe");
  const std::string_view command = buffer.data(), folder = command.substr(0, command.rfind('/'));
  return formatted("{}/lib/liblightc_runtime.a", folder.substr(0, folder.rfind('/')));
}

bool is_for_linker(std::string_view path) {
  constexpr std::array suffixes{".c", ".s", ".S", ".o", ".a", ".so"};
  return std::ranges::any_of(suffixes, [&](const char* suffix) { return path.ends_with(suffix); });
}

/// As with llc, the output stands beside the input, and that of standard input is standard output.
std::string output_path(const CommandLine& command) {
  if (!command.output.empty()) return command.output;
  const std::string& input = command.inputs[0];
  if (input == "-") return command.emit == "exe" ? "a.out" : "-";
  const size_t name = input.rfind('/') + 1, dot = input.rfind('.');
  const bool has_suffix = dot != std::string::npos && dot > name;
  const std::string stem = has_suffix ? input.substr(0, dot) : input;
  if (command.emit == "exe") return has_suffix ? stem : stem + ".out";
  if (command.emit == "ir") return stem + (input.ends_with(".ll") ? ".opt.ll" : ".ll");
  return stem + (command.emit == "obj" ? ".o" : command.emit == "dot" ? ".dot" : ".s");
}

bool overwrites(const std::string& output, const std::string& input) {
  struct stat written{}, read{};
  if (output == "-" || stat(output.c_str(), &written) != 0 || !S_ISREG(written.st_mode)) return false;
  if (input == "-" ? fstat(STDIN_FILENO, &read) != 0 : stat(input.c_str(), &read) != 0) return false;
  return written.st_dev == read.st_dev && written.st_ino == read.st_ino;
}

std::string find_unknown_pass(const CommandLine& command) {
  std::vector<std::string> named = command.passes;
  if (!command.print_after.empty() && command.print_after != "all") named.push_back(command.print_after);
  for (const std::string& name : named) {
    const std::vector<std::string_view> known = pass_names();
    if (std::ranges::find(known, name) != known.end()) continue;
    std::string message = formatted("there is no pass '{}'; the passes are", name);
    for (const std::string_view pass : known) message += formatted(" {}", pass);
    return message;
  }
  return "";
}

/// What is wrong with a command line whose options are each right, or nothing.
std::string find_mistake(const CommandLine& command) {
  if (command.inputs.empty()) return "no input file";
  if (!command.executes() && !command.program_arguments.empty()) return "arguments after '--' need --run or --check";
  const bool is_one_module = command.inputs.size() == 1 && !is_for_linker(command.inputs[0]);
  if ((command.check || !command.explain.empty()) && !is_one_module) return "--check and --explain take one module";
  if (command.check && !command.libraries.empty()) return "--check takes no libraries, as lli would lack them";
  if (overwrites(command.explain, command.inputs[0])) return "the page would overwrite the input";
  if (!command.mtriple.empty() &&
      (!command.mtriple.starts_with("x86_64") || command.mtriple.find("linux") == std::string::npos ||
       command.mtriple.ends_with("x32"))) {
    return formatted("the only target is x86_64-linux-gnu, not '{}'", command.mtriple);
  }
  if (!command.links()) {
    if (command.inputs.size() > 1) return "several inputs need --emit=exe or --run";
    if (!command.libraries.empty() || !command.library_folders.empty()) return "-l and -L need --emit=exe or --run";
    if (is_for_linker(command.inputs[0]))
      return formatted("'{}' is no module; it can only be linked, with --emit=exe or --run", command.inputs[0]);
  }
  if (command.executes()) return find_unknown_pass(command);
  const std::string output = output_path(command);
  for (const std::string& input : command.inputs) {
    if (overwrites(output, input)) return formatted("the output '{}' would overwrite an input", output);
  }
  if (output == "-" && (command.emit == "obj" || command.emit == "exe") && isatty(STDOUT_FILENO)) {
    return "a binary file is not written to a terminal; name one with -o";
  }
  return find_unknown_pass(command);
}

Features features_of(const std::string& march) {
  if (march == "native") return host_features();
  if (march == "x86-64-v2") return {Features::level2};
  if (march == "x86-64-v3") return {Features::level3};
  return {march == "x86-64-v4" ? Features::level4 : 0};
}

Options options_for(const CommandLine& command) {
  Options options;
  options.level = command.level;
  options.features = features_of(command.march);
  // Another input might name the module's symbols, or bring its own versions of the runtime's.
  const auto is_part_of_libc = [](const std::string& library) {
    return library == "m" || library == "pthread" || library == "dl";
  };
  options.whole_program =
      command.links() && command.inputs.size() == 1 && std::ranges::all_of(command.libraries, is_part_of_libc);
  options.links_runtime = options.whole_program;
  options.executable = command.links();
  options.passes = command.passes;
  options.bisect = command.bisect;
  options.print_after = command.print_after;
  options.log = print_error_text;
  options.threads = command.threads;
  options.strict = command.strict;
  options.override_target = !command.mtriple.empty();
  options.source_lines = command.debug;
  options.integrated_assembler = !command.external_assembler;
  options.verify_each = command.verify;
  options.few_registers = command.registers == "few";
  return options;
}

/// LLVM text, or a program in one of the source languages.
Compiled compile_source(const std::shared_ptr<const Source>& source, Output output, Options options) {
  const std::optional<frontend::Language> language = frontend::language_of(source->name());
  if (!language) return compile(source, output, options);
  std::unique_ptr<Module> module;
  {
    const StageTimer timer(options.times, "front end");
    module = frontend::translate(source->name(), source->text(), *language);
  }
  // As built, the module has typed pointers, which LLVM 14 reads too.
  if (output == Output::ir && options.level == 0 && options.passes.empty()) return {{module->print()}};
  options.whole_program = true;
  return compile(std::move(module), output, options);
}

/// The whole of an input in memory, for a second look at it. `options` are fitted to it, and kept from printing again.
std::unique_ptr<Module> load_quietly(const std::shared_ptr<const Source>& source, Options& options) {
  options.log = [](std::string_view) {};
  options.times = nullptr;
  const std::optional<frontend::Language> language = frontend::language_of(source->name());
  if (!language) return parse(source, options);
  options.whole_program = true;
  return frontend::translate(source->name(), source->text(), *language);
}

/// Thrown once the messages that explain a failure have been printed.
struct Reported {};

/// Prints messages about one file, or about none.
class Reporter {
 public:
  explicit Reporter(const Source* source = nullptr)
      : renderer_(source ? std::string_view(source->name()) : "lightc", source ? source->text() : "", wants_colour()) {}
  void print(const Error& message, Severity severity = Severity::error) {
    print_error_text(renderer_.render(message, severity));
  }
  void print_all(const Error& error) {
    const auto* several = dynamic_cast<const Errors*>(&error);
    if (!several) return print(error);
    for (const Error& each : several->all) print(each);
  }

 private:
  static bool wants_colour() {
    const char* terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !std::getenv("NO_COLOR") && terminal && std::string_view(terminal) != "dumb";
  }

  MessageRenderer renderer_;
};

class Driver {
 public:
  explicit Driver(const CommandLine& command) : command_(command), options_(options_for(command)) {
    if (command.time_passes) options_.times = &times_;
  }

  void run() {
    if (!command_.links()) {
      const Output output = command_.emit == "asm"   ? Output::assembly
                            : command_.emit == "obj" ? Output::object
                                                     : Output::ir;
      const Compiled& compiled = compile_input(command_.inputs[0], output);
      return command_.emit == "dot" ? write({flow_graph(compiled)}) : write(compiled.pieces);
    }
    std::string program = link();
    if (command_.check) return check(std::move(program));
    if (!command_.run) return write({std::move(program)});
    print_times();
    std::vector<std::string> arguments = command_.program_arguments;
    arguments.insert(arguments.begin(), command_.inputs[0]);
    execute_program(std::move(program), arguments);
  }

 private:
  struct Unit {
    std::shared_ptr<const Source> source;
    Compiled compiled;
  };

  /// The one place where an input becomes a module.
  Compiled& compile_input(const std::string& path, Output output) {
    Unit& unit = units_.emplace_back(Unit{Source::open(path)});
    // Most likely the front end that should have written it failed.
    if (unit.source->text().empty()) throw Error(formatted("'{}' is empty", unit.source->name()));
    std::vector<Error> warnings;
    std::vector<Remark> remarks;
    Options options = options_;
    options.warnings = &warnings;
    if (command_.remarks) options.remarks = &remarks;
    Reporter reporter(unit.source.get());
    const auto print_warnings = [&] {
      for (const Error& warning : warnings) reporter.print(warning, Severity::warning);
    };
    try {
      unit.compiled = compile_source(unit.source, output, options);
      if (!command_.explain.empty()) write_page(unit.source);
    } catch (const Error& error) {
      print_warnings();
      reporter.print_all(error);
      throw Reported();
    }
    print_warnings();
    for (const Remark& remark : remarks) {
      reporter.print(Error(formatted("in @{}: {} [{}]", remark.function, remark.text, remark.pass), remark.location),
                     Severity::remark);
    }
    return unit.compiled;
  }

  /// From a compilation of its own, as watching one changes its names and debug positions.
  void write_page(const std::shared_ptr<const Source>& source) const {
    Options options = options_;
    std::unique_ptr<Module> module = load_quietly(source, options);
    write_file(command_.explain, {explain::explain_compilation(std::move(module), options, command_.explain_function)});
  }

  std::string flow_graph(const Compiled& compiled) const {
    Options options = options_;
    return explain::flow_graph_as_dot(compiled.module ? *compiled.module
                                                      : *load_quietly(units_.front().source, options));
  }

  void check(std::string program) const {
    const Unit& unit = units_.front();
    Options options = options_;
    const bool is_ir = !frontend::language_of(unit.source->name());
    const GlobalValue* main = unit.compiled.module->find_global("main");
    const bool has_status =
        !main || !main->is<Function>() || main->as<Function>()->get_return_type()->is_integer_type();
    if (!check_against_lli({unit.source->name(),
                            is_ir ? std::string(unit.source->text()) : load_quietly(unit.source, options)->print(),
                            std::move(program), runtime_path(), command_.program_arguments, has_status})) {
      throw Reported();
    }
  }

  std::string link() {
    LinkInputs inputs{
        .library_folders = command_.library_folders, .libraries = command_.libraries, .runtime = runtime_path()};
    for (const std::string& path : command_.inputs) {
      if (is_for_linker(path)) {
        inputs.files.push_back(path);
      } else {
        inputs.objects.push_back({path, std::move(compile_input(path, Output::object).pieces)});
      }
    }
    try {
      const StageTimer timer(options_.times, "link");
      LinkedProgram program = link_program(inputs);
      if (!program.warnings.empty()) print_error_text(program.warnings + "\n");
      return std::move(program.contents);
    } catch (const UndefinedSymbols& error) {
      const auto explained =
          std::ranges::count_if(error.names, [&](const std::string& name) { return explain_undefined(name); });
      if (explained < std::ssize(error.names)) throw;
      throw Reported();
    }
  }

  /// Shows the declaration of a symbol that the linker did not find, if a module has one.
  bool explain_undefined(const std::string& name) const {
    if (name == "main") {
      Reporter().print(Error("the program has no function '@main'", no_location,
                             "define one that is not internal, or compile without linking: --emit=asm or --emit=obj"));
      return true;
    }
    for (const Unit& unit : units_) {
      const GlobalValue* global = unit.compiled.module->find_global(name);
      if (!global || !global->is_declaration()) continue;
      Reporter(unit.source.get())
          .print(Error(formatted("'@{}' is declared, but no input or library defines it", name), global->location,
                       "check its spelling, or add the file or the -l option that has it"));
      return true;
    }
    return false;
  }

  void write(const Pieces& contents) {
    {
      const StageTimer timer(options_.times, "write");
      // Past a limit on file sizes, writing then fails with a message.
      std::signal(SIGXFSZ, SIG_IGN);
      write_file(output_path(command_), contents, command_.links());
    }
    print_times();
  }

  void print_times() const {
    if (command_.time_passes) print_error_text(times_.report());
  }

  const CommandLine& command_;
  Options options_;
  PassTimes times_;
  std::list<Unit> units_;
};

int run(const CommandLine& command) {
  if (command.print_runtime) {
    write_file("-", {runtime_path() + "\n"});
    return EXIT_SUCCESS;
  }
  if (const std::string mistake = find_mistake(command); !mistake.empty()) return usage_error(mistake);
  // Freeing a large module takes time that nobody gains from, so the driver lives until the process ends.
  static auto* const driver = new Driver(command);
  driver->run();
  return EXIT_SUCCESS;
}

}  // namespace

}  // namespace lightc

int main(int count, char** arguments) {
  using namespace lightc;
  prepare_heap();
  try {
    CommandLine command;
    if (const auto status = parse_command_line({arguments + 1, arguments + count}, command)) return *status;
    return run(command);
  } catch (const Reported&) {
    return EXIT_FAILURE;
  } catch (const lightir::Error& error) {
    Reporter().print_all(error);
  } catch (const std::bad_alloc&) {
    print_error_text("lightc: error: out of memory\n");
  } catch (const std::exception& error) {
    Reporter().print(lightir::Error(error.what()));
  }
  return EXIT_FAILURE;
}
