#include "codegen/emit/assembly_text.hpp"

#include <algorithm>

namespace lightir::x86 {

namespace {

std::string_view data_directive(unsigned size) {
  constexpr std::string_view directives[] = {"\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"};
  return directives[floor_log2(size)];
}

}  // namespace

void AssemblyText::grow(size_t size) {
  const size_t used = next_ - start_.get();
  const size_t capacity = std::max<size_t>(2 * used + size, 16384);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(start_.get(), used, larger.get());
  start_ = std::move(larger);
  next_ = start_.get() + used;
  end_ = start_.get() + capacity;
}

void AssemblyText::put_string(std::string_view bytes) {
  char* at = reserve(4 * bytes.size() + 2);
  *at++ = '"';
  for (const unsigned char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    if (!is_plain) *at++ = '\\';
    if (is_plain || byte == '\n') {
      *at++ = static_cast<char>(is_plain ? byte : 'n');
    } else {
      for (const int shift : {6, 3, 0}) *at++ = static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  *at++ = '"';
  advance_to(at);
}

void AssemblyText::put_name(std::string_view name) { is_plain_symbol(name) ? put(name) : put('"', name, '"'); }

void AssemblyText::put_symbol(const Constant& symbol) {
  if (const auto* address = symbol.try_as<BlockAddress>())
    return put_address_label(*address->function(), address->label());
  put_name(symbols_.name(*symbol.as<GlobalValue>()));
}

void AssemblyText::put_near_symbol(const Constant& symbol) {
  const auto* global = symbol.try_as<GlobalValue>();
  if (!global || !symbols_.needs_local_label(*global)) return put_symbol(symbol);
  const std::string_view name = symbols_.name(*global);
  const std::string_view quote = is_plain_symbol(name) ? "" : "\"";
  put(quote, symbols_.label_prefix(), name, "$local", quote);
}

void AssemblyText::put_address_label(const Function& function, uint32_t label) {
  put(symbols_.label_prefix(), function.id(), "_address", label);
}

void AssemblyText::put_reference(const Reference& reference) {
  if (reference.plus) put_symbol(*reference.plus);
  if (reference.minus) {
    put('-');
    put_symbol(*reference.minus);
  }
  if (reference.addend || (!reference.plus && !reference.minus)) put(reference.addend < 0 ? "" : "+", reference.addend);
}

void AssemblyText::put_section(const Section& section) {
  if (section.group.empty() && (section.name == ".text" || section.name == ".data" || section.name == ".bss"))
    return put('\t', section.name, '\n');
  constexpr std::string_view kinds[] = {"@progbits", "@nobits", "@init_array", "@fini_array"};
  const auto put_word = [&](std::string_view word) { is_plain_symbol(word) ? put(word) : put_string(word); };
  put("\t.section\t");
  put_word(section.name);
  put(",\"", section.flags, section.group.empty() ? "" : "G", "\",", kinds[section.kind]);
  if (section.entry_size) put(',', section.entry_size);
  if (!section.group.empty()) {
    put(',');
    put_word(section.group);
    put(",comdat");
  }
  put('\n');
}

void AssemblyText::put_alignment(uint64_t alignment) {
  if (alignment > 1) put("\t.p2align\t", floor_log2(alignment), '\n');
}

void AssemblyText::put_linkage(const GlobalValue& global) {
  const auto directive = [&](std::string_view word) {
    put('\t', word, '\t');
    put_symbol(global);
    put('\n');
  };
  if (global.has_local_linkage()) return;
  directive(global.linkage == Linkage::external || global.linkage == Linkage::common ? ".globl" : ".weak");
  if (global.visibility != Visibility::default_)
    directive(global.visibility == Visibility::hidden ? ".hidden" : ".protected");
}

void AssemblyText::put_definition(const GlobalValue& global, std::string_view type, uint64_t alignment) {
  put_linkage(global);
  if (global.linkage != Linkage::private_) {
    put("\t.type\t");
    put_symbol(global);
    put(",@", type, '\n');
  }
  put_alignment(alignment);
  put_symbol(global);
  put(":\n");
  if (!symbols_.needs_local_label(global)) return;
  put_near_symbol(global);
  put(":\n");
}

void AssemblyText::bytes(std::string_view data, unsigned element_size) {
  if (element_size == 1 && data.size() > 1) {
    const bool is_terminated = data.back() == 0;
    put(is_terminated ? "\t.asciz\t" : "\t.ascii\t");
    put_string(data.substr(0, data.size() - is_terminated));
    return put('\n');
  }
  constexpr size_t numbers_in_a_line = 8;
  const size_t used = align_up(data.find_last_not_of('\0') + 1, element_size);
  for (size_t line = 0; line < used; line += numbers_in_a_line * element_size) {
    put(data_directive(element_size));
    for (size_t at = line; at < std::min(used, line + numbers_in_a_line * element_size); at += element_size) {
      uint64_t number = 0;
      std::memcpy(&number, &data[at], element_size);
      put(sign_extend(number, 8 * element_size), ',');
    }
    next_[-1] = '\n';
  }
  if (used < data.size()) zeros(data.size() - used);
}

void AssemblyText::reference(const Reference& reference, unsigned size) {
  put(data_directive(size));
  put_reference(reference);
  put('\n');
}

}  // namespace lightir::x86
