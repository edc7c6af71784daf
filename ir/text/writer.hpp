#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/text/printed_names.hpp"
#include "ir/text/printer.hpp"

namespace lightir::text {

/// The printer's state: the text so far, and the types and metadata that it has mentioned.
class Writer {
 public:
  explicit Writer(MachineOpcodeNamer namer = nullptr) : namer_(namer) {}
  std::string take() && { return std::move(out_); }

  // write_globals.cpp
  void write_module(const Module& module);
  void write_variable(const GlobalVariable& variable);
  void write_alias(const GlobalAlias& alias);
  void write_function(const Function& function);
  void write_block(const BasicBlock& block, ArrayView<const BasicBlock*> predecessors = {});

  // write_instruction.cpp
  void write_instruction(const Instruction& instruction);

  // write_operand.cpp
  void write_operand(const Value& value);

 private:
  struct Typed {
    const Value* value;
  };
  struct Quoted {
    std::string_view bytes;
  };
  /// Appends each part: text, a number, a type, an operand, or one of the two above.
  template <typename... Parts>
  void write(const Parts&... parts) {
    (write_part(parts), ...);
  }
  template <typename Items, typename WriteItem>
  void write_list(const Items& items, WriteItem write_item) {
    std::string_view separator;
    for (const auto& item : items) {
      write(std::exchange(separator, ", "));
      write_item(item);
    }
  }

  // write_operand.cpp
  void write_part(std::string_view text) { out_ += text; }
  void write_part(int64_t number) { out_ += std::to_string(number); }
  void write_part(const Type* type);
  void write_part(const Value* value) { write_operand(*value); }
  void write_part(Typed typed) { write(typed.value->get_type(), " ", typed.value); }
  void write_part(Quoted quoted);
  void note_named_structs(const Type* type);
  std::string local_name(const Value& value);
  void write_constant(const Constant& constant);
  void write_wide_number(const Constant& constant);
  void write_elements(const Constant& aggregate);
  void write_expression(const ConstantExpr& expression);
  void write_block_address(const BlockAddress& address);

  // write_instruction.cpp
  void write_operands(const Instruction& instruction);
  void write_memory_access(const Instruction& access);
  void write_call(const CallInst& call);
  void write_passing(Passing passing);
  void write_result(const Signature& signature, uint32_t attributes);
  void write_function_attributes(uint32_t attributes);
  void write_attachments(const Instruction& instruction);
  unsigned metadata_node(const std::string& contents);
  unsigned alias_type_node(const Module& module, uint32_t type);

  // write_globals.cpp
  void write_prefix(const GlobalValue& global);
  void write_placement(const GlobalValue& global, std::string_view separator);
  void write_retained(const std::vector<const GlobalValue*>& globals);
  void write_preamble(const Module& module, const std::vector<const GlobalValue*>& globals);

  std::string out_;
  MachineOpcodeNamer namer_;
  PrintedNames global_names_;
  PrintedNames local_names_;
  const Function* named_function_ = nullptr;  // That `local_names_` is for.
  absl::flat_hash_map<std::pair<const Function*, uint32_t>, std::string> addressed_blocks_;
  absl::flat_hash_map<const Type*, std::string> type_texts_;
  absl::flat_hash_set<const Type*> noted_types_;
  std::vector<const StructType*> named_structs_;
  absl::flat_hash_map<std::string, unsigned> metadata_numbers_;
  absl::flat_hash_map<uint32_t, unsigned> alias_type_nodes_;
  std::string metadata_;
};

}  // namespace lightir::text
