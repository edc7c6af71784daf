#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace lightir::x86 {

/// A physical register, `no_register`, or above that a virtual one.
using Register = uint32_t;

// clang-format off
enum : Register { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, xmm0 };
// clang-format on
constexpr Register register_count = 32;
constexpr Register no_register = register_count;
constexpr Register first_virtual = no_register + 1;

constexpr bool is_physical(Register reg) { return reg < register_count; }
constexpr bool is_virtual(Register reg) { return reg >= first_virtual; }

/// One bit for each physical register.
using RegisterSet = uint32_t;

template <typename... Registers>
constexpr RegisterSet set_of(Registers... registers) {
  return ((RegisterSet{1} << registers) | ...);
}
constexpr bool contains(RegisterSet set, Register reg) { return is_physical(reg) && (set >> reg & 1); }
/// `no_register` for the empty set.
constexpr Register first_of(RegisterSet set) { return std::countr_zero(set); }

/// For `for (Register reg : Each(set))`.
struct Each {
  RegisterSet set;
  Each begin() const { return *this; }
  static Each end() { return {0}; }
  Register operator*() const { return first_of(set); }
  void operator++() { set &= set - 1; }
  bool operator==(const Each&) const = default;
};

enum class RegisterClass : uint8_t { general, vector };
constexpr unsigned register_class_count = 2;

constexpr RegisterSet general_registers = 0x0000ffff;
constexpr RegisterSet vector_registers = 0xffff0000;
constexpr RegisterSet members(RegisterClass kind) {
  return kind == RegisterClass::general ? general_registers : vector_registers;
}
constexpr RegisterClass class_of(Register reg) { return reg < xmm0 ? RegisterClass::general : RegisterClass::vector; }

constexpr RegisterSet callee_saved = set_of(rbx, rbp, r12, r13, r14, r15);
constexpr RegisterSet caller_saved = ~(callee_saved | set_of(rsp));

/// Without the `%`. The width is in bytes.
std::string_view register_name(Register reg, unsigned width);

/// In the processor's numbering, where bit 0 negates. The last two take two jumps, and only end a block.
enum class Condition : uint8_t { o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g, ne_or_p, e_and_np };

constexpr Condition negated(Condition condition) { return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1); }
std::string_view condition_name(Condition condition);

}  // namespace lightir::x86
