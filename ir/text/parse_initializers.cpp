// What follows the type of a variable or an alias. All globals are known by now, so this runs on all threads.
#include <algorithm>
#include <map>
#include <tuple>

#include "ir/support/format.hpp"
#include "ir/text/global_parser.hpp"

namespace lightir::text {

namespace {
constexpr size_t bytes_per_job = size_t{128} * 1024;
}  // namespace

// A body must know which of its blocks have their address taken, and that can happen in a body not read yet.
void GlobalParser::find_block_addresses() {
  // A search is quickest for a rare first letter.
  constexpr std::string_view head = "bloc", tail = "kaddress";
  std::map<std::tuple<uint32_t, uint32_t, std::string_view>, uint32_t> labels;
  seek(text().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  while (!at_end() && !scope_.diagnostics.is_full()) {
    const size_t found = text().find(tail, location() + head.size());
    if (found == std::string_view::npos) return;
    const Location start = found - head.size();
    if (!skip_to(start)) continue;
    const bool is_keyword = at("blockaddress") && start > 0 && !is_name_character(text()[start - 1]) &&
                            std::string_view("%@!").find(text()[start - 1]) == std::string_view::npos;
    if (location() == start) skip_token();
    if (!is_keyword) continue;
    scope_.diagnostics.attempt([&] {
      expect('(');
      if (peek() != '@') fail_expected("a function's name");
      const Name function = read_name();
      const GlobalValue* global = find_global(function);
      FunctionBody& body = scope_.bodies[global->id()];
      if (body.start == no_location)
        throw Error("blockaddress needs a function that this module defines", function.location);
      expect(',');
      if (peek() != '%') fail_expected("a block's name");
      const Name block = read_name();
      const auto [label, is_new] = labels.try_emplace({global->id(), block.number, block.is_number() ? "" : block.text},
                                                      body.addressed_blocks.size() + 1);
      if (is_new) body.addressed_blocks.push_back(block);
      scope_.block_labels[start] = label->second;
    });
  }
}

void GlobalParser::read_remainders(const Scheduler& scheduler) {
  std::vector<ArrayView<Remainder>> jobs;
  size_t bytes = bytes_per_job;
  for (Remainder& remainder : remainders_) {
    if (remainder.end - remainder.start > 4 * bytes_per_job && scheduler.workers() > 1)
      read_table(remainder, scheduler);
    if (bytes >= bytes_per_job) jobs.emplace_back(&remainder, bytes = 0);
    jobs.back() = {jobs.back().data(), jobs.back().size() + 1};
    bytes += remainder.end - remainder.start;
  }
  scheduler.run(jobs.size(), [&](size_t job, unsigned) {
    GlobalParser parser(scope_);
    parser.read_each(jobs[job], [&](const Remainder& remainder) { parser.read_remainder(remainder); });
  });
}

// One large array is cut where a comma and its element type stand. That is a guess, which holds if each part ends where
// the next begins. If not, or on an error, the array is left to be read in the usual way.
void GlobalParser::read_table(Remainder& remainder, const Scheduler& scheduler) {
  Type* type = remainder.global->value_type();
  seek(remainder.start);
  if (!remainder.has_contents || !remainder.global->is<GlobalVariable>() || !type->is_array_type() || !accept('['))
    return;
  const Location first = location();
  if (!Diagnostics().attempt([&] { read_type(); })) return;
  const std::string separator = formatted(", {} ", text().substr(first, previous_end() - first));

  struct Part {
    Location start, end = no_location;  // At the comma before the next part.
    std::string bytes;
    std::vector<Constant*> elements;
    bool is_whole = false;
  };
  std::vector<Part> parts{{first}};
  const std::string_view before_end = text().substr(0, remainder.end);
  for (size_t cut = first; (cut = before_end.find(separator, cut + bytes_per_job)) != std::string_view::npos;) {
    parts.back().end = cut;
    parts.push_back({static_cast<Location>(cut + 1)});
  }
  scheduler.run(parts.size(), [&](size_t job, unsigned) {
    Part& part = parts[job];
    GlobalParser parser(scope_);
    const Nested nested(parser);
    Diagnostics().attempt([&] {
      parser.seek(part.start);
      if (is_array_of_numbers(type)) {
        if (!parser.read_numbers(type->element(), part.end, part.bytes)) return;
      } else {
        do {
          part.elements.push_back(parser.read_element(type->element()));
        } while (parser.location() < part.end && parser.accept(','));
      }
      part.is_whole = part.end == no_location ? parser.accept(']') : parser.location() == part.end;
      part.end = parser.location();
    });
  });

  if (!std::ranges::all_of(parts, &Part::is_whole)) return;
  Part whole{};
  for (Part& part : parts) {
    whole.bytes += std::exchange(part.bytes, {});
    whole.elements.insert(whole.elements.end(), part.elements.begin(), part.elements.end());
  }
  if (whole.elements.empty() ? whole.bytes.size() != type->size() : whole.elements.size() != type->element_count())
    return;
  remainder.global->as<GlobalVariable>()->set_init(whole.elements.empty() ? Constant::from_bytes(type, whole.bytes)
                                                                          : Constant::aggregate(type, whole.elements));
  remainder.start = parts.back().end;
}

void GlobalParser::read_remainder(const Remainder& remainder) {
  seek(remainder.start);
  GlobalValue& global = *remainder.global;
  if (auto* alias = global.try_as<GlobalAlias>()) {
    expect(',');
    if (!find_opcode(peek_word())) read_type();
    alias->aliasee = read_constant(module_.get_ptr_type());
  } else if (remainder.has_contents && !global.as<GlobalVariable>()->get_init()) {
    if (location() == remainder.end || peek() == ',') {
      throw Error(formatted("'{}' has no initial value", remainder.name.spelled('@')), remainder.start,
                  "add one, such as zeroinitializer; a variable of another module is 'external global'");
    }
    global.as<GlobalVariable>()->set_init(read_constant(global.value_type()));
  }
  while (location() < remainder.end && accept(',')) {
    if (accept("align")) {
      global.alignment = read_alignment();
    } else if (peek() == '!') {
      read_attachment();
    } else if (peek_word().find("sanitize_") != std::string_view::npos) {
      read_word();
    } else if (!accept_placement(global, remainder.name)) {
      fail_expected("'align', 'section' or 'comdat'");
    }
  }
  FunctionAttributes ignored;
  if (location() < remainder.end) read_function_attributes(ignored);
  if (!remainder.has_contents && location() < remainder.end)
    fail("an external variable has no initial value", "remove 'external'");
  expect_end(remainder.end);
}

}  // namespace lightir::text
