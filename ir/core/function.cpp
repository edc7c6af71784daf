#include "ir/core/function.hpp"

#include "ir/core/module.hpp"

namespace lightir {

namespace {

uint32_t attributes_of(Intrinsic intrinsic) {
  using enum Attributes::Flag;
  constexpr uint32_t leaf = will_return | no_recursion | no_unwind;
  switch (describe(intrinsic).effects) {
    case IntrinsicInfo::pure:
    case IntrinsicInfo::lanewise:
    case IntrinsicInfo::ignored: return leaf | no_read | no_write;
    case IntrinsicInfo::reads: return leaf | no_write | argument_memory_only;
    case IntrinsicInfo::copies:
    case IntrinsicInfo::marker: return leaf | argument_memory_only;
    case IntrinsicInfo::arbitrary: break;
  }
  return intrinsic == Intrinsic::trap || intrinsic == Intrinsic::ubsantrap ? no_return | cold : 0;
}

}  // namespace

Function::Function(const Signature* signature, std::string_view name)
    : GlobalValue(Kind::function, signature->type, name), intrinsic_(find_intrinsic(name)) {
  attributes = attributes_of(intrinsic_);
  change_signature(signature);
}

Function::Function(FunctionType* type, const std::string& name, Module* parent)
    : Function(type->plain_signature(), name) {
  parent->add_function(this);
}

Function* Function::create(FunctionType* type, const std::string& name, Module* parent) {
  return new Function(type, name, parent);
}

ArrayView<Argument*> Function::change_signature(const Signature* signature) {
  signature_ = signature;
  value_type_ = signature->type;
  arguments_.forget();
  // Arguments outlive the body, so they are the module's.
  const ArrayView<Type*> types = signature->type->parameters();
  void* memory = types.empty() ? nullptr : get_module()->allocate(types.size() * (sizeof(Argument) + sizeof(void*)));
  auto* arguments = static_cast<Argument*>(memory);
  auto* table = reinterpret_cast<Argument**>(arguments + types.size());
  for (unsigned i = 0; i < types.size(); ++i) {
    table[i] = new (arguments + i) Argument(types[i], i);
    assign_id(*table[i]);
    arguments_.push_back(table[i]);
  }
  return std::exchange(argument_table_, ArrayView<Argument*>(table, types.size()));
}

void Function::add_basic_block(BasicBlock* block) {
  block->erase_from_parent();
  blocks_.push_back(block);
}

void Function::remove(BasicBlock* block) {
  if (blocks_.contains(block)) blocks_.remove(block);
}

void Function::release_body() {
  blocks_.forget();
  arena_.release();
  for (Argument& argument : arguments_) argument.first_use_ = nullptr;
  renumber();
}

void Function::renumber() {
  value_count_ = block_count_ = 0;
  for (Argument& argument : arguments_) argument.id_ = value_count_++;
  for (BasicBlock& block : blocks_) {
    block.id_ = block_count_++;
    for (Instruction& instruction : block.get_instructions()) instruction.id_ = value_count_++;
  }
}

}  // namespace lightir
