#include "codegen/lightc.hpp"

#include "codegen/compile.hpp"
#include "codegen/emit/emitter.hpp"
#include "ir/core/clone_module.hpp"
#include "ir/support/pass_times.hpp"
#include "ir/text/printer.hpp"
#include "ir/text/reader.hpp"

namespace lightir {

namespace {

using BodyLoader = std::function<void(Function&, unsigned worker)>;

/// Collects the reader's messages, and hands over the warnings however reading ends.
class Reading {
 public:
  explicit Reading(const Options& options) : options_(options), diagnostics_(options.strict) {}
  Reading(const Reading&) = delete;
  ~Reading() {
    if (options_.warnings) *options_.warnings = diagnostics_.warnings();
  }

  Reader start(std::shared_ptr<const Source> source, bool optimization_metadata, const Scheduler& scheduler) {
    const ReadOptions options{optimization_metadata, options_.source_lines, options_.override_target, options_.times};
    return {std::move(source), options, diagnostics_, scheduler};
  }
  /// Throws the warnings that count as errors.
  void finish() const { diagnostics_.throw_errors(); }

 private:
  const Options& options_;
  Diagnostics diagnostics_;
};

bool runs_passes(const Options& options) {
  return options.level > 0 || !options.passes.empty() || !options.user_passes.empty() || options.observer ||
         !options.print_after.empty();
}

void run_passes(Module& module, const Options& options, const Scheduler& scheduler, const BodyLoader& load_body = {}) {
  if (!runs_passes(options)) return;
  OptimizeOptions chosen = static_cast<const OptimizeOptions&>(options);
  if (options.verify_each) chosen.verify = [](Function& function) { verify_function(function); };
  optimize(module, chosen, scheduler, load_body);
}

Pieces emit(Module& module, Output output, const Options& options, const Scheduler& scheduler,
            const BodyLoader& load_body = {}, bool has_unread_assembly = false) {
  if (output == Output::ir) {
    const StageTimer timer(options.times, "print");
    return Pieces(1, print_module(module));
  }
  const bool encodes =
      output == Output::object && options.integrated_assembler && !has_unread_assembly && !x86::needs_assembler(module);
  const CodegenOptions codegen{.output = encodes ? CodegenOptions::Output::object : CodegenOptions::Output::assembly,
                               .level = options.level,
                               .features = options.features,
                               .executable = options.executable,
                               .verify = options.verify_each,
                               .few_registers = options.few_registers,
                               .times = options.times,
                               .observer = options.codegen_observer};
  Pieces pieces = generate_code(module, codegen, scheduler, load_body);
  if (output == Output::assembly || encodes) return pieces;
  const StageTimer timer(options.times, "as");
  return Pieces(1, assemble(pieces));
}

std::unique_ptr<Module> verified_copy(Module& module) {
  verify_module(module);
  return clone_module(module);
}

std::unique_ptr<Module> verified(std::unique_ptr<Module> module) {
  if (module->has_typed_pointers()) return verified_copy(*module);
  verify_module(*module);
  return module;
}

std::unique_ptr<Module> optimize_verified(std::unique_ptr<Module> module, const Options& options) {
  run_passes(*module, options, Scheduler(options.threads));
  return module;
}

Compiled compile_optimized(std::unique_ptr<Module> module, Output output, const Options& options) {
  Pieces pieces = emit(*module, output, options, Scheduler(options.threads));
  return {std::move(pieces), std::move(module)};
}

}  // namespace

std::string Compiled::joined() const {
  std::string whole;
  for (const std::string& piece : pieces) whole += piece;
  return whole;
}

Features host_features() {
  const auto flag = [](bool is_present, uint32_t feature) { return is_present ? feature : 0; };
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  return {
      flag(__builtin_cpu_supports("sse3"), Features::sse3) | flag(__builtin_cpu_supports("ssse3"), Features::ssse3) |
      flag(__builtin_cpu_supports("sse4.1"), Features::sse41) |
      flag(__builtin_cpu_supports("sse4.2"), Features::sse42 | Features::cx16) |
      flag(__builtin_cpu_supports("popcnt"), Features::popcnt) | flag(__builtin_cpu_supports("avx"), Features::avx) |
      flag(__builtin_cpu_supports("avx2"), Features::avx2) | flag(__builtin_cpu_supports("bmi"), Features::bmi) |
      flag(__builtin_cpu_supports("bmi2"), Features::bmi2) | flag(__builtin_cpu_supports("fma"), Features::fma) |
      flag(__builtin_cpu_supports("lzcnt"), Features::lzcnt) | flag(__builtin_cpu_supports("movbe"), Features::movbe) |
      flag(__builtin_cpu_supports("f16c"), Features::f16c) | flag(has_avx512, Features::avx512)};
}

std::unique_ptr<Module> parse(std::shared_ptr<const Source> source, const Options& options) {
  const Scheduler scheduler(options.threads);
  Reading reading(options);
  Reader reader = reading.start(std::move(source), true, scheduler);
  reader.read_bodies();
  return std::move(reader).take_module();
}

std::unique_ptr<Module> parse(std::string text, const Options& options) {
  return parse(std::make_shared<Source>("<text>", std::move(text)), options);
}

std::unique_ptr<Module> optimized(Module& module, const Options& options) {
  return optimize_verified(verified_copy(module), options);
}

std::unique_ptr<Module> optimized(std::unique_ptr<Module> module, const Options& options) {
  return optimize_verified(verified(std::move(module)), options);
}

Compiled compile(Module& module, Output output, const Options& options) {
  return compile_optimized(optimized(module, options), output, options);
}

Compiled compile(std::unique_ptr<Module> module, Output output, const Options& options) {
  return compile_optimized(optimized(std::move(module), options), output, options);
}

Compiled compile(const std::shared_ptr<const Source>& source, Output output, const Options& options) {
  const Scheduler scheduler(options.threads);
  Reading reading(options);
  Reader reader = reading.start(source, runs_passes(options) || output == Output::ir, scheduler);
  const BodyLoader load_body = [&](Function& function, unsigned worker) { reader.read_body(function, worker); };
  Pieces pieces;
  try {
    run_passes(reader.module(), options, scheduler, load_body);
    if (output == Output::ir) reader.read_bodies();
    pieces = emit(reader.module(), output, options, scheduler, load_body,
                  output == Output::object && reader.may_have_unread_assembly());
  } catch (const Error&) {
    // Which bodies were read by now depends on timing, and the errors shown must not.
    reader.check_unread_bodies();
    throw;
  }
  reading.finish();
  return {std::move(pieces), std::move(reader).take_module()};
}

}  // namespace lightir
