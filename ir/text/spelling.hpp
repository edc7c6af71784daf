// The words that the parser and the printer share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ir/core/function.hpp"

namespace lightir::text {

// Each of these is in the order of its enumeration.
inline constexpr std::array<std::string_view, 11> linkage_words{
    "external", "internal",     "private", "weak",        "weak_odr",
    "linkonce", "linkonce_odr", "common",  "extern_weak", "available_externally",
    "appending"};
inline constexpr std::array<std::string_view, 3> visibility_words{"default", "hidden", "protected"};
inline constexpr std::array<std::string_view, 5> thread_local_words{"", "", "localdynamic", "initialexec", "localexec"};
inline constexpr std::array<std::string_view, 7> ordering_words{"",        "unordered", "monotonic", "acquire",
                                                                "release", "acq_rel",   "seq_cst"};
inline constexpr std::array<std::string_view, 15> atomic_operation_words{
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin"};

struct FlagWord {
  std::string_view word;
  uint32_t flags;
};

/// What stands between an opcode and its operands.
inline constexpr auto instruction_flag_words = std::to_array<FlagWord>({
    {"nuw", Instruction::no_unsigned_wrap},
    {"nsw", Instruction::no_signed_wrap},
    {"exact", Instruction::exact},
    {"inbounds", Instruction::in_bounds},
    {"disjoint", Instruction::disjoint},
    {"nneg", Instruction::non_negative},
    {"volatile", Instruction::volatile_},
    {"fast", Instruction::fast_math},
    {"reassoc", Instruction::reassociate},
    {"nnan", Instruction::no_nans},
    {"ninf", Instruction::no_infinities},
    {"nsz", Instruction::no_signed_zeros},
    {"arcp", Instruction::reciprocal},
    {"contract", Instruction::contract},
    {"afn", Instruction::approximate},
});

/// The flags that an instruction's text can have. `type` is its result.
uint16_t flags_allowed(Op opcode, Type* type);

inline constexpr auto function_attribute_words = std::to_array<FlagWord>({
    {"noinline", Attributes::no_inline},
    {"alwaysinline", Attributes::always_inline},
    {"inlinehint", Attributes::inline_hint},
    {"optnone", Attributes::optimize_none},
    {"optsize", Attributes::optimize_size},
    {"cold", Attributes::cold},
    {"noreturn", Attributes::no_return},
    {"willreturn", Attributes::will_return},
    {"returns_twice", Attributes::returns_twice},
    {"norecurse", Attributes::no_recursion},
    {"nobuiltin", Attributes::no_builtin},
    {"naked", Attributes::naked},
    {"noredzone", Attributes::no_red_zone},
    {"readnone", Attributes::no_read | Attributes::no_write},
    {"readonly", Attributes::no_write},
    {"writeonly", Attributes::no_read},
    {"argmemonly", Attributes::argument_memory_only},
    {"mustprogress", Attributes::must_progress},
    {"nounwind", Attributes::no_unwind},
});

inline constexpr auto argument_attribute_words = std::to_array<FlagWord>({
    {"noalias", Argument::no_alias},
    {"nocapture", Argument::no_capture},
    {"nonnull", Argument::non_null},
    {"readnone", Argument::no_read | Argument::no_write},
    {"readonly", Argument::no_write},
    {"writeonly", Argument::no_read},
});

/// As in "target-features". AVX-512 counts only with all five of its words.
inline constexpr auto feature_words = std::to_array<FlagWord>({
    {"sse3", Features::sse3},       {"ssse3", Features::ssse3},     {"sse4.1", Features::sse41},
    {"sse4.2", Features::sse42},    {"popcnt", Features::popcnt},   {"cx16", Features::cx16},
    {"avx", Features::avx},         {"avx2", Features::avx2},       {"bmi", Features::bmi},
    {"bmi2", Features::bmi2},       {"fma", Features::fma},         {"lzcnt", Features::lzcnt},
    {"movbe", Features::movbe},     {"f16c", Features::f16c},       {"avx512f", Features::avx512},
    {"avx512bw", Features::avx512}, {"avx512cd", Features::avx512}, {"avx512dq", Features::avx512},
    {"avx512vl", Features::avx512},
});

/// A word for each of the flags, with a blank before it. Earlier rows use up their flags.
std::string spell_flags(ArrayView<FlagWord> words, uint32_t flags);

}  // namespace lightir::text
