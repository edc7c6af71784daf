// Types. A pointee is checked and then dropped, as every pointer becomes `ptr`.
#include <algorithm>
#include <utility>

#include "ir/support/format.hpp"
#include "ir/text/parser.hpp"
#include "ir/text/word_table.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

namespace {

constexpr WordTable<Type::TypeID, 32> keyword_types{{"void", Type::VoidTyID},         {"label", Type::LabelTyID},
                                                    {"metadata", Type::MetadataTyID}, {"float", Type::FloatTyID},
                                                    {"double", Type::DoubleTyID},     {"half", Type::HalfTyID},
                                                    {"fp128", Type::Fp128TyID},       {"x86_fp80", Type::X86Fp80TyID}};

constexpr WordTable<std::string_view, 32> types_of_c{
    {"int", "i32"}, {"char", "i8"}, {"short", "i16"}, {"long", "i64"},  {"bool", "i1"},   {"unsigned", "i32"},
    {"u8", "i8"},   {"u32", "i32"}, {"u64", "i64"},   {"f32", "float"}, {"f64", "double"}};

Error too_deep(Location location) {
  return Error(formatted("this is nested deeper than the limit of {} levels", limits::nesting), location);
}

}  // namespace

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (parser.depth_ >= limits::nesting) throw too_deep(parser.location());
  parser.deepest_ = std::max(parser.deepest_, ++parser.depth_);
}

Type* Parser::read_type() {
  // Most types are one of a few short words, with perhaps some stars.
  Type* type = nullptr;
  size_t length = 3;
  if (at("i32")) {
    type = module_.get_int32_type();
  } else if (at("ptr") && peek(4) != 'a') {
    type = module_.get_ptr_type();
  } else if (at("i64")) {
    type = module_.get_int64_type();
  } else if (at("i8")) {
    type = module_.get_int8_type();
    length = 2;
  } else if (peek() == '%' && is_letter(peek(1)) && scope_.types_are_read) {
    const Name name{peek_word(1)};
    const NamedType* named = scope_.types.find(name);
    if (!named || !named->type || named->type->is_void_type()) return read_any_type();
    type = named->type;
    length = 1 + name.text.size();
  } else {
    return read_any_type();
  }
  for (; peek(length) == '*'; ++length) type = module_.get_ptr_type();
  const Location start = location();
  advance(length);
  if (peek() != '(' && peek() != '*' && !at("addrspace")) return type;
  seek(start);
  return read_any_type();
}

Type* Parser::read_any_type() {
  if (!scope_.types_are_read && !in_pointee_ && at_pointer_type()) {
    in_pointee_ = true;
    Type* type = read_any_type();
    in_pointee_ = false;
    return type;
  }
  Type* type = read_base_type();
  while (true) {
    if (peek() == '*') {
      if (type->is_void_type()) {
        scope_.diagnostics.warn(Error("LLVM has no pointer to void", location(), "write ptr, or i8*"));
      }
      advance(1);
      type = module_.get_ptr_type();
    } else if (peek() == '(') {
      type = read_function_type(type);
    } else if (at("addrspace")) {
      skip_address_space();
    } else {
      return type;
    }
  }
}

bool Parser::at_pointer_type() {
  const Location start = location();
  peek() == '<' ? skip_group() : skip_token();
  while (peek() == '(') skip_group();
  const bool is_pointer = peek() == '*' || at("addrspace");
  seek(start);
  return is_pointer;
}

void Parser::skip_address_space() {
  const Location start = location();
  if (!accept("addrspace")) return;
  expect('(');
  const uint64_t space = read_unsigned();
  expect(')');
  if (space != 0) throw error_since(start, formatted("address space {} is not supported", space));
}

Type* Parser::read_base_type() {
  if (peek() == '%') return read_named_type();
  if (peek() == 'i' && is_digit(peek(1))) return read_integer_type();
  if (peek() != '[' && peek() != '<' && peek() != '{') return read_keyword_type();

  const Nested nested(*this);
  const Location start = location();
  if (accept('[')) return checked_size(read_sequence_type(']'), start);
  const bool has_angle = accept('<');
  if (peek() != '{') return read_sequence_type('>');
  return checked_size(StructType::get(&module_, read_members(has_angle), has_angle), start);
}

Type* Parser::read_integer_type() {
  const std::string_view word = peek_word();
  if (!std::ranges::all_of(word.substr(1), is_digit)) fail_expected("a type");
  uint64_t bits = 0;
  for (const char digit : word.substr(1)) bits = std::min<uint64_t>(bits * 10 + (digit - '0'), UINT32_MAX);
  if (bits == 0) fail("an integer has at least one bit");
  if (bits > limits::integer_bits)
    fail(formatted("this integer is wider than the limit of {} bits", limits::integer_bits));
  advance(word.size());
  return bits == 1 ? module_.get_int1_type() : module_.get_int_type(bits);
}

Type* Parser::read_keyword_type() {
  if (accept("ptr")) return module_.get_ptr_type();
  if (const Type::TypeID* id = accept_from(keyword_types)) {
    switch (*id) {
      case Type::VoidTyID: return module_.get_void_type();
      case Type::LabelTyID: return module_.get_label_type();
      case Type::MetadataTyID: return module_.get_metadata_type();
      default: return module_.get_floating_point_type(*id);
    }
  }
  const std::string_view word = peek_word();
  if (at("bfloat") || at("ppc_fp128") || at("x86_mmx") || at("x86_amx") || at("token") || at("target")) {
    refuse(formatted("the type {}", word));
  }
  if (const auto* spelling = types_of_c.find(word)) fail_expected("a type", formatted("write {}", *spelling));
  if (at_number() || peek() == '@' || at("true") || at("false") || at("null")) {
    fail_expected("a type", "a value has its type before it here, as in 'i32 0'");
  }
  Suggestion suggestion(word);
  keyword_types.for_each([&](std::string_view keyword, Type::TypeID) { suggestion.consider(keyword); });
  fail_expected("a type", suggestion.help());
}

