#include "ir/analysis/module_facts.hpp"

namespace lightir {

Effects ModuleFacts::effects(const CallInst& call) const {
  constexpr Reach arguments{.arguments = true};
  const Intrinsic intrinsic = call.intrinsic();
  if (intrinsic > Intrinsic::unknown) {
    switch (describe(intrinsic).effects) {
      case IntrinsicInfo::reads: return {arguments, {}};
      case IntrinsicInfo::copies: return {arguments, arguments};
      case IntrinsicInfo::marker: return {{}, arguments};
      case IntrinsicInfo::arbitrary: return Effects::unknown();
      default: return {};
    }
  }
  const Function* callee = call.called_function();
  Effects result = callee ? effects(*callee) : Effects::unknown();
  const uint32_t attributes = call.attributes();
  const auto narrow = [&](Reach& reach, Attributes::Flag none) {
    if (attributes & Attributes::argument_memory_only) reach = {.arguments = reach.arguments};
    if (attributes & none) reach = {};
  };
  narrow(result.reads, Attributes::no_read);
  narrow(result.writes, Attributes::no_write);
  return result;
}

}  // namespace lightir
