#include "tools/explain/html.hpp"

#include <algorithm>
#include <unordered_map>

#include "ir/support/format.hpp"

namespace lightir::explain {

namespace {

constexpr std::string_view style = R"(
body { font: 14px system-ui, sans-serif; margin: 1em 2em; color: #1d2430; }
h1 { font-size: 20px; } h2 { font-size: 14px; margin: 1em 0 .4em; }
summary { cursor: pointer; } .function > summary { font-size: 17px; font-weight: 600; border-top: 1px solid #ccd; }
pre, svg text { font: 12px ui-monospace, "DejaVu Sans Mono", monospace; }
pre, .picture { margin: .3em 0; padding: .5em; background: #f7f8fa; overflow: auto; max-height: 75vh; }
pre > * { display: block; text-decoration: none; min-width: max-content; }
ins { background: #d4f5d4; } del { background: #fadcdc; color: #855; }
.pair { display: flex; gap: 1em; } .pair > * { flex: 1; min-width: 0; } .pair > .narrow { flex: 0 1 auto; }
[data-line] { cursor: pointer; } pre .chosen { background: #ffe680; } text.chosen { font-weight: 700; fill: #b50; }
.directive, .note, .missed { color: #778; }
.block { fill: #fff; stroke: #456; } .loop { fill: #4a7fd4; fill-opacity: .13; }
.edge { fill: none; stroke: #456; marker-end: url(#arrow); } .back { stroke: #2160c4; stroke-width: 1.6; }
.spilled { fill: #b5b9c2; } .split { stroke: #c22; stroke-width: 2; } .border { stroke: #dde; }
)";

// A click on a line of IR, of assembly or of the chart shows all that belongs to the same instruction.
constexpr std::string_view script = R"(
document.addEventListener('click', event => {
  const clicked = event.target.closest('[data-line]');
  if (!clicked) return;
  for (const old of document.querySelectorAll('.chosen')) old.classList.remove('chosen');
  const related = clicked.closest('.function').querySelectorAll(`[data-line="${clicked.dataset.line}"]`);
  for (const element of related) {
    element.classList.add('chosen');
    const pane = element.closest('pre');
    if (pane && pane !== clicked.closest('pre')) {
      pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
    }
  }
});
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char byte : text) {
    if (std::string_view("&<>\"'\\").find(byte) == std::string_view::npos) {
      result += byte;
    } else {
      result += formatted("&#{};", static_cast<int>(byte));
    }
  }
  return result;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

// Names make most lines unique, so one walk over both texts finds a short list of changes, if not always the shortest.
std::string marked_changes(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = lines_of(before), new_lines = lines_of(after);
  std::unordered_map<std::string_view, size_t> old_left;
  for (const std::string_view line : old_lines) ++old_left[line];
  std::unordered_map<std::string_view, size_t> last_new;
  for (size_t i = 0; i < new_lines.size(); ++i) last_new[new_lines[i]] = i + 1;

  std::string html;
  const auto put = [&](const char* tag, std::string_view line) {
    html += formatted("<{0}>{1}</{0}>", tag, escaped(line));
  };
  size_t next = 0;
  for (const std::string_view line : old_lines) {
    const bool comes_again = last_new[line] > next;
    while (comes_again && new_lines[next] != line && old_left[new_lines[next]] == 0) put("ins", new_lines[next++]);
    const bool stays = comes_again && new_lines[next] == line;
    put(stays ? "span" : "del", line);
    next += stays;
    --old_left[line];
  }
  while (next < new_lines.size()) put("ins", new_lines[next++]);
  return html;
}

std::string whole_page(std::string_view title, std::string_view body) {
  return formatted(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1>
<svg width="0" height="0" style="position: absolute"><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4"
markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="#456"/></marker></svg>
{2}<script>{3}</script></body></html>
)",
                   escaped(title), style, body, script);
}

}  // namespace lightir::explain
