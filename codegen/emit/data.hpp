// What the assembly printer and the object writer agree on about data: sections, and the bytes of constants.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/machine/machine_function.hpp"
#include "codegen/machine/symbols.hpp"

namespace lightir::x86 {

struct Section {
  enum Kind : uint8_t { bits, zeros, init_array, fini_array };
  std::string name;
  std::string_view flags;  // As `.section` takes them: a, w, x, T for thread-local, l for large, M and S for merged.
  Kind kind = bits;
  unsigned entry_size = 0;  // Of a merged section.
  std::string_view group;   // Its comdat.

  bool operator==(const Section&) const = default;
};

Section section_of(const Function& function, const Symbols& symbols);
Section section_of(const GlobalVariable& variable, const Symbols& symbols);
Section section_of(const PoolEntry& entry, const Function& function);
Section section_of_jump_tables(const Function& function);
uint64_t alignment_of(const GlobalVariable& variable);
uint64_t alignment_of(const MachineFunction& machine, int level);
/// Of a block that is `aligned`.
constexpr unsigned block_alignment = 16;
/// Each variable gets an address of its own, except in a section that a program may walk through.
inline uint64_t emitted_size(const GlobalVariable& variable) {
  return std::max<uint64_t>(variable.value_type()->size(), variable.section.empty());
}
/// Whether the linker finds room for it.
inline bool is_common(const GlobalVariable& variable) {
  return variable.linkage == Linkage::common && variable.thread_local_mode == ThreadLocal::no;
}

/// `plus - minus + addend`, where each symbol is a global, a block address or null.
struct Reference {
  const Constant* plus = nullptr;
  const Constant* minus = nullptr;
  int64_t addend = 0;
};

/// Throws an Error, at `location`, for an expression that no relocation can give.
Reference as_reference(const Constant& constant, Location location);

class DataSink {
 public:
  virtual ~DataSink() = default;
  /// `element_size` is that of the numbers that the bytes hold: 1, 2, 4 or 8.
  virtual void bytes(std::string_view data, unsigned element_size) = 0;
  virtual void zeros(uint64_t count) = 0;
  virtual void reference(const Reference& reference, unsigned size) = 0;
};

/// Writes a constant's memory image, padded with zeros to `size` bytes.
void write_constant(const Constant& constant, uint64_t size, Location location, DataSink& sink);

/// Whether the variable is output as it stands. Those named `llvm.*` are instructions to the compiler.
bool is_emitted(const GlobalVariable& variable);

/// An entry of llvm.global_ctors or llvm.global_dtors.
struct Structor {
  Section section;
  const Constant* function;
};
std::vector<Structor> find_structors(const Module& module);

}  // namespace lightir::x86
