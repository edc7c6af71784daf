// Arguments, calls and returns.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "codegen/select/selector.hpp"

namespace lightir::x86 {

namespace {

constexpr uint8_t extension_flags = Passing::sign_extend | Passing::zero_extend;

template <typename Test>
bool any_instruction(const Function& function, Test test) {
  return std::ranges::any_of(function.get_basic_blocks(), [&](const BasicBlock& block) {
    return std::ranges::any_of(block.get_instructions(), test);
  });
}

ArgumentPlaces place_all(const CallInst& call) {
  ArgumentPlaces places(call.get_function_type()->is_variadic());
  for (unsigned i = 0; i < call.argument_count(); ++i)
    places.next(call.argument(i)->get_type(), call.signature()->argument(i));
  return places;
}

/// Whether `ret` returns exactly what `call` gives, or nothing that matters.
bool returns_result_of(const ReturnInst& ret, const CallInst& call) {
  if (!call.get_type()->is_struct_type()) {
    if (ret.is_void_ret()) return !is_x87(call.get_type());
    return ret.get_num_operand() == 1 && ret.get_operand(0) == &call;
  }
  if (ret.get_num_operand() != call.get_type()->element_count()) return false;
  for (unsigned i = 0; i < ret.get_num_operand(); ++i) {
    const Instruction* part = as_op(ret.get_operand(i), Op::extractvalue);
    if (!part || part->get_operand(0) != &call || part->numbers()[0] != static_cast<int32_t>(i)) return false;
  }
  return true;
}

bool must_exit_with_zero(const Function& function) {
  return function.name() == "main" && !function.has_local_linkage() && !function.get_return_type()->is_integer_type();
}

}  // namespace

void Selector::place_arguments() {
  const Signature& signature = *entry_->signature;
  named_arguments_ = ArgumentPlaces(signature.type->is_variadic());
  argument_places_.clear();
  struct_return_ = nullptr;
  for (unsigned i = 0; i < entry_->arguments.size(); ++i) {
    Argument& argument = *entry_->arguments[i];
    const Passing passing = signature.argument(i);
    const ArgumentPlaces::Place place =
        argument_places_.emplace_back(named_arguments_.next(argument.get_type(), passing));
    if (passing.has(Passing::struct_return)) struct_return_ = &argument;
    if (passing.has(Passing::by_value) || is_x87(argument.get_type())) {
      set_home(argument, Address::of(Anchor::incoming, 0, static_cast<int32_t>(place.offset)));
    }
  }
  if (named_arguments_.stack_size() == 0 ||
      any_instruction(*function_, [](const Instruction& each) { return each.has(Instruction::must_tail); }))
    return;
  // Nothing overwrites the arguments on the stack, so like constants they are loaded wherever they are needed.
  for (unsigned i = 0; i < entry_->arguments.size(); ++i) {
    const Argument& argument = *entry_->arguments[i];
    const Type* type = argument.get_type();
    if (argument_places_[i].reg != no_register || values_[argument.id()].home || type->is_int1_type()) continue;
    const Address place = Address::of(Anchor::incoming, 0, static_cast<int32_t>(argument_places_[i].offset));
    values_[argument.id()].reg = add_constant(make_load(class_for(type), register_width(type), no_register, place),
                                              class_for(type), register_width(type));
  }
}

void Selector::receive_arguments() {
  const size_t entry = machine_.effects.size();
  emit_with_effects({Opcode::entry, 0}, {});
  if (register_save_area_) save_variadic_registers();
  // Those in registers come first, as they are in the way until then.
  for (const bool in_registers : {true, false}) {
    for (unsigned i = 0; i < entry_->arguments.size(); ++i) {
      Argument& argument = *entry_->arguments[i];
      const ArgumentPlaces::Place place = argument_places_[i];
      const Register to = values_[argument.id()].reg;
      if (to == no_register || machine_.registers[to].is_constant() || (place.reg != no_register) != in_registers)
        continue;
      Register from = place.reg;
      if (!in_registers) {
        const Type* type = argument.get_type();
        from = type->is_int1_type() ? temporary(4) : to;
        emit(make_load(class_for(type), register_width(type), from,
                       Address::of(Anchor::incoming, 0, static_cast<int32_t>(place.offset))));
      }
      if (from != to) receive(argument, from, entry_->signature->argument(i));
    }
  }
  for (const Register reg : general_argument_registers) machine_.effects[entry].results |= set_of(reg);
  machine_.effects[entry].results |= low_mask(vector_argument_registers) << xmm0;
}

void Selector::save_variadic_registers() {
  const auto count = static_cast<int32_t>(std::size(general_argument_registers));
  for (auto i = static_cast<int32_t>(named_arguments_.general_count()); i < count; ++i) {
    emit(make_store(general, 8, register_save_area_->plus(8 * i), general_argument_registers[i]));
  }
  for (unsigned i = named_arguments_.vector_count(); i < vector_argument_registers; ++i) {
    emit(make_store(vector, 16, register_save_area_->plus(8 * count + 16 * static_cast<int32_t>(i)), xmm0 + i));
  }
}

void Selector::receive(Value& value, Register from, const Passing& passing) {
  const Register to = values_[value.id()].reg;
  const unsigned width = register_width(value.get_type());
  if (!value.get_type()->is_int1_type() || passing.has(Passing::zero_extend)) {
    emit(Opcode::copy, width, to, from);
    return;
  }
  const Register unmasked = emit(Opcode::copy, width, temporary(width), from).registers[0];
  emit(Opcode::bit_and_immediate, 4, to, unmasked).with(1);
}

/// An i1 is extended even unasked, as people pass one to printf.
Register Selector::as_passed(Value* value, const Passing& passing) {
  const bool extends = (passing.flags & extension_flags) || value->get_type()->is_int1_type();
  return extends ? extended(value, passing.has(Passing::sign_extend), 4) : in_register(value);
}

void Selector::pass_on_stack(Value* argument, const Passing& passing, const Address& place) {
  const Type* type = argument->get_type();
  if (passing.has(Passing::by_value)) return copy_memory(place, address_of(argument), passing.pointee->size());
  if (class_for(type) == general && type->size() < 4) {
    emit(make_store(general, 4, place, as_passed(argument, passing)));
  } else {
    store_value(place, argument, type->size());
  }
}

void Selector::emit_with_effects(MachineInstruction instruction, Effects effects) {
  emit(instruction).with(static_cast<int64_t>(machine_.effects.size()));
  machine_.effects.push_back(std::move(effects));
}

void Selector::select_call(CallInst& call) {
  if (call.intrinsic() != Intrinsic::none) return select_intrinsic(call);
  if (call.callee()->is<InlineAssembly>()) return select_inline_assembly(call);
  const bool is_tail = &call == tail_call_;
  const Signature& signature = *call.signature();
  const ArgumentPlaces total = place_all(call);
  machine_.has_calls = machine_.has_calls || !is_tail;
  if (call.attributes() & Attributes::returns_twice) machine_.calls_returns_twice = true;

  // A tail call builds its stack arguments aside, as they may come from where they go. For over-aligned ones, the
  // stack pointer moves for this call alone.
  Address stack = Address::at(rsp);
  Register saved_stack = no_register;
  if (is_tail && total.stack_size()) {
    stack = Address::of(Anchor::slot, machine_.add_slot(total.stack_size(), 16));
  } else if (total.stack_alignment() > 16) {
    machine_.moves_stack_pointer = true;
    saved_stack = emit(Opcode::mov, 8, temporary(8), rsp).registers[0];
    emit(Opcode::bit_and_immediate, 8, rsp, rsp).with(-static_cast<int64_t>(total.stack_alignment()));
  }
  if (!is_tail) machine_.outgoing_size = std::max(machine_.outgoing_size, total.stack_size());

  absl::InlinedVector<std::pair<Register, Register>, 16> copies;
  Effects effects;
  ArgumentPlaces places(signature.type->is_variadic());
  for (unsigned i = 0; i < call.argument_count(); ++i) {
    Value* argument = call.argument(i);
    const ArgumentPlaces::Place place = places.next(argument->get_type(), signature.argument(i));
    if (place.reg == no_register) {
      pass_on_stack(argument, signature.argument(i), stack.plus(static_cast<int32_t>(place.offset)));
    } else {
      copies.emplace_back(place.reg, as_passed(argument, signature.argument(i)));
      effects.wide_vectors = effects.wide_vectors || argument->get_type()->size() == 32;
    }
  }
  if (is_tail && total.stack_size()) copy_memory(Address::of(Anchor::incoming, 0), stack, total.stack_size());
  if (signature.type->is_variadic()) copies.emplace_back(rax, integer_register(places.vector_count()));

  MachineInstruction jump(is_tail ? Opcode::tail_call : Opcode::call, 8);
  const auto* callee = resolve(call.callee())->try_as<GlobalValue>();
  if (callee) {
    jump.at(symbol_address(Anchor::symbol, callee));
  } else if (is_tail) {  // r11 is no argument, and the epilogue leaves it alone.
    copies.emplace_back(r11, in_register(call.callee()));
    jump = MachineInstruction(Opcode::tail_call_indirect, 8, no_register, r11);
  } else {
    const Source target = copies.size() <= 3 ? source(call.callee(), 8) : in_register(call.callee());
    jump = MachineInstruction(Opcode::call_indirect, 8, no_register, target.reg);
    if (target.in_memory()) jump.at(target.address);
  }
  for (const auto& [physical, from] : copies) {
    copy_to(physical, from);
    effects.uses |= set_of(physical);
  }
  effects.results = callee && callee->is<Function>() ? options_->clobbers(*callee->as<Function>()) : caller_saved;
  const size_t index = machine_.effects.size();
  emit_with_effects(jump, std::move(effects));
  if (is_tail) return;
  machine_.effects[index].results |= receive_results(call);
  if (saved_stack != no_register) emit(Opcode::mov, 8, rsp, saved_stack);
}

RegisterSet Selector::receive_results(CallInst& call) {
  if (call.is_void()) return 0;
  const Type* type = call.get_type();
  const bool is_struct = type->is_struct_type();
  ResultPlaces places;
  RegisterSet used = 0;
  // The x87 parts come last, as moving one may take a vector register.
  for (const bool on_x87 : {false, true}) {
    for (unsigned i = 0; i < (is_struct ? type->element_count() : 1); ++i) {
      const Type* part = is_struct ? type->element(i) : type;
      if (is_x87(part) != on_x87) continue;
      const Register from = places.next(part);
      if (!on_x87) used |= set_of(from);
      const auto take = [&](Instruction& value) {
        if (on_x87) {
          push_x87(&call);
          pop_x87(value);
        } else if (is_needed(value)) {
          receive(value, from, call.signature()->result);
        }
      };
      if (!is_struct) {
        on_x87 ? pop_x87(call) : take(call);
        continue;
      }
      if (on_x87) emit({Opcode::fstp, 0}, x87_address(&call));
      for (Instruction* user : call.users()) {
        if (user->numbers()[0] == static_cast<int32_t>(i)) take(*user);
      }
    }
  }
  return used;
}

bool Selector::is_tail_call(const ReturnInst& ret, const CallInst& call) {
  if (call.intrinsic() != Intrinsic::none || call.callee()->is<InlineAssembly>() || !returns_result_of(ret, call))
    return false;
  if (call.has(Instruction::must_tail)) {
    if (!entry_->signature->type->is_variadic()) return true;
    throw Error("'musttail' in a variadic function is not supported", call.location());
  }
  const uint8_t promised = entry_->signature->result.flags & extension_flags;
  if (options_->level < 2 || struct_return_ || must_exit_with_zero(*function_) || place_all(call).stack_size() ||
      (call.signature()->result.flags & promised) != promised) {
    return false;
  }
  if (!exposes_frame_) {
    exposes_frame_ = any_instruction(*function_, [](const Instruction& each) {
      return each.is_alloca() || each.intrinsic() == Intrinsic::frameaddress;
    });
    returns_twice_ = any_instruction(*function_, [](const Instruction& each) {
      return each.is_call() && (each.as<CallInst>()->attributes() & Attributes::returns_twice);
    });
  }
  return !returns_twice_ && (call.has(Instruction::tail) || !*exposes_frame_) &&
         std::ranges::none_of(entry_->signature->arguments,
                              [](const Passing& each) { return each.has(Passing::by_value); });
}

void Selector::select_return(ReturnInst& ret) {
  const Instruction* last = ret.previous();
  while (last && (last->opcode() == Op::extractvalue || last->intrinsic() == Intrinsic::lifetime_end))
    last = last->previous();
  if (last && last->is_call() && is_tail_call(ret, *last->as<CallInst>())) {
    tail_call_ = last->as<CallInst>();
    return;
  }

  absl::InlinedVector<std::pair<Register, Register>, 4> copies;
  ResultPlaces places;
  Effects effects;
  for (Value* part : ret.get_operands()) {
    if (is_x87(part->get_type()) || part->is<UndefValue>()) {
      places.next(part->get_type());
      continue;
    }
    copies.emplace_back(places.next(part->get_type()), as_passed(part, entry_->signature->result));
    effects.wide_vectors = effects.wide_vectors || part->get_type()->size() == 32;
  }
  for (unsigned i = ret.get_num_operand(); i-- > 0;) {
    if (is_x87(ret.get_operand(i)->get_type())) push_x87(ret.get_operand(i));
  }
  if (struct_return_ && ret.is_void_ret()) copies.emplace_back(rax, in_register(struct_return_));
  const bool uses_rax = std::ranges::any_of(copies, [](const auto& copy) { return copy.first == rax; });
  if (must_exit_with_zero(*function_) && !uses_rax) copies.emplace_back(rax, integer_register(0));
  for (const auto& [physical, from] : copies) {
    copy_to(physical, from);
    effects.uses |= set_of(physical);
  }
  emit_with_effects({Opcode::ret, 0}, std::move(effects));
}

}  // namespace lightir::x86
