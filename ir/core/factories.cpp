// The course's static factories, each of which is one call of IRBuilder.
#include "ir/core/ir_builder.hpp"

namespace lightir {

namespace {

/// The block may be null, so the module comes from an operand or a type.
template <typename Operand>
IRBuilder at(BasicBlock* block, const Operand* operand) {
  if (!block && !operand) throw Error("an instruction needs a block or an operand, but both are null");
  return {block, block ? block->get_module() : operand->get_module()};
}

}  // namespace

#define BINARY_FACTORY(Class, factory, method) \
  Class* Class::factory(Value* left, Value* right, BasicBlock* block) { return at(block, left).method(left, right); }

BINARY_FACTORY(IBinaryInst, create_add, create_iadd)
BINARY_FACTORY(IBinaryInst, create_sub, create_isub)
BINARY_FACTORY(IBinaryInst, create_mul, create_imul)
BINARY_FACTORY(IBinaryInst, create_sdiv, create_isdiv)
BINARY_FACTORY(FBinaryInst, create_fadd, create_fadd)
BINARY_FACTORY(FBinaryInst, create_fsub, create_fsub)
BINARY_FACTORY(FBinaryInst, create_fmul, create_fmul)
BINARY_FACTORY(FBinaryInst, create_fdiv, create_fdiv)
BINARY_FACTORY(ICmpInst, create_ge, create_icmp_ge)
BINARY_FACTORY(ICmpInst, create_gt, create_icmp_gt)
BINARY_FACTORY(ICmpInst, create_le, create_icmp_le)
BINARY_FACTORY(ICmpInst, create_lt, create_icmp_lt)
BINARY_FACTORY(ICmpInst, create_eq, create_icmp_eq)
BINARY_FACTORY(ICmpInst, create_ne, create_icmp_ne)
BINARY_FACTORY(FCmpInst, create_fge, create_fcmp_ge)
BINARY_FACTORY(FCmpInst, create_fgt, create_fcmp_gt)
BINARY_FACTORY(FCmpInst, create_fle, create_fcmp_le)
BINARY_FACTORY(FCmpInst, create_flt, create_fcmp_lt)
BINARY_FACTORY(FCmpInst, create_feq, create_fcmp_eq)
BINARY_FACTORY(FCmpInst, create_fne, create_fcmp_ne)
BINARY_FACTORY(StoreInst, create_store, create_store)

#undef BINARY_FACTORY

ZextInst* ZextInst::create_zext(Value* value, Type* type, BasicBlock* block) {
  return at(block, value).create_zext(value, type);
}

ZextInst* ZextInst::create_zext_to_i32(Value* value, BasicBlock* block) {
  return create_zext(value, at(block, value).get_module()->get_int32_type(), block);
}

FpToSiInst* FpToSiInst::create_fptosi(Value* value, Type* type, BasicBlock* block) {
  return at(block, value).create_fptosi(value, type);
}

FpToSiInst* FpToSiInst::create_fptosi_to_i32(Value* value, BasicBlock* block) {
  return create_fptosi(value, at(block, value).get_module()->get_int32_type(), block);
}

SiToFpInst* SiToFpInst::create_sitofp(Value* value, BasicBlock* block) {
  IRBuilder builder = at(block, value);
  return builder.create_sitofp(value, builder.get_module()->get_float_type());
}

CallInst* CallInst::create_call(Function* function, const std::vector<Value*>& arguments, BasicBlock* block) {
  return at(block, function).create_call(function, arguments);
}

BranchInst* BranchInst::create_br(BasicBlock* target, BasicBlock* block) { return at(block, target).create_br(target); }

BranchInst* BranchInst::create_cond_br(Value* condition, BasicBlock* if_true, BasicBlock* if_false, BasicBlock* block) {
  return at(block, condition).create_cond_br(condition, if_true, if_false);
}

ReturnInst* ReturnInst::create_ret(Value* value, BasicBlock* block) { return at(block, value).create_ret(value); }

ReturnInst* ReturnInst::create_void_ret(BasicBlock* block) { return at(block, block).create_void_ret(); }

GetElementPtrInst* GetElementPtrInst::create_gep(Value* pointer, const std::vector<Value*>& indices,
                                                 BasicBlock* block) {
  return at(block, pointer).create_gep(pointer, indices);
}

LoadInst* LoadInst::create_load(Value* pointer, BasicBlock* block) { return at(block, pointer).create_load(pointer); }

AllocaInst* AllocaInst::create_alloca(Type* type, BasicBlock* block) { return at(block, type).create_alloca(type); }

PhiInst* PhiInst::create_phi(Type* type, BasicBlock* block, const std::vector<Value*>& values,
                             const std::vector<BasicBlock*>& blocks) {
  if (values.size() != blocks.size()) throw Error("create_phi needs as many values as blocks");
  PhiInst* phi = at(block, type).create_phi(type);
  if (block) block->remove_instr(phi);
  for (size_t i = 0; i < values.size(); ++i) phi->add_phi_pair_operand(values[i], blocks[i]);
  return phi;
}

}  // namespace lightir