Type* Parser::read_named_type() {
  const Name name = read_name();
  NamedType* named = scope_.types.find(name);
  if (!named) {
    // What follows a type is a value or a star, and what follows a value is punctuation or the next line.
    const bool looks_like_value = scope_.types_are_read && peek() != '*' && peek() != '%' && peek() != '@';
    std::string help = scope_.types.suggest(name, "%");
    if (help.empty() && looks_like_value) help = formatted("a value needs its type first: i32 {}", name.spelled('%'));
    throw Error(formatted("there is no type named '{}'", name.spelled('%')), name.location, help);
  }
  if (in_pointee_) return module_.get_ptr_type();
  if (named->is_being_read) {
    throw Error(formatted("the type '{}' contains itself", name.spelled('%')), name.location, "use a pointer to it");
  }
  Type* type = named->type ? named->type : define_named_type(*named);
  if (!scope_.types_are_read) {
    if (depth_ + named->depth > limits::nesting) throw too_deep(name.location);
    deepest_ = std::max(deepest_, depth_ + named->depth);
  }
  return type;
}

Type* Parser::define_named_type(NamedType& named) {
  if (named.is_broken) throw FollowingError();
  const Location resume = location();
  const unsigned outer_deepest = std::exchange(deepest_, depth_);
  named.is_being_read = true;
  try {
    const Nested nested(*this);
    seek(named.definition);
    const bool is_packed = peek() == '<' && peek(1 + (peek(1) == ' ')) == '{';
    if (accept("opaque")) {
      named.type = StructType::create(&module_, std::string(named.name.text));
    } else if ((peek() == '{' || is_packed) && !at_pointer_type()) {
      accept('<');
      const TypeList members = read_members(is_packed);
      StructType* type = StructType::create(&module_, std::string(named.name.text));
      type->set_body(members, is_packed);
      named.type = checked_size(type, named.definition);
    } else {
      named.type = read_type();
    }
  } catch (...) {
    named.is_being_read = in_pointee_ = false;
    named.is_broken = true;
    throw;
  }
  named.is_being_read = false;
  named.end = location();
  named.depth = deepest_ - depth_;
  deepest_ = std::max(deepest_, outer_deepest);
  seek(resume);
  return named.type;
}

// [4 x i32] or <4 x i32>, after the opening bracket.
Type* Parser::read_sequence_type(char closing) {
  if (at("vscale")) refuse("a scalable vector");
  const Location count_location = location();
  const uint64_t count = read_unsigned("the number of elements");
  if (!accept('x')) fail_expected("'x'", "the form is [4 x i32]");
  const Location element_location = location();
  Type* element = read_member_type();
  expect(closing);
  if (closing == ']')
    return peek() == '*' ? module_.get_ptr_type() : static_cast<Type*>(ArrayType::get(element, count));

  if (!element->is_integer_type() && !element->is_floating_point() && !element->is_pointer_type()) {
    throw Error("a vector holds integers, floating-point numbers or pointers", element_location);
  }
  if (count == 0) throw Error("a vector has at least one element", count_location);
  if (count > limits::vector_lanes || count * element->bits() > limits::vector_bits) {
    throw Error(formatted("this vector is longer than the limit of {} elements or {} bits", limits::vector_lanes,
                          limits::vector_bits),
                count_location);
  }
  return VectorType::get(element, count);
}

Type* Parser::read_member_type() {
  const Location start = location();
  Type* type = read_type();
  if (!type->is_aggregate()) check_sized(type, start);
  return type;
}

Parser::TypeList Parser::read_members(bool packed) {
  expect('{');
  TypeList members;
  read_list('}', [&] { members.push_back(read_member_type()); });
  if (packed) expect('>');
  return members;
}

Type* Parser::read_function_type(Type* result) {
  const Nested nested(*this);
  if (!result->is_void_type() && !result->is_aggregate()) check_sized(result, location());
  expect('(');
  TypeList parameters;
  bool variadic = false;
  read_list(')', [&] {
    if (variadic) fail("'...' must be the last parameter");
    variadic = accept("...");
    if (!variadic) parameters.push_back(accept("metadata") ? module_.get_metadata_type() : read_member_type());
  });
  if (peek() == '*') return module_.get_ptr_type();
  return FunctionType::get(result, parameters, variadic);
}

Type* Parser::checked_size(Type* type, Location start) const {
  if (type->size() <= limits::object_bytes) return type;
  throw error_since(start, formatted("this type is larger than the limit of {} GiB", limits::object_bytes >> 30));
}

void Parser::check_sized(Type* type, Location start) const {
  if (type->is_sized()) return;
  if (type->is_function_type())
    throw error_since(start, "a function type cannot stand here", "for a pointer, write ptr");
  if (type->is_aggregate()) throw error_since(start, formatted("{} is opaque, so its size is unknown", type->print()));
  throw error_since(start, formatted("the type {} cannot stand here", type->print()));
}

Type* Parser::read_sized_type() {
  const Location start = location();
  Type* type = read_type();
  if (!type->is_sized()) check_sized(type, start);
  return type;
}

}  // namespace lightir::text
