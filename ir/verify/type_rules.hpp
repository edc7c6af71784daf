// The rules on types that instructions and constant expressions share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/core/instruction.hpp"

namespace lightir {

struct Problem {
  std::string message;
  std::string help;
};

/// Pointers all count as one type, whatever they point to.
bool same_shape(const Type* left, const Type* right);
inline bool same_type(const Type* left, const Type* right) { return left == right || same_shape(left, right); }

/// For arithmetic, casts, comparisons and select.
std::optional<Problem> check_operation(Op opcode, Type* result, ArrayView<Type*> operands);
/// For getelementptr, whose operands are the base and then the indices.
std::optional<Problem> check_address(Type* source, ArrayView<Value*> operands);
/// `ptr`, or a vector of them if any operand is a vector.
Type* address_type(ArrayView<Value*> operands);
/// What extractvalue gives; null where the indices do not fit.
Type* member_type(Type* aggregate, ArrayView<int32_t> indices);

/// Advice on how to turn `value`, spelt as in the text, into the type that is expected of it. It may be empty.
std::string conversion_help(std::string_view value, Type* actual, Type* expected);

}  // namespace lightir
