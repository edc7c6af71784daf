// The names, blocks and statements of a function.
//
// A name that is used before its definition gets a placeholder: for a block the block itself, for a value an
// instruction in no block, whose uses move to the definition. After an error, reading goes on at the next statement,
// and the uses of what could not be defined raise no further errors.
#include "ir/text/body_parser.hpp"

#include <algorithm>

#include "ir/support/format.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

void BodyParser::read(Function& function, bool name_numbers) {
  function_ = &function;
  body_ = &scope_.bodies[function.id()];
  block_ = nullptr;
  next_number_ = 0;
  name_numbers_ = name_numbers;
  is_misnumbered_ = has_errors_ = false;
  numbered_.clear();
  others_.clear();
  awaited_.clear();
  needless_casts_.clear();
  constexpr size_t memory_per_byte_of_text = 3;
  function.arena().reserve(size_t{body_->end - body_->start} * memory_per_byte_of_text + 256);

  for (Argument& argument : function.get_args()) define(body_->parameters[argument.get_arg_no()], &argument);
  seek(body_->start + 1);
  const Location closing_brace = body_->end - 1;
  if (location() == closing_brace) {
    throw Error("a definition needs at least one instruction", function.location,
                "a function that is defined elsewhere is written with 'declare', and without braces");
  }
  Diagnostics errors;
  for (size_t failures = 0; location() < closing_brace;) {
    Name result;
    statement_ = location();
    if (errors.attempt([&] { read_statement(result); })) continue;
    has_errors_ = true;
    if (errors.is_full() || ++failures == limits::failures) break;
    if (!result.text.empty() && find_local(result).state != Local::defined) find_local(result).state = Local::broken;
    if (!errors.attempt([&] { skip_to_next_statement(statement_); })) break;
  }
  if (!has_errors_) errors.attempt([&] { check_terminated(nullptr); });
  if (location() == closing_brace) errors.attempt([&] { report_undefined_names(); });
  errors.throw_errors();
  if (has_errors_) throw FollowingError();

  label_addressed_blocks();
  for (Instruction* cast : needless_casts_) {
    if (cast->get_operand(0) != cast) cast->replace_and_erase(cast->get_operand(0));
  }
}

BodyParser::Local& BodyParser::find_unusual_local(const Name& name) {
  // Some front ends number all their functions' values in one sequence, and clearing a table that long would not pay.
  const uint32_t limit = (body_->end - body_->start) / 4 + 64;
  if (name.number >= limit) return others_[name];
  numbered_.resize(std::min(2 * name.number + 64, limit));
  return numbered_[name.number];
}

Value* BodyParser::use_unsettled(const Name& name, Type* type) {
  Local& local = find_local(name);
  if (local.state == Local::broken) throw FollowingError();
  if (local.state == Local::absent) {
    Value* placeholder = type->is_label_type() ? static_cast<Value*>(BasicBlock::create(*function_))
                                               : Instruction::create(*function_, Op::freeze, type, 0);
    local = {placeholder, name.location, Local::awaited};
    awaited_.push_back(name);
  }
  if (local.value->get_type() != type) {
    if (local.state != Local::awaited) fail_type_mismatch(name, '%', local.value->get_type(), type);
    throw Error(formatted("'{}' is used as {} here, but as {} on line {}", name.spelled('%'), type->print(),
                          local.value->get_type()->print(), line_number(text(), local.location)),
                name.location);
  }
  if (local.state == Local::provisional) local.state = Local::defined;
  return local.value;
}

BasicBlock* BodyParser::read_block_name() {
  if (peek() != '%') fail_expected("a block's name", "where a label is used, it has '%' before it");
  return read_value(module_.get_label_type())->as<BasicBlock>();
}

BasicBlock* BodyParser::read_target() {
  if (!accept("label")) fail_expected("'label'", "a target is written as: label %name");
  return read_block_name();
}

