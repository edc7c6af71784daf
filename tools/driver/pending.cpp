// Stands in for the stages that the library does not have yet. The linker takes the library's own where it has them.
#include "codegen/compile.hpp"
#include "ir/passes/pipeline.hpp"

namespace lightir {

[[gnu::weak]] std::vector<std::string> generate_code(Module&, const CodegenOptions&, const Scheduler&,
                                                     const std::function<void(Function&, unsigned)>&) {
  throw Error("this build has no code generator");
}

[[gnu::weak]] void optimize(Module&, const OptimizeOptions&, const Scheduler&,
                            const std::function<void(Function&, unsigned)>&) {
  throw Error("this build has no optimiser");
}

[[gnu::weak]] std::vector<std::string_view> pass_names() { return {}; }

}  // namespace lightir
