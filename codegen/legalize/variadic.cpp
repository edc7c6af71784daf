// `va_arg`, by the algorithm of the System V ABI, with selects in place of its branches.
#include <algorithm>

#include "codegen/legalize/lowering.hpp"

namespace lightir::x86 {
namespace {

// The fields of a va_list.
constexpr int64_t general_offset_field = 0;
constexpr int64_t vector_offset_field = 4;
constexpr int64_t stack_area_field = 8;
constexpr int64_t register_area_field = 16;

// Where each kind of register ends in the save area.
constexpr int64_t general_registers_end = 48;
constexpr int64_t vector_registers_end = 176;

}  // namespace

Value* lower_va_arg(Builder& ir, Instruction& instruction) {
  Type* type = instruction.get_type();
  Type* pointer = ir.module().get_ptr_type();
  Type* word = ir.module().get_int64_type();
  Value* list = instruction.get_operand(0);
  if (type->is_aggregate()) ir.refuse("`va_arg` of an aggregate", "read its members one by one");

  const uint64_t size = align_up(type->size(), 8);
  const uint64_t alignment = type->is_integer_type(128) ? 16 : type->alignment();
  Value* const stack_area = ir.load(pointer, ir.offset(list, stack_area_field), 8);
  Value* address = stack_area;
  if (alignment > 8) {
    Value* rounded = ir.bit_and(ir.add(ir.cast(Op::ptrtoint, address, word), alignment - 1), 0 - alignment);
    address = ir.cast(Op::inttoptr, rounded, pointer);
  }
  Value* next_stack_area = ir.offset(address, size);

  if (size <= 16 && type->get_type_id() != Type::X86Fp80TyID) {
    const bool is_general = type->is_integer_type() || type->is_pointer_type();
    const int64_t step = is_general ? size : 16;
    Value* field = ir.offset(list, is_general ? general_offset_field : vector_offset_field);
    Value* offset = ir.load(ir.module().get_int32_type(), field, 4);
    Value* fits =
        ir.compare(Predicate::ule, offset, (is_general ? general_registers_end : vector_registers_end) - step);
    Value* register_area = ir.load(pointer, ir.offset(list, register_area_field), 8);
    address = ir.select(fits, ir.raw().element_address(register_area, ir.resize(offset, word), 1), address);
    next_stack_area = ir.select(fits, stack_area, next_stack_area);
    ir.store(ir.select(fits, ir.add(offset, step), offset), field, 4);
  }
  ir.store(next_stack_area, ir.offset(list, stack_area_field), 8);
  return ir.load(type, address, std::min<uint64_t>(alignment, 8));
}

}  // namespace lightir::x86
