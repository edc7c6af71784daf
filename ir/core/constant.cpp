#include "ir/core/constant.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/core/constant_fold.hpp"
#include "ir/core/interner.hpp"
#include "ir/core/module.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

using Table = Interner::Table;
using Storage = Interner::Storage;

bool is_word_float(const Type* type) { return type->is_floating_point() && type->bits() <= 64; }

/// Whether ConstantData holds arrays of this type.
bool is_data_element(const Type* type) {
  return type->is_plain_scalar() && !type->is_pointer_type() && type->bits() > 1;
}

template <typename T, typename... Arguments>
T* intern_leaf(Table table, Type* type, uint64_t number, Arguments... arguments) {
  return type->get_module()->interner().intern(
      {table, type, number}, [&](Storage& storage, std::string_view) { return storage.make<T>(type, arguments...); });
}

/// Builds a T, by `construct(place, room)`, with its operands behind it.
template <typename T, typename Construct>
T* intern_user(Table table, Type* type, uint64_t number, ArrayView<Constant*> operands, Construct construct) {
  const Interner::Key key{table, type, number, Interner::bytes_of(operands)};
  return type->get_module()->interner().intern(key, [&](Storage& storage, std::string_view) {
    auto* place = static_cast<T*>(storage.arena.allocate(sizeof(T) + operands.size() * sizeof(Operand)));
    T* constant = construct(place, place + 1);
    for (Constant* operand : operands) constant->add_operand(operand);
    return constant;
  });
}

uint64_t word_from(std::string_view bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

void copy_bits(const char* from, uint64_t from_bit, char* to, uint64_t to_bit, unsigned count) {
  for (unsigned i = 0; i < count; ++i, ++from_bit, ++to_bit) {
    to[to_bit / 8] = static_cast<char>(to[to_bit / 8] | (from[from_bit / 8] >> from_bit % 8 & 1) << to_bit % 8);
  }
}

/// Copies the part of `image` that lies in the window, which may reach beyond it.
void copy_window(std::string_view image, uint64_t offset, uint64_t size, char* out) {
  if (offset < image.size()) image.copy(out, size, offset);
}

/// The lanes of a vector lie bit against bit.
bool read_vector(const Constant& vector, uint64_t offset, uint64_t size, char* out) {
  const Type* lane = vector.get_type()->element();
  std::string image(vector.get_type()->store_size(), 0);
  std::string bytes(lane->store_size(), 0);
  for (unsigned i = 0; i < vector.get_num_operand(); ++i) {
    if (!vector.element(i)->read_bytes(0, bytes.size(), bytes.data())) return false;
    copy_bits(bytes.data(), 0, image.data(), uint64_t{i} * lane->bits(), lane->bits());
  }
  copy_window(image, offset, size, out);
  return true;
}

bool read_members(const Constant& aggregate, uint64_t offset, uint64_t size, char* out) {
  const Type* type = aggregate.get_type();
  uint64_t index = type->is_array_type() && type->element()->size() ? offset / type->element()->size() : 0;
  for (; index < type->element_count() && type->element_offset(index) < offset + size; ++index) {
    const uint64_t start = type->element_offset(index);
    const uint64_t first = std::max(start, offset);
    const uint64_t last = std::min(start + type->element(index)->size(), offset + size);
    if (first < last && !aggregate.element(index)->read_bytes(first - start, last - first, out + (first - offset))) {
      return false;
    }
  }
  return true;
}

Constant* vector_from_bytes(Type* type, std::string_view bytes) {
  Type* lane = type->element();
  std::vector<Constant*> lanes;
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    std::string image(lane->store_size(), 0);
    copy_bits(bytes.data(), i * lane->bits(), image.data(), 0, lane->bits());
    lanes.push_back(Constant::from_bytes(lane, image));
  }
  return Constant::aggregate(type, lanes);
}

}  // namespace

Constant* Constant::zero(Type* type) {
  if (type->is_word_integer()) return ConstantInt::get(type, 0);
  if (is_word_float(type)) return ConstantFP::from_bits(type, 0);
  return ConstantZero::get(type);
}

Constant* Constant::integer(Type* type, int64_t value) {
  if (type->is_word_integer()) return ConstantInt::get(type, value);
  if (type->is_vector_type()) return splat(type, integer(type->scalar(), value));
  std::string bytes(type->store_size(), value < 0 ? '\xff' : '\0');
  std::memcpy(bytes.data(), &value, sizeof value);
  return from_bytes(type, bytes);
}

