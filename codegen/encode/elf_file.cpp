// The layout is that of the System V ABI's generic part, chapter 4: the file's header, the contents of the sections,
// and their headers.
#include "codegen/encode/elf_file.hpp"

#include <algorithm>

#include "codegen/encode/bytes.hpp"
#include "codegen/encode/encoder.hpp"

namespace lightir::x86 {

namespace {

constexpr uint64_t large_section_flag = 0x10000000;  // SHF_X86_64_LARGE

uint64_t flags_of(const Section& section) {
  constexpr std::pair<char, uint64_t> letters[] = {{'a', SHF_ALLOC},         {'w', SHF_WRITE}, {'x', SHF_EXECINSTR},
                                                   {'T', SHF_TLS},           {'M', SHF_MERGE}, {'S', SHF_STRINGS},
                                                   {'l', large_section_flag}};
  uint64_t flags = section.group.empty() ? 0 : SHF_GROUP;
  for (const auto& [letter, flag] : letters) {
    if (section.flags.find(letter) != std::string_view::npos) flags |= flag;
  }
  return flags;
}

uint32_t type_of(const Section& section) {
  constexpr uint32_t types[] = {SHT_PROGBITS, SHT_NOBITS, SHT_INIT_ARRAY, SHT_FINI_ARRAY};
  return section.kind == Section::bits && section.name.starts_with(".note.") && !section.flags.empty()
             ? SHT_NOTE
             : types[section.kind];
}

template <typename T>
std::string bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

}  // namespace

uint64_t ElfSection::align(uint64_t to) {
  alignment = std::max(alignment, to);
  const uint64_t gap = align_up(size(), to) - size();
  append_zeros(gap);
  if (is_code()) write_no_operations(&bytes[bytes.size() - gap], gap);
  return size();
}

void ElfSection::append_address(const ElfSection& target, uint64_t offset, unsigned size) {
  relocate(bytes.size(), size == 8 ? R_X86_64_64 : R_X86_64_32, target.symbol, static_cast<int64_t>(offset));
  append_zeros(size);
}

ElfFile::ElfFile(std::string_view source_name) {
  if (!source_name.empty())
    add_symbol(source_name, {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FILE), .st_shndx = SHN_ABS});
}

ElfSection& ElfFile::section(const Section& description) {
  if (last_found_ && last_found_->description == description) return *last_found_;
  ElfSection*& found = sections_by_key_[{description.name, description.flags, description.kind, description.group}];
  if (!found) {
    if (sections_.size() > most_sections) internal_error("too many sections");
    if (!description.group.empty() && groups_.try_emplace(description.group, next_index_).second) ++next_index_;
    const uint32_t symbol = add_symbol("", {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = next_index_});
    found = &sections_.emplace_back(ElfSection{description, next_index_++, symbol});
  }
  return *(last_found_ = found);
}

uint32_t ElfFile::add_symbol(std::string_view name, Elf64_Sym symbol) {
  if (!name.empty()) {
    symbol.st_name = symbol_names_.size();
    append_c_string(symbol_names_, name);
  }
  symbols_.push_back(symbol);
  return symbols_.size() - 1;
}

class ElfWriter {
 public:
  explicit ElfWriter(ElfFile& file) : file_(file), headers_(file.next_index_ + 3), symbol_table_(file.next_index_) {}

