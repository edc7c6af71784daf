// The assembly file as a whole: functions, variables, aliases and what the linker needs to know.
#include <optional>

#include "codegen/emit/assembly_text.hpp"
#include "codegen/emit/emitter.hpp"

namespace lightir::x86 {

namespace {

class AssemblyEmitter : public Emitter {
 public:
  explicit AssemblyEmitter(const EmitContext& context)
      : context_(context), module_(context.module), pieces_(1 + context.function_count) {
    for (unsigned worker = 0; worker < context.scheduler.workers(); ++worker)
      texts_.push_back(std::make_unique<AssemblyText>(context.symbols));
  }

  void add_function(size_t index, const MachineFunction& machine, unsigned worker) override {
    print_function(*texts_[worker], machine, index, context_.options.level);
    pieces_[1 + index] = texts_[worker]->take();
  }

  std::vector<std::string> finish() override {
    AssemblyText& text = *texts_[0];
    print_header(text);
    pieces_[0] = text.take();
    print_variables();
    for (const GlobalAlias& alias : module_.get_aliases()) print_alias(text, alias);
    for (const Structor& structor : find_structors(module_)) {
      text.put_section(structor.section);
      text.put_alignment(8);
      write_constant(*structor.function, 8, no_location, text);
    }
    // Of undefined symbols, only weak ones are named: an unused one that no library defines must do no harm.
    for_each_global(module_, [&](const GlobalValue& global) {
      if (global.linkage == Linkage::extern_weak) text.put_linkage(global);
    });
    text.put("\t.section\t.note.GNU-stack,\"\",@progbits\n");
    pieces_.push_back(text.take());
    return std::move(pieces_);
  }

 private:
  void print_header(AssemblyText& text) const {
    if (!module_.source_filename.empty()) {
      text.put("\t.file\t");
      text.put_string(module_.source_filename);
      text.put('\n');
    }
    for (size_t number = 1; number < module_.debug_info.files.size(); ++number) {
      text.put("\t.file\t", number, ' ');
      text.put_string(module_.debug_info.files[number].path());
      text.put('\n');
    }
    if (!module_.assembly.empty()) text.put("\t.text\n", module_.assembly, '\n');
  }

  /// In batches of about equal size, as threads are worth starting only for large ones.
  void print_variables() {
    constexpr uint64_t batch_bytes = uint64_t{128} << 10;
    std::vector<std::vector<const GlobalVariable*>> batches;
    uint64_t bytes = batch_bytes;
    for (const GlobalVariable& variable : module_.get_global_variable()) {
      if (!is_emitted(variable)) continue;
      if (bytes >= batch_bytes) {
        batches.emplace_back();
        bytes = 0;
      }
      batches.back().push_back(&variable);
      bytes += 64 + (variable.get_init()->is_zero() ? 0 : variable.value_type()->size());
    }
    const size_t first = pieces_.size();
    pieces_.resize(first + batches.size());
    context_.scheduler.run(batches.size(), [&](size_t batch, unsigned worker) {
      std::optional<Section> current;
      for (const GlobalVariable* variable : batches[batch]) print_variable(*texts_[worker], *variable, current);
      pieces_[first + batch] = texts_[worker]->take();
    });
  }

  void print_variable(AssemblyText& text, const GlobalVariable& variable, std::optional<Section>& current) const {
    const uint64_t size = emitted_size(variable);
    if (is_common(variable)) {
      text.put_linkage(variable);
      text.put(context_.symbols.is_large(variable) ? "\t.largecomm\t" : "\t.comm\t");
      text.put_symbol(variable);
      return text.put(',', size, ',', alignment_of(variable), '\n');
    }
    text.put('\n');
    if (Section section = section_of(variable, context_.symbols); section != current)
      text.put_section(current.emplace(std::move(section)));
    text.put_definition(variable, "object", alignment_of(variable));
    write_constant(*variable.get_init(), size, variable.location, text);
    if (variable.linkage == Linkage::private_) return;
    text.put("\t.size\t");
    text.put_symbol(variable);
    text.put(", ", size, '\n');
  }

  void print_alias(AssemblyText& text, const GlobalAlias& alias) const {
    const Reference target = as_reference(*alias.aliasee, alias.location);
    text.put_linkage(alias);
    if (alias.is_ifunc) {
      text.put("\t.type\t");
      text.put_symbol(alias);
      text.put(",@gnu_indirect_function\n");
    }
    for (const bool is_near : {false, true}) {
      if (is_near && !context_.symbols.needs_local_label(alias)) break;
      text.put("\t.set\t");
      is_near ? text.put_near_symbol(alias) : text.put_symbol(alias);
      text.put(", ");
      text.put_reference(target);
      text.put('\n');
    }
  }

  EmitContext context_;
  const Module& module_;
  std::vector<std::unique_ptr<AssemblyText>> texts_;  // By worker.
  std::vector<std::string> pieces_;
};

}  // namespace

std::unique_ptr<Emitter> make_assembly_emitter(const EmitContext& context) {
  return std::make_unique<AssemblyEmitter>(context);
}

}  // namespace lightir::x86
