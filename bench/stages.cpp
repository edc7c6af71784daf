// Google Benchmark for the compiler's stages, on the module that LIGHTC_BENCH_MODULE names or on a built one.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "codegen/compile.hpp"
#include "codegen/lightc.hpp"
#include "ir/core/clone_module.hpp"
#include "ir/core/ir_builder.hpp"
#include "ir/text/printer.hpp"

namespace {

using namespace lightir;

constexpr int loops_in_a_function = 20;
constexpr int instructions_in_a_loop = 14;

/// while (i < limit) { table[i & 63] += i * factor; i = i + 1; }
void add_loop(IRBuilder& builder, Value* counter, int factor) {
  Function& function = *builder.get_insert_block()->get_parent();
  const auto number = [&](int value) { return ConstantInt::get(value, builder.get_module()); };
  auto *test = BasicBlock::create(function), *body = BasicBlock::create(function), *done = BasicBlock::create(function);
  builder.create_store(number(0), counter);
  builder.create_br(test);
  builder.set_insert_point(test);
  Value* index = builder.create_load(counter);
  builder.create_cond_br(builder.create_icmp_lt(index, function.argument(1)), body, done);
  builder.set_insert_point(body);
  Value* element = builder.create_gep(function.argument(0), {builder.create_and(index, number(63))});
  Value* term = builder.create_imul(index, number(factor));
  builder.create_store(builder.create_iadd(builder.create_load(element), term), element);
  builder.create_store(builder.create_iadd(index, number(1)), counter);
  builder.create_br(test);
  builder.set_insert_point(done);
}

std::unique_ptr<Module> build_module(int64_t instructions) {
  auto module = std::make_unique<Module>();
  auto* type = FunctionType::get(module->get_void_type(), {module->get_int32_ptr_type(), module->get_int32_type()});
  for (int64_t made = 0; made < instructions; made += loops_in_a_function * instructions_in_a_loop) {
    Function* function = Function::create(type, "function" + std::to_string(made), module.get());
    IRBuilder builder(BasicBlock::create(*function), module.get());
    Value* counter = builder.create_alloca(module->get_int32_type());
    for (int loop = 0; loop < loops_in_a_function; ++loop) add_loop(builder, counter, loop + 3);
    builder.create_void_ret();
  }
  return module;
}

const std::shared_ptr<const Source>& source() {
  static const char* const path = std::getenv("LIGHTC_BENCH_MODULE");
  static const auto text =
      path ? Source::open(path) : std::make_shared<const Source>("built", build_module(50000)->print());
  return text;
}

Options on_one_thread(int64_t level = 0) {
  Options options;
  options.threads = 1;
  options.level = static_cast<int>(level);
  return options;
}

void count_bytes(benchmark::State& state) {
  state.SetBytesProcessed(state.iterations() * std::ssize(source()->text()));
}

void build_and_destroy(benchmark::State& state) {
  while (state.KeepRunning()) build_module(state.range(0));
  state.SetComplexityN(state.range(0));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void parse_text(benchmark::State& state) {
  while (state.KeepRunning()) parse(source(), on_one_thread());
  count_bytes(state);
}

/// Times a stage that leaves its module as it was.
template <typename Stage>
void on_module(benchmark::State& state, Stage stage) {
  const auto module = parse(source());
  while (state.KeepRunning()) stage(*module);
  count_bytes(state);
}

void verify(benchmark::State& state) { on_module(state, verify_module); }
void print(benchmark::State& state) { on_module(state, print_module); }
void copy(benchmark::State& state) { on_module(state, clone_module); }

/// Times a stage that uses its module up.
template <typename Stage>
void on_copies(benchmark::State& state, Module& module, Stage stage) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    auto fresh = clone_module(module);
    state.ResumeTiming();
    stage(*fresh);
  }
  count_bytes(state);
}

void optimise(benchmark::State& state) {
  on_copies(state, *parse(source()),
            [&](Module& module) { optimize(module, on_one_thread(state.range(0)), Scheduler(1)); });
}

void generate_assembly(benchmark::State& state) {
  const CodegenOptions options{.level = static_cast<int>(state.range(0))};
  on_copies(state, *optimized(parse(source()), on_one_thread(options.level)),
            [&](Module& module) { generate_code(module, options, Scheduler(1)); });
}

void text_to_object(benchmark::State& state) {
  while (state.KeepRunning()) compile(source(), Output::object, on_one_thread(state.range(0)));
  count_bytes(state);
}

BENCHMARK(build_and_destroy)->RangeMultiplier(10)->Range(10000, 1000000)->Complexity(benchmark::oN);
BENCHMARK(parse_text);
BENCHMARK(verify);
BENCHMARK(print);
BENCHMARK(copy);
BENCHMARK(optimise)->ArgName("level")->DenseRange(1, 3);
BENCHMARK(generate_assembly)->ArgName("level")->Arg(0)->Arg(2);
BENCHMARK(text_to_object)->ArgName("level")->Arg(0)->Arg(2);

}  // namespace

int main(int count, char** arguments) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