Constant* Constant::aggregate(Type* type, ArrayView<Constant*> elements) {
  if (std::ranges::all_of(elements, &Constant::is_zero)) return ConstantZero::get(type);
  if (std::ranges::all_of(elements, &Value::is<UndefValue>)) return UndefValue::get(type);
  if (type->is_array_type() && is_data_element(type->element())) {
    const uint64_t stride = type->element()->size();
    std::string bytes(type->size(), 0);
    char* out = bytes.data();
    const auto append = [&](const Constant* element) {
      return element->read_bytes(0, stride, std::exchange(out, out + stride));
    };
    if (std::ranges::all_of(elements, append)) return from_bytes(type, bytes);
  }
  return ConstantAggregate::get(type, elements);
}

Constant* Constant::splat(Type* vector, Constant* element) {
  return aggregate(vector, std::vector<Constant*>(vector->element_count(), element));
}

Constant* Constant::from_bytes(Type* type, std::string_view bytes) {
  bytes = bytes.substr(0, type->store_size());
  if (type->is_word_integer()) return ConstantInt::get(type, word_from(bytes));
  if (is_word_float(type)) return ConstantFP::from_bits(type, word_from(bytes));
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return ConstantZero::get(type);
  if (type->is_vector_type()) return vector_from_bytes(type, bytes);
  if (type->is_pointer_type()) {
    return ConstantExpr::get(Op::inttoptr, type, {from_bytes(type->get_module()->get_int64_type(), bytes)});
  }
  if (type->is_struct_type() || (type->is_array_type() && !is_data_element(type->element()))) {
    std::vector<Constant*> members;
    for (uint64_t i = 0; i < type->element_count(); ++i) {
      members.push_back(from_bytes(type->element(i), bytes.substr(type->element_offset(i))));
    }
    return aggregate(type, members);
  }
  if (const unsigned odd_bits = type->bits() % 8; odd_bits && static_cast<uint8_t>(bytes.back()) >> odd_bits) {
    std::string masked(bytes);
    masked.back() = static_cast<char>(masked.back() & low_mask(odd_bits));
    return from_bytes(type, masked);
  }
  return type->get_module()->interner().intern(
      {Table::data, type, 0, bytes},
      [&](Storage& storage, std::string_view kept) { return storage.make<ConstantData>(type, kept); });
}

bool Constant::is_zero() const {
  if (const auto* integer = try_as<ConstantInt>()) return integer->bits() == 0;
  if (const auto* real = try_as<ConstantFP>()) return real->bits() == 0;
  return is<ConstantZero>();
}

Constant* Constant::element(uint64_t index) const {
  if (index >= type_->element_count()) return nullptr;
  Type* type = type_->element(index);
  switch (kind()) {
    case Kind::constant_aggregate: return get_operand(index)->as<Constant>();
    case Kind::constant_data: return from_bytes(type, as<ConstantData>()->bytes().substr(type_->element_offset(index)));
    case Kind::constant_zero: return zero(type);
    case Kind::undefined: return UndefValue::get(type);
    default: return nullptr;
  }
}

Constant* Constant::splat_element() const {
  if (!type_->is_vector_type()) return nullptr;
  Constant* first = element(0);
  return std::ranges::all_of(get_operands(), [&](const Value* lane) { return lane == first; }) ? first : nullptr;
}

bool Constant::read_bytes(uint64_t offset, uint64_t size, char* out) const {
  std::memset(out, 0, size);
  switch (kind()) {
    case Kind::constant_int:
    case Kind::constant_fp: {
      const uint64_t word = is<ConstantInt>() ? as<ConstantInt>()->bits() : as<ConstantFP>()->bits();
      copy_window({reinterpret_cast<const char*>(&word), sizeof word}, offset, size, out);
      return true;
    }
    case Kind::constant_data: copy_window(as<ConstantData>()->bytes(), offset, size, out); return true;
    case Kind::constant_aggregate:
      return (type_->is_vector_type() ? read_vector : read_members)(*this, offset, size, out);
    case Kind::constant_expression:
      return as<ConstantExpr>()->opcode() == Op::inttoptr &&
             get_operand(0)->as<Constant>()->read_bytes(offset, size, out);
    default: return is<ConstantZero>() || is<UndefValue>();
  }
}

ConstantInt* ConstantInt::get(int value, Module* module) { return get(module->get_int32_type(), value); }
ConstantInt* ConstantInt::get(bool value, Module* module) { return get(module->get_int1_type(), value); }

