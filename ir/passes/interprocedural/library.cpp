// What the C standard promises of its functions, and what lightc's own runtime does.
#include <algorithm>

#include "ir/passes/interprocedural/program.hpp"

namespace lightir {

namespace {

enum class Behaviour : uint8_t {
  pure,        // A function of its operands.
  reads,       // Reads what its arguments point to.
  copies,      // Reads and writes that.
  sets_errno,  // Pure but for errno.
  streams,     // Reads and writes what its arguments point to, and state of its own.
  allocates,
  exits,
  arbitrary,
};

/// A shape is the result, a colon, then the parameters: v void, w i32, l i64, f float, d double, and for pointers
/// r (only read, and no copy is kept), k (no copy is kept) and p. A final * stands for variadic ones.
struct Row {
  std::string_view name, shape;
  Behaviour behaviour;
  Library library = Library::none;
};

using enum Behaviour;

// clang-format off
constexpr Row c_library[] = {
    {"memcpy", "p:prl", copies, Library::memcpy}, {"memmove", "p:prl", copies, Library::memmove},
    {"memset", "p:pwl", copies, Library::memset}, {"strcpy", "p:pr", copies, Library::strcpy},
    {"strncpy", "p:prl", copies}, {"strcat", "p:pr", copies},
    {"memcmp", "w:rrl", reads, Library::memcmp}, {"bcmp", "w:rrl", reads, Library::memcmp},
    {"strlen", "l:r", reads, Library::strlen}, {"strcmp", "w:rr", reads, Library::strcmp},
    {"strncmp", "w:rrl", reads}, {"strnlen", "l:rl", reads}, {"strspn", "l:rr", reads}, {"strcspn", "l:rr", reads},
    {"memchr", "p:pwl", reads}, {"strchr", "p:pw", reads}, {"strrchr", "p:pw", reads}, {"strstr", "p:pr", reads},
    {"strpbrk", "p:pr", reads},
    {"abs", "w:w", pure, Library::abs}, {"labs", "l:l", pure, Library::abs}, {"llabs", "l:l", pure, Library::abs},
    {"fabs", "d:d", pure, Library::fabs}, {"fabsf", "f:f", pure, Library::fabs},
    {"floor", "d:d", pure}, {"floorf", "f:f", pure}, {"ceil", "d:d", pure}, {"ceilf", "f:f", pure},
    {"sqrt", "d:d", sets_errno, Library::sqrt}, {"sqrtf", "f:f", sets_errno, Library::sqrt},
    {"pow", "d:dd", sets_errno},
    {"powf", "f:ff", sets_errno}, {"exp", "d:d", sets_errno}, {"expf", "f:f", sets_errno}, {"log", "d:d", sets_errno},
    {"logf", "f:f", sets_errno}, {"sin", "d:d", sets_errno}, {"sinf", "f:f", sets_errno}, {"cos", "d:d", sets_errno},
    {"cosf", "f:f", sets_errno}, {"fmod", "d:dd", sets_errno}, {"ldexp", "d:dw", sets_errno},
    {"malloc", "p:l", allocates}, {"calloc", "p:ll", allocates}, {"realloc", "p:kl", allocates},
    {"free", "v:k", streams},
    {"printf", "w:r*", arbitrary}, {"fprintf", "w:kr*", arbitrary}, {"puts", "w:r", arbitrary},
    {"fputs", "w:rk", arbitrary}, {"fwrite", "l:rllk", arbitrary}, {"fread", "l:kllk", arbitrary},
    {"sprintf", "w:kr*", arbitrary}, {"snprintf", "w:klr*", arbitrary},
    {"exit", "v:w", exits}, {"_exit", "v:w", exits}, {"abort", "v:", exits},
};

constexpr Row runtime[] = {
    {"input", "w:", streams}, {"getint", "w:", streams}, {"getch", "w:", streams}, {"getfloat", "f:", streams},
    {"getarray", "w:k", streams}, {"getfarray", "w:k", streams},
    {"output", "v:w", streams}, {"outputFloat", "v:f", streams}, {"putint", "v:w", streams}, {"putch", "v:w", streams},
    {"putfloat", "v:f", streams}, {"putstr", "v:r", streams}, {"putarray", "v:wr", streams},
    {"putfarray", "v:wr", streams}, {"_sysy_starttime", "v:w", streams}, {"_sysy_stoptime", "v:w", streams},
    {"neg_idx_except", "v:", exits},
};
// clang-format on

bool fits(char letter, const Type* type) {
  switch (letter) {
    case 'v': return type->is_void_type();
    case 'w': return type->is_integer_type(32);
    case 'l': return type->is_integer_type(64);
    case 'f': return type->is_float_type();
    case 'd': return type->is_double_type();
    default: return type->is_pointer_type();
  }
}

bool has_shape(const Function& function, std::string_view shape) {
  const FunctionType* type = function.get_function_type();
  const bool is_variadic = shape.back() == '*';
  const std::string_view parameters = shape.substr(2, shape.size() - 2 - is_variadic);
  return is_variadic == type->is_variadic() && fits(shape[0], type->get_return_type()) &&
         std::ranges::equal(parameters, type->parameters(), fits);
}

void apply(const Row& row, Function& function, ModuleFacts& facts) {
  for (Argument& argument : function.get_args()) {
    const char letter = row.shape[2 + argument.get_arg_no()];
    if (letter == 'r' || letter == 'k')
      argument.set_flags(argument.flags() | Argument::no_capture | (letter == 'r' ? Argument::no_write : 0));
  }
  if (!function.has(Attributes::no_builtin)) facts.set_library(function, row.library);
  facts.calls_square_root |= row.library == Library::sqrt;
  constexpr uint32_t local = Attributes::will_return | Attributes::argument_memory_only;
  // errno is ordinary memory to a module that asks for its address.
  const bool sees_errno = function.get_module()->find_global("__errno_location");
  const Reach own{.arguments = true, .escaped = sees_errno, .outside = true};
  switch (row.behaviour) {
    case pure: function.attributes |= Attributes::no_read; [[fallthrough]];
    case reads: function.attributes |= Attributes::no_write; [[fallthrough]];
    case copies: function.attributes |= local; break;
    case allocates: function.attributes |= Attributes::result_no_alias; [[fallthrough]];
    case sets_errno: function.attributes |= Attributes::will_return; [[fallthrough]];
    case streams: facts.set_effects(function, {own, own}); break;
    case exits: function.attributes |= Attributes::no_return; break;
    case arbitrary: break;
  }
}

/// Where the functions may be someone else's, only a guess at frequency is taken, which cannot change a result.
void apply_table(ArrayView<Row> rows, Program& program, bool is_certain) {
  for (const Row& row : rows) {
    GlobalValue* global = program.module.find_global(row.name);
    auto* function = global ? global->try_as<Function>() : nullptr;
    if (!function || !function->is_declaration() || !has_shape(*function, row.shape)) continue;
    if (is_certain) apply(row, *function, program.facts);
    if (row.behaviour == exits) function->attributes |= Attributes::cold;
  }
}

}  // namespace

void recognize_library(Program& program) {
  const bool is_freestanding = std::ranges::any_of(program.module.get_functions(), [](const Function& function) {
    return !function.is_declaration() && function.has(Attributes::no_builtin);
  });
  apply_table(c_library, program, !is_freestanding);
  apply_table(runtime, program, program.options.links_runtime);
}

}  // namespace lightir
