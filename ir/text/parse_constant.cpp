// Constants other than numbers. They are checked here, as making one folds it.
#include <vector>

#include "ir/core/constant_fold.hpp"
#include "ir/support/format.hpp"
#include "ir/text/parser.hpp"
#include "ir/verify/type_rules.hpp"

namespace lightir::text {

namespace {

/// The address that `getelementptr source, base, indices` gives, for scalar operands that are known to fit.
Constant* fold_address(Type* source, Constant* base, ArrayView<Constant*> indices) {
  Type* i64 = source->get_module()->get_int64_type();
  Type* type = source;
  for (size_t i = 0; i < indices.size(); ++i) {
    Constant* index = indices[i];
    if (i > 0 && type->is_struct_type()) {
      const uint64_t member = index->as<ConstantInt>()->bits();
      base = fold_offset(base, static_cast<int64_t>(type->element_offset(member)));
      type = type->element(member);
      continue;
    }
    if (i > 0) type = type->element();
    if (index->get_type() != i64)
      index = ConstantExpr::get(index->get_type()->bits() < 64 ? Op::sext : Op::trunc, i64, {index});
    if (const auto* known = index->try_as<ConstantInt>()) {
      base = fold_offset(base, static_cast<int64_t>(known->bits() * type->size()));
    } else {
      if (type->size() != 1) index = ConstantExpr::get(Op::mul, i64, {index, ConstantInt::get(i64, type->size())});
      base = ConstantExpr::get(Op::getelementptr, base->get_type(), {base, index});
    }
  }
  return base;
}

}  // namespace

GlobalValue* Parser::find_global(const Name& name) {
  if (GlobalValue** global = scope_.globals.find(name)) {
    if (!*global) throw FollowingError();
    return *global;
  }
  std::string help = scope_.globals.suggest(name, "@");
  if (help.empty() && peek() == '(') {
    help = formatted("a function from elsewhere needs a line such as: declare i32 {}(i32)", name.spelled('@'));
  }
  throw Error(formatted("'{}' is not declared", name.spelled('@')), name.location, help);
}

void Parser::fail_type_mismatch(const Name& name, char sigil, Type* actual, Type* expected) const {
  const std::string spelled = name.spelled(sigil);
  throw Error(formatted("'{}' is {}, but {} expects {}", spelled, actual->print(), consumer_, expected->print()),
              name.location, conversion_help(spelled, actual, expected));
}

Constant* Parser::read_constant(Type* type) {
  if (at_number()) return read_number(type);
  switch (peek()) {
    case '@': {
      const Name name = read_name();
      GlobalValue* global = find_global(name);
      if (!type->is_pointer_type()) fail_type_mismatch(name, '@', global->get_type(), type);
      if (name.text.starts_with("llvm."))
        throw Error(formatted("'{}' has no address", name.spelled('@')), name.location);
      return global;
    }
    case '[':
    case '{':
    case '<': return read_aggregate(type);
    case '%':
      fail("a constant cannot hold a local value", "compute it with instructions, such as insertvalue or store");
    case '"': fail_expected("a constant", "a string has a 'c' before it, as in c\"hello\\00\"");
    case '\'': fail_expected("a constant", "write a character as its number, such as 65 for 'A'");
    default: return read_keyword_constant(type);
  }
}

Constant* Parser::checked_type(Constant* constant, Type* expected, Location start) const {
  if (constant->get_type() == expected) return constant;
  throw error_since(
      start, formatted("this is {}, but {} expects {}", constant->get_type()->print(), consumer_, expected->print()));
}

Constant* Parser::read_keyword_constant(Type* type) {
  const Location start = location();
  if (accept("null")) return checked_type(Constant::zero(module_.get_ptr_type()), type, start);
  if (accept("zeroinitializer")) return Constant::zero(type);
  if (accept("undef") || accept("poison")) return UndefValue::get(type);
  if (accept("true")) return checked_type(ConstantInt::get(true, &module_), type, start);
  if (accept("false")) return checked_type(ConstantInt::get(false, &module_), type, start);
  if (peek() == 'c' && peek(1) == '"') return read_string_constant(type);
  if (at("blockaddress")) return checked_type(read_block_address(), type, start);

  const Nested nested(*this);
  if (accept("dso_local_equivalent") || accept("no_cfi")) return read_constant(type);
  if (type->is_vector_type() && accept("splat")) {
    expect('(');
    Constant* element = read_element(type->element());
    expect(')');
    return Constant::splat(type, element);
  }
  const std::string_view word = peek_keyword();
  if (type->is_integer_type() && (word.starts_with("u0x") || word.starts_with("s0x"))) return read_wide_integer(type);
  if (at("none") || at("ptrauth") || at("addrspacecast")) refuse(formatted("the constant '{}'", word));
  const Op* opcode = find_opcode(word);
  if (!opcode || *opcode < Op::add || *opcode > Op::shufflevector || *opcode == Op::freeze) {
    const bool is_type =
        word == "ptr" || word == "float" || word == "double" || (word.starts_with('i') && is_digit(peek(1)));
    if (is_type) fail_expected("a value", "this operand takes no type of its own");
    fail_expected("a value", word.empty() || opcode ? "" : formatted("a name starts with '%' or '@', as in %{}", word));
  }
  if (*opcode >= Op::extractvalue) refuse(formatted("{} in a constant", word), "write it as an instruction");
  read_word();
  read_flags();
  return checked_type(*opcode == Op::getelementptr ? read_address_expression() : read_expression(*opcode), type, start);
}

Constant* Parser::read_element(Type* expected) {
  const Location start = location();
  Type* type = read_type();
  if (type != expected)
    throw error_since(start, formatted("this element must be {}, not {}", expected->print(), type->print()));
  return read_constant(type);
}

Constant* Parser::read_aggregate(Type* type) {
  const Nested nested(*this);
  const Location start = location();
  const bool is_packed = type->is_struct_type() && static_cast<StructType*>(type)->is_packed();
  const std::string_view brackets = type->is_struct_type() ? "{}" : type->is_array_type() ? "[]" : "<>";
  const bool has_elements = type->is_aggregate() || type->is_vector_type();
  if (!has_elements || (is_packed && !accept('<')) || !accept(brackets[0])) {
    fail(formatted("this constant does not have the form of {}", type->print()),
         "an array stands in [ ], a struct in { }, a packed struct in <{ }> and a vector in < >");
  }
  if (const Location first = location(); is_array_of_numbers(type) && peek() != ']') {
    bytes_.clear();
    if (read_numbers(type->element(), no_location, bytes_) && bytes_.size() == type->size() && accept(']')) {
      return Constant::from_bytes(type, bytes_);
    }
    seek(first);
  }

  absl::InlinedVector<Constant*, 16> elements;
  read_list(brackets[1], [&] {
    if (elements.size() == type->element_count()) fail(formatted("{} has no room for this element", type->print()));
    elements.push_back(read_element(type->element(elements.size())));
  });
  if (is_packed) expect('>');
  if (elements.size() != type->element_count()) {
    throw Error(
        formatted("{} has {} elements, but this gives {}", type->print(), type->element_count(), elements.size()),
        start, "list every element, zeros too");
  }
  return Constant::aggregate(type, elements);
}

bool Parser::is_array_of_numbers(const Type* type) {
  if (!type->is_array_type() || type->element_count() == 0) return false;
  const Type* element = type->element();
  return element->is_plain_scalar() && !element->is_pointer_type() && !element->is_int1_type();
}

// Tables can be huge, so their elements go straight to bytes.
bool Parser::read_numbers(Type* element, Location limit, std::string& bytes) {
  while (read_type() == element && at_number()) {
    const auto bits =
        element->is_integer_type() ? read_word_integer(element) : static_cast<uint64_t>(read_floating_point(element));
    bytes.append(reinterpret_cast<const char*>(&bits), element->size());
    if (location() >= limit || !accept(',')) return true;
  }
  return false;
}

Constant* Parser::read_string_constant(Type* type) {
  const Location start = location();
  advance(1);
  bytes_.clear();
  append_string(bytes_);
  if (!type->is_array_type() || !type->element()->is_integer_type(8) || type->element_count() != bytes_.size()) {
    const bool has_c_escape = bytes_.find("\\n") != std::string::npos || bytes_.ends_with("\\0");
    throw error_since(start,
                      formatted("this string is [{} x i8], but {} expects {}", bytes_.size(), consumer_, type->print()),
                      has_c_escape ? "an escape has two hexadecimal digits: \\0A for a new line, \\00 for the end"
                                   : "each escape such as \\0A is one byte, and so is the final \\00");
  }
  return Constant::from_bytes(type, bytes_);
}

Constant* Parser::read_block_address() {
  const auto label = scope_.block_labels.find(location());
  if (label == scope_.block_labels.end()) throw FollowingError();
  read_word();
  expect('(');
  auto* function = find_global(read_name())->as<Function>();
  expect(',');
  read_name();
  expect(')');
  return BlockAddress::get(function, label->second);
}

Constant* Parser::read_expression(Op opcode) {
  const bool is_comparison = opcode == Op::icmp || opcode == Op::fcmp;
  const Predicate predicate = is_comparison ? read_predicate(opcode) : Predicate{};
  const Location start = location();
  if (!accept('(')) fail_expected("'('", "an instruction cannot be an operand: give it a line and a name of its own");
  absl::InlinedVector<Constant*, 3> operands;
  TypeList types;
  do {
    types.push_back(operands.emplace_back(read_typed_constant())->get_type());
  } while (accept(','));
  Type* type = is_comparison ? condition_type(types.back()) : types.back();
  if (opcode >= Op::trunc && opcode <= Op::bitcast) {
    expect("to");
    type = read_sized_type();
  }
  expect(')');
  if (const auto problem = check_operation(opcode, type, types))
    throw error_since(start, problem->message, problem->help);
  if (opcode == Op::bitcast && type == types[0]) return operands[0];
  return ConstantExpr::get(opcode, type, operands, predicate);
}

Constant* Parser::read_address_expression() {
  if (accept("inrange")) skip_group();
  const Location start = location();
  if (!accept('(')) fail_expected("'('", "in an operand, getelementptr has parentheses and only constants");
  Type* source = read_sized_type();
  if (peek() != ',')
    fail_expected("','", "since LLVM 3.7 the element type comes first: getelementptr (T, ptr @g, ...)");
  absl::InlinedVector<Constant*, 4> operands;
  while (accept(',')) {
    accept("inrange");
    operands.push_back(read_typed_constant());
  }
  expect(')');
  const absl::InlinedVector<Value*, 4> values(operands.begin(), operands.end());
  if (const auto problem = check_address(source, values)) throw error_since(start, problem->message, problem->help);

  Type* type = address_type(values);
  if (!type->is_vector_type()) return fold_address(source, operands[0], ArrayView<Constant*>(operands).drop_front());
  std::vector<Constant*> lanes;
  for (uint64_t lane = 0; lane < type->element_count(); ++lane) {
    auto scalars = operands;
    for (Constant*& scalar : scalars) {
      if (scalar->get_type()->is_vector_type()) scalar = scalar->element(lane);
      if (!scalar) throw error_since(start, "a vector expression in a constant getelementptr is not supported");
    }
    lanes.push_back(fold_address(source, scalars[0], ArrayView<Constant*>(scalars).drop_front()));
  }
  return Constant::aggregate(type, lanes);
}

}  // namespace lightir::text
