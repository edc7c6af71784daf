#include "codegen/encode/object_symbols.hpp"

#include "codegen/encode/bytes.hpp"

namespace lightir::x86 {

namespace {

constexpr uint16_t large_common_section = 0xFF02;  // SHN_X86_64_LCOMMON

uint8_t binding_of(const GlobalValue& global) {
  if (global.has_local_linkage()) return STB_LOCAL;
  const bool is_strong = global.linkage == Linkage::external || global.linkage == Linkage::common ||
                         global.linkage == Linkage::available_externally;
  return is_strong ? STB_GLOBAL : STB_WEAK;
}

uint8_t visibility_of(const GlobalValue& global) {
  if (global.has_local_linkage() || global.visibility == Visibility::default_) return STV_DEFAULT;
  return global.visibility == Visibility::hidden ? STV_HIDDEN : STV_PROTECTED;
}

bool is_merged(const ElfSection& section) { return section.description.entry_size != 0; }

}  // namespace

uint32_t ObjectSymbols::add_symbol(const GlobalValue& global, Elf64_Sym symbol) {
  Entry& entry = entries_[global.id()];
  symbol.st_info = ELF64_ST_INFO(binding_of(global), entry.type);
  symbol.st_other =
      global.linkage == Linkage::extern_weak || !global.is_declaration() ? visibility_of(global) : STV_DEFAULT;
  symbol.st_size = entry.size;
  if (global.has_local_linkage()) return entry.symbol = file_.add_symbol(names_.name(global), symbol);
  // Several declarations may name one symbol.
  const auto [shared, is_new] = shared_symbols_.try_emplace(names_.name(global));
  if (is_new) shared->second = file_.add_symbol(names_.name(global), symbol);
  if (!is_new && !global.is_declaration())
    throw Error("another global has the same name for the linker", global.location);
  return entry.symbol = shared->second;
}

uint32_t ObjectSymbols::symbol_of(const GlobalValue& global) {
  Entry& entry = entries_[global.id()];
  if (entry.symbol) return entry.symbol;
  if (global.thread_local_mode != ThreadLocal::no) entry.type = STT_TLS;
  const Place place = entry.place;
  return add_symbol(global,
                    {.st_shndx = place.section ? place.section->index : uint16_t{SHN_UNDEF}, .st_value = place.offset});
}

// A private global gets a symbol only where a relocation needs one.
void ObjectSymbols::define(const GlobalValue& global, Place place, uint64_t size) {
  entries_[global.id()] = {place, size, 0, static_cast<uint8_t>(global.is<Function>() ? STT_FUNC : STT_OBJECT)};
  if (global.linkage != Linkage::private_) symbol_of(global);
}

void ObjectSymbols::define_common(const GlobalVariable& variable, uint64_t size) {
  entries_[variable.id()] = {{}, size, 0, STT_OBJECT};
  add_symbol(variable, {.st_shndx = names_.is_large(variable) ? large_common_section : uint16_t{SHN_COMMON},
                        .st_value = alignment_of(variable)});
}

void ObjectSymbols::define_alias(const GlobalAlias& alias) {
  Reference target{.plus = &alias};
  int64_t offset = 0;
  bool is_indirect = false;
  while (const auto* link = target.plus->try_as<GlobalAlias>()) {
    is_indirect = is_indirect || link->is_ifunc;
    target = as_reference(*link->aliasee, link->location);
    offset += target.addend;
  }
  Entry entry = entries_[target.plus->id()];
  if (!entry.place.section) throw Error("an alias cannot stand for a common variable", alias.location);
  entry.place.offset += offset;
  entry.symbol = 0;
  if (is_indirect) entry.type = STT_GNU_IFUNC;
  entries_[alias.id()] = entry;
  if (alias.linkage != Linkage::private_) symbol_of(alias);
}

Place ObjectSymbols::place_of(const Constant& symbol) const {
  const auto* address = symbol.try_as<BlockAddress>();
  if (!address) return entries_[symbol.id()].place;
  const auto label = labels_.find({address->function(), address->label()});
  if (label == labels_.end())
    internal_error("a block whose address is taken was not emitted", address->function()->location);
  return label->second;
}

// The linker moves the entries of a merged section apart, so a relocation must name the entry and not the section.
void ObjectSymbols::refer_to_place(Place field, uint32_t type, Place target, int64_t addend) {
  if (is_merged(*target.section)) {
    const Elf64_Sym entry{
        .st_info = ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE), .st_shndx = target.section->index, .st_value = target.offset};
    return field.section->relocate(field.offset, type, file_.add_symbol(".Lconstant", entry), addend);
  }
  addend += static_cast<int64_t>(target.offset);
  if (type == R_X86_64_PC32 && field.section == target.section) {
    return patch(field.section->bytes, field.offset, addend - static_cast<int64_t>(field.offset));
  }
  field.section->relocate(field.offset, type, target.section->symbol, addend);
}

