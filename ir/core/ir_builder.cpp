#include "ir/core/ir_builder.hpp"

#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/verify/verify.hpp"

namespace lightir {

namespace {

/// Where new instructions get their memory and their ids.
Function& home_of(const BasicBlock* block, Module& module) {
  return block && block->get_parent() ? *block->get_parent() : module.orphanage();
}

std::string describe_place(const BasicBlock* block) {
  if (!block) return "outside any block";
  const Function& function = home_of(block, *block->get_module());
  const std::string name = block->name().empty() ? formatted("number {}", block->id()) : "'%" + block->get_name() + "'";
  return formatted("in function '@{}', block {}", function.name(), name);
}

/// An opaque pointer has no pointee, but the instruction or global that made it may know one.
Type* known_pointee(Value* pointer) {
  if (Type* pointee = static_cast<PointerType*>(pointer->get_type())->get_element_type()) return pointee;
  if (const auto* global = pointer->try_as<GlobalValue>()) return global->value_type();
  if (const auto* slot = pointer->try_as<AllocaInst>()) return slot->get_alloca_type();
  const auto* address = pointer->try_as<GetElementPtrInst>();
  return address ? address->get_element_type() : nullptr;
}

/// The verifier takes all pointers alike, but LLVM 14 refuses the printed text where typed ones disagree.
void check_pointee(const Value* pointer, const Type* accessed) {
  if (!pointer->get_type()->is_pointer_type()) return;
  const Type* pointee = static_cast<PointerType*>(pointer->get_type())->get_element_type();
  if (!pointee || pointee == accessed) return;
  throw Error(formatted("the address points to {}, not to {}", pointee->print(), accessed->print()));
}

void check_pointees(const Instruction& instruction) {
  if (instruction.is_store()) check_pointee(instruction.get_operand(1), instruction.get_operand(0)->get_type());
  if (instruction.is_load()) check_pointee(instruction.get_operand(0), instruction.get_type());
  if (const auto* address = instruction.try_as<GetElementPtrInst>()) {
    check_pointee(address->get_operand(0), address->source_type());
  }
}

std::vector<Value*> joined(Value* first, const std::vector<Value*>& rest) {
  std::vector<Value*> all(rest.size() + 1, first);
  std::ranges::copy(rest, all.begin() + 1);
  return all;
}

}  // namespace

void IRBuilder::refuse(Op opcode, const std::string& reason, const std::string& help) const {
  throw Error(formatted("{}: cannot create '{}': {}", describe_place(block_), spelling(opcode), reason), location_,
              help);
}

Type* IRBuilder::type_of(Op opcode, const Value* operand) const {
  if (!operand) refuse(opcode, "an operand is null");
  if (operand->get_module() != module_) refuse(opcode, "an operand belongs to another module");
  return operand->get_type();
}

Type* IRBuilder::pointee_of(Op opcode, Value* pointer) const {
  const Type* type = type_of(opcode, pointer);
  if (!type->is_pointer_type()) refuse(opcode, formatted("it needs a pointer, but is given {}", type->print()));
  Type* pointee = known_pointee(pointer);
  if (!pointee) refuse(opcode, "the pointer is opaque", "give the type as the first argument");
  return pointee;
}

Type* IRBuilder::member_of(Op opcode, Type* aggregate, const Value* index) const {
  if (!aggregate->is_aggregate()) refuse(opcode, formatted("{} has no members to index", aggregate->print()));
  if (opcode == Op::getelementptr && aggregate->is_array_type()) return aggregate->element();
  const auto* number = index ? index->try_as<ConstantInt>() : nullptr;
  if (!number || number->bits() >= aggregate->element_count()) {
    refuse(opcode,
           formatted("an index into {} must be a constant below {}", aggregate->print(), aggregate->element_count()));
  }
  return aggregate->element(number->bits());
}

Instruction* IRBuilder::make(Op opcode, Type* type, ArrayView<Value*> operands) {
  for (const Value* operand : operands) type_of(opcode, operand);
  if (!type || type->get_module() != module_) refuse(opcode, "its type is null or belongs to another module");
  if (opcode != Op::phi && block_ && block_->is_terminated()) {
    refuse(opcode, formatted("it would follow the terminator '{}'", spelling(block_->get_terminator()->opcode())),
           "start a new block, or ask is_terminated() first");
  }
  Instruction* instruction = Instruction::create(home_of(block_, *module_), opcode, type, operands);
  instruction->set_location(location_);
  return instruction;
}

template <typename Class>
Class* IRBuilder::append(Instruction* instruction) {
  if (block_) block_->get_instructions().push_back(instruction);
  try {
    check_instruction(*instruction);
    check_pointees(*instruction);
  } catch (const Error& error) {
    const Op opcode = instruction->opcode();
    if (block_) block_->remove_instr(instruction);
    instruction->destroy();
    refuse(opcode, error.what(), error.help);
  }
  return instruction->as<Class>();
}

Instruction* IRBuilder::create_binary(Op opcode, Value* left, Value* right, uint16_t flags) {
  if (opcode < Op::add || opcode > Op::frem) refuse(opcode, "it is no binary operation");
  Instruction* instruction = make(opcode, type_of(opcode, left), {left, right});
  instruction->set_flags(flags);
  return append(instruction);
}

Instruction* IRBuilder::create_fneg(Value* value) { return append(make(Op::fneg, type_of(Op::fneg, value), {value})); }

Instruction* IRBuilder::compare(Op opcode, Predicate predicate, Value* left, Value* right) {
  if ((predicate >= Predicate::eq) != (opcode == Op::icmp)) refuse(opcode, "the predicate is of the other kind");
  const Type* compared = type_of(opcode, left);
  Type* type = module_->get_int1_type();
  if (compared->is_vector_type()) type = VectorType::get(type, compared->element_count());
  Instruction* instruction = make(opcode, type, {left, right});
  instruction->set_predicate(predicate);
  return instruction;
}

ICmpInst* IRBuilder::create_icmp(Predicate predicate, Value* left, Value* right) {
  return append<ICmpInst>(compare(Op::icmp, predicate, left, right));
}

FCmpInst* IRBuilder::create_fcmp(Predicate predicate, Value* left, Value* right) {
  return append<FCmpInst>(compare(Op::fcmp, predicate, left, right));
}

SelectInst* IRBuilder::create_select(Value* condition, Value* if_true, Value* if_false) {
  return append<SelectInst>(make(Op::select, type_of(Op::select, if_true), {condition, if_true, if_false}));
}

CastInst* IRBuilder::create_cast(Op opcode, Value* value, Type* type) {
  if (opcode < Op::trunc || opcode > Op::bitcast) refuse(opcode, "it is no cast");
  return append<CastInst>(make(opcode, type, {value}));
}

AllocaInst* IRBuilder::create_alloca(Type* type, Value* count) {
  if (!type) refuse(Op::alloca, "its type is null");
  auto* slot = make(Op::alloca, module_->get_pointer_type(type), {&count, count ? 1U : 0U})->as<AllocaInst>();
  slot->set_alloca_type(type);
  slot->set_alignment(type->alignment());
  return append<AllocaInst>(slot);
}

LoadInst* IRBuilder::create_load(Value* pointer) { return create_load(pointee_of(Op::load, pointer), pointer); }

LoadInst* IRBuilder::create_load(Type* type, Value* pointer) {
  Instruction* load = make(Op::load, type, {pointer});
  load->set_alignment(type->alignment());
  return append<LoadInst>(load);
}

StoreInst* IRBuilder::create_store(Value* value, Value* pointer) {
  Instruction* store = make(Op::store, module_->get_void_type(), {value, pointer});
  store->set_alignment(value->get_type()->alignment());
  return append<StoreInst>(store);
}

GetElementPtrInst* IRBuilder::create_gep(Value* pointer, const std::vector<Value*>& indices) {
  return create_gep(pointee_of(Op::getelementptr, pointer), pointer, indices);
}

GetElementPtrInst* IRBuilder::create_gep(Type* type, Value* pointer, const std::vector<Value*>& indices) {
  if (!type) refuse(Op::getelementptr, "its type is null");
  Type* element = type;
  for (size_t i = 1; i < indices.size(); ++i) element = member_of(Op::getelementptr, element, indices[i]);
  Instruction* address = make(Op::getelementptr, module_->get_pointer_type(element), joined(pointer, indices));
  address->as<GetElementPtrInst>()->set_source_type(type);
  return append<GetElementPtrInst>(address);
}

GetElementPtrInst* IRBuilder::create_string(std::string_view text) {
  Type* type = ArrayType::get(module_->get_int8_type(), text.size() + 1);
  GlobalVariable* string = GlobalVariable::create(formatted("string.{}", module_->global_count()), module_, type, true,
                                                  Constant::from_bytes(type, std::string(text) + '\0'));
  string->linkage = Linkage::private_;
  string->unnamed_address = true;
  Value* zero = ConstantInt::get(0, module_);
  return create_gep(string, {zero, zero});
}

Instruction* IRBuilder::create_extract_value(Value* aggregate, unsigned index) {
  const auto number = static_cast<int32_t>(index);
  Type* type = member_of(Op::extractvalue, type_of(Op::extractvalue, aggregate), ConstantInt::get(number, module_));
  Instruction* instruction = make(Op::extractvalue, type, {aggregate});
  instruction->set_numbers(home_of(block_, *module_), {number});
  return append(instruction);
}

Instruction* IRBuilder::create_insert_value(Value* aggregate, Value* member, unsigned index) {
  Instruction* instruction = make(Op::insertvalue, type_of(Op::insertvalue, aggregate), {aggregate, member});
  instruction->set_numbers(home_of(block_, *module_), {static_cast<int32_t>(index)});
  return append(instruction);
}

CallInst* IRBuilder::create_call(Value* callee, const std::vector<Value*>& arguments) {
  Type* type = pointee_of(Op::call, callee);
  if (!type->is_function_type())
    refuse(Op::call, formatted("the callee points to {}, not to a function", type->print()));
  return create_call(static_cast<FunctionType*>(type), callee, arguments);
}

CallInst* IRBuilder::create_call(FunctionType* type, Value* callee, const std::vector<Value*>& arguments) {
  auto* call = make(Op::call, type ? type->get_return_type() : nullptr, joined(callee, arguments))->as<CallInst>();
  const auto* function = callee->try_as<Function>();
  const bool direct = function && function->get_function_type() == type;
  call->set_signature(direct ? function->signature() : type->plain_signature());
  return append<CallInst>(call);
}

PhiInst* IRBuilder::create_phi(Type* type) {
  Instruction* phi = make(Op::phi, type, {});
  if (block_) block_->get_instructions().insert(block_->first_non_phi(), phi);
  return phi->as<PhiInst>();
}

BranchInst* IRBuilder::create_br(BasicBlock* target) {
  return append<BranchInst>(make(Op::br, module_->get_void_type(), {target}));
}

BranchInst* IRBuilder::create_cond_br(Value* condition, BasicBlock* if_true, BasicBlock* if_false) {
  return append<BranchInst>(make(Op::br, module_->get_void_type(), {condition, if_true, if_false}));
}

SwitchInst* IRBuilder::create_switch(Value* value, BasicBlock* default_target) {
  return append<SwitchInst>(make(Op::switch_, module_->get_void_type(), {value, default_target}));
}

ReturnInst* IRBuilder::create_ret(Value* value) {
  return append<ReturnInst>(make(Op::ret, module_->get_void_type(), {value}));
}

ReturnInst* IRBuilder::create_void_ret() { return append<ReturnInst>(make(Op::ret, module_->get_void_type(), {})); }

Instruction* IRBuilder::create_unreachable() { return append(make(Op::unreachable, module_->get_void_type(), {})); }

}  // namespace lightir
