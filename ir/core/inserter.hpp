#pragma once

#include "ir/core/module.hpp"

namespace lightir {

/// How passes make instructions: at any point, unchecked, with opaque pointers. What returns a plain Value folds
/// constants and identities such as `x + 0`, so it may add nothing. New instructions take the location of the one
/// that the inserter was last put before.
class Inserter {
 public:
  explicit Inserter(Instruction* position) { move_before(position); }
  explicit Inserter(BasicBlock* block) { move_to_end(block); }

  void move_before(Instruction* position);
  /// After the phis, if `position` is one.
  void move_after(Instruction* position);
  void move_to_end(BasicBlock* block);
  BasicBlock* block() const { return block_; }
  /// Null at the end of the block.
  Instruction* position() const { return position_; }
  Function& function() const { return *block_->get_parent(); }
  Module& module() const { return *block_->get_module(); }

  Instruction* insert(Instruction* instruction);
  Instruction* create(Op opcode, Type* type, ArrayView<Value*> operands);

  Value* binary(Op opcode, Value* left, Value* right, uint16_t flags = 0);
  /// With a constant, in every lane of a vector.
  Value* binary_with(Op opcode, Value* left, int64_t right, uint16_t flags = 0);
  Value* negate(Value* value);  // An integer or a float.
  Value* invert(Value* value) { return binary_with(Op::xor_, value, -1); }
  Value* compare(Predicate predicate, Value* left, Value* right);
  Value* compare_with(Predicate predicate, Value* left, int64_t right);
  Value* select(Value* condition, Value* if_true, Value* if_false);
  /// Nothing where the value has the type already.
  Value* cast(Op opcode, Value* value, Type* type);
  /// Extends or truncates an integer.
  Value* resize(Value* value, Type* type, bool is_signed);
  Value* freeze(Value* value);

  /// `base + index * stride`, as a getelementptr with one index.
  Value* element_address(Value* base, Value* index, uint64_t stride, uint16_t flags = 0);
  Value* offset_address(Value* base, int64_t offset, uint16_t flags = 0);
  /// An alignment of 0 is the type's own.
  LoadInst* load(Type* type, Value* address, uint64_t alignment = 0);
  StoreInst* store(Value* value, Value* address, uint64_t alignment = 0);
  /// At the top of the function's entry block.
  AllocaInst* stack_slot(Type* type, uint64_t alignment = 0);

  CallInst* call(const Signature* signature, Value* callee, ArrayView<Value*> arguments);
  CallInst* call(Intrinsic intrinsic, Type* result, ArrayView<Value*> arguments);
  CallInst* call_library(std::string_view name, Type* result, ArrayView<Value*> arguments);

  Value* extract_value(Value* aggregate, ArrayView<int32_t> indices);
  Value* insert_value(Value* aggregate, Value* member, ArrayView<int32_t> indices);
  Value* extract_element(Value* vector, unsigned lane);
  Value* insert_element(Value* vector, Value* element, unsigned lane);
  /// `second` may be null.
  Value* shuffle(Value* first, Value* second, ArrayView<int32_t> mask);
  Value* splat(Value* element, unsigned lanes);

  /// At the top of the current block, with room for `entries`.
  PhiInst* phi(Type* type, unsigned entries = 2);
  BranchInst* branch(BasicBlock* target);
  BranchInst* branch(Value* condition, BasicBlock* if_true, BasicBlock* if_false);
  Instruction* unreachable();

 private:
  BasicBlock* block_ = nullptr;
  Instruction* position_ = nullptr;
  Location location_ = no_location;
  uint32_t debug_position_ = 0;
};

}  // namespace lightir
