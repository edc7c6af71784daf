#include "ir/text/reader.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "ir/support/pass_times.hpp"
#include "ir/text/body_parser.hpp"
#include "ir/text/global_parser.hpp"
#include "ir/verify/verify.hpp"

namespace lightir {

namespace {

/// Makes each line of the source a debug position, whose index is its number.
void describe_own_lines(text::ModuleScope& scope) {
  Module& module = scope.module;
  module.debug_info.files.push_back({"", module.name()});
  size_t start = 0;
  do {
    scope.line_starts.push_back(start);
    module.debug_info.positions.push_back({1, static_cast<uint32_t>(scope.line_starts.size()), 0});
    start = module.source.find('\n', start) + 1;
  } while (start != 0);
}

/// Strings are rare in a body, so this looks at what stands before each.
bool seems_to_hold_assembly(std::string_view body) {
  for (size_t quote = body.find('"'); quote != std::string_view::npos; quote = body.find('"', quote + 1)) {
    const std::string_view before = body.substr(0, body.find_last_not_of(" \t\r\n", quote - 1) + 1);
    const auto is_last = [&](std::string_view word) { return before.ends_with(word); };
    constexpr std::array words{"asm", "sideeffect", "alignstack", "inteldialect"};
    if (body[quote + 1] != '"' && std::ranges::any_of(words, is_last)) return true;
  }
  return false;
}

}  // namespace

struct Reader::State {
  text::ModuleScope scope;
  const Scheduler& scheduler;
  text::GlobalParser top_level{scope};
  std::vector<std::unique_ptr<text::BodyParser>> body_parsers{scheduler.workers()};
  std::vector<uint8_t> is_read;  // By the function's id.
};

Reader::Reader(std::shared_ptr<const Source> source, const ReadOptions& options, Diagnostics& diagnostics,
               const Scheduler& scheduler) {
  const std::string_view text = source->text();
  text::Outline outline;
  {
    const StageTimer timer(options.times, "split");
    outline = text::split_entities(text);
  }
  const StageTimer timer(options.times, "read globals");
  const text::Target target = text::read_target(text, outline.directives, options.override_target);
  module_ = std::make_unique<Module>(source->name(), Module::Pointers::opaque, target.layout);
  module_->source_filename = target.source_filename;
  module_->assembly = target.assembly;
  module_->source = text;
  module_->source_owner = std::move(source);

  // NOLINTNEXTLINE(modernize-make-unique): it cannot initialise an aggregate in place.
  state_.reset(new State{{*module_, diagnostics, options, target, {text, std::move(outline.metadata)}}, scheduler});
  text::ModuleScope& scope = state_->scope;
  scope.metadata.read_debug_info(*module_, scheduler);
  if (options.optimization_metadata) scope.metadata.read_alias_tags(*module_);
  if (options.source_lines && module_->debug_info.empty()) describe_own_lines(scope);
  state_->top_level.read(outline, scheduler);
  state_->is_read.resize(scope.bodies.size());
  if (diagnostics.has_errors() || !diagnostics.attempt([&] { verify_globals(*module_); })) {
    check_unread_bodies();
    diagnostics.throw_errors();
  }
}

Reader::~Reader() = default;

void Reader::read_body(Function& function, unsigned worker) {
  text::ModuleScope& scope = state_->scope;
  if (function.id() >= scope.bodies.size() || scope.bodies[function.id()].start == no_location) return;
  if (std::exchange(state_->is_read[function.id()], 1)) return;
  std::unique_ptr<text::BodyParser>& parser = state_->body_parsers[worker];
  if (!parser) parser = std::make_unique<text::BodyParser>(scope);

  const bool is_valid = scope.diagnostics.attempt([&] {
    {
      const StageTimer timer(scope.options.times, "read bodies");
      parser->read(function, false);
    }
    try {
      const StageTimer timer(scope.options.times, "verify");
      verify_function(function);
    } catch (const Error&) {
      // Numbered values have no names, and messages need them.
      function.release_body();
      parser->read(function, true);
      verify_function(function);
    }
  });
  if (is_valid) return;
  function.release_body();
  scope.diagnostics.throw_errors();
}

void Reader::visit_unread_bodies(bool keep) {
  std::vector<Function*> unread;
  for (Function& function : module_->get_functions()) {
    if (function.id() < state_->is_read.size() && !state_->is_read[function.id()]) unread.push_back(&function);
  }
  // Once there are errors enough, a body after the last of them can change nothing.
  Diagnostics& diagnostics = state_->scope.diagnostics;
  state_->scheduler.run(unread.size(), [&](size_t job, unsigned worker) {
    Function& function = *unread[job];
    if (diagnostics.is_full_before(function.location)) return;
    diagnostics.attempt([&] { read_body(function, worker); });
    if (!keep) function.release_body();
  });
  diagnostics.throw_errors();
}

bool Reader::may_have_unread_assembly() const {
  for (size_t id = 0; id < state_->is_read.size(); ++id) {
    const text::FunctionBody& body = state_->scope.bodies[id];
    if (body.start == no_location || state_->is_read[id]) continue;
    if (seems_to_hold_assembly(module_->source.substr(body.start, body.end - body.start))) return true;
  }
  return false;
}

void Reader::read_bodies() { visit_unread_bodies(true); }

void Reader::check_unread_bodies() { visit_unread_bodies(false); }

}  // namespace lightir
