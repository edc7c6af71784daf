#include "ir/text/printed_names.hpp"

#include "ir/support/format.hpp"

namespace lightir::text {

PrintedNames::PrintedNames(const Function& function) {
  std::vector<const Value*> unsettled;
  for_each_local(function, [&](const Value& value) {
    if (value.name().empty() || !taken_.emplace(value.name()).second) unsettled.push_back(&value);
  });
  unsigned counter = 0;
  for (const Value* value : unsettled) {
    if (!value->name().empty()) {
      add_suffix(*value);
      continue;
    }
    const char* stem = value->is<Argument>() ? "arg" : value->is<BasicBlock>() ? "label" : "op";
    std::string& name = given_[value];
    do {
      name = stem + std::to_string(counter++);
    } while (taken_.contains(name));
  }
}

// A name that the linker sees must stay as it is, so those come first.
PrintedNames::PrintedNames(const std::vector<const GlobalValue*>& globals) {
  enum Rank : uint8_t { exported, imported, local };
  std::vector<const GlobalValue*> clashing;
  for (const Rank rank : {exported, imported, local}) {
    for (const GlobalValue* global : globals) {
      if (rank != (global->has_local_linkage() ? local : global->is_declaration() ? imported : exported)) continue;
      if (global->name().empty() || taken_.emplace(global->name()).second) continue;
      if (rank == imported) {
        repeated_.insert(global);
      } else {
        clashing.push_back(global);
      }
    }
  }
  for (const GlobalValue* global : clashing) add_suffix(*global);
  unsigned counter = 0;
  for (const GlobalValue* global : globals) {
    if (global->name().empty()) given_[global] = std::to_string(counter++);
  }
}

void PrintedNames::add_suffix(const Value& value) {
  std::string& name = given_[&value];
  do {
    name = formatted("{}.{}", value.name(), next_suffix_++);
  } while (!taken_.insert(name).second);
}

}  // namespace lightir::text
