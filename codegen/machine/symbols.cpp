#include "codegen/machine/symbols.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "ir/core/names.hpp"
#include "ir/support/format.hpp"

namespace lightir::x86 {

namespace {

// Code and small data must lie within 2 GB of each other, with room left for other modules.
constexpr uint64_t largest_small_variable = uint64_t{128} << 20;
constexpr uint64_t small_data_budget = uint64_t{512} << 20;

bool is_symbol_character(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; }

/// Whether lowering may call a library function of this name, which a local symbol would capture.
bool may_be_library_call(std::string_view name) {
  if (name.starts_with("__") || name.starts_with("mem")) return true;
  constexpr std::string_view others[] = {"fmod", "fmin", "fmax", "bcmp", "strlen", "puts", "putchar"};
  if (std::ranges::any_of(others, [&](std::string_view stem) { return name.starts_with(stem); })) return true;
  for (auto row = static_cast<unsigned>(Intrinsic::fabs); row <= static_cast<unsigned>(Intrinsic::sincos); ++row) {
    const std::string_view stem = describe(static_cast<Intrinsic>(row)).name;
    if (!name.starts_with(stem)) continue;
    const std::string_view suffix = name.substr(stem.size());
    if (suffix.empty() || suffix == "f" || suffix == "l" || suffix == "f128") return true;
  }
  return false;
}

}  // namespace

bool is_plain_symbol(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) && name[0] != '$' &&
         std::ranges::all_of(name, [](char c) { return is_symbol_character(c) || c == '$'; });
}

Symbols::Symbols(const Module& module, bool executable)
    : names_(module.global_count()), large_(module.global_count()), executable_(executable) {
  for (bool clash = true; std::exchange(clash, false);) {
    for_each_global(module, [&](const GlobalValue& global) {
      clash = clash || (!global.has_local_linkage() && global.name().starts_with(label_prefix_));
    });
    if (clash) label_prefix_ += '_';
  }
  unsigned position = 0;
  for_each_global(module, [&](const GlobalValue& global) {
    choose_name(global, position++);
    has_thread_locals_ = has_thread_locals_ || global.thread_local_mode != ThreadLocal::no;
  });

  uint64_t small_data = 0;
  for (const GlobalVariable& variable : module.get_global_variable()) {
    if (variable.thread_local_mode != ThreadLocal::no || !variable.section.empty()) continue;
    const uint64_t size = variable.value_type()->size();
    large_[variable.id()] = size > largest_small_variable || (size > 4096 && small_data + size > small_data_budget);
    if (!large_[variable.id()]) small_data += size;
  }
}

void Symbols::choose_name(const GlobalValue& global, unsigned position) {
  const std::string_view own = global.name();
  std::string& name = names_[global.id()];
  if (!global.has_local_linkage() && !own.empty()) {
    if (own[0] == '\1') name = own.substr(1);  // LLVM's mark for a name that is final.
    const auto is_unspeakable = [](char c) { return absl::ascii_iscntrl(c) || c == '"' || c == '\\'; };
    if (std::ranges::any_of(this->name(global), is_unspeakable)) {
      throw Error(formatted("the assembler cannot spell the exported name '@{}'", quoted_if_needed(own)),
                  global.location, "leave control characters, '\"' and '\\' out of it, or make it 'internal'");
    }
    return;
  }

  const bool is_private = global.linkage == Linkage::private_;
  const bool usable = is_plain_symbol(own) && std::ranges::all_of(own, is_symbol_character) &&
                      (is_private || (own[0] != '.' && !may_be_library_call(own)));
  if (usable && !is_private) return;
  name = is_private ? label_prefix_ : "";
  if (usable) {
    name += own;
    return;
  }
  // Only names made here have a `$`, among the local ones.
  if (own.empty() || !absl::ascii_isalpha(own[0])) name += '_';
  for (const char c : own) name += is_symbol_character(c) ? c : '_';
  name += formatted("${}", position);
  while (global.get_module()->find_global(name)) name += '_';
}

Symbols::Reach Symbols::reach(const GlobalValue& global) const {
  if (is_large(global)) return Reach::far;
  if (const auto* alias = global.try_as<GlobalAlias>(); alias && (alias->is_ifunc || !alias->aliasee->is<Function>())) {
    return Reach::got;
  }
  if (global.has_local_linkage()) return Reach::direct;
  if (global.linkage == Linkage::extern_weak) return Reach::got;
  if (global.visibility == Visibility::hidden) return Reach::direct;
  if (global.is_declaration()) return Reach::got;
  const bool is_final = global.dso_local && global.linkage == Linkage::external && global.comdat.empty();
  return executable_ || is_final ? Reach::direct : Reach::got;
}

}  // namespace lightir::x86
