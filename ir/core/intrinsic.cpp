#include "ir/core/intrinsic.hpp"

#include "ir/core/constant_fold.hpp"
#include "ir/core/type.hpp"

namespace lightir {

namespace {

constexpr IntrinsicInfo table[] = {
    {"", "?:*", IntrinsicInfo::arbitrary},
    {"", "?:*", IntrinsicInfo::arbitrary},
#define INTRINSIC(id, name, shape, effects) {name, shape, IntrinsicInfo::effects},
#include "ir/core/intrinsics.def"
#undef INTRINSIC
};

/// Matches types against the letters of a shape. The intrinsic's own type is the first that stands for it.
class ShapeMatcher {
 public:
  bool matches(char letter, Type* type) {
    switch (letter) {
      case 'v': return type->is_void_type();
      case 'b': return type->is_int1_type();
      case 'w': return type->is_int32_type();
      case 'p': return type->is_pointer_type();
      case 'P': return type->scalar()->is_pointer_type();
      case 'i': return type->scalar()->is_integer_type();
      case 'f': return type->scalar()->is_floating_point();
      case 'I': return matches('i', type) && matches('T', type);
      case 'F': return matches('f', type) && matches('T', type);
      case 'T': return type == (own_ ? own_ : own_ = type);
      case 'e': return own_ && own_->is_vector_type() && type == own_->scalar();
      case 'm': return own_ && type == condition_type(own_);
      case 'o': return matches_pair("Im", type);
      case 's': return matches_pair("Fi", type);
      case 'd': return matches_pair("FF", type);
      default: return true;
    }
  }

 private:
  bool matches_pair(std::string_view letters, const Type* type) {
    return type->is_struct_type() && type->element_count() == 2 && matches(letters[0], type->element(0)) &&
           matches(letters[1], type->element(1));
  }
  Type* own_ = nullptr;
};

}  // namespace

const IntrinsicInfo& describe(Intrinsic intrinsic) { return table[static_cast<unsigned>(intrinsic)]; }

Intrinsic find_intrinsic(std::string_view function_name) {
  constexpr std::string_view prefix = "llvm.";
  if (!function_name.starts_with(prefix)) return Intrinsic::none;
  const std::string_view rest = function_name.substr(prefix.size());
  Intrinsic longest = Intrinsic::unknown;
  for (const IntrinsicInfo& row : table) {
    const size_t length = row.name.size();
    if (length > describe(longest).name.size() && rest.starts_with(row.name) &&
        (rest.size() == length || rest[length] == '.')) {
      longest = static_cast<Intrinsic>(&row - table);
    }
  }
  return longest;
}

bool fits_shape(Intrinsic intrinsic, const FunctionType* type) {
  const std::string_view shape = describe(intrinsic).shape;
  const bool open_ended = shape.ends_with('*');
  const size_t count = shape.size() - 2 - open_ended;
  if (open_ended ? type->get_num_of_args() < count : type->get_num_of_args() != count) return false;
  ShapeMatcher matcher;
  // Backward, as the letters that depend on the own type stand before it.
  for (size_t i = count; i-- > 0;) {
    if (!matcher.matches(shape[2 + i], type->parameters()[i])) return false;
  }
  return matcher.matches(shape[0], type->get_return_type());
}

}  // namespace lightir
