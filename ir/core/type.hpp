#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/support/array_view.hpp"

namespace lightir {

class FloatType;
class FunctionType;
class IntegerType;
class Module;
class PointerType;

/// Types are interned by their Module and compared by pointer. Each knows its size under the module's layout.
class Type {
 public:
  enum TypeID : uint8_t {
    VoidTyID,
    LabelTyID,
    IntegerTyID,
    FunctionTyID,
    ArrayTyID,
    PointerTyID,
    FloatTyID,
    DoubleTyID,
    HalfTyID,
    X86Fp80TyID,
    Fp128TyID,
    StructTyID,
    VectorTyID,
    MetadataTyID,
  };

  Type(TypeID id, Module* module, uint64_t bits = 0, uint32_t alignment = 1);
  Type(const Type&) = delete;
  virtual ~Type() = default;

  static Type* get_void_type(Module* module);
  static Type* get_label_type(Module* module);
  static IntegerType* get_int1_type(Module* module);
  static IntegerType* get_int32_type(Module* module);
  static PointerType* get_int32_ptr_type(Module* module);
  static FloatType* get_float_type(Module* module);
  static PointerType* get_float_ptr_type(Module* module);

  TypeID get_type_id() const { return id_; }
  Module* get_module() const { return module_; }

  bool is_void_type() const { return id_ == VoidTyID; }
  bool is_label_type() const { return id_ == LabelTyID; }
  bool is_integer_type() const { return id_ == IntegerTyID; }
  bool is_integer_type(unsigned width) const { return id_ == IntegerTyID && bits_ == width; }
  bool is_int1_type() const { return is_integer_type(1); }
  bool is_int32_type() const { return is_integer_type(32); }
  bool is_function_type() const { return id_ == FunctionTyID; }
  bool is_array_type() const { return id_ == ArrayTyID; }
  bool is_pointer_type() const { return id_ == PointerTyID; }
  /// Single precision only; `is_floating_point` takes every precision.
  bool is_float_type() const { return id_ == FloatTyID; }
  bool is_double_type() const { return id_ == DoubleTyID; }
  bool is_floating_point() const { return id_ >= FloatTyID && id_ <= Fp128TyID; }
  bool is_struct_type() const { return id_ == StructTyID; }
  bool is_vector_type() const { return id_ == VectorTyID; }
  bool is_aggregate() const { return id_ == ArrayTyID || id_ == StructTyID; }
  /// An integer of at most 64 bits: what a ConstantInt holds, and what the optimiser reasons about.
  bool is_word_integer() const { return id_ == IntegerTyID && bits_ <= 64; }
  /// i1, i8, i16, i32, i64, a pointer, float or double: a register holds it as it is.
  bool is_plain_scalar() const { return plain_scalar_; }
  /// False for void, labels, functions, opaque structs and what holds them.
  bool is_sized() const { return sized_; }

  /// These throw an Error for a type of another kind, and for an opaque pointer.
  Type* get_pointer_element_type() const;
  Type* get_array_element_type() const;

  /// The width of a scalar or a vector.
  unsigned bits() const { return bits_; }
  /// The distance between elements of an array of this type, padding included.
  uint64_t size() const { return size_; }
  unsigned get_size() const { return static_cast<unsigned>(size_); }
  /// The bytes that a load or store touches.
  uint64_t store_size() const { return is_aggregate() ? size_ : (uint64_t{bits_} + 7) / 8; }
  uint32_t alignment() const { return alignment_; }

  /// The members of an array, vector or struct.
  uint64_t element_count() const { return count_; }
  Type* element(uint64_t index = 0) const;
  uint64_t element_offset(uint64_t index) const;
  /// A vector's element type, or else the type itself.
  Type* scalar() { return id_ == VectorTyID ? element_ : this; }

  std::string print() const;

 protected:
  TypeID id_;
  bool plain_scalar_ = false;
  bool sized_ = false;
  uint32_t bits_ = 0;
  uint32_t alignment_ = 1;
  uint64_t size_ = 0;  // Saturates at `oversized`.
  uint64_t count_ = 0;
  Type* element_ = nullptr;
  Module* module_;

