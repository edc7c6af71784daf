#pragma once

#include <vector>

#include "ir/text/parser.hpp"

namespace lightir::text {

/// Reads the bodies of functions, one after another. Its tables are reused.
class BodyParser : Parser {
 public:
  using Parser::Parser;

  /// Throws Errors, and then leaves the body in pieces. Where `name_numbers`, `%1` keeps its digits as its name.
  void read(Function& function, bool name_numbers);

 private:
  struct Local {
    enum State : uint8_t {
      absent,
      awaited,      // Used but not defined yet, so `value` is a placeholder.
      provisional,  // Given its number by counting, and not used since: an explicit definition may take that over.
      defined,
      broken,  // Its definition had an error.
    };
    Value* value = nullptr;
    Location location = no_location;  // Of the first use while it is awaited, then of the definition.
    State state = absent;
  };

  // body_parser.cpp: names, blocks and statements
  Local& find_local(const Name& name) {
    return name.number < numbered_.size() ? numbered_[name.number] : find_unusual_local(name);
  }
  Local& find_unusual_local(const Name& name);
  Value* read_value(Type* type) {
    if (peek() != '%') return read_constant(type);
    const Name name = read_name();
    const Local& local = find_local(name);
    return local.state == Local::defined && local.value->get_type() == type ? local.value : use_unsettled(name, type);
  }
  Value* read_typed_value() { return read_value(read_sized_type()); }
  Value* use_unsettled(const Name& name, Type* type);
  BasicBlock* read_block_name();
  BasicBlock* read_target();
  /// An empty name stands for the next number.
  void define(Name name, Value* value);
  void check_number(const Name& name);
  void give_name(Value& value, const Name& name);
  [[noreturn]] void fail_redefinition(const Name& name, const Local& local, bool is_block) const;
  void start_block(Name name);
  void check_terminated(const Name* next_label);
  void read_statement(Name& result);
  void read_attachments(Instruction* instruction);
  void skip_to_next_statement(Location start);
  void report_undefined_names();
  void label_addressed_blocks();

  // parse_instruction.cpp
  /// Null for a call that is dropped. What changes nothing, such as a bitcast of a pointer, gives its operand.
  Value* read_instruction();
  Value* read_operation(Op opcode);
  [[noreturn]] void fail_at_unknown_instruction() const;
  Instruction* emit(Op opcode, Type* type, ArrayView<Value*> operands);
  /// Consumes a comma, and says whether an operand follows rather than metadata.
  bool accept_operand_comma() { return accept(',') && peek() != '!'; }
  void expect_comma_after_type(const char* modern_form);
  Instruction* read_binary(Op opcode);
  Value* read_cast(Op opcode);
  Value* pass_through(Value* value);
  Instruction* read_phi();
  Instruction* read_branch();
  Instruction* read_switch();
  Instruction* read_indirect_branch();
  Instruction* read_alloca();
  Instruction* read_access(Op opcode);
  Instruction* read_atomic(Op opcode);
  Ordering read_ordering();
  void read_access_alignment(Instruction& access, uint64_t usual);
  Instruction* read_getelementptr();
  Instruction* read_member_access(Op opcode);
  Instruction* read_shuffle();
  Instruction* read_typed_operands(Op opcode, unsigned count);

  // parse_call.cpp
  Value* read_call();
  Value* read_inline_assembly();
  void read_arguments(const Name& callee);
  FunctionType* infer_function_type(Type* result, const Function* callee) const;
  const Signature* call_signature(FunctionType* type, Passing result, const Function* callee);
  void refuse_foreign_va_list(Location location) const;

  Function* function_ = nullptr;
  const FunctionBody* body_ = nullptr;
  BasicBlock* block_ = nullptr;  // Null after a terminator.
  Name block_name_;
  Instruction* emitted_ = nullptr;  // By the current statement.
  Location statement_ = no_location;
  uint32_t next_number_ = 0;
  bool name_numbers_ = false;
  bool is_misnumbered_ = false;
  bool has_errors_ = false;

  std::vector<Local> numbered_;
  SymbolTable<Local> others_;
  std::vector<Name> awaited_;
  std::vector<Instruction*> needless_casts_;  // Of values that were not defined yet.
  std::vector<Value*> operands_;
  std::vector<Passing> passings_;
  std::vector<int32_t> numbers_;
};

}  // namespace lightir::text
