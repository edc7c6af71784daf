// Where the System V ABI puts the arguments and results of a legal signature.
#pragma once

#include "codegen/legalize/legalize.hpp"
#include "codegen/machine/registers.hpp"

namespace lightir::x86 {

constexpr Register general_argument_registers[] = {rdi, rsi, rdx, rcx, r8, r9};
constexpr unsigned vector_argument_registers = 8;

inline RegisterClass class_for(const Type* type) {
  return type->is_integer_type() || type->is_pointer_type() ? RegisterClass::general : RegisterClass::vector;
}

/// The bytes of a register that a value takes: narrow ones are worked on as 32 bits.
inline unsigned register_width(const Type* type) { return type->size() < 4 ? 4 : static_cast<unsigned>(type->size()); }

/// Hands out places to arguments, in order.
class ArgumentPlaces {
 public:
  struct Place {
    Register reg = no_register;
    uint32_t offset = 0;  // On the stack, where there is no register.
  };

  explicit ArgumentPlaces(bool variadic) : variadic_(variadic) {}
  Place next(const Type* type, const Passing& passing);

  unsigned general_count() const { return general_; }
  unsigned vector_count() const { return vector_; }
  uint32_t stack_size() const { return stack_size_; }
  uint32_t stack_alignment() const { return stack_alignment_; }

 private:
  Place on_stack(uint64_t size, uint32_t alignment);

  bool variadic_;
  bool pair_on_stack_ = false;
  unsigned general_ = 0;
  unsigned vector_ = 0;
  uint32_t stack_size_ = 0;
  uint32_t stack_alignment_ = 16;
};

/// Hands out registers to the parts of a result. A part on the x87 stack gets none.
class ResultPlaces {
 public:
  Register next(const Type* type) {
    constexpr Register general[] = {rax, rdx, rcx};
    if (is_x87(type)) return no_register;
    return class_for(type) == RegisterClass::general ? general[general_++] : xmm0 + vector_++;
  }

 private:
  unsigned general_ = 0;
  unsigned vector_ = 0;
};

}  // namespace lightir::x86
