#include "ir/text/metadata_table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/support/format.hpp"
#include "ir/text/scanner.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

namespace {

/// An element of a tuple such as !{!"int", !3, i64 0}.
struct Element {
  enum Kind : uint8_t { string, node, integer } kind;
  std::string_view text;
  uint64_t number = 0;
};

/// Empty for a node that is no tuple, or that holds anything else.
std::vector<Element> read_tuple(Scanner& scanner, Location contents) {
  std::vector<Element> elements;
  scanner.seek(contents);
  if (!scanner.accept('!') || !scanner.accept('{')) return {};
  do {
    if (scanner.peek() == '!' && is_digit(scanner.peek(1))) {
      elements.push_back({Element::node, {}, scanner.read_name().number});
    } else if (scanner.peek(1) == '"' && scanner.accept('!')) {
      elements.push_back({Element::string, scanner.read_string()});
    } else if (scanner.accept("i64") || scanner.accept("i32")) {
      // A weight above 2^31 is printed as a negative i32.
      const bool is_negative = scanner.accept('-');
      if (!is_digit(scanner.peek())) return {};
      const uint64_t number = scanner.read_unsigned();
      elements.push_back({Element::integer, {}, is_negative ? static_cast<uint32_t>(0 - number) : number});
    } else {
      return {};
    }
  } while (scanner.accept(','));
  return scanner.peek() == '}' ? elements : std::vector<Element>();
}

/// Calls `visit(name)` with the scanner on the value of each field of a node such as !DIFile(filename: "a.c").
template <typename Visit>
void visit_fields(Scanner& scanner, Location contents, Visit visit) {
  scanner.seek(contents);
  scanner.skip_token();
  if (!scanner.accept('(')) return;
  do {
    const std::string_view field = scanner.read_word();
    if (!scanner.accept(':')) return;
    visit(field);
    while (scanner.peek() != ',' && scanner.peek() != ')' && !scanner.at_end()) scanner.skip_token();
  } while (scanner.accept(','));
}

}  // namespace

/// Alias types with the same name and members are one type, whatever their numbers.
class AliasTreeReader {
 public:
  AliasTreeReader(const MetadataTable& table, Module& module) : table_(table), module_(module), scanner_(table.text_) {}

  // !{!base, !access, i64 offset}, and perhaps whether the memory is constant.
  uint32_t read_tag(uint32_t node) {
    const std::vector<Element> tuple = read_tuple(scanner_, table_.contents(node));
    if (tuple.size() < 3 || tuple.size() > 4 || tuple[2].kind != Element::integer) return 0;
    const AliasTag tag{read_type(tuple[0], 0), read_type(tuple[1], 0), tuple[2].number};
    if (!tag.base || !tag.access) return 0;
    module_.alias_tags.push_back(tag);
    return module_.alias_tags.size() - 1;
  }

 private:
  // !{!"name", !member, i64 offset, ...}
  uint32_t read_type(const Element& reference, unsigned depth) {
    const uint32_t node = reference.kind == Element::node ? table_.find(reference.number) : 0;
    if (!node || depth > limits::nesting) return 0;
    if (const auto [known, is_new] = by_node_.try_emplace(node, 0); !is_new) return known->second;

    const std::vector<Element> tuple = read_tuple(scanner_, table_.contents(node));
    if (tuple.empty() || tuple[0].kind != Element::string) return 0;
    AliasType type;
    std::string key = formatted("{}:{}", tuple[0].text.size(), tuple[0].text);
    for (size_t i = 1; i < tuple.size(); i += 2) {
      const AliasType::Member member{read_type(tuple[i], depth + 1), i + 1 < tuple.size() ? tuple[i + 1].number : 0};
      if (!member.type || (i > 1 && member.offset < type.members.back().offset)) return 0;
      type.members.push_back(member);
      key.append(reinterpret_cast<const char*>(&member.type), sizeof member.type);
      key.append(reinterpret_cast<const char*>(&member.offset), sizeof member.offset);
    }
    const auto [same, is_new] = by_contents_.try_emplace(std::move(key), module_.alias_types.size());
    if (is_new) module_.alias_types.push_back(std::move(type));
    return by_node_[node] = same->second;
  }

