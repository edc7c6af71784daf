// Attributes, calling conventions, and the small words of instructions.
#include "ir/support/format.hpp"
#include "ir/text/parser.hpp"
#include "ir/text/spelling.hpp"
#include "ir/text/word_table.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

namespace {

struct Attribute {
  enum Kind : uint8_t { flags, align, by_value, struct_return, element_type, captures, memory, unsupported };
  Kind kind = flags;
  uint8_t passing = 0;
  uint16_t of_argument = 0;
  uint32_t of_function = 0;
};

constexpr auto attribute_table = [] {
  WordTable<Attribute, 512> table{{"signext", {.passing = Passing::sign_extend}},
                                  {"zeroext", {.passing = Passing::zero_extend}},
                                  {"align", {Attribute::align}},
                                  {"byval", {Attribute::by_value}},
                                  {"sret", {Attribute::struct_return}},
                                  {"elementtype", {Attribute::element_type}},
                                  {"captures", {Attribute::captures}},
                                  {"memory", {Attribute::memory}},
                                  {"minsize", {.of_function = Attributes::optimize_size}},
                                  {"alignstack", {.of_function = Attributes::realign_stack}}};
  for (const FlagWord& row : function_attribute_words) table.add(row.word, {.of_function = row.flags});
  for (const FlagWord& row : argument_attribute_words) {
    const Attribute* shared = table.find(row.word);
    table.add(row.word,
              {.of_argument = static_cast<uint16_t>(row.flags), .of_function = shared ? shared->of_function : 0});
  }
  table.add_each("byref inalloca preallocated nest swifterror swiftself swiftasync presplitcoroutine",
                 {Attribute::unsupported});
  // Promises that lightc makes no use of, and requests that do not change what a correct program does.
  table.add_each(
      "allocalign allockind allocptr allocsize builtin convergent coro_elide_safe coro_only_destroy_when_complete "
      "dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null disable_sanitizer_instrumentation "
      "fn_ret_thunk_extern hot hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly initializes "
      "inreg jumptable nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofpclass "
      "nofree noimplicitfloat nomerge nonlazybind nooutline noprofile nosanitize_bounds nosanitize_coverage nosync "
      "noundef null_pointer_is_valid optdebug optforfuzzing range returned safestack sanitize_address "
      "sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability "
      "sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile "
      "speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable vscale_range writable",
      {});
  return table;
}();

constexpr auto flag_table = [] {
  WordTable<uint16_t, 64> table{{"nusw", 0}, {"samesign", 0}};
  for (const FlagWord& row : instruction_flag_words) table.add(row.word, row.flags);
  return table;
}();

Features read_features(std::string_view list) {
  Features features;
  unsigned avx512_parts = 0;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    for (size_t i = 0; i < feature_words.size(); ++i) {
      if (!item.starts_with('+') || item.substr(1) != feature_words[i].word) continue;
      if (feature_words[i].flags == Features::avx512) {
        avx512_parts |= 1U << i;
      } else {
        features.flags |= feature_words[i].flags;
      }
    }
  }
  if (__builtin_popcount(avx512_parts) == 5) features.flags |= Features::level4;
  // Each of these implies the next.
  if (features.flags & (Features::avx2 | Features::fma | Features::f16c)) features.flags |= Features::avx;
  if (features.has(Features::avx)) features.flags |= Features::sse42;
  if (features.has(Features::sse42)) features.flags |= Features::sse41;
  if (features.has(Features::sse41)) features.flags |= Features::ssse3;
  if (features.has(Features::ssse3)) features.flags |= Features::sse3;
  return features;
}

const auto& opcode_table() {
  static const auto table = [] {
    WordTable<Op, 256> opcodes{{"ptrtoaddr", Op::ptrtoint}};
    for (unsigned opcode = 0; opcode < Op::target; ++opcode) opcodes.add(spelling(Op(opcode)), Op(opcode));
    return opcodes;
  }();
  return table;
}

}  // namespace

const Op* find_opcode(std::string_view word) { return opcode_table().find(word); }

std::string suggest_opcode(std::string_view misspelt) {
  if (misspelt == "div" || misspelt == "mod" || misspelt == "rem") {
    return formatted("write s{0} for signed integers, u{0} for unsigned ones, or f{0}",
                     misspelt == "div" ? "div" : "rem");
  }
  if (misspelt == "return") return "write ret";
  if (misspelt == "goto" || misspelt == "jmp") return "write: br label %name";
  if (misspelt == "not") return "write xor with -1, or with true for an i1";
  if (misspelt == "neg") return "subtract from 0, or write fneg for a floating-point number";
  Suggestion suggestion(misspelt);
  opcode_table().for_each([&](std::string_view word, Op) { suggestion.consider(word); });
  return suggestion.help();
}

uint16_t Parser::read_flags() {
  uint16_t flags = 0;
  // Nearly always a type follows at once.
  while (is_letter(peek()) && !is_digit(peek(1)) && peek() != 'p') {
    const uint16_t* flag = accept_from(flag_table);
    if (!flag) break;
    flags |= *flag;
  }
  return flags;
}

