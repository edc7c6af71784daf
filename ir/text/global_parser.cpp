#include "ir/text/global_parser.hpp"

#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/text/spelling.hpp"

namespace lightir::text {

namespace {

template <typename Enumeration, typename Words>
bool find_word(const Words& words, std::string_view word, Enumeration& found) {
  const auto* position = std::ranges::find(words, word);
  if (position == words.end() || word.empty()) return false;
  found = static_cast<Enumeration>(position - words.begin());
  return true;
}

/// A leading \01 asks that a symbol get no prefix, and none does on Linux.
std::string_view symbol_of(const Name& name) {
  return name.is_number() ? "" : name.text.substr(name.text.starts_with('\1'));
}

}  // namespace

void GlobalParser::read(const Outline& outline, const Scheduler& scheduler) {
  // Once reading has stopped short, what it left out would be called undefined.
  const auto stop_if_given_up = [&] {
    if (has_given_up_) scope_.diagnostics.throw_errors();
  };
  read_types(outline.types);
  stop_if_given_up();
  read_each(outline.attribute_groups, [&](const Entity& entity) { read_attribute_group(entity); });
  stop_if_given_up();
  scope_.globals.reserve(outline.globals.size());
  scope_.bodies.resize(outline.globals.size());
  read_each(outline.globals, [&](const Entity& entity) {
    seek(entity.start);
    try {
      peek() == '@' ? read_variable_header(entity, read_name()) : read_function_header(entity);
    } catch (...) {
      // An entry without a global keeps its uses from being called undeclared.
      seek(entity.start);
      while (peek() != '@' && location() < entity.end) skip_token();
      if (location() < entity.end) scope_.globals[read_name()];
      throw;
    }
  });
  stop_if_given_up();
  find_block_addresses();
  read_remainders(scheduler);
  drop_special_globals();
  drop_default_optnone();
}

void GlobalParser::expect_end(Location end) {
  if (location() != end) fail_expected("'define', 'declare' or a global");
}

void GlobalParser::read_types(const std::vector<Entity>& types) {
  std::vector<std::pair<Name, Location>> names;
  scope_.types.reserve(types.size());
  read_each(types, [&](const Entity& entity) {
    seek(entity.start);
    const Name name = read_name();
    expect('=');
    if (!accept("type")) {
      fail_expected("'type'", "outside functions '%' names a type, and '@' a variable: @x = global i32 0");
    }
    NamedType& named = scope_.types[name];
    if (named.definition != no_location)
      throw Error(formatted("the type '{}' is already defined", name.spelled('%')), name.location);
    named = {name, location()};
    names.emplace_back(name, entity.end);
  });
  if (has_given_up_) return;
  read_each(names, [&](const auto& name_and_end) {
    NamedType& named = scope_.types[name_and_end.first];
    if (!named.type) define_named_type(named);
    seek(named.end);
    expect_end(name_and_end.second);
  });
  scope_.types_are_read = true;
}

void GlobalParser::read_attribute_group(const Entity& entity) {
  seek(entity.start);
  expect("attributes");
  if (peek() != '#') fail_expected("a group's number, such as #0");
  const uint32_t number = read_name().number;
  expect('=');
  expect('{');
  FunctionAttributes attributes;
  read_function_attributes(attributes);
  if (is_letter(peek())) refuse(formatted("the attribute {}", peek_word()));
  expect('}');
  expect_end(entity.end);
  scope_.attribute_groups[number] = attributes;
}

GlobalParser::Prefix GlobalParser::read_prefix() {
  Prefix prefix;
  while (true) {
    const std::string_view word = peek_word();
    if (find_word(linkage_words, word, prefix.linkage)) {
      prefix.is_declaration = prefix.linkage == Linkage::external || prefix.linkage == Linkage::extern_weak;
    } else if (word == "dso_local") {
      prefix.dso_local = true;
    } else if (word == "unnamed_addr") {
      prefix.unnamed_address = true;
    } else if (word == "externally_initialized") {
      prefix.externally_initialized = true;
    } else if (word == "addrspace") {
      skip_address_space();
      continue;
    } else if (accept("thread_local")) {
      prefix.thread_local_mode = ThreadLocal::general_dynamic;
      if (!accept('(')) continue;
      if (!find_word(thread_local_words, peek_word(), prefix.thread_local_mode)) fail_expected("a thread-local model");
      read_word();
      expect(')');
      continue;
    } else if (word != "local_unnamed_addr" && word != "dso_preemptable" && word != "dllimport" &&
               word != "dllexport" && !find_word(visibility_words, word, prefix.visibility)) {
      return prefix;
    }
    advance(word.size());
  }
}

void GlobalParser::install(GlobalValue& global, const Name& name, const Prefix& prefix) {
  global.linkage = prefix.linkage;
  global.visibility = prefix.visibility;
  global.thread_local_mode = prefix.thread_local_mode;
  global.dso_local = prefix.dso_local || global.has_local_linkage();
  global.unnamed_address = prefix.unnamed_address;
  global.retained = prefix.externally_initialized;
  global.location = name.location;
  scope_.globals[name] = &global;
}

void GlobalParser::fail_redefinition(const Name& name, const GlobalValue& earlier) const {
  throw Error(formatted("'{}' is already {}, on line {}", name.spelled('@'),
                        earlier.is<Function>() && earlier.is_declaration() ? "declared with another type" : "defined",
                        line_number(text(), earlier.location)),
              name.location);
}

void GlobalParser::read_variable_header(const Entity& entity, const Name& name) {
  if (GlobalValue** earlier = scope_.globals.find(name); earlier && *earlier) fail_redefinition(name, **earlier);
  expect('=');
  const Prefix prefix = read_prefix();
  const bool is_constant = at("constant"), is_ifunc = at("ifunc"), is_alias = is_ifunc || at("alias");
  if (!is_constant && !is_alias && !at("global"))
    fail_expected("'global' or 'constant'", "the form is: @x = global i32 0");
  read_word();
  const Location type_start = location();
  Type* type = read_type();
  GlobalValue* global = nullptr;
  if (is_alias) {
    auto* alias = new GlobalAlias(type, symbol_of(name));
    alias->is_ifunc = is_ifunc;
    module_.get_aliases().push_back(alias);
    global = alias;
  } else {
    if (!prefix.is_declaration || !type->is_aggregate()) check_sized(type, type_start);
    auto* variable = new GlobalVariable(type, symbol_of(name));
    variable->set_const(is_constant && !prefix.externally_initialized);
    module_.add_global_variable(variable);
    global = variable;
  }
  install(*global, name, prefix);
  remainders_.push_back({global, name, previous_end(), entity.end, !prefix.is_declaration});
}

void GlobalParser::read_function_header(const Entity& entity) {
  const bool is_definition = entity.body != no_location;
  read_word();
  while (peek() == '!') read_attachment();
  const Prefix prefix = read_prefix();
  skip_calling_convention();
  const ValueAttributes result = read_value_attributes();
  const Location result_start = location();
  if (peek() == '@') fail_expected("the type of the result", "for a function that returns nothing, write void");
  Type* result_type = read_type();
  if (!result_type->is_void_type() && (is_definition || !result_type->is_aggregate()))
    check_sized(result_type, result_start);
  if (peek() != '@') fail_expected("the function's name", "it starts with '@', as in @main");
  const Name name = read_name();

  TypeList types;
  absl::InlinedVector<Passing, 8> passings;
  absl::InlinedVector<uint16_t, 8> flags;
  std::vector<Name> parameters;
  bool variadic = false;
  expect('(');
  read_list(')', [&] {
    if (variadic) fail("'...' must be the last parameter");
    variadic = accept("...");
    if (variadic) return;
    if (at("void") && peek(4) == ')') fail("a parameter cannot be void", "a function without parameters has ()");
    types.push_back(is_definition ? read_sized_type() : read_type());
    const ValueAttributes attributes = read_value_attributes();
    passings.push_back(attributes.passing);
    flags.push_back(attributes.flags);
    const Name parameter = peek() == '%' ? read_name() : Name{.location = location()};
    if (is_definition) parameters.push_back(parameter);
  });
  const Signature* signature =
      Signature::get(FunctionType::get(result_type, types, variadic), result.passing, passings);

  Function* function = nullptr;
  if (GlobalValue** earlier = scope_.globals.find(name); earlier && *earlier) {
    function = (*earlier)->try_as<Function>();
    if (!function || function->value_type() != signature->type || (is_definition && !function->is_declaration())) {
      fail_redefinition(name, **earlier);
    }
    scope_.diagnostics.warn(Error(formatted("LLVM takes only one declaration or definition of '{}'", name.spelled('@')),
                                  is_definition ? function->location : name.location,
                                  "remove this declaration; a function may be called above its definition"));
    if (!is_definition) return;
    function->change_signature(signature);
  } else {
    function = new Function(signature, symbol_of(name));
    module_.add_function(function);
  }
  install(*function, name, prefix);
  function->attributes |= result.as_result();
  for (Argument& argument : function->get_args()) argument.set_flags(flags[argument.get_arg_no()]);
  if (is_definition) {
    function->set_defined(true);
    scope_.bodies[function->id()] = {entity.body, entity.end, std::move(parameters)};
  }
  read_function_suffix(*function, name, entity);
}

void GlobalParser::read_function_suffix(Function& function, const Name& name, const Entity& entity) {
  const Location end = std::min(entity.body, entity.end);
  FunctionAttributes attributes;
  function.debug_position = scope_.line_position(name.location);
  for (read_function_attributes(attributes); location() < end; read_function_attributes(attributes)) {
    if (at("unnamed_addr") || at("local_unnamed_addr") || at("addrspace")) {
      function.unnamed_address = read_prefix().unnamed_address;
    } else if (peek() == '!') {
      const uint32_t position = scope_.debug_position(read_attachment());
      if (position && scope_.line_starts.empty()) function.debug_position = position;
    } else if (accept("personality")) {
      // Only instructions that are refused would need it.
      while (location() < end && peek() != '!') skip_token();
    } else if (at("gc") || at("prefix") || at("prologue")) {
      refuse(formatted("a function with '{}'", peek_word()));
    } else if (!accept_placement(function, name)) {
      if (entity.body == no_location && peek() == '{')
        fail("a declaration has no body", "write 'define' in place of 'declare'");
      fail_expected(entity.body == no_location ? "an attribute, 'define', 'declare' or a global"
                                               : "an attribute or '{'");
    }
  }
  // What an intrinsic does is known better than any file says.
  if (function.intrinsic() <= Intrinsic::unknown) function.attributes |= attributes.flags;
  function.features = attributes.features;
  function.alignment = attributes.alignment;
}

bool GlobalParser::accept_placement(GlobalValue& global, const Name& name) {
  if (accept("section")) {
    global.section = module_.keep_text(read_string());
  } else if (accept("partition") || accept("code_model")) {
    read_string();
  } else if (accept("comdat")) {
    Name group = name;
    if (accept('(')) {
      if (peek() != '$') fail_expected("a comdat's name, such as $name");
      group = read_name();
      expect(')');
    }
    global.comdat = module_.keep_text(group.text);
  } else {
    return false;
  }
  return true;
}

// Gives the node of a `!dbg`, and 0 for any other kind.
uint32_t GlobalParser::read_attachment() {
  const bool is_debug = read_name().text == "dbg";
  if (peek() != '!') fail_expected("a metadata node, such as !0");
  if (is_digit(peek(1))) return scope_.metadata.find(read_name().number) * is_debug;
  skip_token();
  if (peek() == '{' || peek() == '(') skip_group();
  return 0;
}

void GlobalParser::drop_special_globals() {
  for (GlobalVariable& variable : module_.get_global_variable().erasable()) {
    const bool retains = variable.name() == "llvm.used" || variable.name() == "llvm.compiler.used";
    if (!retains && variable.name() != "llvm.global.annotations") continue;
    if (retains && variable.get_init()) {
      for (Value* entry : variable.get_init()->get_operands()) {
        if (auto* global = entry->try_as<GlobalValue>()) global->retained = true;
      }
    }
    module_.get_global_variable().remove(&variable);
  }
  for (Function& function : module_.get_functions().erasable()) {
    if (describe(function.intrinsic()).effects == IntrinsicInfo::ignored && function.is_declaration()) {
      module_.get_functions().remove(&function);
    }
  }
}

// clang -O0 gives `optnone noinline` to every function that is not always inlined, which says nothing about any of
// them.
void GlobalParser::drop_default_optnone() {
  auto& functions = module_.get_functions();
  const auto is_default = [](const Function& function) {
    return function.is_declaration() || function.has(Attributes::optimize_none) ||
           function.has(Attributes::always_inline);
  };
  if (!std::all_of(functions.begin(), functions.end(), is_default)) return;
  for (Function& function : functions) {
    if (function.has(Attributes::optimize_none))
      function.attributes &= ~(Attributes::optimize_none | Attributes::no_inline);
  }
}

}  // namespace lightir::text
