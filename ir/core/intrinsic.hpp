#pragma once

#include <cstdint>
#include <string_view>

namespace lightir {

class FunctionType;

/// The functions named `llvm.*` that lightc knows: one for each row of intrinsics.def.
enum class Intrinsic : uint8_t {
  none,     // An ordinary function.
  unknown,  // Named `llvm.*`, but in no row. The code generator looks among its own, and else refuses it.
#define INTRINSIC(id, name, shape, effects) id,
#include "ir/core/intrinsics.def"
#undef INTRINSIC
};

struct IntrinsicInfo {
  enum Effects : uint8_t {
    pure,       // A function of its operands, safe to run speculatively.
    lanewise,   // Pure, and applies to each lane of a vector.
    reads,      // Reads what its pointer operands point to.
    copies,     // Reads and writes what its pointer operands point to.
    marker,     // Stays where it is and generates no code.
    ignored,    // Means nothing here: the parser drops its calls.
    arbitrary,  // Like an unknown call.
  };
  std::string_view name;   // Without `llvm.` and the type suffixes.
  std::string_view shape;  // Explained in intrinsics.def.
  Effects effects;
};

const IntrinsicInfo& describe(Intrinsic intrinsic);
/// By a function's whole name, such as `llvm.smax.i32`.
Intrinsic find_intrinsic(std::string_view function_name);
/// Whether a declaration's type is one that the intrinsic can have.
bool fits_shape(Intrinsic intrinsic, const FunctionType* type);

}  // namespace lightir
