#include "tools/explain/flow_graph.hpp"

#include <algorithm>

#include "ir/analysis/loops.hpp"
#include "ir/support/format.hpp"
#include "ir/text/printer.hpp"
#include "tools/explain/html.hpp"

namespace lightir::explain {

namespace {

bool is_back_edge(const LoopForest& loops, const BasicBlock* from, const BasicBlock* to) {
  return loops.position(to) <= loops.position(from);
}

std::string edge_label(const Instruction& terminator, unsigned index) {
  if (terminator.is_br()) return terminator.successor_count() == 1 ? "" : index == 0 ? "true" : "false";
  if (terminator.opcode() != Op::switch_) return "";
  return index == 0 ? "default" : print_operand(*terminator.get_operand(2 * index));
}

std::string dot_of(const Function& function, unsigned number) {
  const DominatorTree dominators(function);
  const LoopForest loops(function, dominators);
  const auto node = [&](const BasicBlock* block) { return formatted("f{}_{}", number, loops.position(block)); };
  std::string dot = formatted("  subgraph cluster_f{} {{\n    label=<{}>;\n", number, escaped(print_operand(function)));
  std::string edges;
  for (const BasicBlock* block : loops.order()) {
    if (loops.is_header(block)) {
      dot +=
          formatted("    subgraph cluster_{} {{ label=\"loop\"; style=filled; fillcolor=\"#4a7fd422\";\n", node(block));
    }
    constexpr std::string_view line_end = "<br align=\"left\"/>";
    dot += formatted("    {} [label=<<b>{}</b>{}", node(block), escaped(print_operand(*block)), line_end);
    for (const Instruction& instruction : block->get_instructions()) {
      const std::string text = print_instruction(instruction);
      for (const std::string_view line : lines_of(text)) dot += escaped(line).append(line_end);
    }
    dot += ">];\n";
    for (const Loop* loop = loops.loop_of(block); loop && loop->blocks.back() == block; loop = loop->parent)
      dot += "    }\n";

    const Instruction& terminator = *block->get_terminator();
    for (unsigned i = 0; i < terminator.successor_count(); ++i) {
      const BasicBlock* target = terminator.successor(i);
      edges += formatted("    {} -> {} [label=\"{}\"{}];\n", node(block), node(target), edge_label(terminator, i),
                         is_back_edge(loops, block, target) ? ", color=\"#2160c4\", style=bold" : "");
    }
  }
  return dot + edges + "  }\n";
}

}  // namespace

std::string flow_graph_as_dot(Module& module) {
  module.set_print_name();
  std::string dot = "digraph module {\n  node [shape=box, style=filled, fillcolor=white, fontname=monospace];\n";
  for (unsigned number = 0; const Function& function : module.get_functions()) {
    if (!function.get_basic_blocks().empty()) dot += dot_of(function, number++);
  }
  return dot + "}\n";
}

// The blocks of a loop follow each other, so its box is a rectangle. Edges that skip ahead bend to the right, and those
// that go back to the left.
std::string flow_graph_as_svg(const Function& function) {
  constexpr int left = 70, width = 130, height = 20, pitch = 38, widest_bend = 80, longest_name = 16;
  const DominatorTree dominators(function);
  const LoopForest loops(function, dominators);
  const auto top = [&](const BasicBlock* block) { return 12 + pitch * static_cast<int>(loops.position(block)); };

  std::string svg =
      formatted(R"(<svg class="flow" width="{}" height="{}">)", 2 * left + width, top(loops.order().back()) + pitch);
  for (const Loop* loop : loops.loops()) {
    const int margin = std::max(8, 70 - 12 * static_cast<int>(loop->depth));
    svg += formatted(R"(<rect class="loop" x="{}" y="{}" width="{}" height="{}" rx="8"/>)", left - margin,
                     top(loop->header) - 7, width + 2 * margin,
                     top(loop->blocks.back()) - top(loop->header) + height + 14);
  }
  for (const BasicBlock* block : loops.order()) {
    const std::string name = print_operand(*block);
    svg += formatted(
        R"(<g><title>{}: {} instructions</title><rect class="block" x="{}" y="{}" width="{}" height="{}" rx="3"/>)",
        escaped(name), block->get_num_of_instr(), left, top(block), width, height);
    svg += formatted(R"(<text x="{}" y="{}">{}</text></g>)", left + 6, top(block) + 14,
                     escaped(name.substr(0, longest_name)));
    for (const BasicBlock* target : block->successors()) {
      const int from = top(block) + height - 5, to = top(target) + 5;
      if (top(target) == top(block) + pitch) {
        svg += formatted(R"(<path class="edge" d="M{} {}V{}"/>)", left + width / 2, top(block) + height, top(target));
        continue;
      }
      const bool is_back = is_back_edge(loops, block, target);
      const int side = is_back ? left : left + width;
      const int bend = side + (is_back ? -1 : 1) * std::min(widest_bend, 28 + std::abs(to - from) / 6);
      svg += formatted(R"(<path class="edge{0}" d="M{1} {2}C{3} {2} {3} {4} {1} {4}"/>)", is_back ? " back" : "", side,
                       from, bend, to);
    }
  }
  return svg + "</svg>";
}

}  // namespace lightir::explain