void BodyParser::check_number(const Name& name) {
  if (name.number < next_number_ && !std::exchange(is_misnumbered_, true)) {
    scope_.diagnostics.warn(Error(formatted("LLVM expects this to be numbered %{} or higher", next_number_),
                                  name.location,
                                  "numbers must rise, and unnamed parameters, blocks and calls each take one; a name "
                                  "such as %t" +
                                      std::string(name.text) + " is always safe"));
  }
  next_number_ = std::max(next_number_, name.number + 1);
}

void BodyParser::give_name(Value& value, const Name& name) {
  const std::string digits = name.is_number() ? std::to_string(name.number) : "";
  const std::string_view spelling = name.is_number() ? digits : name.text;
  value.adopt_name(value.is<Argument>() ? module_.keep_text(spelling).data() : function_->arena().copy_text(spelling));
}

void BodyParser::fail_redefinition(const Name& name, const Local& local, bool is_block) const {
  const size_t line = line_number(text(), local.location);
  throw Error(formatted("'{}' is already defined, on line {}", name.spelled('%'), line), name.location,
              is_block ? "each block needs a label of its own"
                       : "a name is given a value only once; choose a new one, or keep a variable in an alloca");
}

void BodyParser::define(Name name, Value* value) {
  const bool is_counted = name.text.empty();
  if (is_counted) {
    if (next_number_ == Name::no_number) throw Error("there is no number left for this value", name.location);
    name.number = next_number_++;
  }
  Local& local = find_local(name);
  if (local.state == Local::defined) fail_redefinition(name, local, value->is<BasicBlock>());
  if (name.is_number() && !is_counted) check_number(name);
  const bool was_awaited = local.state == Local::awaited;
  if (was_awaited && local.value != value) {
    if (local.value->get_type() != value->get_type()) {
      local.state = Local::broken;
      consumer_ = "this use";
      const std::string digits = std::to_string(name.number);
      fail_type_mismatch({is_counted ? digits : name.text, name.number, local.location}, '%', value->get_type(),
                         local.value->get_type());
    }
    local.value->replace_all_use_with(value);
    local.value->as<Instruction>()->destroy();
  }
  local = {value, name.location, is_counted && !was_awaited ? Local::provisional : Local::defined};
  if ((!name.is_number() || name_numbers_) && value->is_local() && value->name().empty()) give_name(*value, name);
}

void BodyParser::check_terminated(const Name* next_label) {
  if (!block_ || has_errors_) return;
  const std::string block =
      block_name_.text.empty() ? "this block" : formatted("the block '{}'", block_name_.spelled('%'));
  throw Error(
      block + " does not end with a terminator", next_label ? next_label->location : location(),
      next_label
          ? formatted("control does not fall through: add 'br label {}' before this label", next_label->spelled('%'))
          : formatted("end it with 'ret {}', a branch or 'unreachable'",
                      function_->get_return_type()->is_void_type() ? "void"
                                                                   : function_->get_return_type()->print() + " VALUE"));
}

void BodyParser::start_block(Name name) {
  const Local& local = find_local(name.text.empty() ? Name{.number = next_number_} : name);
  if (local.state == Local::awaited && local.value->is<BasicBlock>()) {
    block_ = local.value->as<BasicBlock>();
    function_->add_basic_block(block_);
  } else {
    block_ = BasicBlock::create(*function_);
  }
  block_name_ = name;
  define(name, block_);
}

void BodyParser::read_statement(Name& result) {
  if (peek() == '%') {
    const Name name = read_name();
    if (peek() == ':') {
      result = name;
      throw Error("a label is defined without '%'", name.location, formatted("write {}:", name.spelled('%').substr(1)));
    }
    expect('=');
    result = name;
  } else if (peek() == '#' && text().substr(location()).starts_with("#dbg_")) {
    skip_token();
    return skip_token();
  } else if (at_label()) {
    const Name label = result = read_label();
    check_terminated(&label);
    result = {};
    return start_block(label);
  } else {
    result.location = statement_;
  }

  if (!block_) start_block({.location = statement_});
  emitted_ = nullptr;
  Value* value = read_instruction();
  read_attachments(emitted_);
  if (emitted_ && emitted_->isTerminator()) block_ = nullptr;
  if (value && !value->get_type()->is_void_type()) {
    define(result, value);
  } else if (!result.text.empty()) {
    throw Error(formatted("this {} gives no value to name", consumer_), result.location,
                formatted("remove '{} ='", result.spelled('%')));
  }
}

