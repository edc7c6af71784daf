#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// A function's code, which can stand at any address with its alignment. Offsets count from its start.
struct AssembledFunction {
  /// Four bytes that wait for a distance.
  struct Fixup {
    const Constant* symbol;  // Null for the pool or a table, and for `__tls_get_addr`.
    uint32_t offset;
    int32_t addend;
    uint32_t index;  // In the pool, or of the table.
    Anchor anchor;
    uint8_t type;  // Of ELF's relocations.
  };
  struct Mark {
    uint32_t offset;
    uint32_t number;
  };

  const Function* source = nullptr;
  uint64_t alignment = 1;
  std::string code;
  std::vector<Fixup> fixups;
  std::string unwind;                // DWARF's call-frame instructions.
  std::vector<Mark> lines;           // With debug positions.
  std::vector<Mark> address_labels;  // Of blocks.
  std::vector<PoolEntry> pool;
  std::vector<std::vector<uint32_t>> tables;  // The offsets of their targets.
};

/// Turns finished machine functions into bytes, one at a time. It keeps its memory between them.
class FunctionAssembler {
 public:
  AssembledFunction assemble(const MachineFunction& machine, int level);

 private:
  /// A point in the code before the sizes of spans are known.
  struct Point {
    uint32_t bytes = 0;  // Of fixed size before it.
    uint32_t spans = 0;
  };
  /// A jump or some padding, whose size depends on where things end up.
  struct Span {
    static constexpr uint32_t padding = ~uint32_t{0};
    uint32_t bytes;
    uint32_t label;  // Or `padding`.
    uint8_t size;
    bool is_conditional;
    Condition condition;
  };
  /// A pseudo-instruction that speaks of the point where it stands.
  struct Note {
    Point point;
    const MachineInstruction* instruction;
  };

  Point here() const { return {used_, static_cast<uint32_t>(spans_.size())}; }
  uint32_t offset_of(Point point) const { return point.bytes + growth_[point.spans]; }
  void add_block(const MachineFunction& machine, uint32_t index);
  void add_padding();
  void add_jump(const MachineInstruction& jump, uint32_t label);
  void add_instruction(const MachineFunction& machine, const MachineInstruction& instruction);
  void add_thread_address(const Constant* variable);
  void relax();
  void place_spans();
  std::string final_code() const;
  void describe(const MachineFunction& machine, AssembledFunction& result) const;

  std::string fixed_;  // The code without its spans, up to `used_`.
  uint32_t used_ = 0;
  std::vector<Span> spans_;
  std::vector<uint32_t> growth_;  // The bytes in the spans before each span, and in all.
  std::vector<Point> labels_;     // Those of blocks, then those of `skip`s.
  std::vector<std::pair<AssembledFunction::Fixup, uint32_t>> fixups_;  // With the spans before each.
  std::vector<Note> notes_;
};

}  // namespace lightir::x86
