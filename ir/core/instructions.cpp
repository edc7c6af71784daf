#include "ir/core/instructions.hpp"

#include "ir/core/module.hpp"

namespace lightir {

Function* CallInst::called_function() const {
  auto* function = callee()->try_as<Function>();
  return function && function->get_function_type() == get_function_type() ? function : nullptr;
}

uint32_t CallInst::attributes() const {
  const auto* function = callee()->try_as<Function>();
  if (!function) return tag_;
  // A volatile copy or fill, which its last argument marks, is as good as an unknown call.
  const bool copies = function->intrinsic() >= Intrinsic::memcpy && function->intrinsic() <= Intrinsic::memset_inline;
  if (copies && !(argument(3)->is<Constant>() && argument(3)->as<Constant>()->is_zero()))
    return Attributes::will_return;
  return tag_ | function->attributes;
}

void BranchInst::swap_successors() {
  BasicBlock* if_true = successor(0);
  set_successor(0, successor(1));
  set_successor(1, if_true);
  if (numbers().size() == 2) set_numbers(*get_function(), {numbers()[1], numbers()[0]});
}

void SwitchInst::remove_case(unsigned index) {
  const unsigned last = case_count() - 1;
  if (numbers().size() == successor_count()) {
    auto* weights = const_cast<int32_t*>(numbers_);  // Each instruction has its own.
    weights[index + 2] = weights[last + 2];
    --weights[0];
  }
  set_operand(2 * index + 2, get_operand(2 * last + 2));
  set_operand(2 * index + 3, get_operand(2 * last + 3));
  truncate_operands(2 * last + 2);
}

Type* GetElementPtrInst::get_element_type() const {
  Type* type = element_type_;
  for (unsigned i = 2; i < get_num_operand(); ++i) {
    type = type->element(type->is_struct_type() ? member_index(get_operand(i)) : 0);
  }
  return type;
}

uint64_t AllocaInst::fixed_size() const {
  const uint64_t count = get_num_operand() == 0 ? 1 : get_operand(0)->as<ConstantInt>()->bits();
  uint64_t size = 0;
  return __builtin_mul_overflow(count, element_type_->size(), &size) ? Type::oversized
                                                                     : std::min(size, Type::oversized);
}

int PhiInst::index_of(const BasicBlock* block) const {
  for (unsigned i = 0; i < incoming_count(); ++i) {
    if (incoming_block(i) == block) return static_cast<int>(i);
  }
  return -1;
}

Value* PhiInst::value_for(const BasicBlock* block) const {
  const int index = index_of(block);
  return index < 0 ? nullptr : incoming_value(index);
}

void PhiInst::remove_incoming(unsigned index) {
  const unsigned last = incoming_count() - 1;
  set_incoming_value(index, incoming_value(last));
  set_incoming_block(index, incoming_block(last));
  truncate_operands(2 * last);
}

void PhiInst::remove_phi_operand(Value* block) {
  for (unsigned i = incoming_count(); i-- > 0;) {
    if (incoming_block(i) == block) remove_incoming(i);
  }
}

std::vector<std::pair<Value*, BasicBlock*>> PhiInst::get_phi_pairs() const {
  std::vector<std::pair<Value*, BasicBlock*>> pairs;
  pairs.reserve(incoming_count());
  for (unsigned i = 0; i < incoming_count(); ++i) pairs.emplace_back(incoming_value(i), incoming_block(i));
  return pairs;
}

}  // namespace lightir
