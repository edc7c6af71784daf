#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/attributes.hpp"
#include "ir/core/basic_block.hpp"
#include "ir/core/global.hpp"

namespace lightir {

class Argument : public Value, public ListNode<Argument> {
 public:
  /// What is promised of a pointer argument.
  enum Flag : uint16_t { no_alias = 1, no_capture = 2, no_write = 4, no_read = 8, non_null = 16 };

  Argument(Type* type, unsigned index) : Value(Kind::argument, type), index_(index) {}
  Function* get_parent() const { return parent_; }
  void set_parent(Function* parent) { parent_ = parent; }
  unsigned get_arg_no() const { return index_; }
  Passing passing() const;
  uint16_t flags() const { return flags_; }
  bool has(Flag flag) const { return flags_ & flag; }
  void set_flags(uint16_t flags) { flags_ = flags; }
  void destroy() {}

  static bool classof(const Value* value) { return value->kind() == Kind::argument; }

 private:
  Function* parent_ = nullptr;
  unsigned index_;
};

/// Its blocks and instructions live in its own arena, and one thread at a time works on them.
class Function : public GlobalValue, public ListNode<Function> {
 public:
  /// Appends it to `parent`.
  Function(FunctionType* type, const std::string& name, Module* parent);
  /// In no list yet.
  Function(const Signature* signature, std::string_view name);
  static Function* create(FunctionType* type, const std::string& name, Module* parent);

  const Signature* signature() const { return signature_; }
  FunctionType* get_function_type() const { return signature_->type; }
  Type* get_return_type() const { return signature_->type->get_return_type(); }
  Intrinsic intrinsic() const { return intrinsic_; }
  bool has(Attributes::Flag attribute) const { return attributes & attribute; }

  List<Argument, Function>& get_args() { return arguments_; }
  const List<Argument, Function>& get_args() const { return arguments_; }
  unsigned get_num_of_args() const { return static_cast<unsigned>(arguments_.size()); }
  Argument* argument(unsigned index) const { return argument_table_[index]; }
  Argument* const* arg_begin() const { return argument_table_.begin(); }
  Argument* const* arg_end() const { return argument_table_.end(); }
  /// Gives the function new arguments, and returns the old ones, whose uses the caller then replaces.
  ArrayView<Argument*> change_signature(const Signature* signature);

  List<BasicBlock, Function>& get_basic_blocks() { return blocks_; }
  const List<BasicBlock, Function>& get_basic_blocks() const { return blocks_; }
  unsigned get_num_basic_blocks() const { return static_cast<unsigned>(blocks_.size()); }
  BasicBlock* get_entry_block() const { return blocks_.first(); }
  /// Appends a block, or moves it to the end.
  void add_basic_block(BasicBlock* block);
  void remove(BasicBlock* block);

  bool is_declaration() const { return !defined_ && blocks_.empty(); }
  /// Says that it has a body, although that is not read yet or is already freed.
  void set_defined(bool defined) { defined_ = defined; }
  /// Frees all blocks and instructions at once.
  void release_body();
  void destroy() {}

  Arena& arena() { return arena_; }
  /// Bounds on the ids of values and blocks, which grow as passes add some.
  uint32_t value_count() const { return value_count_; }
  uint32_t block_count() const { return block_count_; }
  void assign_id(Value& value) { value.id_ = value.kind() == Kind::block ? block_count_++ : value_count_++; }
  /// Numbers values and blocks afresh, without gaps and in the order of the lists. Side tables become void.
  void renumber();

  /// Names each unnamed value as `print` would.
  void set_instr_name();

  uint32_t attributes = 0;  // Of Attributes.
  Features features;        // Its own; `-march` adds to them.
  uint32_t debug_position = 0;

  static bool classof(const Value* value) { return value->kind() == Kind::function; }

 private:
  const Signature* signature_ = nullptr;
  List<Argument, Function> arguments_{this};
  ArrayView<Argument*> argument_table_;
  List<BasicBlock, Function> blocks_{this};
  Arena arena_;
  uint32_t value_count_ = 0;
  uint32_t block_count_ = 0;
  Intrinsic intrinsic_;
  bool defined_ = false;
};

inline Passing Argument::passing() const { return parent_->signature()->argument(index_); }

inline Function* BlockAddress::function() const { return static_cast<Function*>(get_operand(0)); }

inline Intrinsic Instruction::intrinsic() const {
  const Function* callee = is_call() ? get_operand(0)->try_as<Function>() : nullptr;
  return callee ? callee->intrinsic() : Intrinsic::none;
}

}  // namespace lightir