 public:
  static constexpr uint64_t oversized = uint64_t{1} << 62;
};

class IntegerType : public Type {
 public:
  IntegerType(unsigned num_bits, Module* module);
  static IntegerType* get(unsigned num_bits, Module* module);
  unsigned get_num_bits() const { return bits_; }
};

/// Every floating-point type; `get` gives single precision.
class FloatType : public Type {
 public:
  explicit FloatType(Module* module, TypeID id = FloatTyID);
  static FloatType* get(Module* module);
};

/// The pointee serves only the builder and the printer. It is null for `ptr`, the one pointer that passes see.
class PointerType : public Type {
 public:
  PointerType(Type* pointee, Module* module);
  static PointerType* get(Type* pointee);
  Type* get_element_type() const { return element_; }
};

class ArrayType : public Type {
 public:
  ArrayType(Type* element, uint64_t count);
  static bool is_valid_element_type(Type* type) { return type->is_sized(); }
  static ArrayType* get(Type* element, uint64_t count);
  Type* get_element_type() const { return element_; }
  unsigned get_num_of_elements() const { return static_cast<unsigned>(count_); }
};

class VectorType : public Type {
 public:
  VectorType(Type* element, unsigned count);
  static VectorType* get(Type* element, unsigned count);
};

class StructType : public Type {
 public:
  StructType(Module* module, std::string name);
  /// A literal struct, the same type as any other with these members.
  static StructType* get(Module* module, ArrayView<Type*> members, bool packed = false);
  /// A named struct, which is opaque until `set_body`.
  static StructType* create(Module* module, std::string name);
  /// Members that are structs have their bodies by now.
  void set_body(ArrayView<Type*> members, bool packed = false);

  const std::string& name() const { return name_; }
  bool is_literal() const { return name_.empty(); }
  bool is_packed() const { return packed_; }
  bool has_body() const { return has_body_; }
  ArrayView<Type*> members() const { return members_; }
  ArrayView<uint64_t> offsets() const { return offsets_; }

 private:
  std::string name_;
  std::vector<Type*> members_;
  std::vector<uint64_t> offsets_;
  bool packed_ = false;
  bool has_body_ = false;
};

inline Type* Type::element(uint64_t index) const {
  return id_ == StructTyID ? static_cast<const StructType*>(this)->members()[index] : element_;
}

inline uint64_t Type::element_offset(uint64_t index) const {
  return id_ == StructTyID ? static_cast<const StructType*>(this)->offsets()[index] : index * element_->size_;
}

/// How an argument or result travels, beyond what its type says.
struct Passing {
  enum Flag : uint8_t {
    sign_extend = 1,
    zero_extend = 2,
    struct_return = 4,  // `sret`: the address also comes back in rax.
    by_value = 8,       // `byval`: the pointee is copied to the stack.
    pair = 16,          // After legalisation: the low half of an i128, which goes wherever its high half goes.
  };
  uint8_t flags = 0;
  uint32_t alignment = 0;   // Of a `byval` copy; 0 for the pointee's own.
  Type* pointee = nullptr;  // For `byval` and `sret`.

  bool has(Flag flag) const { return flags & flag; }
  bool operator==(const Passing& other) const {
    return flags == other.flags && alignment == other.alignment && pointee == other.pointee;
  }
};

/// A function type with the attributes that decide its calling sequence. Interned, like types.
struct Signature {
  FunctionType* type = nullptr;
  Passing result;
  ArrayView<Passing> arguments;  // Trailing plain ones are left out. For a call, variadic ones count too.

  Passing argument(size_t index) const { return index < arguments.size() ? arguments[index] : Passing{}; }
  static const Signature* get(FunctionType* type, Passing result, ArrayView<Passing> arguments);
};

class FunctionType : public Type {
 public:
  FunctionType(Type* result, ArrayView<Type*> parameters, bool variadic);
  static bool is_valid_return_type(Type* type) { return type->is_void_type() || type->is_sized(); }
  static bool is_valid_argument_type(Type* type) { return type->is_sized(); }
  static FunctionType* get(Type* result, ArrayView<Type*> parameters, bool variadic = false);

  Type* get_return_type() const { return element_; }
  unsigned get_num_of_args() const { return static_cast<unsigned>(parameters_.size()); }
  Type* get_param_type(unsigned index) const { return parameters_.at(index); }
  std::vector<Type*>::iterator param_begin() { return parameters_.begin(); }
  std::vector<Type*>::iterator param_end() { return parameters_.end(); }
  ArrayView<Type*> parameters() const { return parameters_; }
  bool is_variadic() const { return variadic_; }
  /// The signature with no attributes.
  const Signature* plain_signature() const { return &plain_; }

 private:
  std::vector<Type*> parameters_;
  Signature plain_;
  bool variadic_;
};

}  // namespace lightir
