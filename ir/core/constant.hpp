// Constants are interned by their Module, so equal ones are the same pointer, and any thread may ask for one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/instruction.hpp"
#include "ir/support/bits.hpp"

namespace lightir {

class GlobalValue;

class Constant : public User {
 public:
  /// The canonical zero: a ConstantInt or ConstantFP for the types that they hold, else a ConstantZero.
  static Constant* zero(Type* type);
  /// An integer of any width, sign-extended from `value`, or a vector of them.
  static Constant* integer(Type* type, int64_t value);
  /// The canonical constant of an array, struct or vector type.
  static Constant* aggregate(Type* type, ArrayView<Constant*> elements);
  static Constant* splat(Type* vector, Constant* element);
  /// The canonical constant of a type without pointers, from `store_size` bytes as they lie in memory.
  static Constant* from_bytes(Type* type, std::string_view bytes);

  /// Whether all its bits are zero.
  bool is_zero() const;
  /// A member of an array, struct or vector; null for an expression.
  Constant* element(uint64_t index) const;
  /// The one element of a vector whose lanes are all the same, or null.
  Constant* splat_element() const;
  /// Copies `size` bytes of its memory image from `offset`, with zero for undef and padding. False where an
  /// address lies in them.
  bool read_bytes(uint64_t offset, uint64_t size, char* out) const;

  static bool classof(const Value* value) { return !value->is_local(); }

 protected:
  using User::User;
};

template <Value::Kind which>
class ConstantOf : public Constant {
 public:
  static bool classof(const Value* value) { return value->kind() == which; }

 protected:
  explicit ConstantOf(Type* type, void* room = nullptr, unsigned capacity = 0)
      : Constant(which, type, room, capacity) {}
};

/// An integer of at most 64 bits.
class ConstantInt : public ConstantOf<Value::Kind::constant_int> {
 public:
  static ConstantInt* get(int value, Module* module);
  static ConstantInt* get(bool value, Module* module);
  /// Drops the bits that the type lacks.
  static ConstantInt* get(Type* type, uint64_t value);

  /// Zero-extended.
  uint64_t bits() const { return bits_; }
  int64_t signed_value() const { return sign_extend(bits_, type_->bits()); }
  bool is_all_ones() const { return signed_value() == -1; }
  int get_value() const { return type_->bits() == 1 ? static_cast<int>(bits_) : static_cast<int>(signed_value()); }

  ConstantInt(Type* type, uint64_t bits) : ConstantOf(type), bits_(bits) {}

 private:
  uint64_t bits_;
};

/// A half, float or double, told apart by bits: 0.0 and -0.0 differ.
class ConstantFP : public ConstantOf<Value::Kind::constant_fp> {
 public:
  static ConstantFP* get(double value, Module* module);  // A float.
  /// Rounds to a float or double type.
  static ConstantFP* get(Type* type, double value);
  static ConstantFP* from_bits(Type* type, uint64_t bits);

  uint64_t bits() const { return bits_; }
  /// Of a float or double.
  double to_double() const;
  float get_value() const { return static_cast<float>(to_double()); }

  ConstantFP(Type* type, uint64_t bits) : ConstantOf(type), bits_(bits) {}

 private:
  uint64_t bits_;
};

/// `zeroinitializer` and `null`. Only the course's `get` makes one for a type that ConstantInt or ConstantFP holds.
class ConstantZero : public ConstantOf<Value::Kind::constant_zero> {
 public:
  static ConstantZero* get(Type* type, Module* module = nullptr);
  explicit ConstantZero(Type* type) : ConstantOf(type) {}
};

/// `undef`, and `poison`, which may always be weakened to it.
class UndefValue : public ConstantOf<Value::Kind::undefined> {
 public:
  static UndefValue* get(Type* type);
  explicit UndefValue(Type* type) : ConstantOf(type) {}
};

/// A memory image that is not all zero: an integer of more than 64 bits, an x86_fp80, an fp128, or an array of
/// i8, i16, i32, i64, float or double. Constant::from_bytes makes one.
class ConstantData : public ConstantOf<Value::Kind::constant_data> {
 public:
  std::string_view bytes() const { return bytes_; }
  ConstantData(Type* type, std::string_view bytes) : ConstantOf(type), bytes_(bytes) {}

