#include "codegen/compile.hpp"

#include <optional>

#include "codegen/emit/emitter.hpp"
#include "codegen/frame/layout.hpp"
#include "codegen/regalloc/checker.hpp"
#include "codegen/regalloc/linear_scan.hpp"
#include "codegen/select/prepare.hpp"
#include "codegen/select/selector.hpp"
#include "ir/support/pass_times.hpp"

namespace lightir {

namespace {

using namespace x86;

/// The stages for one function at a time, with the memory that they keep between functions.
class Worker {
 public:
  const MachineFunction& compile(Function& function, const CodegenOptions& options, const SelectionOptions& selection) {
    const auto stage = [&](std::string_view name, auto run) {
      const StageTimer timer(options.times, name);
      return run();
    };
    const Features features{options.features.flags | function.features.flags};
    machine_.reset(function, features);
    const LegalEntry entry = stage("legalize", [&] { return legalize(function, features, options.level); });
    stage("prepare", [&] { prepare_for_selection(function, selection.symbols, options.level); });
    if (options.observer) options.observer->prepared(function);
    stage("select", [&] { selector_.run(function, entry, selection); });
    if (options.observer) options.observer->selected(machine_);
    stage("free bodies", [&] { function.release_body(); });

    const std::optional<MachineFunction> original = options.verify ? std::optional(machine_) : std::nullopt;
    stage("linear scan",
          [&] { allocator_.run(allocatable_registers(machine_, options.few_registers), options.observer); });
    if (original) stage("check allocation", [&] { check_allocation(machine_, *original); });
    stage("frame and layout", [&] {
      run_peepholes(machine_);
      const Frame frame(machine_, options.level > 0);
      lay_out_blocks(machine_, frame, options.level);
      linearize(machine_, frame, options.level, spare_);
    });
    if (options.observer) options.observer->finished(machine_, selection.symbols);
    return machine_;
  }

 private:
  MachineFunction machine_;
  Selector selector_{machine_};
  LinearScan allocator_{machine_};
  std::vector<MachineInstruction> spare_;
};

/// The order of the jobs. From -O1, a function comes after the local ones that it calls, outside cycles, so that it
/// knows which registers they leave alone.
struct Schedule {
  std::vector<uint32_t> functions;  // As indices of the module's definitions.
  std::vector<uint32_t> job_of;     // By a global's id.
  std::vector<std::vector<uint32_t>> prerequisites;
};

constexpr uint32_t no_job = UINT32_MAX;

std::vector<const Function*> local_callees(const Function& function) {
  std::vector<const Function*> callees;
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const Instruction& instruction : block.get_instructions()) {
      const Function* callee = instruction.is_call() ? instruction.get_operand(0)->try_as<Function>() : nullptr;
      if (callee && callee->has_local_linkage() && !callee->is_declaration()) callees.push_back(callee);
    }
  }
  return callees;
}

Schedule schedule_bottom_up(const std::vector<Function*>& functions, uint32_t global_count,
                            const Scheduler& scheduler) {
  std::vector<std::vector<const Function*>> callees(functions.size());
  scheduler.run(functions.size(), [&](size_t index, unsigned) { callees[index] = local_callees(*functions[index]); });
  std::vector<uint32_t> index_of(global_count);
  for (uint32_t index = 0; index < functions.size(); ++index) index_of[functions[index]->id()] = index;

  Schedule schedule{.job_of = std::vector<uint32_t>(global_count, no_job)};
  std::vector<bool> seen(functions.size());
  std::vector<std::pair<uint32_t, size_t>> stack;
  const auto visit = [&](uint32_t index) {
    if (!seen[index]) stack.emplace_back(index, 0);
    seen[index] = true;
  };
  for (uint32_t root = 0; root < functions.size(); ++root) {
    for (visit(root); !stack.empty();) {
      auto& [index, next] = stack.back();
      if (next < callees[index].size()) {
        visit(index_of[callees[index][next++]->id()]);
        continue;
      }
      std::vector<uint32_t>& earlier = schedule.prerequisites.emplace_back();
      for (const Function* callee : callees[index]) {
        if (schedule.job_of[callee->id()] != no_job) earlier.push_back(schedule.job_of[callee->id()]);
      }
      std::ranges::sort(earlier);
      earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
      schedule.job_of[functions[index]->id()] = schedule.functions.size();
      schedule.functions.push_back(index);
      stack.pop_back();
    }
  }
  return schedule;
}

}  // namespace

std::vector<std::string> generate_code(Module& module, const CodegenOptions& options, const Scheduler& scheduler,
                                       const std::function<void(Function&, unsigned worker)>& load_body) {
  std::vector<Function*> functions;
  for (Function& function : module.get_functions()) {
    if (static_cast<GlobalValue&>(function).is_declaration()) continue;
    function.set_defined(true);
    functions.push_back(&function);
  }
  const Symbols symbols(module, options.executable);
  const auto make_emitter =
      options.output == CodegenOptions::Output::object ? make_object_emitter : make_assembly_emitter;
  const std::unique_ptr<Emitter> emitter = make_emitter({module, symbols, options, scheduler, functions.size()});

  std::vector<std::unique_ptr<Worker>> workers(scheduler.workers());
  const auto compile = [&](size_t index, unsigned worker, const SelectionOptions& selection) {
    if (!workers[worker]) workers[worker] = std::make_unique<Worker>();
    const MachineFunction& machine = workers[worker]->compile(*functions[index], options, selection);
    const StageTimer timer(options.times, "emit");
    emitter->add_function(index, machine, worker);
    return machine.written & caller_saved;
  };

  if (options.level == 0) {
    const SelectionOptions selection{symbols, 0, [](const Function&) { return caller_saved; }};
    scheduler.run(functions.size(), [&](size_t index, unsigned worker) {
      if (load_body) load_body(*functions[index], worker);
      compile(index, worker, selection);
    });
  } else {
    if (load_body)
      scheduler.run(functions.size(), [&](size_t index, unsigned worker) { load_body(*functions[index], worker); });
    const Schedule schedule = schedule_bottom_up(functions, module.global_count(), scheduler);
    std::vector<RegisterSet> clobbers(functions.size());
    scheduler.run_after(schedule.prerequisites, [&](size_t job, unsigned worker) {
      const auto clobbers_of = [&](const Function& callee) {
        const uint32_t earlier = callee.has_local_linkage() ? schedule.job_of[callee.id()] : no_job;
        return std::ranges::binary_search(schedule.prerequisites[job], earlier) ? clobbers[earlier] : caller_saved;
      };
      clobbers[job] = compile(schedule.functions[job], worker, {symbols, options.level, clobbers_of});
    });
  }
  const StageTimer timer(options.times, "emit data");
  return emitter->finish();
}

}  // namespace lightir
