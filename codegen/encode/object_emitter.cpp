// The object file as a whole. Functions are assembled as they are finished, on any thread. At the end everything gets
// its place, in the order that the assembly has, and then the references are resolved.
#include <algorithm>

#include "codegen/emit/emitter.hpp"
#include "codegen/encode/function_assembler.hpp"
#include "codegen/encode/line_table.hpp"
#include "codegen/encode/object_symbols.hpp"
#include "codegen/encode/unwind_table.hpp"
#include "ir/support/format.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::x86 {

namespace {

struct DataReference {
  Place field;
  unsigned size;
  Reference reference;
  Location location;
};

class SectionSink : public DataSink {
 public:
  SectionSink(ElfSection& section, std::vector<DataReference>& references, Location location)
      : section_(section), references_(references), location_(location) {}

  void bytes(std::string_view data, unsigned) override { section_.bytes += data; }
  void zeros(uint64_t count) override { section_.append_zeros(count); }
  void reference(const Reference& reference, unsigned size) override {
    references_.push_back({{&section_, section_.size()}, size, reference, location_});
    zeros(size);
  }

 private:
  ElfSection& section_;
  std::vector<DataReference>& references_;
  Location location_;
};

class ObjectEmitter : public Emitter {
 public:
  explicit ObjectEmitter(const EmitContext& context)
      : context_(context),
        module_(context.module),
        assemblers_(context.scheduler.workers()),
        functions_(context.function_count),
        file_(module_.source_filename) {}

  void add_function(size_t index, const MachineFunction& machine, unsigned worker) override {
    functions_[index].assembled = assemblers_[worker].assembler.assemble(machine, context_.options.level);
  }

  std::vector<std::string> finish() override {
    ObjectSymbols symbols(context_.symbols, file_, module_.global_count());
    reserve_code();
    for (PlacedFunction& function : functions_) place_function(function, symbols);
    for (const GlobalVariable& variable : module_.get_global_variable()) {
      if (is_emitted(variable)) place_variable(variable, symbols);
    }
    for (const GlobalAlias& alias : module_.get_aliases()) symbols.define_alias(alias);
    for (const Structor& structor : find_structors(module_))
      place_data(structor.section, 8, *structor.function, 8, no_location);

    for (const PlacedFunction& function : functions_) resolve_fixups(function, symbols);
    for (const auto& [field, size, reference, location] : references_)
      symbols.refer_from_data(field, size, reference, location);
    describe_functions();
    file_.section({".note.GNU-stack"});
    return std::move(file_).write();
  }

 private:
  struct alignas(64) Worker {
    FunctionAssembler assembler;
  };
  struct PlacedFunction {
    AssembledFunction assembled;
    Place place;
    uint32_t size = 0;
    std::vector<Place> data;  // The pool's entries, then the tables.
  };

  void reserve_code() {
    size_t bytes = 0;
    for (const PlacedFunction& function : functions_) bytes += function.assembled.code.size() + 16;
    file_.section({".text", "ax"}).bytes.reserve(bytes);
  }

  Place place_data(const Section& description, uint64_t alignment, const Constant& contents, uint64_t size,
                   Location location) {
    ElfSection& section = file_.section(description);
    const Place place{&section, section.align(alignment)};
    SectionSink sink(section, references_, location);
    write_constant(contents, size, location, sink);
    return place;
  }

  void place_function(PlacedFunction& function, ObjectSymbols& symbols) {
    AssembledFunction& assembled = function.assembled;
    const Function& source = *assembled.source;
    ElfSection& code = file_.section(section_of(source, context_.symbols));
    const uint64_t start = code.align(assembled.alignment);
    function.place = {&code, start};
    function.size = assembled.code.size();
    code.bytes += std::exchange(assembled.code, {});
    symbols.define(source, function.place, function.size);
    for (const auto& [offset, label] : assembled.address_labels)
      symbols.define_label(source, label, {&code, start + offset});

    for (const PoolEntry& entry : assembled.pool) {
      function.data.push_back(
          place_data(section_of(entry, source), entry.size, *entry.constant, entry.size, source.location));
    }
    for (const std::vector<uint32_t>& targets : assembled.tables) {
      ElfSection& tables = file_.section(section_of_jump_tables(source));
      function.data.push_back({&tables, tables.align(8)});
      for (const uint32_t target : targets) tables.append_address(code, start + target, 8);
    }
  }

  void place_variable(const GlobalVariable& variable, ObjectSymbols& symbols) {
    const uint64_t size = emitted_size(variable);
    if (is_common(variable)) return symbols.define_common(variable, size);
    const Section section = section_of(variable, context_.symbols);
    if (section.kind != Section::zeros && size > limits::initialized_bytes) {
      throw Error(formatted("this variable would take more than the limit of {} GiB in the file",
                            limits::initialized_bytes >> 30),
                  variable.location, "make it all zero, and fill it in when the program starts");
    }
    symbols.define(variable, place_data(section, alignment_of(variable), *variable.get_init(), size, variable.location),
                   size);
  }

  static void resolve_fixups(const PlacedFunction& function, ObjectSymbols& symbols) {
    for (const AssembledFunction::Fixup& fixup : function.assembled.fixups) {
      const Place field{function.place.section, function.place.offset + fixup.offset};
      if (fixup.symbol) {
        symbols.refer_from_code(field, fixup.type, *fixup.symbol, fixup.addend);
      } else if (fixup.anchor == Anchor::symbol) {
        symbols.refer_to_library(field, fixup.type, "__tls_get_addr", fixup.addend);
      } else {
        const size_t first = fixup.anchor == Anchor::table ? function.assembled.pool.size() : 0;
        symbols.refer_to_place(field, fixup.type, function.data[first + fixup.index], fixup.addend);
      }
    }
  }

  void describe_functions() {
    if (functions_.empty()) return;
    ElfSection& unwind = file_.section({".eh_frame", "a"});
    LineTable lines(module_.debug_info);
    for (const PlacedFunction& function : functions_) {
      const auto [code, start] = function.place;
      add_unwind_entry(unwind, *code, start, function.size, function.assembled.unwind);
      lines.add_function(*code, start, function.assembled);
    }
    lines.write(file_);
  }

  EmitContext context_;
  const Module& module_;
  std::vector<Worker> assemblers_;
  std::vector<PlacedFunction> functions_;
  ElfFile file_;
  std::vector<DataReference> references_;
};

bool has_inline_assembly(const Function& function) {
  for (const BasicBlock& block : function.get_basic_blocks()) {
    for (const Instruction& instruction : block.get_instructions()) {
      const auto* assembly = instruction.is_call() ? instruction.get_operand(0)->try_as<InlineAssembly>() : nullptr;
      if (assembly && !assembly->text.empty()) return true;
    }
  }
  return false;
}

}  // namespace

std::unique_ptr<Emitter> make_object_emitter(const EmitContext& context) {
  return std::make_unique<ObjectEmitter>(context);
}

bool needs_assembler(const Module& module) {
  // A function of its own section may have another for its tables.
  size_t own_sections = 0;
  for_each_global(module, [&](const GlobalValue& global) {
    own_sections += 2 * (!global.comdat.empty() || !global.section.empty());
  });
  const auto& functions = module.get_functions();
  return !module.assembly.empty() || own_sections + 64 > ElfFile::most_sections ||
         std::any_of(functions.begin(), functions.end(), has_inline_assembly);
}

}  // namespace lightir::x86
