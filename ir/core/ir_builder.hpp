#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.hpp"

namespace lightir {

/// How front ends make instructions. Each call checks its operands, appends one instruction to the current block and
/// folds nothing. A mistake throws an Error that names the function, block and instruction, and adds nothing.
/// With no current block, the instruction stands in none.
class IRBuilder {
 public:
  IRBuilder(BasicBlock* block, Module* module) : block_(block), module_(module) {}

  Module* get_module() const { return module_; }
  BasicBlock* get_insert_block() const { return block_; }
  void set_insert_point(BasicBlock* block) { block_ = block; }
  /// The place in Module::source of the instructions that follow, for messages and remarks.
  void set_location(Location location) { location_ = location; }

  /// Any of Op::add to Op::frem, with Instruction::Flag bits. Without flags, integers wrap.
  Instruction* create_binary(Op opcode, Value* left, Value* right, uint16_t flags = 0);
  IBinaryInst* create_iadd(Value* left, Value* right) { return integer(Op::add, left, right); }
  IBinaryInst* create_isub(Value* left, Value* right) { return integer(Op::sub, left, right); }
  IBinaryInst* create_imul(Value* left, Value* right) { return integer(Op::mul, left, right); }
  IBinaryInst* create_isdiv(Value* left, Value* right) { return integer(Op::sdiv, left, right); }
  IBinaryInst* create_isrem(Value* left, Value* right) { return integer(Op::srem, left, right); }
  IBinaryInst* create_and(Value* left, Value* right) { return integer(Op::and_, left, right); }
  IBinaryInst* create_or(Value* left, Value* right) { return integer(Op::or_, left, right); }
  IBinaryInst* create_xor(Value* left, Value* right) { return integer(Op::xor_, left, right); }
  FBinaryInst* create_fadd(Value* left, Value* right) { return real(Op::fadd, left, right); }
  FBinaryInst* create_fsub(Value* left, Value* right) { return real(Op::fsub, left, right); }
  FBinaryInst* create_fmul(Value* left, Value* right) { return real(Op::fmul, left, right); }
  FBinaryInst* create_fdiv(Value* left, Value* right) { return real(Op::fdiv, left, right); }
  Instruction* create_fneg(Value* value);

  ICmpInst* create_icmp(Predicate predicate, Value* left, Value* right);
  ICmpInst* create_icmp_eq(Value* left, Value* right) { return create_icmp(Predicate::eq, left, right); }
  ICmpInst* create_icmp_ne(Value* left, Value* right) { return create_icmp(Predicate::ne, left, right); }
  ICmpInst* create_icmp_gt(Value* left, Value* right) { return create_icmp(Predicate::sgt, left, right); }
  ICmpInst* create_icmp_ge(Value* left, Value* right) { return create_icmp(Predicate::sge, left, right); }
  ICmpInst* create_icmp_lt(Value* left, Value* right) { return create_icmp(Predicate::slt, left, right); }
  ICmpInst* create_icmp_le(Value* left, Value* right) { return create_icmp(Predicate::sle, left, right); }
  /// The named comparisons are unordered: true where either side is a NaN.
  FCmpInst* create_fcmp(Predicate predicate, Value* left, Value* right);
  FCmpInst* create_fcmp_eq(Value* left, Value* right) { return create_fcmp(Predicate::f_ueq, left, right); }
  FCmpInst* create_fcmp_ne(Value* left, Value* right) { return create_fcmp(Predicate::f_une, left, right); }
  FCmpInst* create_fcmp_gt(Value* left, Value* right) { return create_fcmp(Predicate::f_ugt, left, right); }
  FCmpInst* create_fcmp_ge(Value* left, Value* right) { return create_fcmp(Predicate::f_uge, left, right); }
  FCmpInst* create_fcmp_lt(Value* left, Value* right) { return create_fcmp(Predicate::f_ult, left, right); }
  FCmpInst* create_fcmp_le(Value* left, Value* right) { return create_fcmp(Predicate::f_ule, left, right); }
  SelectInst* create_select(Value* condition, Value* if_true, Value* if_false);

