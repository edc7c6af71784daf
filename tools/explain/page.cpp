// The page is gathered from the observers of the optimiser and of the code generator. To tie machine code to the IR,
// each instruction gets, just before selection, a debug position whose line is its own in the printed function.
#include "tools/explain/page.hpp"

#include <charconv>
#include <deque>
#include <map>
#include <optional>

#include "codegen/emit/assembly_text.hpp"
#include "ir/support/format.hpp"
#include "ir/text/printer.hpp"
#include "tools/explain/allocation_chart.hpp"
#include "tools/explain/flow_graph.hpp"
#include "tools/explain/html.hpp"

namespace lightir::explain {

namespace {

/// What is known of one function so far. From `passes` on it is HTML.
struct Story {
  std::string name;
  std::string title;  // The name as the IR spells it.
  std::string text;   // Its latest IR.
  std::string passes, remarks, graph, chart, final_ir, assembly;
};

std::string linked_line(std::string_view text, uint32_t line) {
  return line ? formatted(R"(<span data-line="{}">{}</span>)", line, escaped(text))
              : formatted("<span>{}</span>", escaped(text));
}

std::string linked_assembly(std::string_view assembly) {
  constexpr std::string_view position = "\t.loc\t1 ";
  std::string html;
  uint32_t line = 0;
  for (const std::string_view text : lines_of(assembly)) {
    if (text.starts_with(position)) {
      std::from_chars(text.data() + position.size(), text.data() + text.size(), line);
    } else if (text.starts_with("\t.")) {
      if (!text.starts_with("\t.cfi")) html += formatted(R"(<span class="directive">{}</span>)", escaped(text));
    } else {
      html += linked_line(text, text.starts_with('\t') ? line : 0);
    }
  }
  return html;
}

std::string html_of(const Story& story, bool is_open) {
  std::string html =
      formatted("<details class=\"function\"{}><summary>{}</summary>\n", is_open ? " open" : "", escaped(story.title));
  if (!story.remarks.empty()) html += formatted("<h2>Remarks</h2><ul>{}</ul>\n", story.remarks);
  if (story.assembly.empty()) {
    html += "<p class=\"note\">It has no code of its own: it was inlined everywhere, or is not used.</p>\n";
  } else {
    html += formatted(R"(<div class="pair"><div class="narrow"><h2>Control flow</h2><div class="picture">{}</div></div>
<div><h2>Final IR <span class="note">(click a line)</span></h2><pre class="ir">{}</pre></div>
<div><h2>Assembly</h2><pre class="assembly">{}</pre></div></div>
<h2>Linear scan <span class="note">(a colour for each register; grey is spilled, a red mark is a split, and loops are
shaded)</span></h2><div class="picture">{}</div>
)",
                      story.graph, story.final_ir, story.assembly, story.chart);
  }
  return html + formatted("<h2>The IR after each pass that changed it</h2>\n{}</details>\n", story.passes);
}

class Narrator : public x86::CodegenObserver {
 public:
  Narrator(std::string only_function, int level) : only_function_(std::move(only_function)), level_(level) {}

  void after_pass(std::string_view pass, Function& function) {
    Story* story = story_of(function);
    if (!story) return;
    function.set_instr_name();  // So that a value keeps its name from one pass to the next.
    std::string text = print_function(function, [](uint32_t opcode) { return x86::opcode_table[opcode].mnemonic; });
    if (text == story->text) return;
    story->passes += formatted(
        "<details class=\"pass\"><summary>{} <span class=\"note\">{} lines</span></summary><pre>{}</pre></details>\n",
        escaped(pass), lines_of(text).size(), marked_changes(story->text.empty() ? text : story->text, text));
    story->text = std::move(text);
  }

  void prepared(Function& function) override {
    current_ = story_of(function);
    if (!current_) return;
    after_pass("legalize", function);
    current_->graph = flow_graph_as_svg(function);
    DebugInfo& debug_info = function.get_module()->debug_info;
    debug_info.files.resize(std::max<size_t>(debug_info.files.size(), 2));
    function.debug_position = 0;

    // An instruction's first line is indented by two; the cases of a switch stand deeper.
    const std::vector<std::string_view> lines = lines_of(current_->text);
    uint32_t line = 0;
    const auto is_instruction = [](std::string_view text) {
      return text.starts_with("  ") && text[2] != ' ' && text[2] != ']';
    };
    for (BasicBlock& block : function.get_basic_blocks()) {
      for (Instruction& instruction : block.get_instructions()) {
        while (!is_instruction(lines[line])) current_->final_ir += linked_line(lines[line++], 0);
        current_->final_ir += linked_line(lines[line], line + 1);
        instruction.set_location(instruction.location(), debug_info.positions.size());
        debug_info.positions.push_back({1, ++line, 0});
      }
    }
    while (line < lines.size()) current_->final_ir += linked_line(lines[line++], 0);
  }

  void selected(const x86::MachineFunction& machine) override {
    if (current_) chart_.emplace(machine, lines_of(current_->text));
  }

  void allocated(const x86::Intervals& intervals, const std::vector<x86::RegisterChange>& changes) override {
    if (current_) current_->chart = chart_->svg(intervals, changes);
  }

  void finished(const x86::MachineFunction& machine, const x86::Symbols& symbols) override {
    if (!current_) return;
    x86::AssemblyText text(symbols);
    x86::print_function(text, machine, 0, level_);
    current_->assembly = linked_assembly(text.take());
  }

  std::string body(const std::vector<Remark>& remarks) {
    std::map<std::string_view, Story*> by_name;
    for (Story& story : stories_) by_name[story.name] = &story;
    for (const Remark& remark : remarks) {
      const auto story = by_name.find(remark.function);
      if (story == by_name.end()) continue;
      story->second->remarks += formatted(R"(<li class="{}">{}: {}</li>)", remark.applied ? "applied" : "missed",
                                          escaped(remark.pass), escaped(remark.text));
    }
    constexpr size_t most_open = 4;
    std::string html;
    for (const Story& story : stories_) html += html_of(story, stories_.size() <= most_open);
    return html;
  }

 private:
  Story* story_of(const Function& function) {
    if (!only_function_.empty() && function.name() != only_function_) return nullptr;
    Story*& story = by_function_[&function];
    return story ? story : story = &stories_.emplace_back(Story{function.get_name(), print_operand(function)});
  }

  std::string only_function_;
  int level_;
  std::deque<Story> stories_;
  std::map<const Function*, Story*> by_function_;
  Story* current_ = nullptr;
  std::optional<AllocationChart> chart_;
};

}  // namespace

std::string explain_compilation(std::unique_ptr<Module> module, Options options, const std::string& only_function) {
  const std::string name = only_function.substr(only_function.starts_with('@'));
  const GlobalValue* named = module->find_global(name);
  if (!name.empty() && (!named || !named->is<Function>() || named->is_declaration())) {
    Suggestion suggestion(name);
    for (const Function& function : module->get_functions()) suggestion.consider(function.name());
    throw Error(formatted("the module defines no function '@{}' to explain", name), no_location, suggestion.help("@"));
  }
  const std::string title = formatted("{} at -O{}", module->name(), options.level);
  Narrator narrator(name, options.level);
  std::vector<Remark> remarks;
  options.threads = 1;
  options.remarks = &remarks;
  options.observer = [&](std::string_view pass, Function& function) { narrator.after_pass(pass, function); };
  options.codegen_observer = &narrator;
  const Compiled compiled = compile(std::move(module), Output::assembly, options);
  return whole_page(title, narrator.body(remarks));
}

}  // namespace lightir::explain
