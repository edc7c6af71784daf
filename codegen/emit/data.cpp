#include "codegen/emit/data.hpp"

#include <algorithm>

#include "ir/support/format.hpp"

namespace lightir::x86 {

namespace {

constexpr uint64_t default_priority = 65535;

bool holds_address(const Constant& constant) {
  if (constant.kind() >= Value::Kind::constant_address) return true;
  return std::ranges::any_of(constant.get_operands(),
                             [](const Value* part) { return holds_address(*part->as<Constant>()); });
}

bool is_all_zero(const Constant& constant) { return constant.is_zero() || constant.is<UndefValue>(); }

bool is_c_string(const Constant& constant) {
  const auto* data = constant.try_as<ConstantData>();
  return data && data->get_type()->is_array_type() && data->get_type()->element()->is_integer_type(8) &&
         data->bytes().find('\0') == data->bytes().size() - 1;
}

bool is_named(std::string_view section, std::string_view family) {
  return section.starts_with(family) && (section.size() == family.size() || section[family.size()] == '.');
}

Section named_section(const GlobalVariable& variable) {
  Section section{std::string(variable.section),
                  variable.is_const() && !holds_address(*variable.get_init()) ? "a" : "aw"};
  if (variable.thread_local_mode != ThreadLocal::no) section.flags = "awT";
  if (is_named(section.name, ".text")) section.flags = "ax";
  if (is_named(section.name, ".data") || is_named(section.name, ".bss")) section.flags = "aw";
  if ((is_named(section.name, ".bss") || is_named(section.name, ".tbss")) && is_all_zero(*variable.get_init()))
    section.kind = Section::zeros;
  if (is_named(section.name, ".init_array")) section.kind = Section::init_array;
  if (is_named(section.name, ".fini_array")) section.kind = Section::fini_array;
  return section;
}

Section usual_section(const GlobalVariable& variable, const Symbols& symbols) {
  const Constant& contents = *variable.get_init();
  const bool is_large = symbols.is_large(variable);
  if (variable.thread_local_mode != ThreadLocal::no) {
    return is_all_zero(contents) ? Section{".tbss", "awT", Section::zeros} : Section{".tdata", "awT"};
  }
  // Large constants of zeros would only swell the file.
  if (is_all_zero(contents) && (!variable.is_const() || variable.value_type()->size() > 4096)) {
    return {is_large ? ".lbss" : ".bss", is_large ? "awl" : "aw", Section::zeros};
  }
  if (is_large) return {".ldata", "awl"};
  if (!variable.is_const()) return {".data", "aw"};
  if (holds_address(contents)) return {".data.rel.ro", "aw"};
  const bool may_merge =
      variable.unnamed_address && variable.has_local_linkage() && variable.alignment <= 1 && variable.comdat.empty();
  return may_merge && is_c_string(contents) ? Section{".rodata.str1.1", "aMS", Section::bits, 1}
                                            : Section{".rodata", "a"};
}

Section in_comdat(Section section, const GlobalValue& global, const Symbols& symbols) {
  section.group = global.comdat;
  if (!global.comdat.empty() && global.section.empty()) section.name += formatted(".{}", symbols.name(global));
  return section;
}

Reference combine(Reference left, Reference right, bool subtracts, const Constant& whole, Location location) {
  if (subtracts) right = {right.minus, right.plus, static_cast<int64_t>(0 - static_cast<uint64_t>(right.addend))};
  if (left.plus && left.plus == right.minus) left.plus = right.minus = nullptr;
  if ((left.plus && right.plus) || (left.minus && right.minus)) {
    throw Error(formatted("the linker cannot compute '{}'", const_cast<Constant&>(whole).print()), location,
                "compute it in a function");
  }
  return {left.plus ? left.plus : right.plus, left.minus ? left.minus : right.minus,
          static_cast<int64_t>(static_cast<uint64_t>(left.addend) + right.addend)};
}

}  // namespace

Section section_of(const Function& function, const Symbols& symbols) {
  return in_comdat({function.section.empty() ? ".text" : std::string(function.section), "ax"}, function, symbols);
}

Section section_of(const GlobalVariable& variable, const Symbols& symbols) {
  return in_comdat(variable.section.empty() ? usual_section(variable, symbols) : named_section(variable), variable,
                   symbols);
}

Section section_of(const PoolEntry& entry, const Function& function) {
  if (holds_address(*entry.constant)) return section_of_jump_tables(function);
  return {formatted(".rodata.cst{}", entry.size), "aM", Section::bits, entry.size};
}

Section section_of_jump_tables(const Function& function) {
  return {".data.rel.ro", "aw", Section::bits, 0, function.comdat};
}

/// The ABI promises 16 for arrays of that size, and wider vectors are quicker where they cross no cache line.
uint64_t alignment_of(const GlobalVariable& variable) {
  const Type* type = variable.value_type();
  if (!variable.section.empty() && variable.alignment) return variable.alignment;
  const uint64_t wished = type->size() >= 1024 ? 64 : type->size() >= 16 && !variable.alignment ? 16 : 1;
  return std::max<uint64_t>(variable.alignment ? variable.alignment : type->alignment(),
                            is_c_string(*variable.get_init()) ? 1 : wished);
}

uint64_t alignment_of(const MachineFunction& machine, int level) {
  const Function& function = *machine.source;
  const bool is_compact = level == 0 || function.has(Attributes::optimize_size) || function.has(Attributes::cold);
  const bool has_aligned_block = std::ranges::any_of(machine.blocks, &MachineBlock::aligned);
  return std::max<uint64_t>(function.alignment, is_compact && !has_aligned_block ? 4 : block_alignment);
}

Reference as_reference(const Constant& constant, Location location) {
  if (const auto* integer = constant.try_as<ConstantInt>()) return {.addend = integer->signed_value()};
  if (const auto* address = constant.try_as<ConstantAddress>())
    return {.plus = address->base(), .addend = address->offset()};
  if (is_all_zero(constant)) return {};
  if (constant.is<GlobalValue>() || constant.is<BlockAddress>()) return {.plus = &constant};
  const auto* expression = constant.try_as<ConstantExpr>();
  const auto operand = [&](unsigned index) {
    return as_reference(*constant.get_operand(index)->as<Constant>(), location);
  };
  switch (expression ? expression->opcode() : Op::unreachable) {
    case Op::inttoptr:
      if (const auto* integer = constant.get_operand(0)->try_as<ConstantInt>())
        return {.addend = static_cast<int64_t>(integer->bits())};
      return operand(0);
    case Op::trunc:
    case Op::ptrtoint:
    case Op::bitcast: return operand(0);
    case Op::add:
    case Op::getelementptr:
    case Op::sub: return combine(operand(0), operand(1), expression->opcode() == Op::sub, constant, location);
    default: return combine({.plus = &constant}, {.plus = &constant}, false, constant, location);  // Refuses it.
  }
}

void write_constant(const Constant& constant, uint64_t size, Location location, DataSink& sink) {
  const Type* type = constant.get_type();
  uint64_t written = 0;
  if (const auto* data = constant.try_as<ConstantData>()) {
    sink.bytes(data->bytes(), type->is_array_type() ? type->element()->size() : 1);
    written = data->bytes().size();
  } else if (constant.is<ConstantAggregate>() && (type->is_aggregate() || holds_address(constant))) {
    for (uint64_t i = 0; i < type->element_count(); ++i) {
      const uint64_t end = i + 1 < type->element_count() ? type->element_offset(i + 1) : type->size();
      write_constant(*constant.element(i), end - written, location, sink);
      written = end;
    }
  } else if (holds_address(constant)) {
    written = std::min<uint64_t>(std::bit_floor(type->store_size()), 8);
    sink.reference(as_reference(constant, location), written);
  } else if (!is_all_zero(constant)) {
    std::string image(written = type->store_size(), 0);
    constant.read_bytes(0, written, image.data());
    sink.bytes(image, alignment_at(8, type->is_vector_type() && type->element()->bits() % 8 == 0
                                          ? type->element()->store_size()
                                          : written));
  }
  if (written < size) sink.zeros(size - written);
}

bool is_emitted(const GlobalVariable& variable) {
  return !variable.is_declaration() && !variable.name().starts_with("llvm.");
}

std::vector<Structor> find_structors(const Module& module) {
  std::vector<Structor> found;
  for (const Section::Kind kind : {Section::init_array, Section::fini_array}) {
    const bool starts = kind == Section::init_array;
    const GlobalValue* list = module.find_global(starts ? "llvm.global_ctors" : "llvm.global_dtors");
    if (!list || !list->is<GlobalVariable>() || list->is_declaration()) continue;
    const Constant* entries = list->as<GlobalVariable>()->get_init();
    for (uint64_t i = 0; entries->is<ConstantAggregate>() && i < entries->get_type()->element_count(); ++i) {
      const Constant* function = entries->element(i)->element(1);
      const Constant* priority = entries->element(i)->element(0);
      if (!function || !priority->is<ConstantInt>())
        throw Error("each entry needs a priority and a function", list->location);
      if (function->is_zero()) continue;
      Section section{starts ? ".init_array" : ".fini_array", "aw", kind};
      if (const uint64_t number = priority->as<ConstantInt>()->bits(); number != default_priority)
        section.name += formatted(".{}", number);
      found.push_back({section, function});
    }
  }
  return found;
}

}  // namespace lightir::x86