Predicate Parser::read_predicate(Op opcode) {
  const auto table_of = [](Predicate first, Predicate last) {
    WordTable<Predicate, 64> table;
    for (auto i = static_cast<unsigned>(first); i <= static_cast<unsigned>(last); ++i) {
      table.add(spelling(Predicate(i)), Predicate(i));
    }
    return table;
  };
  static const auto of_integers = table_of(Predicate::eq, Predicate::sle);
  static const auto of_floats = table_of(Predicate::f_false, Predicate::f_true);
  if (const Predicate* predicate = accept_from(opcode == Op::icmp ? of_integers : of_floats)) return *predicate;
  fail_expected("a comparison",
                opcode == Op::icmp
                    ? "icmp takes eq, ne, the signed slt, sle, sgt, sge, or the unsigned ult, ule, ugt, uge"
                    : "fcmp takes oeq, one, olt, ole, ogt, oge, ord, the same with 'u', or uno");
}

uint32_t Parser::read_alignment() {
  if (const unsigned digit = peek() - '0'; digit <= 8 && is_power_of_two(digit) && !is_digit(peek(1))) {
    advance(1);
    return digit;
  }
  const Location start = location();
  const uint64_t alignment = read_unsigned("an alignment");
  if (!is_power_of_two(alignment)) throw Error("an alignment is a power of two", start);
  if (alignment > limits::alignment) {
    throw Error(formatted("this alignment is above the limit of {} bytes", limits::alignment), start);
  }
  return static_cast<uint32_t>(alignment);
}

void Parser::skip_calling_convention() {
  const std::string_view word = peek_keyword();
  if (!word.ends_with("cc") && !word.starts_with("cc")) return;
  // These leave the convention to the compiler, or are C's.
  if (accept("ccc") || accept("fastcc") || accept("coldcc") || accept("x86_64_sysvcc")) return;
  refuse(formatted("the calling convention {}", word));
}

Type* Parser::read_attribute_type() {
  if (!accept('(')) fail_expected("'('", "since LLVM 12 this attribute names a type, as in byval(%struct.S)");
  Type* type = read_type();
  expect(')');
  return type;
}

ValueAttributes Parser::read_value_attributes() {
  ValueAttributes result;
  accept("noundef");
  while (is_letter(peek()) || peek() == '"') {
    const Location start = location();
    if (peek() == '"') {
      FunctionAttributes ignored;
      read_string_attribute(ignored);
      continue;
    }
    const Attribute* attribute = accept_from(attribute_table);
    if (!attribute) break;
    result.flags |= attribute->of_argument;
    result.passing.flags |= attribute->passing;
    switch (attribute->kind) {
      case Attribute::align: {
        const bool has_parentheses = accept('(');
        result.passing.alignment = read_alignment();
        if (has_parentheses) expect(')');
        break;
      }
      case Attribute::by_value:
        result.passing.flags |= Passing::by_value;
        check_sized(result.passing.pointee = read_attribute_type(), start);
        break;
      case Attribute::struct_return:
        result.passing.flags |= Passing::struct_return;
        result.passing.pointee = peek() == '(' ? read_attribute_type() : module_.get_int8_type();
        break;
      case Attribute::element_type: result.passing.pointee = read_attribute_type(); break;
      case Attribute::unsupported: seek(start); refuse(formatted("the attribute {}", peek_word()));
      default:
        if (attribute->kind == Attribute::captures && text().substr(location()).starts_with("(none)")) {
          result.flags |= Argument::no_capture;
        }
        if (peek() == '(') skip_group();
    }
  }
  if (!result.passing.has(Passing::by_value)) result.passing.alignment = 0;
  return result;
}

// memory(read, argmem: readwrite). Memory that the module cannot reach counts too: using it is a side effect.
uint32_t Parser::read_memory_effects() {
  uint32_t flags = Attributes::no_read | Attributes::no_write | Attributes::argument_memory_only;
  expect('(');
  read_list(')', [&] {
    std::string_view place, access = read_word();
    if (accept(':')) place = std::exchange(access, read_word());
    if (access != "none" && access != "write") flags &= ~Attributes::no_read;
    if (access != "none" && access != "read") flags &= ~Attributes::no_write;
    if (access != "none" && place != "argmem") flags &= ~Attributes::argument_memory_only;
  });
  return flags;
}

void Parser::read_string_attribute(FunctionAttributes& attributes) {
  const std::string_view key = read_string();
  const std::string_view value = accept('=') ? read_string() : "";
  if (key == "target-features") attributes.features = read_features(value);
  if (key == "frame-pointer" && value != "none") attributes.flags |= Attributes::frame_pointer;
  if (key == "stackrealign") attributes.flags |= Attributes::realign_stack;
  if (key.starts_with("no-builtin")) attributes.flags |= Attributes::no_builtin;
}

void Parser::read_function_attributes(FunctionAttributes& attributes) {
  while (true) {
    const Location start = location();
    if (peek() == '#' && is_digit(peek(1))) {
      // As in LLVM, a group that is not defined is empty.
      const auto group = scope_.attribute_groups.find(read_name().number);
      if (group == scope_.attribute_groups.end()) continue;
      attributes.flags |= group->second.flags;
      attributes.features.flags |= group->second.features.flags;
      attributes.alignment = std::max(attributes.alignment, group->second.alignment);
    } else if (peek() == '"' && !at_label()) {
      read_string_attribute(attributes);
    } else if (const Attribute* attribute = accept_from(attribute_table); !attribute) {
      return;
    } else if (attribute->kind == Attribute::unsupported) {
      seek(start);
      refuse(formatted("the attribute {}", peek_word()));
    } else if (attribute->kind == Attribute::memory) {
      attributes.flags |= read_memory_effects();
    } else if (attribute->kind == Attribute::align) {
      accept('=');
      attributes.alignment = read_alignment();
    } else {
      attributes.flags |= attribute->of_function;
      if (accept('=') || peek() == '(') skip_token();
    }
  }
}

}  // namespace lightir::text
