#include "codegen/legalize/builder.hpp"

#include <algorithm>

#include "codegen/legalize/legality.hpp"
#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/vector/vectors.hpp"
#include "ir/core/cfg.hpp"

namespace lightir::x86 {
namespace {

constexpr uint32_t bundle_opcode = ~uint32_t{0};

bool is_removable(const Instruction& instruction) {
  return !instruction.has_uses() && !instruction.is_void() && !instruction.has_side_effects();
}

void remove_dead_instructions(Function& function) {
  std::vector<Instruction*> dead;
  for (BasicBlock& block : function.get_basic_blocks()) {
    for (Instruction& instruction : block.get_instructions()) {
      if (is_removable(instruction)) dead.push_back(&instruction);
    }
  }
  while (!dead.empty()) {
    Instruction* instruction = dead.back();
    dead.pop_back();
    for (Operand& slot : instruction->operand_slots()) {
      auto* operand = slot.get()->try_as<Instruction>();
      if (!operand) continue;
      slot.set(nullptr);
      if (is_removable(*operand)) dead.push_back(operand);
    }
    instruction->erase();
  }
}

/// The earliest value in a chain of casts that has the same low `bits`.
Value* without_casts(Value* value, unsigned bits) {
  while (Instruction* cast = as_op(value, Op::bitcast)) {
    Type* source = cast->get_operand(0)->get_type();
    if (source->is_integer_type() || source->bits() < std::min(bits, cast->get_type()->bits())) break;
    value = cast->get_operand(0);
  }
  return value;
}

/// Vector operands give an instruction its width, so they keep their size.
Value* machine_operand(Value* value) {
  if (!value->get_type()->is_vector_type()) return value;
  Value* source = without_casts(value, value->get_type()->bits());
  return source->get_type()->bits() == value->get_type()->bits() ? source : value;
}

/// An earlier instruction of the block that computes the same, found among the latest users of an operand. Shuffles of
/// one source share much of their work.
Instruction* find_twin(const TargetInst& instruction, const BasicBlock* block) {
  constexpr unsigned most_users_searched = 8;
  const OperandValues operands = instruction.get_operands();
  const auto local = std::find_if(operands.begin(), operands.end(), [](Value* value) { return value->is_local(); });
  if (local == operands.end() || !instruction.get_type()->is_vector_type()) return nullptr;
  if (describe(static_cast<Opcode>(instruction.machine_opcode())).has(OpcodeInfo::memory_only)) return nullptr;
  unsigned searched = 0;
  for (Instruction* user : (*local)->users()) {
    if (++searched > most_users_searched) break;
    const auto* other = user->try_as<TargetInst>();
    if (other && other->get_parent() == block && other->machine_opcode() == instruction.machine_opcode() &&
        other->immediate() == instruction.immediate() && other->get_type() == instruction.get_type() &&
        std::equal(operands.begin(), operands.end(), other->get_operands().begin())) {
      return user;
    }
  }
  return nullptr;
}

/// Moves all before `position` to a new block, which is returned. Unlike moving the rest, that stays linear when a
/// block is split many times from the top.
BasicBlock* split_off_head(Instruction* position) {
  BasicBlock* rest = position->get_parent();
  BasicBlock* head = BasicBlock::create(*rest->get_parent(), rest);
  for (Operand& edge : rest->uses()) edge.set(head);
  head->set_address_label(rest->address_label());
  rest->set_address_label(0);
  Instruction* branch = Inserter(head).branch(rest);
  branch->copy_location(*position);
  while (position->previous()) rest->get_instructions().first()->move_before(branch);
  return head;
}

std::vector<Type*> types_of(ArrayView<Value*> values) {
  std::vector<Type*> types;
  for (Value* value : values) types.push_back(value->get_type());
  return types;
}

}  // namespace

Builder::Builder(Function& function, Features features)
    : function_(function), inserter_(function.get_entry_block()->get_instructions().first()), features_(features) {}

void Builder::refuse(const std::string& what, const std::string& help) const {
  const Location location = inserter_.position()->location();
  throw Error(what + " is not supported", location == no_location ? function().location : location, help);
}

void Builder::legalize(Instruction& instruction) {
  inserter_.move_before(&instruction);
  replace(instruction);
}

Value* Builder::replace(Instruction& instruction) {
  Instruction* const position = inserter_.position();
  inserter_.move_before(&instruction);
  for (Operand& slot : instruction.operand_slots()) {
    if (!slot.get()->is_local()) slot.set(materialize(slot.get()));
  }
  const uint32_t first_new = function().value_count();
  Value* result = is_legal(instruction, features_) ? &instruction : lower(*this, instruction);
  if (result == &instruction) {
    inserter_.move_before(position);
    return result;
  }
  if (result) instruction.replace_all_use_with(result = materialize(result));
  if (position != &instruction) inserter_.move_before(position);
  if (result && result->get_type()->is_vector_type() && result->is<Instruction>() && result->id() >= first_new) {
    instruction.get_parent()->remove_instr(&instruction);
    detached_.push_back(&instruction);
    origins_.resize(function().value_count());
    origins_[result->id()] = &instruction;
  } else {
    instruction.erase();
  }
  return result;
}

template <typename Make>
Value* Builder::make(Make make) {
  const uint32_t first_new = function().value_count();
  Value* value = make();
  auto* instruction = value->try_as<Instruction>();
  if (!instruction) return materialize(value);
  return instruction->id() < first_new || is_legal(*instruction, features_) ? value : replace(*instruction);
}

void Builder::clean_up() {
  if (detached_.empty()) return;
  for (Instruction* instruction : detached_) instruction->remove_all_operands();
  for (Instruction* instruction : detached_) {
    if (instruction->has_uses())
      internal_error("an illegal value is left", instruction->first_use()->user()->location());
  }
  remove_dead_instructions(function_);
}

Type* Builder::with_scalar(Type* shape, Type* scalar) {
  return shape->is_vector_type() ? VectorType::get(scalar, shape->element_count()) : scalar;
}

Value* Builder::binary(Op opcode, Value* left, Input right, uint16_t flags) {
  Value* operand = right.of_type(left->get_type());
  const bool zero_left = is_zero(left);
  const bool zero_right = is_zero(operand);
  // Words and lanes that are zero abound here, on either side and in any type.
  if (zero_left || zero_right) {
    if (opcode == Op::mul || opcode == Op::and_) return zero_left ? left : operand;
    if (opcode == Op::add || opcode == Op::or_ || opcode == Op::xor_) return zero_left ? operand : left;
    if (is_shift(opcode) || (opcode == Op::sub && zero_right)) return left;
  }
  return make([&] { return inserter_.binary(opcode, left, operand, flags); });
}

Value* Builder::compare(Predicate predicate, Value* left, Input right) {
  return make([&] { return inserter_.compare(predicate, left, right.of_type(left->get_type())); });
}

Value* Builder::select(Value* condition, Input if_true, Input if_false) {
  Type* type = (if_true.value ? if_true.value : if_false.value)->get_type();
  return make([&] { return inserter_.select(condition, if_true.of_type(type), if_false.of_type(type)); });
}

Value* Builder::cast(Op opcode, Value* value, Type* type) {
  return make([&] { return inserter_.cast(opcode, value, type); });
}

Value* Builder::bits_of(Value* value) {
  return bitcast(value, with_integer(value->get_type(), value->get_type()->scalar()->bits()));
}

Value* Builder::resize(Value* integer, Type* type, bool is_signed) {
  const bool narrows = type->bits() < integer->get_type()->bits();
  return cast(narrows ? Op::trunc : is_signed ? Op::sext : Op::zext, integer, type);
}

Value* Builder::create(Op opcode, Type* type, ArrayView<Value*> operands) {
  return make([&] { return inserter_.create(opcode, type, operands); });
}

Value* Builder::like(const Instruction& model, Type* type, ArrayView<Value*> operands) {
  if (model.isBinary()) return binary(model.opcode(), operands[0], operands[1], model.flags());
  if (model.is_cmp() || model.is_fcmp()) return compare(model.predicate(), operands[0], operands[1]);
  return create(model.opcode(), type, operands);
}

Value* Builder::intrinsic(Intrinsic intrinsic, Type* type, ArrayView<Value*> arguments) {
  return lower_intrinsic(*this, {intrinsic, type, Values(arguments.begin(), arguments.end())});
}

Value* Builder::call_library(std::string_view name, Type* result, ArrayView<Value*> arguments) {
  FunctionType* type = FunctionType::get(result, types_of(arguments));
  GlobalValue* callee = module().get_library_function(name, type);
  return make([&] { return inserter_.call(type->plain_signature(), callee, arguments); });
}

Value* Builder::offset(Value* address, int64_t bytes) {
  return make([&] { return inserter_.offset_address(address, bytes); });
}

Value* Builder::load(Type* type, Value* address, uint64_t alignment, uint16_t flags) {
  return make([&] {
    Instruction* access = inserter_.load(type, address, alignment);
    access->set_flags(flags);
    return access;
  });
}

void Builder::store(Value* value, Value* address, uint64_t alignment, uint16_t flags) {
  if (value->is<UndefValue>() && !(flags & Instruction::volatile_)) return;
  make([&] {
    Instruction* access = inserter_.store(value, address, alignment);
    access->set_flags(flags);
    return access;
  });
}

Value* Builder::shuffle(Value* first, Value* second, ArrayView<int32_t> mask) {
  return shuffle_vectors(*this, first, second ? second : UndefValue::get(first->get_type()), mask);
}

Value* Builder::machine(Opcode opcode, Type* type, ArrayView<Value*> operands, int64_t immediate) {
  if (!type->is_vector_type() || is_legal(type, features_)) return instruction(opcode, type, operands, immediate);
  return by_registers(*this, type, operands, [&](Type* register_type, const Values& registers) {
    return instruction(opcode, register_type, registers, immediate);
  });
}

Value* Builder::instruction(Opcode opcode, Type* type, ArrayView<Value*> operands, int64_t immediate) {
  Instruction* instruction = Instruction::create(function(), Op::target, type, operands.size());
  for (size_t i = 0; i < operands.size(); ++i) instruction->add_operand(machine_operand(operands[i]));
  instruction->as<TargetInst>()->set_machine_opcode(static_cast<uint32_t>(opcode), immediate);
  Instruction* twin = find_twin(*instruction->as<TargetInst>(), inserter_.block());
  if (!twin) return inserter_.insert(instruction);
  instruction->destroy();
  return twin;
}

Value* Builder::retype(Value* value, Type* type) {
  if (value->get_type() == type) return value;
  value = without_casts(value, type->bits());
  if (value->get_type() == type) return value;
  if (value->is<UndefValue>()) return UndefValue::get(type);
  if (auto* constant = value->try_as<Constant>()) {
    char bytes[32] = {};
    constant->read_bytes(0, constant->get_type()->store_size(), bytes);
    return Constant::from_bytes(type, {bytes, type->store_size()});
  }
  return inserter_.create(Op::bitcast, type, {value});
}

Values Builder::parts(Value* value) {
  if (is_bundle(value)) return value->as<Instruction>()->get_operands();
  Type* type = value->get_type();
  if (is_legal(type, features_)) return {value};
  if (needs_instructions(value)) return parts(materialize(value));
  auto* constant = value->as<Constant>();
  if (type->is_aggregate()) return split_aggregate_constant(*this, constant);
  return type->is_vector_type() ? split_vector_constant(*this, constant) : split_integer_constant(*this, constant);
}

Value* Builder::bundle(Type* type, ArrayView<Value*> parts) {
  if (is_legal(type, features_)) return parts[0];
  auto* result = placeholder(type)->as<Instruction>();
  result->reserve_operands(parts.size());
  for (Value* part : parts) result->add_operand(part);
  return result;
}

Value* Builder::placeholder(Type* type) {
  Instruction* result = Instruction::create(function(), Op::target, type, 2U);
  result->as<TargetInst>()->set_machine_opcode(bundle_opcode, 0);
  result->set_parent(inserter_.block());
  detached_.push_back(result);
  return result;
}

bool Builder::is_bundle(const Value* value) {
  const auto* target = value->try_as<TargetInst>();
  return target && target->machine_opcode() == bundle_opcode;
}

Value* Builder::origin(Value* value) const {
  return value->is<Instruction>() && value->id() < origins_.size() && origins_[value->id()] ? origins_[value->id()]
                                                                                            : value;
}

Value* Builder::materialize(Value* value) {
  if (!needs_instructions(value)) return value;
  Values operands = value->as<Constant>()->get_operands();
  for (Value*& operand : operands) operand = materialize(operand);
  auto* expression = value->try_as<ConstantExpr>();
  if (!expression) return build_vector(*this, value->get_type(), operands);
  return make([&] {
    Instruction* instruction = inserter_.create(expression->opcode(), value->get_type(), operands);
    if (instruction->is_cmp() || instruction->is_fcmp()) instruction->set_predicate(expression->predicate());
    if (instruction->is_gep()) instruction->as<GetElementPtrInst>()->set_source_type(module().get_int8_type());
    return instruction;
  });
}

Value* Builder::phi(Type* type, unsigned mask_bits) {
  if (is_legal(type, features_)) return inserter_.phi(type);
  if (is_kept_in_memory(type)) return phi_in_memory(*this, type);
  if (is_mask(type) && mask_bits) return bundle(type, {phi(with_integer(type, mask_bits))});
  Values phis = parts(UndefValue::get(type));
  for (Value*& part : phis) part = phi(part->get_type());
  return bundle(type, phis);
}

void Builder::add_incoming(Value* phi, Value* value, BasicBlock* predecessor) {
  inserter_.move_before(predecessor->get_terminator());
  value = materialize(value);
  if (auto* legal = phi->try_as<PhiInst>()) return legal->add_phi_pair_operand(value, predecessor);
  const Values phis = parts(phi);
  if (is_kept_in_memory(phi->get_type())) return store(value, phis.back(), phi->get_type()->alignment());
  const Values values = is_mask(phi->get_type()) ? Values{mask_lanes(*this, value, lane_bits(phis[0]))} : parts(value);
  for (size_t i = 0; i < phis.size(); ++i) add_incoming(phis[i], values[i], predecessor);
}

Values Builder::repeat(Values state, const std::function<Value*(Values&)>& body) {
  Instruction* const position = inserter_.position();
  BasicBlock* const before = split_off_head(position);
  Instruction* const back_edge = before->get_terminator();
  split_block(back_edge);

  Values phis;
  inserter_.move_before(back_edge);
  for (Value* value : state) phis.push_back(phi(value->get_type()));
  for (size_t i = 0; i < state.size(); ++i) add_incoming(phis[i], state[i], before);
  inserter_.move_before(back_edge);
  state = phis;
  Value* again = body(state);
  for (size_t i = 0; i < state.size(); ++i) add_incoming(phis[i], state[i], back_edge->get_parent());
  inserter_.move_before(back_edge);
  inserter_.branch(again, before->get_terminator()->successor(0), position->get_parent());
  back_edge->erase();
  inserter_.move_before(position);
  return state;
}

}  // namespace lightir::x86
