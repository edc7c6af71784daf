// A class for each kind of instruction. None adds data, and each says what its operands are.
// The static factories are the course's: they check their operands, throw an Error, and append to the block.
#pragma once

#include <utility>
#include <vector>

#include "ir/core/basic_block.hpp"
#include "ir/core/constant.hpp"
#include "ir/core/instruction.hpp"

namespace lightir {

/// The base of the class for the opcodes `first` to `last`.
template <Op first, Op last = first, typename Base = Instruction>
class InstructionOf : public Base {
 public:
  using Base::Base;
  static bool classof(const Value* value) { return Base::has_opcode(value, first, last); }
};

class IBinaryInst : public InstructionOf<Op::add, Op::xor_> {
 public:
  using InstructionOf::InstructionOf;
  static IBinaryInst* create_add(Value* left, Value* right, BasicBlock* block);
  static IBinaryInst* create_sub(Value* left, Value* right, BasicBlock* block);
  static IBinaryInst* create_mul(Value* left, Value* right, BasicBlock* block);
  static IBinaryInst* create_sdiv(Value* left, Value* right, BasicBlock* block);
};

class FBinaryInst : public InstructionOf<Op::fadd, Op::frem> {
 public:
  using InstructionOf::InstructionOf;
  static FBinaryInst* create_fadd(Value* left, Value* right, BasicBlock* block);
  static FBinaryInst* create_fsub(Value* left, Value* right, BasicBlock* block);
  static FBinaryInst* create_fmul(Value* left, Value* right, BasicBlock* block);
  static FBinaryInst* create_fdiv(Value* left, Value* right, BasicBlock* block);
};

class ICmpInst : public InstructionOf<Op::icmp> {
 public:
  using InstructionOf::InstructionOf;
  static ICmpInst* create_ge(Value* left, Value* right, BasicBlock* block);
  static ICmpInst* create_gt(Value* left, Value* right, BasicBlock* block);
  static ICmpInst* create_le(Value* left, Value* right, BasicBlock* block);
  static ICmpInst* create_lt(Value* left, Value* right, BasicBlock* block);
  static ICmpInst* create_eq(Value* left, Value* right, BasicBlock* block);
  static ICmpInst* create_ne(Value* left, Value* right, BasicBlock* block);
};

class FCmpInst : public InstructionOf<Op::fcmp> {
 public:
  using InstructionOf::InstructionOf;
  static FCmpInst* create_fge(Value* left, Value* right, BasicBlock* block);
  static FCmpInst* create_fgt(Value* left, Value* right, BasicBlock* block);
  static FCmpInst* create_fle(Value* left, Value* right, BasicBlock* block);
  static FCmpInst* create_flt(Value* left, Value* right, BasicBlock* block);
  static FCmpInst* create_feq(Value* left, Value* right, BasicBlock* block);
  static FCmpInst* create_fne(Value* left, Value* right, BasicBlock* block);
};

class CastInst : public InstructionOf<Op::trunc, Op::bitcast> {
 public:
  using InstructionOf::InstructionOf;
  Type* get_dest_type() const { return type_; }
};

class ZextInst : public InstructionOf<Op::zext, Op::zext, CastInst> {
 public:
  using InstructionOf::InstructionOf;
  static ZextInst* create_zext(Value* value, Type* type, BasicBlock* block);
  static ZextInst* create_zext_to_i32(Value* value, BasicBlock* block);
};

class FpToSiInst : public InstructionOf<Op::fptosi, Op::fptosi, CastInst> {
 public:
  using InstructionOf::InstructionOf;
  static FpToSiInst* create_fptosi(Value* value, Type* type, BasicBlock* block);
  static FpToSiInst* create_fptosi_to_i32(Value* value, BasicBlock* block);
};

class SiToFpInst : public InstructionOf<Op::sitofp, Op::sitofp, CastInst> {
 public:
  using InstructionOf::InstructionOf;
  static SiToFpInst* create_sitofp(Value* value, BasicBlock* block);
};

/// The condition, then the values for true and false.
class SelectInst : public InstructionOf<Op::select> {
 public:
  using InstructionOf::InstructionOf;
};

/// The callee, then the arguments.
class CallInst : public InstructionOf<Op::call> {
 public:
  using InstructionOf::InstructionOf;
  static CallInst* create_call(Function* function, const std::vector<Value*>& arguments, BasicBlock* block);

