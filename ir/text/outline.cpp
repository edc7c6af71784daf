#include "ir/text/outline.hpp"

#include "ir/text/diagnostics.hpp"
#include "ir/text/scanner.hpp"

namespace lightir::text {

namespace {

using namespace std::string_view_literals;

void refuse_other_formats(std::string_view text) {
  if (text.starts_with("BC\xC0\xDE") || text.starts_with("\xDE\xC0\x17\x0B")) {
    throw Error("LLVM bitcode is not supported", no_location, "turn it into text with llvm-dis, or give clang -S");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || (text.size() > 1 && !text[0] != !text[1])) {
    throw Error("the file is in UTF-16", no_location, "save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8");
  }
  if (text.starts_with("\177ELF") || text.starts_with("!<arch>\n")) {
    throw Error("this is compiled code, not LLVM IR", no_location, "to link it, give it the suffix .o or .a");
  }
  if (text.starts_with("\x1F\x8B") ||
      text.starts_with("\xFD"
                       "7zXZ\0"sv) ||
      text.starts_with("PK\3\4")) {
    throw Error("the file is compressed", no_location, "unpack it first");
  }
}

class Splitter : Scanner {
 public:
  using Scanner::Scanner;

  Outline run() && {
    seek(text().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    while (!at_end()) split_one();
    return std::move(outline_);
  }

 private:
  bool at_directive() const { return at("target") || at("source_filename") || at("module"); }
  bool at_sigil() const { return peek() == '@' || peek() == '%' || peek() == '!' || peek() == '$'; }
  bool at_entity_keyword() const {
    return at("define") || at("declare") || at("attributes") || at_directive() || at("uselistorder") ||
           at("uselistorder_bb");
  }

  void split_one() {
    const Location start = location();
    if (at("define")) return split_definition();
    if (peek() == '!' && is_digit(peek(1))) return split_metadata();
    if (peek() == '^') return skip_line();  // A summary for link-time optimisation.
    if (!at_sigil() && !at_entity_keyword()) fail_at_stray_text();

    std::vector<Entity>* list = nullptr;  // Comdats, named metadata and use-list orders mean nothing here.
    if (peek() == '@' || at("declare")) list = &outline_.globals;
    if (peek() == '%') list = &outline_.types;
    if (at("attributes")) list = &outline_.attribute_groups;
    if (at_directive()) list = &outline_.directives;
    const bool needs_equals = at_sigil();
    skip_token();
    if (needs_equals) expect('=');
    skip_to_next_entity();
    if (list) list->push_back({start, location()});
  }

  /// An entity ends where a keyword, or a name with `=` after it, starts the next.
  void skip_to_next_entity() {
    while (!at_end() && !at_entity_keyword() && peek() != '^') {
      const Location start = location();
      const bool is_name = at_sigil();
      skip_token();
      if (is_name && peek() == '=') return seek(start);
    }
  }

  void split_metadata() {
    const Name name = read_name();
    expect('=');
    accept("distinct");
    outline_.metadata.push_back({name.number, location()});
    if (accept("metadata")) fail("this is the metadata syntax of LLVM before 3.6", "remove each word 'metadata'");
    if (peek() != '!') fail_expected("a metadata node, such as !{...}");
    skip_token();
    if (peek() == '(' || peek() == '{') skip_group();
  }

  void split_definition() {
    const Location start = location();
    skip_token();
    while (peek() != '@') {
      if (at_end_of_header()) throw Error("this function has no name", start, "its name starts with '@', as in @main");
      skip_token();
    }
    while (peek() != '{') {
      const bool opens_node = peek() == '!' && peek(1) == '{';
      if (at_end_of_header()) {
        throw Error("this definition has no body", start, "add one in braces, or write 'declare' in place of 'define'");
      }
      skip_token();
      if (opens_node) skip_group();
    }
    const Location body = location();
    skip_group();
    outline_.globals.push_back({start, previous_end(), body});
  }

  bool at_end_of_header() const {
    const bool at_assignment = peek() == '=' && text()[previous_end() - 1] != '"';
    return at_end() || at_entity_keyword() || at_assignment || peek() == '}';
  }

  [[noreturn]] void fail_at_stray_text() const {
    constexpr std::string_view expected = "'define', 'declare' or a global";
    if (peek() == '#' || at("int") || at("void") || at("static") || at("typedef") || at("struct") || at("const")) {
      fail("this looks like C, not LLVM IR", "make IR of it first: clang -S -emit-llvm prog.c");
    }
    if (peek() == '.') fail("this looks like assembly, not LLVM IR", "to link it, give it the suffix .s");
    Suggestion suggestion(peek_word());
    for (const char* keyword : {"define", "declare", "attributes", "target", "source_filename"}) {
      suggestion.consider(keyword);
    }
    std::string help = suggestion.help();
    if (help.empty() && !outline_.globals.empty()) help = "instructions and labels stand inside a function's braces";
    fail_expected(expected, help);
  }

  Outline outline_;
};

}  // namespace

Outline split_entities(std::string_view text) {
  refuse_other_formats(text);
  return Splitter(text).run();
}

}  // namespace lightir::text