ConstantInt* ConstantInt::get(Type* type, uint64_t value) {
  value &= low_mask(type->bits());
  return intern_leaf<ConstantInt>(Table::scalar, type, value, value);
}

ConstantFP* ConstantFP::get(double value, Module* module) { return get(module->get_float_type(), value); }

ConstantFP* ConstantFP::get(Type* type, double value) {
  if (type->is_float_type()) return from_bits(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
  return from_bits(type, std::bit_cast<uint64_t>(value));
}

ConstantFP* ConstantFP::from_bits(Type* type, uint64_t bits) {
  return intern_leaf<ConstantFP>(Table::scalar, type, bits, bits);
}

double ConstantFP::to_double() const {
  return type_->is_float_type() ? std::bit_cast<float>(static_cast<uint32_t>(bits_)) : std::bit_cast<double>(bits_);
}

ConstantZero* ConstantZero::get(Type* type, Module*) { return intern_leaf<ConstantZero>(Table::zero, type, 0); }

UndefValue* UndefValue::get(Type* type) { return intern_leaf<UndefValue>(Table::undefined, type, 0); }

ConstantAggregate* ConstantAggregate::get(Type* type, ArrayView<Constant*> elements) {
  return intern_user<ConstantAggregate>(Table::aggregate, type, 0, elements, [&](void* place, void* room) {
    return type->is_array_type() ? new (place) ConstantArray(type, room, elements.size())
                                 : new (place) ConstantAggregate(type, room, elements.size());
  });
}

ConstantArray* ConstantArray::get(ArrayType* type, const std::vector<Constant*>& elements) {
  if (elements.size() > type->element_count()) {
    throw Error(formatted("{} initial values are too many for {}", elements.size(), type->print()));
  }
  std::vector<Constant*> all = elements;
  all.resize(type->element_count(), zero(type->element()));
  return ConstantAggregate::get(type, all)->as<ConstantArray>();
}

Constant* ConstantAddress::get(GlobalValue* base, int64_t offset) {
  if (offset == 0) return base;
  Type* type = base->get_module()->get_ptr_type();
  return intern_user<ConstantAddress>(Table::address, type, offset, {base}, [&](void* place, void* room) {
    return new (place) ConstantAddress(type, room, offset);
  });
}

Constant* ConstantExpr::get(Op opcode, Type* type, ArrayView<Constant*> operands, Predicate predicate) {
  Constant* folded = nullptr;
  if (opcode >= Op::add && opcode <= Op::frem) folded = fold_binary(opcode, operands[0], operands[1]);
  if (opcode >= Op::trunc && opcode <= Op::bitcast) folded = fold_cast(opcode, operands[0], type);
  if (opcode == Op::icmp || opcode == Op::fcmp) folded = fold_compare(predicate, operands[0], operands[1]);
  if (opcode == Op::fneg) folded = fold_negation(operands[0]);
  if (opcode == Op::select && operands[0]->is<ConstantInt>()) folded = operands[operands[0]->is_zero() ? 2 : 1];
  if (opcode == Op::getelementptr && operands[1]->is<ConstantInt>()) {
    const auto* inner = operands[0]->try_as<ConstantExpr>();
    const bool absolute = inner && inner->opcode() == Op::inttoptr && inner->get_operand(0)->is<ConstantInt>();
    if (absolute || operands[1]->is_zero() || (!inner && !operands[0]->is<BlockAddress>())) {
      folded = fold_offset(operands[0], operands[1]->as<ConstantInt>()->signed_value());
    }
  }
  if (folded) return folded;
  const uint64_t number = opcode << 8 | static_cast<uint8_t>(predicate);
  return intern_user<ConstantExpr>(Table::expression, type, number, operands, [&](void* place, void* room) {
    return new (place) ConstantExpr(opcode, predicate, type, room, operands.size());
  });
}

BlockAddress* BlockAddress::get(Function* function, uint32_t label) {
  Type* type = function->get_module()->get_ptr_type();
  return intern_user<BlockAddress>(Table::block_address, type, label, {function}, [&](void* place, void* room) {
    return new (place) BlockAddress(type, room, label);
  });
}

InlineAssembly* InlineAssembly::create(Module* module, std::string_view text, std::string_view constraints,
                                       bool side_effects, bool intel_syntax) {
  return new (module->allocate(sizeof(InlineAssembly))) InlineAssembly(
      module->get_ptr_type(), module->keep_text(text), module->keep_text(constraints), side_effects, intel_syntax);
}

}  // namespace lightir
