// Legalisation rewrites a function, on the IR, until the selector can take every instruction as it stands.
//
// Types that remain
//   - i1, i8, i16, i32, i64, ptr, float and double, with all their operations except frem, division of i1, and
//     conversions between floats and unsigned i64.
//   - x86_fp80, with arithmetic, fneg, fcmp, and conversions from and to float, double and signed i64.
//   - Vectors of 128 bits, and of 256 with AVX, whose lanes are not i1; fp128; and half. These are only carried:
//     by load, store, phi, select on a scalar, freeze, call, ret and as constants without addresses in them, and by
//     bitcast among types that live in vector registers. All work on them is a TargetInst.
//   - A flat struct of the above as the result of a call that returns in several registers, of inline assembly, or of
//     cmpxchg and cmpxchg16b. Its only users are extractvalues that follow it directly. A `ret` has an operand for each
//     such part.
//
// Constants that remain as operands: ConstantInt, ConstantFP, ConstantZero, UndefValue, ConstantData, vectors,
// globals, ConstantAddress, BlockAddress and InlineAssembly. ConstantExpr does not.
//
// Atomics that remain, on integers and pointers: load, store, fence, cmpxchg, and atomicrmw xchg, add and sub.
//
// Intrinsics that remain: va_start, threadlocal.address, stacksave, stackrestore, frameaddress and returnaddress of
// depth 0, trap, debugtrap, prefetch, readcyclecounter, the lifetime markers, sqrt and fabs of x86_fp80, and memcpy and
// memset where they cannot become calls (the selector uses `rep`). There is no va_arg.
//
// No block is unreachable, unless its address is taken. The signatures of the function and of its calls are legal too.
// Other threads may be reading the function's own, so it is returned, with the arguments that go with it.
#pragma once

#include <vector>

#include "ir/core/module.hpp"

namespace lightir::x86 {

inline bool is_x87(const Type* type) { return type->get_type_id() == Type::X86Fp80TyID; }

struct LegalEntry {
  const Signature* signature;
  /// The Argument for each parameter of that signature. New ones have ids from Function::assign_id.
  std::vector<Argument*> arguments;
};

/// Throws an Error that names what it cannot lower. `level` is that of -O.
LegalEntry legalize(Function& function, Features features, int level);

}  // namespace lightir::x86