  std::vector<std::string> write() && {
    std::map<std::string_view, Group> groups;
    for (const auto& [name, index] : file_.groups_) {
      groups[name] = {index,
                      file_.add_symbol(name, {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE), .st_shndx = index})};
    }
    write_symbols();
    for (ElfSection& section : file_.sections_) {
      const Section& description = section.description;
      place(section.index, description.name, std::move(section.bytes),
            {.sh_type = type_of(description),
             .sh_flags = flags_of(description),
             .sh_size = section.reserved,
             .sh_addralign = section.alignment,
             .sh_entsize = description.entry_size});
      if (!description.group.empty()) groups[description.group].words.push_back(section.index);
      if (section.relocations.empty()) continue;
      if (!description.group.empty()) groups[description.group].words.push_back(headers_.size());
      write_relocations(section);
    }
    for (const auto& [name, group] : groups) {
      place(group.index, ".group", bytes_of(group.words),
            {.sh_type = SHT_GROUP,
             .sh_link = symbol_table_,
             .sh_info = symbol_indices_[group.signature],
             .sh_addralign = 4,
             .sh_entsize = 4});
    }
    write_headers();
    return std::move(pieces_);
  }

 private:
  struct Group {
    uint16_t index;
    uint32_t signature;
    std::vector<uint32_t> words{GRP_COMDAT};
  };

  /// In the file no section needs more than the alignment of a word.
  uint64_t add_piece(std::string contents) {
    const uint64_t start = align_up(size_, 8);
    pieces_.emplace_back(start - size_, '\0');
    size_ = start + contents.size();
    pieces_.push_back(std::move(contents));
    return start;
  }

  void place(size_t index, std::string_view name, std::string contents, Elf64_Shdr header) {
    header.sh_name = section_names_.size();
    append_c_string(section_names_, name);
    header.sh_size += contents.size();
    header.sh_offset = add_piece(std::move(contents));
    headers_[index] = header;
  }

  // Local symbols must come first.
  void write_symbols() {
    std::vector<Elf64_Sym> sorted;
    sorted.reserve(file_.symbols_.size());
    symbol_indices_.resize(file_.symbols_.size());
    uint32_t first_global = 0;
    for (const bool takes_locals : {true, false}) {
      first_global = sorted.size();
      for (size_t i = 0; i < file_.symbols_.size(); ++i) {
        const Elf64_Sym& symbol = file_.symbols_[i];
        if ((ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) != takes_locals) continue;
        symbol_indices_[i] = sorted.size();
        sorted.push_back(symbol);
        has_indirect_functions_ = has_indirect_functions_ || ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
      }
    }
    place(symbol_table_, ".symtab", bytes_of(sorted),
          {.sh_type = SHT_SYMTAB,
           .sh_link = symbol_table_ + 1,
           .sh_info = first_global,
           .sh_addralign = 8,
           .sh_entsize = sizeof(Elf64_Sym)});
    place(symbol_table_ + 1, ".strtab", std::move(file_.symbol_names_), {.sh_type = SHT_STRTAB, .sh_addralign = 1});
  }

  void write_relocations(ElfSection& section) {
    for (Elf64_Rela& relocation : section.relocations) {
      relocation.r_info =
          ELF64_R_INFO(symbol_indices_[ELF64_R_SYM(relocation.r_info)], ELF64_R_TYPE(relocation.r_info));
    }
    headers_.emplace_back();
    place(headers_.size() - 1, ".rela" + section.description.name, bytes_of(section.relocations),
          {.sh_type = SHT_RELA,
           .sh_flags = SHF_INFO_LINK | (flags_of(section.description) & SHF_GROUP),
           .sh_link = symbol_table_,
           .sh_info = section.index,
           .sh_addralign = 8,
           .sh_entsize = sizeof(Elf64_Rela)});
  }

  void write_headers() {
    constexpr std::string_view own_name = ".shstrtab";
    const uint16_t names_index = symbol_table_ + 2;
    std::string names = section_names_;
    append_c_string(names, own_name);
    place(names_index, own_name, std::move(names), {.sh_type = SHT_STRTAB, .sh_addralign = 1});
    const uint8_t system = has_indirect_functions_ ? ELFOSABI_GNU : ELFOSABI_SYSV;
    const Elf64_Ehdr header{
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, system},
        .e_type = ET_REL,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = add_piece(bytes_of(headers_)),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = static_cast<uint16_t>(headers_.size()),
        .e_shstrndx = names_index};
    append(pieces_[0], header);
  }

  ElfFile& file_;
  std::vector<std::string> pieces_{1};
  uint64_t size_ = sizeof(Elf64_Ehdr);
  std::vector<Elf64_Shdr> headers_;
  uint32_t symbol_table_;  // Its index; the two tables of names follow it.
  std::string section_names_ = std::string(1, '\0');
  std::vector<uint32_t> symbol_indices_;
  bool has_indirect_functions_ = false;
};

std::vector<std::string> ElfFile::write() && { return ElfWriter(*this).write(); }

}  // namespace lightir::x86