 private:
  std::string_view bytes_;
};

/// An array, struct or vector whose operands are its elements.
class ConstantAggregate : public ConstantOf<Value::Kind::constant_aggregate> {
 public:
  /// Exactly these elements, where Constant::aggregate might choose a shorter form.
  static ConstantAggregate* get(Type* type, ArrayView<Constant*> elements);
  ConstantAggregate(Type* type, void* room, unsigned capacity) : ConstantOf(type, room, capacity) {}
};

class ConstantArray : public ConstantAggregate {
 public:
  using ConstantAggregate::ConstantAggregate;
  /// Missing elements are zero.
  static ConstantArray* get(ArrayType* type, const std::vector<Constant*>& elements);
  Constant* get_element_value(int index) const { return element(index); }
  unsigned get_size_of_array() const { return get_num_operand(); }
  static bool classof(const Value* value) { return ConstantOf::classof(value) && value->get_type()->is_array_type(); }
};

/// A global's address plus some bytes: what casts and getelementptr of a global fold to.
class ConstantAddress : public ConstantOf<Value::Kind::constant_address> {
 public:
  /// Gives the global itself for an offset of 0.
  static Constant* get(GlobalValue* base, int64_t offset);
  GlobalValue* base() const;
  int64_t offset() const { return offset_; }
  ConstantAddress(Type* type, void* room, int64_t offset) : ConstantOf(type, room, 1), offset_(offset) {}

 private:
  int64_t offset_;
};

/// An operation on constants that does not fold, such as `ptrtoint` of a global. A getelementptr here has one
/// index, an i64 that counts bytes.
class ConstantExpr : public ConstantOf<Value::Kind::constant_expression> {
 public:
  /// Folds where it can.
  static Constant* get(Op opcode, Type* type, ArrayView<Constant*> operands, Predicate predicate = {});
  Op opcode() const { return static_cast<Op>(opcode_); }
  Predicate predicate() const { return static_cast<Predicate>(flags_); }
  ConstantExpr(Op opcode, Predicate predicate, Type* type, void* room, unsigned capacity)
      : ConstantOf(type, room, capacity) {
    opcode_ = opcode;
    flags_ = static_cast<uint16_t>(predicate);
  }
};

/// The address of the block in `function` that has this address_label. It names no BasicBlock, so it can be made
/// before the function's body is read and outlive it.
class BlockAddress : public ConstantOf<Value::Kind::block_address> {
 public:
  static BlockAddress* get(Function* function, uint32_t label);
  Function* function() const;
  uint32_t label() const { return label_; }
  BlockAddress(Type* type, void* room, uint32_t label) : ConstantOf(type, room, 1), label_(label) {}

 private:
  uint32_t label_;
};

/// The callee of an `asm` statement.
class InlineAssembly : public ConstantOf<Value::Kind::inline_assembly> {
 public:
  /// Not interned.
  static InlineAssembly* create(Module* module, std::string_view text, std::string_view constraints, bool side_effects,
                                bool intel_syntax);
  InlineAssembly(Type* type, std::string_view text, std::string_view constraints, bool side_effects, bool intel_syntax)
      : ConstantOf(type),
        text(text),
        constraints(constraints),
        side_effects(side_effects),
        intel_syntax(intel_syntax) {}

  const std::string_view text;
  const std::string_view constraints;
  const bool side_effects;
  const bool intel_syntax;
};

/// A ConstantInt, or the one in every lane of a vector; else null.
inline ConstantInt* integer_or_splat(Value* value) {
  if (auto* integer = value->try_as<ConstantInt>()) return integer;
  if (!value->get_type()->is_vector_type() || !value->is<Constant>()) return nullptr;
  Constant* element = value->as<Constant>()->splat_element();
  return element ? element->try_as<ConstantInt>() : nullptr;
}

}  // namespace lightir
