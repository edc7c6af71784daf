#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "ir/text/module_scope.hpp"

namespace lightir::text {

/// What stands beside the type of a parameter, an argument or a result.
struct ValueAttributes {
  Passing passing;
  uint16_t flags = 0;  // Of Argument.

  uint32_t as_result() const {
    return (flags & Argument::no_alias ? Attributes::result_no_alias : 0U) |
           (flags & Argument::non_null ? Attributes::result_non_null : 0U);
  }
};

/// The opcode that a word spells, or null.
const Op* find_opcode(std::string_view word);
std::string suggest_opcode(std::string_view misspelt);

/// The grammar that the top level and bodies share: types, constants and attributes. Each thread has its own.
class Parser : public Scanner {
 public:
  explicit Parser(ModuleScope& scope) : Scanner(scope.module.source), scope_(scope), module_(scope.module) {}

  // parse_type.cpp
  Type* read_type();
  /// A type that a value or an object in memory can have.
  Type* read_sized_type();
  Type* define_named_type(NamedType& named);

  // parse_constant.cpp
  Constant* read_constant(Type* type);
  Constant* read_typed_constant() { return read_constant(read_sized_type()); }

 protected:
  using TypeList = absl::InlinedVector<Type*, 8>;

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  /// Calls `read_item` for each item, and consumes the closing bracket.
  template <typename ReadItem>
  void read_list(char closing, ReadItem read_item) {
    if (accept(closing)) return;
    do {
      read_item();
    } while (accept(','));
    if (!accept(closing)) fail_expected(std::string("',' or '") + closing + "'");
  }
  void check_sized(Type* type, Location start) const;
  /// Refuses any but 0.
  void skip_address_space();
  Constant* read_element(Type* expected);
  static bool is_array_of_numbers(const Type* type);
  /// Appends elements until they end, or one ends at `limit` or beyond. False where it meets one that is no literal.
  bool read_numbers(Type* element, Location limit, std::string& bytes);
  GlobalValue* find_global(const Name& name);
  [[noreturn]] void fail_type_mismatch(const Name& name, char sigil, Type* actual, Type* expected) const;

  // parse_attributes.cpp
  ValueAttributes read_value_attributes();
  void read_function_attributes(FunctionAttributes& attributes);
  void skip_calling_convention();
  uint32_t read_alignment();
  /// The flags after an opcode.
  uint16_t read_flags();
  Predicate read_predicate(Op opcode);

  ModuleScope& scope_;
  Module& module_;
  /// What is being read, for messages such as "but add expects i32".
  std::string_view consumer_ = "the initialiser";

 private:
  // parse_type.cpp
  Type* read_any_type();
  Type* read_base_type();
  Type* read_integer_type();
  Type* read_keyword_type();
  Type* read_named_type();
  Type* read_sequence_type(char closing);
  Type* read_member_type();
  TypeList read_members(bool packed);
  Type* read_function_type(Type* result);
  bool at_pointer_type();
  Type* checked_size(Type* type, Location start) const;

  // parse_constant.cpp
  Constant* read_keyword_constant(Type* type);
  Constant* read_aggregate(Type* type);
  Constant* read_string_constant(Type* type);
  Constant* read_block_address();
  Constant* read_expression(Op opcode);
  Constant* read_address_expression();
  Constant* checked_type(Constant* constant, Type* expected, Location start) const;

  // parse_number.cpp
  bool at_number() const { return is_digit(peek()) || ((peek() == '-' || peek() == '+') && is_digit(peek(1))); }
  Constant* read_number(Type* type);
  uint64_t read_word_integer(Type* type);
  Constant* read_wide_integer(Type* type);
  /// The bits of a number of any floating-point type.
  __uint128_t read_floating_point(Type* type);
  __uint128_t read_hexadecimal_floating_point(Type* type);

  // parse_attributes.cpp
  void read_string_attribute(FunctionAttributes& attributes);
  uint32_t read_memory_effects();
  Type* read_attribute_type();

  unsigned depth_ = 0;
  unsigned deepest_ = 0;
  /// Inside the pointee of a pointer in a type's definition, where a named type need not be complete.
  bool in_pointee_ = false;
  std::string bytes_;
};

}  // namespace lightir::text