  /// Any of Op::trunc to Op::bitcast.
  CastInst* create_cast(Op opcode, Value* value, Type* type);
  CastInst* create_trunc(Value* value, Type* type) { return create_cast(Op::trunc, value, type); }
  CastInst* create_sext(Value* value, Type* type) { return create_cast(Op::sext, value, type); }
  CastInst* create_fpext(Value* value, Type* type) { return create_cast(Op::fpext, value, type); }
  CastInst* create_fptrunc(Value* value, Type* type) { return create_cast(Op::fptrunc, value, type); }
  CastInst* create_bitcast(Value* value, Type* type) { return create_cast(Op::bitcast, value, type); }
  ZextInst* create_zext(Value* value, Type* type) { return create_cast(Op::zext, value, type)->as<ZextInst>(); }
  SiToFpInst* create_sitofp(Value* value, Type* type) { return create_cast(Op::sitofp, value, type)->as<SiToFpInst>(); }
  FpToSiInst* create_fptosi(Value* value, Type* type) { return create_cast(Op::fptosi, value, type)->as<FpToSiInst>(); }

  /// `count` objects, or one.
  AllocaInst* create_alloca(Type* type, Value* count = nullptr);
  /// The forms without a type take it from the pointer.
  LoadInst* create_load(Value* pointer);
  LoadInst* create_load(Type* type, Value* pointer);
  StoreInst* create_store(Value* value, Value* pointer);
  GetElementPtrInst* create_gep(Value* pointer, const std::vector<Value*>& indices);
  GetElementPtrInst* create_gep(Type* type, Value* pointer, const std::vector<Value*>& indices);
  /// The `i8*` to a new private constant that holds the text and a zero byte.
  GetElementPtrInst* create_string(std::string_view text);
  Instruction* create_extract_value(Value* aggregate, unsigned index);
  Instruction* create_insert_value(Value* aggregate, Value* member, unsigned index);

  /// The callee is a function or a pointer to one, and may be variadic.
  CallInst* create_call(Value* callee, const std::vector<Value*>& arguments);
  CallInst* create_call(FunctionType* type, Value* callee, const std::vector<Value*>& arguments);
  /// Goes after the block's other phis. PhiInst::add_phi_pair_operand gives it entries.
  PhiInst* create_phi(Type* type);

  BranchInst* create_br(BasicBlock* target);
  BranchInst* create_cond_br(Value* condition, BasicBlock* if_true, BasicBlock* if_false);
  /// SwitchInst::add_case gives it cases.
  SwitchInst* create_switch(Value* value, BasicBlock* default_target);
  ReturnInst* create_ret(Value* value);
  ReturnInst* create_void_ret();
  Instruction* create_unreachable();

 private:
  IBinaryInst* integer(Op opcode, Value* left, Value* right) {
    return create_binary(opcode, left, right)->as<IBinaryInst>();
  }
  FBinaryInst* real(Op opcode, Value* left, Value* right) {
    return create_binary(opcode, left, right)->as<FBinaryInst>();
  }
  Instruction* compare(Op opcode, Predicate predicate, Value* left, Value* right);

  Instruction* make(Op opcode, Type* type, ArrayView<Value*> operands);
  template <typename Class = Instruction>
  Class* append(Instruction* instruction);
  Type* type_of(Op opcode, const Value* operand) const;
  Type* pointee_of(Op opcode, Value* pointer) const;
  Type* member_of(Op opcode, Type* aggregate, const Value* index) const;
  [[noreturn]] void refuse(Op opcode, const std::string& reason, const std::string& help = {}) const;

  BasicBlock* block_;
  Module* module_;
  Location location_ = no_location;
};

}  // namespace lightir