void BodyParser::read_attachments(Instruction* instruction) {
  while (peek() == '!' || accept(',')) {
    if (peek() != '!') fail_expected("metadata or the end of the instruction");
    const std::string_view kind = read_name().text;
    if (peek() != '!') fail_expected("a metadata node, such as !0");
    if (!is_digit(peek(1))) {
      skip_token();
      if (peek() == '{' || peek() == '(') skip_group();
      continue;
    }
    const Name name = read_name();
    const uint32_t node = scope_.metadata.find(name.number);
    if (!node)
      scope_.diagnostics.warn(
          Error(formatted("'{}' is not defined", name.spelled('!')), name.location, "remove the attachment"));
    if (!node || !instruction) continue;
    if (kind == "dbg") {
      if (scope_.line_starts.empty()) instruction->set_location(statement_, scope_.debug_position(node));
    } else if (!scope_.options.optimization_metadata) {
      continue;
    } else if (kind == "tbaa" && (instruction->is_load() || instruction->is_store())) {
      instruction->set_alias_tag(scope_.metadata.alias_tag(node));
    } else if (kind == "prof" && instruction->successor_count() > 1) {
      const std::vector<int32_t> weights = scope_.metadata.branch_weights(node);
      if (weights.size() == instruction->successor_count()) instruction->set_numbers(*function_, weights);
    }
  }
}

void BodyParser::skip_to_next_statement(Location start) {
  seek(start);
  // A label that was refused may have its block's first instruction on the same line.
  if (at_label()) {
    read_label();
    return;
  }
  constexpr std::array continuations{"ptr", "float", "double", "label", "to", "cleanup", "catch", "filter"};
  for (skip_line(); location() < body_->end - 1; skip_line()) {
    if (peek() == '%' || at_label()) return;
    if (is_letter(peek()) && !is_digit(peek(1)) && std::ranges::count(continuations, peek_word()) == 0) return;
  }
}

void BodyParser::report_undefined_names() {
  std::vector<Error> errors;
  for (const Name& name : awaited_) {
    const Local& local = find_local(name);
    // After an error, the counting of unnamed values cannot be trusted.
    if (local.state != Local::awaited || (has_errors_ && name.is_number())) continue;
    const bool is_block = local.value->is<BasicBlock>();
    Suggestion suggestion(name.text);
    for (const auto& [other_name, other] : others_.named()) {
      if (other.state == Local::defined && other.value->is<BasicBlock>() == is_block) suggestion.consider(other_name);
    }
    std::string help = suggestion.help("%");
    if (!is_block && !name.is_number() && scope_.globals.find(name))
      help = formatted("the global is written {}", name.spelled('@'));
    errors.emplace_back(
        formatted("this function has no {} named '{}'", is_block ? "block" : "value", name.spelled('%')), name.location,
        help);
    if (errors.size() == limits::errors) break;
  }
  if (!errors.empty()) throw Errors(std::move(errors));
}

void BodyParser::label_addressed_blocks() {
  uint32_t label = 0;
  for (const Name& name : body_->addressed_blocks) {
    Value* value = find_local(name).value;
    auto* block = value ? value->try_as<BasicBlock>() : nullptr;
    if (!block)
      throw Error(formatted("'@{}' has no block named '{}'", function_->name(), name.spelled('%')), name.location);
    if (block == function_->get_entry_block()) throw Error("a function's first block has no address", name.location);
    block->set_address_label(++label);
  }
}

}  // namespace lightir::text
