#include "ir/core/type.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>

#include "ir/core/interner.hpp"
#include "ir/core/module.hpp"
#include "ir/core/names.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

using Table = Interner::Table;
using Storage = Interner::Storage;

uint32_t integer_alignment(unsigned bits, const DataLayout& layout) {
  if (bits > 64) return layout.i128_alignment;
  return bits > 32 ? layout.i64_alignment : std::bit_ceil((bits + 7) / 8);
}

unsigned floating_point_bits(Type::TypeID id) {
  constexpr unsigned widths[] = {32, 64, 16, 80, 128};
  return widths[id - Type::FloatTyID];
}

uint32_t floating_point_alignment(Type::TypeID id, const DataLayout& layout) {
  if (id == Type::DoubleTyID) return layout.double_alignment;
  return id == Type::X86Fp80TyID ? layout.fp80_alignment : floating_point_bits(id) / 8;
}

std::string print_list(ArrayView<Type*> types) {
  std::string text;
  for (const Type* type : types) text += (text.empty() ? "" : ", ") + type->print();
  return text;
}

std::string print_struct(const StructType& type) {
  if (!type.is_literal()) return "%" + quoted_if_needed(type.name());
  const std::string body = type.members().empty() ? "{}" : "{ " + print_list(type.members()) + " }";
  return type.is_packed() ? "<" + body + ">" : body;
}

std::string print_function(const FunctionType& type) {
  const char* more = !type.is_variadic() ? "" : type.parameters().empty() ? "..." : ", ...";
  return formatted("{} ({}{})", type.get_return_type()->print(), print_list(type.parameters()), more);
}

}  // namespace

Type::Type(TypeID id, Module* module, uint64_t bits, uint32_t alignment)
    : id_(id),
      sized_(bits != 0),
      bits_(bits),
      alignment_(alignment),
      size_(align_up((bits + 7) / 8, alignment)),
      module_(module) {
  const bool register_width = bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64;
  plain_scalar_ = (id == IntegerTyID && register_width) || id == PointerTyID || id == FloatTyID || id == DoubleTyID;
}

Type* Type::get_void_type(Module* module) { return module->get_void_type(); }
Type* Type::get_label_type(Module* module) { return module->get_label_type(); }
IntegerType* Type::get_int1_type(Module* module) { return module->get_int1_type(); }
IntegerType* Type::get_int32_type(Module* module) { return module->get_int32_type(); }
PointerType* Type::get_int32_ptr_type(Module* module) { return module->get_int32_ptr_type(); }
FloatType* Type::get_float_type(Module* module) { return module->get_float_type(); }
PointerType* Type::get_float_ptr_type(Module* module) { return module->get_float_ptr_type(); }

Type* Type::get_pointer_element_type() const {
  if (!is_pointer_type() || !element_) throw Error(formatted("{} is not a pointer that knows its pointee", print()));
  return element_;
}

Type* Type::get_array_element_type() const {
  if (!is_array_type()) throw Error(formatted("{} is not an array", print()));
  return element_;
}

std::string Type::print() const {
  switch (id_) {
    case VoidTyID: return "void";
    case LabelTyID: return "label";
    case IntegerTyID: return "i" + std::to_string(bits_);
    case FunctionTyID: return print_function(static_cast<const FunctionType&>(*this));
    case ArrayTyID: return formatted("[{} x {}]", count_, element_->print());
    case PointerTyID: return element_ ? element_->print() + "*" : "ptr";
    case FloatTyID: return "float";
    case DoubleTyID: return "double";
    case HalfTyID: return "half";
    case X86Fp80TyID: return "x86_fp80";
    case Fp128TyID: return "fp128";
    case StructTyID: return print_struct(static_cast<const StructType&>(*this));
    case VectorTyID: return formatted("<{} x {}>", count_, element_->print());
    case MetadataTyID: break;
  }
  return "metadata";
}

IntegerType::IntegerType(unsigned num_bits, Module* module)
    : Type(IntegerTyID, module, num_bits, integer_alignment(num_bits, module->layout())) {}

IntegerType* IntegerType::get(unsigned num_bits, Module* module) {
  return module->interner().intern({Table::integer_type, nullptr, num_bits}, [&](Storage& storage, std::string_view) {
    return storage.make_type<IntegerType>(num_bits, module);
  });
}

FloatType::FloatType(Module* module, TypeID id)
    : Type(id, module, floating_point_bits(id), floating_point_alignment(id, module->layout())) {}