  Value* callee() const { return get_operand(0); }
  /// Null unless the call names a function, and with that function's own type.
  Function* called_function() const;
  OperandValues arguments() const { return get_operands().drop_front(); }
  unsigned argument_count() const { return get_num_operand() - 1; }
  Value* argument(unsigned index) const { return get_operand(index + 1); }

  const Signature* signature() const { return signature_; }
  void set_signature(const Signature* signature) { signature_ = signature; }
  FunctionType* get_function_type() const { return signature_->type; }
  /// The Attributes of this call alone.
  uint32_t own_attributes() const { return tag_; }
  void set_own_attributes(uint32_t attributes) { tag_ = attributes; }
  /// Those together with the callee's.
  uint32_t attributes() const;
};

/// The target; or the condition, then the targets for true and false.
class BranchInst : public InstructionOf<Op::br> {
 public:
  using InstructionOf::InstructionOf;
  static BranchInst* create_br(BasicBlock* target, BasicBlock* block);
  static BranchInst* create_cond_br(Value* condition, BasicBlock* if_true, BasicBlock* if_false, BasicBlock* block);

  bool is_cond_br() const { return get_num_operand() == 3; }
  Value* get_condition() const { return get_operand(0); }
  /// Exchanges the targets and their weights; the caller inverts the condition.
  void swap_successors();
};

/// The value, the default, then each case's constant and target. Successor 0 is the default.
class SwitchInst : public InstructionOf<Op::switch_> {
 public:
  using InstructionOf::InstructionOf;
  Value* get_condition() const { return get_operand(0); }
  BasicBlock* default_target() const { return get_operand(1)->as<BasicBlock>(); }
  unsigned case_count() const { return get_num_operand() / 2 - 1; }
  /// For a condition of at most 64 bits; wider cases are ConstantData or ConstantZero.
  ConstantInt* case_value(unsigned index) const { return get_operand(2 * index + 2)->as<ConstantInt>(); }
  BasicBlock* case_target(unsigned index) const { return get_operand(2 * index + 3)->as<BasicBlock>(); }
  void add_case(Constant* value, BasicBlock* target) {
    add_operand(value);
    add_operand(target);
  }
  /// The last case takes its place.
  void remove_case(unsigned index);
};

/// The value, if any. After legalisation, each part of an aggregate.
class ReturnInst : public InstructionOf<Op::ret> {
 public:
  using InstructionOf::InstructionOf;
  static ReturnInst* create_ret(Value* value, BasicBlock* block);
  static ReturnInst* create_void_ret(BasicBlock* block);
  bool is_void_ret() const { return get_num_operand() == 0; }
};

/// The base, then the indices.
class GetElementPtrInst : public InstructionOf<Op::getelementptr> {
 public:
  using InstructionOf::InstructionOf;
  static GetElementPtrInst* create_gep(Value* pointer, const std::vector<Value*>& indices, BasicBlock* block);

  /// The type over which the first index steps.
  Type* source_type() const { return element_type_; }
  void set_source_type(Type* type) { element_type_ = type; }
  /// The type that the result points to.
  Type* get_element_type() const;

  /// Calls `visit(index, stride)` for each index that is not a ConstantInt, and returns the bytes that the others add.
  /// Indices are sign-extended to 64 bits.
  template <typename Visit>
  int64_t split_offset(Visit visit) const {
    uint64_t offset = 0;
    Type* type = element_type_;
    for (unsigned i = 1; i < get_num_operand(); ++i) {
      Value* index = get_operand(i);
      if (i > 1 && type->is_struct_type()) {
        const uint64_t member = member_index(index);
        offset += type->element_offset(member);
        type = type->element(member);
        continue;
      }
      if (i > 1) type = type->element();
      if (const auto* constant = index->try_as<ConstantInt>()) {
        offset += constant->signed_value() * type->size();
      } else {
        visit(index, type->size());
      }
    }
    return static_cast<int64_t>(offset);
  }

