#include "codegen/select/calling_convention.hpp"

#include <algorithm>

#include "ir/support/bits.hpp"
#include "ir/support/error.hpp"

namespace lightir::x86 {

ArgumentPlaces::Place ArgumentPlaces::next(const Type* type, const Passing& passing) {
  if (passing.has(Passing::by_value)) {
    return on_stack(passing.pointee->size(), passing.alignment ? passing.alignment : passing.pointee->alignment());
  }
  if (class_for(type) == RegisterClass::general) {
    if (std::exchange(pair_on_stack_, false)) return on_stack(8, 8);
    const unsigned needed = passing.has(Passing::pair) ? 2 : 1;
    if (general_ + needed <= std::size(general_argument_registers)) return {general_argument_registers[general_++]};
    pair_on_stack_ = needed == 2;
    return on_stack(8, 8 * needed);
  }
  // The register save area of a variadic function has no room for 256 bits.
  const bool fits_register = !is_x87(type) && !(variadic_ && type->size() > 16);
  if (fits_register && vector_ < vector_argument_registers) return {xmm0 + vector_++};
  return on_stack(type->size(), type->size());
}

ArgumentPlaces::Place ArgumentPlaces::on_stack(uint64_t size, uint32_t alignment) {
  constexpr uint64_t limit = uint64_t{256} << 20;
  const uint64_t offset = align_up(stack_size_, std::max(alignment, 8U));
  if (size > limit || offset + size > limit)
    throw Error("the arguments of one call take more than the limit of 256 MB");
  stack_size_ = offset + align_up(size, 8);
  stack_alignment_ = std::max(stack_alignment_, alignment);
  return {no_register, static_cast<uint32_t>(offset)};
}

}  // namespace lightir::x86
