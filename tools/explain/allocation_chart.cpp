#include "tools/explain/allocation_chart.hpp"

#include <algorithm>

#include "ir/support/format.hpp"
#include "tools/explain/html.hpp"

namespace lightir::explain {

using namespace x86;

namespace {

constexpr int chart_left = 110, chart_top = 18, row_pitch = 15, bar_height = 12, step = 6, name_length = 14;

int x_of(Position position) { return chart_left + step * static_cast<int>(position); }

/// A stretch of a variable's life in one register, or with `no_register` in its spill slot.
struct Stay {
  Position from, to;
  Register reg;
};

/// Cuts a variable's ranges at its changes.
std::vector<Stay> stays_of(std::span<const LiveRange> ranges, const std::vector<RegisterChange>& changes) {
  // A register that is given up still serves the instruction's reading; one that is taken serves at once.
  const auto effective = [](const RegisterChange& change) { return change.position + (change.reg == no_register); };
  std::vector<Stay> stays;
  Register reg = no_register;
  auto change = changes.begin();
  for (const LiveRange& range : ranges) {
    for (Position from = range.from; from < range.to;) {
      for (; change != changes.end() && effective(*change) <= from; ++change) reg = change->reg;
      const Position to = change == changes.end() ? range.to : std::min(range.to, effective(*change));
      if (!stays.empty() && stays.back().to == from && stays.back().reg == reg) {
        stays.back().to = to;
      } else {
        stays.push_back({from, to, reg});
      }
      from = to;
    }
  }
  return stays;
}

std::string bars_of(const std::vector<Stay>& stays, int top) {
  std::string bars, splits;
  for (size_t i = 0; i < stays.size(); ++i) {
    const auto [from, to, reg] = stays[i];
    const int width = x_of(to) - x_of(from);
    const std::string_view place = reg == no_register ? "stack" : register_name(reg, reg < xmm0 ? 8 : 16);
    constexpr unsigned golden_angle = 137;  // Keeps the hues of neighbouring registers apart.
    const std::string paint =
        reg == no_register ? R"(class="spilled")" : formatted("fill=\"hsl({} 70% 76%)\"", reg * golden_angle % 360);
    bars += formatted(R"(<rect {} x="{}" y="{}" width="{}" height="{}"><title>{}</title></rect>)", paint, x_of(from),
                      top, width, bar_height, place);
    if (width > 7 * std::ssize(place))
      bars += formatted(R"(<text x="{}" y="{}">{}</text>)", x_of(from) + 2, top + 10, place);
    if (i > 0 && stays[i - 1].reg != reg)
      splits += formatted(R"(<path class="split" d="M{} {}v{}"/>)", x_of(from), top, bar_height);
  }
  return bars + splits;
}

}  // namespace

AllocationChart::AllocationChart(const MachineFunction& machine, const std::vector<std::string_view>& ir_lines)
    : origins_(machine.registers.size()) {
  const std::vector<DebugPosition>& positions = machine.source->get_module()->debug_info.positions;
  for (const MachineBlock& block : machine.blocks) {
    is_in_loop_.push_back(block.loop != no_block);
    uint32_t line = 0;
    for (const MachineInstruction& instruction : machine.code(block)) {
      if (instruction.opcode == Opcode::line) line = positions[instruction.immediate].line;
      const Register result = instruction.registers[MachineInstruction::result];
      if (!is_virtual(result) || line == 0) continue;
      const std::string_view text = ir_lines[line - 1].substr(2);
      origins_[result] = {line, std::string(text.starts_with('%') ? text.substr(0, text.find(" = ")) : "")};
    }
  }
}

std::string AllocationChart::svg(const Intervals& intervals, const std::vector<RegisterChange>& changes) const {
  std::vector<std::vector<RegisterChange>> changes_by_variable(origins_.size());
  for (const RegisterChange& change : changes) changes_by_variable[change.variable].push_back(change);
  // A variable that joins several virtual registers goes by the last that has a name.
  std::vector<Origin> labels = origins_;
  std::vector<Register> variables;
  for (Register reg = first_virtual; reg < origins_.size(); ++reg) {
    if (!origins_[reg].name.empty()) labels[intervals.variable_of(reg)] = origins_[reg];
    if (intervals.variable_of(reg) == reg && !intervals.ranges_of(reg).empty()) variables.push_back(reg);
  }
  std::ranges::stable_sort(variables, {},
                           [&](Register variable) { return intervals.ranges_of(variable).front().from; });

  const int height = chart_top + row_pitch * static_cast<int>(variables.size());
  std::string svg = formatted(R"(<svg class="scan" width="{}" height="{}">)",
                              x_of(intervals.end_of(is_in_loop_.size() - 1)) + 10, height);
  for (uint32_t block = 0; block < is_in_loop_.size(); ++block) {
    const int start = x_of(intervals.start_of(block));
    if (is_in_loop_[block]) {
      svg += formatted(R"(<rect class="loop" x="{}" width="{}" height="{}"/>)", start,
                       x_of(intervals.end_of(block)) - start, height);
    }
    svg += formatted(R"(<path class="border" d="M{} 0V{}"/><text x="{}" y="12">{}</text>)", start, height, start + 2,
                     block);
  }
  for (int top = chart_top; const Register variable : variables) {
    const auto& [line, name] = labels[variable];
    svg += formatted(R"(<text{} y="{}">{}</text>)", line ? formatted(R"( data-line="{}")", line) : "", top + 10,
                     name.empty() ? formatted("v{}", variable - first_virtual) : escaped(name.substr(0, name_length)));
    svg += bars_of(stays_of(intervals.ranges_of(variable), changes_by_variable[variable]), top);
    top += row_pitch;
  }
  return svg + "</svg>";
}

}  // namespace lightir::explain
