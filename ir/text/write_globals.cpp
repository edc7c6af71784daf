#include <algorithm>
#include <set>

#include "ir/core/names.hpp"
#include "ir/support/format.hpp"
#include "ir/text/spelling.hpp"
#include "ir/text/writer.hpp"

namespace lightir::text {

namespace {

/// Variables, aliases, functions, and then the declarations that passes called for, which stand in no list.
std::vector<const GlobalValue*> globals_of(const Module& module) {
  std::vector<const GlobalValue*> globals;
  for (const GlobalValue& global : module.get_global_variable()) globals.push_back(&global);
  for (const GlobalValue& global : module.get_aliases()) globals.push_back(&global);
  for (const GlobalValue& global : module.get_functions()) globals.push_back(&global);
  absl::flat_hash_set<const GlobalValue*> known(globals.begin(), globals.end());
  for (const Function& function : module.get_functions()) {
    for (const BasicBlock& block : function.get_basic_blocks()) {
      for (const Instruction& instruction : block.get_instructions()) {
        for (const Value* operand : instruction.get_operands()) {
          const auto* callee = operand->try_as<Function>();
          if (callee && known.insert(callee).second) globals.push_back(callee);
        }
      }
    }
  }
  return globals;
}

std::string spell_features(Features features) {
  std::string list;
  for (const FlagWord& row : feature_words) {
    if (features.has(row.flags)) list += formatted("{}+{}", list.empty() ? "" : ",", row.word);
  }
  return list;
}

}  // namespace

// The preamble comes last, as only then are the types known that it must define.
void Writer::write_module(const Module& module) {
  const std::vector<const GlobalValue*> globals = globals_of(module);
  global_names_ = PrintedNames(globals);
  bool follows_definition = false;
  for (const GlobalValue* global : globals) {
    if (global_names_.is_repeated(*global)) continue;
    const auto* function = global->try_as<Function>();
    const bool has_body = function && !function->get_basic_blocks().empty();
    if (std::exchange(follows_definition, has_body) || (has_body && !out_.empty())) write("\n");
    if (function) {
      write_function(*function);
    } else {
      global->is<GlobalAlias>() ? write_alias(*global->as<GlobalAlias>())
                                : write_variable(*global->as<GlobalVariable>());
      write("\n");
    }
  }
  write_retained(globals);
  if (!metadata_.empty()) write("\n", metadata_);
  const std::string body = std::exchange(out_, {});
  write_preamble(module, globals);
  write(out_.empty() ? "" : "\n", body);
}

void Writer::write_retained(const std::vector<const GlobalValue*>& globals) {
  std::vector<const GlobalValue*> retained;
  std::ranges::copy_if(globals, std::back_inserter(retained), &GlobalValue::retained);
  if (retained.empty()) return;
  const bool is_typed = retained[0]->get_module()->has_typed_pointers();
  write("\n@llvm.used = appending global [", retained.size(), is_typed ? " x i8*] [" : " x ptr] [");
  write_list(retained, [&](const Value* global) {
    is_typed ? write("i8* bitcast (", Typed{global}, " to i8*)") : write(Typed{global});
  });
  write("], section \"llvm.metadata\"\n");
}

void Writer::write_preamble(const Module& module, const std::vector<const GlobalValue*>& globals) {
  if (!module.source_filename.empty()) write("source_filename = ", Quoted{module.source_filename}, "\n");
  const auto spell = [](const DataLayout& layout) {
    return formatted("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:{}-i128:{}-f64:{}-f80:{}-n8:16:32:64-S128",
                     8 * layout.i64_alignment, 8 * layout.i128_alignment, 8 * layout.double_alignment,
                     8 * layout.fp80_alignment);
  };
  if (const std::string layout = spell(module.layout()); layout != spell({}))
    write("target datalayout = ", Quoted{layout}, "\n");
  for (std::string_view rest = module.assembly; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    write("module asm ", Quoted{line}, "\n");
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  for (const StructType* type : std::vector(named_structs_)) {
    write(type, " = type ");
    if (!type->has_body()) {
      write("opaque\n");
      continue;
    }
    write(type->is_packed() ? "<{ " : "{ ");
    write_list(type->members(), [&](const Type* member) { write(member); });
    write(type->is_packed() ? " }>\n" : " }\n");
  }
  std::set<std::string_view> groups;
  for (const GlobalValue* global : globals) {
    if (global->comdat.empty() || global->is_declaration() || !groups.insert(global->comdat).second) continue;
    write("$", quoted_if_needed(global->comdat), " = comdat any\n");
  }
}

void Writer::write_prefix(const GlobalValue& global) {
  if (global.linkage != Linkage::external || (global.is<GlobalVariable>() && global.is_declaration())) {
    write(linkage_words[static_cast<size_t>(global.linkage)], " ");
  }
  if (!global.has_local_linkage()) {
    if (global.dso_local) write("dso_local ");
    if (global.visibility != Visibility::default_) write(visibility_words[static_cast<size_t>(global.visibility)], " ");
  }
  if (global.thread_local_mode != ThreadLocal::no) {
    const std::string_view model = thread_local_words[static_cast<size_t>(global.thread_local_mode)];
    model.empty() ? write("thread_local ") : write("thread_local(", model, ") ");
  }
  if (global.unnamed_address && !global.is<Function>()) write("unnamed_addr ");
}

void Writer::write_placement(const GlobalValue& global, std::string_view separator) {
  if (!global.section.empty()) write(separator, "section ", Quoted{global.section});
  if (!global.comdat.empty() && !global.is_declaration())
    write(separator, "comdat($", quoted_if_needed(global.comdat), ")");
  if (global.alignment) write(separator, "align ", global.alignment);
}

void Writer::write_variable(const GlobalVariable& variable) {
  write(&variable, " = ");
  write_prefix(variable);
  write(variable.is_const() ? "constant " : "global ", variable.value_type());
  if (variable.get_init()) write(" ", variable.get_init());
  write_placement(variable, ", ");
}

void Writer::write_alias(const GlobalAlias& alias) {
  write(&alias, " = ");
  write_prefix(alias);
  write(alias.is_ifunc ? "ifunc " : "alias ", alias.value_type(), ", ");
  // LLVM takes no type before an expression here.
  if (alias.aliasee) alias.aliasee->is<GlobalValue>() ? write(Typed{alias.aliasee}) : write(alias.aliasee);
}

void Writer::write_function(const Function& function) {
  const bool has_body = !function.get_basic_blocks().empty();
  if (has_body) local_names_ = PrintedNames(*(named_function_ = &function));
  write(has_body ? "define " : "declare ");
  write_prefix(function);
  write_result(*function.signature(), function.attributes);
  write(function.get_return_type(), " ", &function, "(");
  write_list(function.get_args(), [&](const Argument& argument) {
    write(argument.get_type());
    if (argument.get_type()->is_pointer_type()) write(spell_flags(argument_attribute_words, argument.flags()));
    write_passing(argument.passing());
    if (has_body) write(" ", &argument);
  });
  if (function.get_function_type()->is_variadic()) write(function.get_args().empty() ? "..." : ", ...");
  write(function.unnamed_address ? ") unnamed_addr" : ")");
  if (function.intrinsic() <= Intrinsic::unknown) write_function_attributes(function.attributes);
  if (function.features.flags) write(" \"target-features\"=", Quoted{spell_features(function.features)});
  write_placement(function, " ");
  if (!has_body) return write("\n");

  write(" {\n");
  // In the order of the text, which unlike that of the uses survives reading.
  absl::flat_hash_map<const BasicBlock*, std::vector<const BasicBlock*>> predecessors;
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const BasicBlock* successor : block.successors()) {
      std::vector<const BasicBlock*>& list = predecessors[successor];
      if (list.empty() || list.back() != &block) list.push_back(&block);
    }
  }
  for (const BasicBlock& block : function.get_basic_blocks()) write_block(block, predecessors[&block]);
  write("}\n");
}

void Writer::write_block(const BasicBlock& block, ArrayView<const BasicBlock*> predecessors) {
  constexpr size_t comment_column = 48;
  const std::string label = local_name(block) + ":";
  write(label);
  if (!predecessors.empty()) {
    write(std::string(comment_column - std::min(label.size(), comment_column - 1), ' '), "; preds = ");
    write_list(predecessors, [&](const BasicBlock* predecessor) { write(predecessor); });
  }
  write("\n");
  for (const Instruction& instruction : block.get_instructions()) {
    write("  ");
    write_instruction(instruction);
    write("\n");
  }
}

}  // namespace lightir::text