// `is_final` says that the reference means this file's own definition, whatever others the linker sees.
void ObjectSymbols::refer(Place field, uint32_t type, const Constant& symbol, int64_t addend, bool is_final) {
  const Place place = place_of(symbol);
  const auto* global = symbol.try_as<GlobalValue>();
  if (!global ||
      (is_final && place.section && !is_merged(*place.section) && entries_[global->id()].type != STT_GNU_IFUNC)) {
    return refer_to_place(field, type == R_X86_64_PLT32 ? R_X86_64_PC32 : type, place, addend);
  }
  field.section->relocate(field.offset, type, symbol_of(*global), addend);
}

void ObjectSymbols::refer_from_code(Place field, uint32_t type, const Constant& symbol, int64_t addend) {
  const auto* global = symbol.try_as<GlobalValue>();
  const bool is_direct = type == R_X86_64_PC32 || type == R_X86_64_PLT32;
  refer(field, type, symbol, addend,
        is_direct && global && (global->has_local_linkage() || names_.needs_local_label(*global)));
}

void ObjectSymbols::refer_to_library(Place field, uint32_t type, std::string_view name, int64_t addend) {
  const auto [shared, is_new] = shared_symbols_.try_emplace(name);
  if (is_new) shared->second = file_.add_symbol(name, {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
  field.section->relocate(field.offset, type, shared->second, addend);
}

// A difference is a constant within one section, and relative to the field where what is subtracted lies in the
// field's.
void ObjectSymbols::refer_from_data(Place field, unsigned size, const Reference& reference, Location location) {
  constexpr uint32_t absolute[] = {R_X86_64_8, R_X86_64_16, R_X86_64_32, R_X86_64_64};
  constexpr uint32_t relative[] = {R_X86_64_PC8, R_X86_64_PC16, R_X86_64_PC32, R_X86_64_PC64};
  if (!reference.plus && !reference.minus) return patch(field.section->bytes, field.offset, reference.addend, size);
  const auto* global = reference.plus ? reference.plus->try_as<GlobalValue>() : nullptr;
  const bool is_final = global && global->has_local_linkage();
  if (!reference.minus) return refer(field, absolute[floor_log2(size)], *reference.plus, reference.addend, is_final);

  const Place plus = reference.plus ? place_of(*reference.plus) : Place{}, minus = place_of(*reference.minus);
  const uint64_t addend = reference.addend - minus.offset;
  if (plus.section && plus.section == minus.section &&
      (!is_merged(*plus.section) || reference.plus == reference.minus)) {
    return patch(field.section->bytes, field.offset, static_cast<int64_t>(plus.offset + addend), size);
  }
  if (!reference.plus || minus.section != field.section) {
    throw Error("the linker cannot compute this difference of addresses", location, "compute it in a function");
  }
  refer(field, relative[floor_log2(size)], *reference.plus, static_cast<int64_t>(field.offset + addend), is_final);
}

}  // namespace lightir::x86