 private:
  static uint64_t member_index(Value* index) {
    return (index->is<ConstantInt>() ? index : index->as<Constant>()->element(0))->as<ConstantInt>()->bits();
  }
};

/// The value, then the address.
class StoreInst : public InstructionOf<Op::store> {
 public:
  using InstructionOf::InstructionOf;
  static StoreInst* create_store(Value* value, Value* pointer, BasicBlock* block);
  Value* get_rval() const { return get_operand(0); }
  Value* get_lval() const { return get_operand(1); }
};

class LoadInst : public InstructionOf<Op::load> {
 public:
  using InstructionOf::InstructionOf;
  static LoadInst* create_load(Value* pointer, BasicBlock* block);
  Value* get_lval() const { return get_operand(0); }
  Type* get_load_type() const { return type_; }
};

/// No operand for one object, else their number.
class AllocaInst : public InstructionOf<Op::alloca> {
 public:
  using InstructionOf::InstructionOf;
  static AllocaInst* create_alloca(Type* type, BasicBlock* block);
  Type* get_alloca_type() const { return element_type_; }
  void set_alloca_type(Type* type) { element_type_ = type; }
  bool has_fixed_size() const { return get_num_operand() == 0 || get_operand(0)->is<ConstantInt>(); }
  /// In bytes, saturating at Type::oversized.
  uint64_t fixed_size() const;
};
using AllocInst = AllocaInst;

/// A value and its block for each edge into the phi's block.
class PhiInst : public InstructionOf<Op::phi> {
 public:
  using InstructionOf::InstructionOf;
  /// Does not insert the phi.
  static PhiInst* create_phi(Type* type, BasicBlock* block, const std::vector<Value*>& values = {},
                             const std::vector<BasicBlock*>& blocks = {});

  unsigned incoming_count() const { return get_num_operand() / 2; }
  Value* incoming_value(unsigned index) const { return get_operand(2 * index); }
  BasicBlock* incoming_block(unsigned index) const { return static_cast<BasicBlock*>(get_operand(2 * index + 1)); }
  void set_incoming_value(unsigned index, Value* value) { set_operand(2 * index, value); }
  void set_incoming_block(unsigned index, BasicBlock* block) { set_operand(2 * index + 1, block); }
  /// The first entry for `block`, or -1. This and `value_for` search, so mind phis with thousands of entries.
  int index_of(const BasicBlock* block) const;
  Value* value_for(const BasicBlock* block) const;
  void add_phi_pair_operand(Value* value, Value* block) {
    add_operand(value);
    add_operand(block);
  }
  /// The last entry takes its place.
  void remove_incoming(unsigned index);
  /// Removes every entry for `block`.
  void remove_phi_operand(Value* block);
  std::vector<std::pair<Value*, BasicBlock*>> get_phi_pairs() const;
};

/// The address, then the operand.
class AtomicRmwInst : public InstructionOf<Op::atomicrmw> {
 public:
  using InstructionOf::InstructionOf;
  AtomicOperation operation() const { return static_cast<AtomicOperation>(variant_); }
  void set_operation(AtomicOperation operation) { variant_ = static_cast<uint8_t>(operation); }
};

/// A row of the code generator's instruction table on register operands, with no effect but its result.
class TargetInst : public InstructionOf<Op::target> {
 public:
  using InstructionOf::InstructionOf;
  uint32_t machine_opcode() const { return tag_; }
  int64_t immediate() const { return immediate_; }
  void set_machine_opcode(uint32_t opcode, int64_t immediate) {
    tag_ = opcode;
    immediate_ = immediate;
  }
};

// The rest are plain Instructions, with operands in the order of LLVM's text: indirectbr (the address, then the
// targets), unreachable, fneg, freeze, the aggregate and vector accessors, cmpxchg, fence and va_arg.

}  // namespace lightir
