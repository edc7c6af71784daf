// The intrinsics that the legaliser leaves, most of which concern the frame.
#include "codegen/select/selector.hpp"
#include "ir/support/format.hpp"

namespace lightir::x86 {

void Selector::select_intrinsic(CallInst& call) {
  switch (call.intrinsic()) {
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end: return;
    case Intrinsic::memcpy:
    case Intrinsic::memcpy_inline:
    case Intrinsic::memset:
    case Intrinsic::memset_inline: return select_string_operation(call);
    case Intrinsic::va_start: return select_va_start(call);
    case Intrinsic::threadlocal_address: return select_thread_address(call);
    case Intrinsic::trap: emit(Opcode::ud2, 0); return;
    case Intrinsic::debugtrap: emit(Opcode::int3, 0); return;
    case Intrinsic::stacksave:
      machine_.moves_stack_pointer = true;
      emit(Opcode::mov, 8, result(call), rsp);
      return;
    case Intrinsic::stackrestore:
      machine_.moves_stack_pointer = true;
      emit(Opcode::mov, 8, rsp, in_register(call.argument(0)));
      return;
    case Intrinsic::frameaddress:
      machine_.needs_frame_pointer = true;
      emit({Opcode::lea, 8, result(call)}, Address::of(Anchor::incoming, 0, -16));
      return;
    case Intrinsic::returnaddress:
      emit(make_load(general, 8, result(call), Address::of(Anchor::incoming, 0, -8)));
      return;
    case Intrinsic::prefetch: {
      const int locality = as_immediate(call.argument(2)).value_or(3) & 3;
      emit({Opcode::prefetchnta + locality, 1}, address_of(call.argument(0)));
      return;
    }
    case Intrinsic::readcyclecounter: {
      emit(Opcode::rdtsc, 0);
      const Register low = emit(Opcode::copy, 8, temporary(8), rax).registers[0];
      const Register high = emit(Opcode::copy, 8, temporary(8), rdx).registers[0];
      const Register shifted = emit(Opcode::shl, 8, temporary(8), high).with(32).registers[0];
      emit(Opcode::bit_or, 8, result(call), shifted, low);
      return;
    }
    case Intrinsic::sqrt:
    case Intrinsic::fabs:
      push_x87(call.argument(0));
      emit(call.intrinsic() == Intrinsic::sqrt ? Opcode::fsqrt : Opcode::fabs, 0);
      return pop_x87(call);
    default: internal_error(formatted("'{}' reached the selector", call.callee()->name()), call.location());
  }
}

/// A va_list holds the offsets of the next general and vector register in the save area, the next argument on the
/// stack, and the save area.
void Selector::select_va_start(CallInst& call) {
  constexpr unsigned general_bytes = 8 * std::size(general_argument_registers);
  if (!register_save_area_) {
    register_save_area_ =
        Address::of(Anchor::slot, machine_.add_slot(general_bytes + 16 * vector_argument_registers, 16));
  }
  const Address list = address_of(call.argument(0));
  const Address on_stack = Address::of(Anchor::incoming, 0, static_cast<int32_t>(named_arguments_.stack_size()));
  emit({Opcode::store_immediate, 4}, list).with(int64_t{8} * named_arguments_.general_count());
  emit({Opcode::store_immediate, 4}, list.plus(4)).with(general_bytes + 16 * named_arguments_.vector_count());
  emit(make_store(general, 8, list.plus(8), address_register(on_stack)));
  emit(make_store(general, 8, list.plus(16), address_register(*register_save_area_)));
}

/// The initial-exec and general-dynamic models. The linker relaxes both where it can.
void Selector::select_thread_address(CallInst& call) {
  const auto* variable = call.argument(0)->try_as<GlobalValue>();
  if (!variable) throw Error("llvm.threadlocal.address needs a thread-local variable", call.location());
  if (options_->symbols.has_static_thread_offset(*variable)) {
    const Register start = emit(make_load(general, 8, temporary(8), Address::of(Anchor::thread, 0))).registers[0];
    emit({Opcode::add, 8, result(call), start}, symbol_address(Anchor::thread_offset, variable));
    return;
  }
  machine_.has_calls = true;
  emit_with_effects(MachineInstruction(Opcode::thread_address, 8).at(symbol_address(Anchor::symbol, variable)),
                    {.results = caller_saved});
  emit(Opcode::copy, 8, result(call), rax);
}

}  // namespace lightir::x86