FloatType* FloatType::get(Module* module) { return module->get_float_type(); }

PointerType::PointerType(Type* pointee, Module* module) : Type(PointerTyID, module, 64, 8) { element_ = pointee; }

PointerType* PointerType::get(Type* pointee) {
  Module* module = pointee->get_module();
  if (!module->has_typed_pointers()) return module->get_ptr_type();
  return module->interner().intern({Table::pointer_type, pointee}, [&](Storage& storage, std::string_view) {
    return storage.make_type<PointerType>(pointee, module);
  });
}

ArrayType::ArrayType(Type* element, uint64_t count) : Type(ArrayTyID, element->get_module(), 0, element->alignment()) {
  element_ = element;
  count_ = count;
  sized_ = element->is_sized();
  if (__builtin_mul_overflow(count, element->size(), &size_) || size_ > oversized) size_ = oversized;
}

ArrayType* ArrayType::get(Type* element, uint64_t count) {
  return element->get_module()->interner().intern(
      {Table::array_type, element, count},
      [&](Storage& storage, std::string_view) { return storage.make_type<ArrayType>(element, count); });
}

VectorType::VectorType(Type* element, unsigned count)
    : Type(VectorTyID, element->get_module(), uint64_t{element->bits()} * count,
           std::bit_ceil((uint64_t{element->bits()} * count + 7) / 8)) {
  element_ = element;
  count_ = count;
}

VectorType* VectorType::get(Type* element, unsigned count) {
  return element->get_module()->interner().intern(
      {Table::vector_type, element, count},
      [&](Storage& storage, std::string_view) { return storage.make_type<VectorType>(element, count); });
}

StructType::StructType(Module* module, std::string name) : Type(StructTyID, module), name_(std::move(name)) {}

StructType* StructType::get(Module* module, ArrayView<Type*> members, bool packed) {
  const Interner::Key key{Table::struct_type, nullptr, packed, Interner::bytes_of(members)};
  return module->interner().intern(key, [&](Storage& storage, std::string_view) {
    auto* type = storage.make_type<StructType>(module, std::string());
    type->set_body(members, packed);
    return type;
  });
}

StructType* StructType::create(Module* module, std::string name) {
  return module->interner().allocate([&](Storage& storage) { return storage.make_type<StructType>(module, name); });
}

void StructType::set_body(ArrayView<Type*> members, bool packed) {
  members_.assign(members.begin(), members.end());
  offsets_.clear();
  count_ = members.size();
  packed_ = packed;
  has_body_ = sized_ = true;
  size_ = 0;
  for (const Type* member : members) {
    const uint32_t alignment = packed ? 1 : member->alignment();
    alignment_ = std::max(alignment_, alignment);
    offsets_.push_back(align_up(size_, alignment));
    size_ = std::min(offsets_.back() + member->size(), oversized);
    sized_ = sized_ && member->is_sized();
  }
  size_ = align_up(size_, alignment_);
}

const Signature* Signature::get(FunctionType* type, Passing result, ArrayView<Passing> arguments) {
  while (!arguments.empty() && arguments.back() == Passing{}) arguments = arguments.take_front(arguments.size() - 1);
  if (arguments.empty() && result == Passing{}) return type->plain_signature();

  absl::InlinedVector<uint64_t, 16> words;  // A Passing has padding, so its own bytes are no key.
  for (const Passing& passing : arguments) {
    words.push_back(uint64_t{passing.alignment} << 8 | passing.flags);
    words.push_back(reinterpret_cast<uintptr_t>(passing.pointee));
  }
  const Interner::Key key{Table::signature, type, result.flags, Interner::bytes_of<uint64_t>(words)};
  return type->get_module()->interner().intern(key, [&](Storage& storage, std::string_view) {
    return storage.make<Signature>(Signature{type, result, storage.arena.copy(arguments)});
  });
}

FunctionType::FunctionType(Type* result, ArrayView<Type*> parameters, bool variadic)
    : Type(FunctionTyID, result->get_module()),
      parameters_(parameters.begin(), parameters.end()),
      plain_{this},
      variadic_(variadic) {
  element_ = result;
}

FunctionType* FunctionType::get(Type* result, ArrayView<Type*> parameters, bool variadic) {
  return result->get_module()->interner().intern(
      {Table::function_type, result, variadic, Interner::bytes_of(parameters)},
      [&](Storage& storage, std::string_view) {
        return storage.make_type<FunctionType>(result, parameters, variadic);
      });
}

}  // namespace lightir