  const MetadataTable& table_;
  Module& module_;
  Scanner scanner_;
  absl::flat_hash_map<uint32_t, uint32_t> by_node_;
  std::map<std::string, uint32_t> by_contents_;
};

MetadataTable::MetadataTable(std::string_view text, std::vector<MetadataNode> nodes)
    : text_(text), nodes_(std::move(nodes)), dense_(nodes_.size()) {
  for (uint32_t node = 1; node <= nodes_.size(); ++node) {
    const uint32_t number = nodes_[node - 1].number;
    uint32_t& slot = number < dense_.size() ? dense_[number] : sparse_[number];
    if (slot) throw Error(formatted("'!{}' is defined twice", number), contents(node));
    slot = node;
  }
}

void MetadataTable::read_alias_tags(Module& module) {
  // A tag's second element is a node and its third a number, which tells it from the lists of debug information.
  const auto may_be_tag = [&](uint32_t node) {
    constexpr size_t longest_start = 40;
    const std::string_view start = text_.substr(contents(node), longest_start);
    return start.starts_with("!{") && start.find('i') < start.find_first_of("}\"");
  };
  AliasTreeReader reader(*this, module);
  alias_tags_.resize(nodes_.size() + 1);
  for (uint32_t node = 1; node <= nodes_.size(); ++node) {
    if (may_be_tag(node)) alias_tags_[node] = reader.read_tag(node);
  }
}

std::vector<int32_t> MetadataTable::branch_weights(uint32_t node) const {
  Scanner scanner(text_);
  const std::vector<Element> tuple = read_tuple(scanner, contents(node));
  if (tuple.empty() || tuple[0].text != "branch_weights") return {};
  const uint64_t scale = std::ranges::max(tuple, {}, &Element::number).number / INT32_MAX + 1;
  std::vector<int32_t> weights;
  for (const Element& element : tuple) {
    if (element.kind == Element::integer) weights.push_back(static_cast<int32_t>(element.number / scale));
  }
  return weights;
}

// A location names its scope, and a scope its file. First each node's `file` is the node that it names, and then the
// links are followed.
void MetadataTable::read_debug_info(Module& module, const Scheduler& scheduler) const {
  DebugInfo& info = module.debug_info;
  absl::flat_hash_map<uint32_t, uint32_t> files;
  Scanner file_scanner(text_);
  for (uint32_t node = 1; node <= nodes_.size(); ++node) {
    if (!starts_with(node, "!DIFile(")) continue;
    files[node] = info.files.size();
    DebugFile& file = info.files.emplace_back();
    visit_fields(file_scanner, contents(node), [&](std::string_view field) {
      if (field == "filename") file.name = file_scanner.read_string();
      if (field == "directory") file.directory = file_scanner.read_string();
    });
  }
  if (files.empty()) return;

  constexpr size_t nodes_per_job = 4096;
  const auto for_each_node = [&](const auto& visit) {
    scheduler.run(nodes_.size() / nodes_per_job + 1, [&](size_t job, unsigned) {
      Scanner scanner(text_);
      const size_t last = std::min((job + 1) * nodes_per_job, nodes_.size());
      for (size_t node = job * nodes_per_job + 1; node <= last; ++node) visit(scanner, node);
    });
  };
  info.positions.resize(nodes_.size() + 1);
  std::vector<uint32_t> links(nodes_.size() + 1);
  for_each_node([&](Scanner& scanner, uint32_t node) {
    const bool is_location = starts_with(node, "!DILocation(");
    if (!is_location && !starts_with(node, "!DILexicalBlock") && !starts_with(node, "!DISubprogram(")) return;
    DebugPosition& position = info.positions[node];
    visit_fields(scanner, contents(node), [&](std::string_view field) {
      if (field == "line") position.line = scanner.read_unsigned();
      if (field == "column") position.column = scanner.read_unsigned();
      if (field == (is_location ? "scope" : "file") && scanner.peek() == '!')
        links[node] = find(scanner.read_name().number);
    });
  });
  for_each_node([&](Scanner&, uint32_t node) {
    if (!links[node]) return;
    const uint32_t outer = links[links[node]];
    const auto file = files.find(outer ? outer : links[node]);
    if (file != files.end()) info.positions[node].file = file->second;
  });
}

}  // namespace lightir::text
