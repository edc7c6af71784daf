// Each block is rewritten backward, which tells at every instruction which conditions are still to be read.
#include "codegen/frame/layout.hpp"

namespace lightir::x86 {

namespace {

using ConditionSet = uint32_t;

constexpr ConditionSet bit_of(Condition condition) { return ConditionSet{1} << static_cast<unsigned>(condition); }
constexpr ConditionSet zero_and_sign =
    bit_of(Condition::e) | bit_of(Condition::ne) | bit_of(Condition::s) | bit_of(Condition::ns);
constexpr unsigned farthest = 6;

bool is_self_copy(const MachineInstruction& instruction) {
  return instruction.opcode == Opcode::copy && instruction.registers[0] == instruction.registers[1];
}

bool is_compare(Opcode opcode) {
  return (opcode >= Opcode::cmp && opcode <= Opcode::test_immediate) || opcode == Opcode::ucomiss ||
         opcode == Opcode::ucomisd;
}

class Peepholes {
 public:
  Peepholes(MachineFunction& machine, MachineBlock& block)
      : machine_(machine),
        block_(block),
        code_(machine.instructions),
        wanted_(block.exit == MachineBlock::branches ? bit_of(block.condition) : 0) {}

  void run() {
    uint32_t kept = block_.instructions.end;
    for (at_ = kept; at_ > block_.instructions.begin;) {
      MachineInstruction instruction = code_[--at_];
      if (is_self_copy(instruction) || !rewrite(instruction)) continue;
      const OpcodeInfo& info = instruction.info();
      if (info.has(OpcodeInfo::sets_flags)) wanted_ = 0;
      if (info.has(OpcodeInfo::reads_flags)) wanted_ |= bit_of(instruction.condition);
      code_[--kept] = instruction;
    }
    block_.instructions.begin = kept;
  }

 private:
  /// False where the instruction goes.
  bool rewrite(MachineInstruction& instruction) {
    const Register result = instruction.registers[0];
    switch (instruction.opcode) {
      case Opcode::mov_immediate:  // mov $0, r  ->  xor r, r
        if (instruction.immediate == 0 && !wanted_) instruction = {Opcode::bit_xor, 4, result, result, result};
        return true;
      case Opcode::shl:  // shl $1, r  ->  add r, r
        if (instruction.has_address() || wanted_ || instruction.immediate > 3 || instruction.immediate == 0)
          return true;
        if (!merge_copy(instruction) && instruction.immediate == 1)
          instruction = {Opcode::add, instruction.width, result, result, result};
        return true;
      case Opcode::add:
      case Opcode::add_immediate:
        if (wanted_ || !merge_copy(instruction)) shorten_addition(instruction);
        return true;
      case Opcode::lea: shorten_lea(instruction); return true;
      case Opcode::cmp_immediate:  // cmp $0, r  ->  test r, r
        if (instruction.immediate == 0 && !instruction.has_address()) {
          instruction = {Opcode::test, instruction.width, no_register, instruction.registers[1],
                         instruction.registers[1]};
        }
        return !is_redundant(instruction);
      default: return !is_compare(instruction.opcode) || !is_redundant(instruction);
    }
  }

  /// mov a, d; add b, d  ->  lea (a, b), d
  bool merge_copy(MachineInstruction& instruction) {
    const Register result = instruction.registers[0];
    if (instruction.has_address() || at_ == block_.instructions.begin) return false;
    const MachineInstruction& copy = code_[at_ - 1];
    if (copy.opcode != Opcode::copy || copy.registers[0] != result || copy.width < instruction.width ||
        is_self_copy(copy))
      return false;
    const Register source = copy.registers[1];
    Address sum = Address::at(source, instruction.immediate);
    if (instruction.opcode == Opcode::add) {
      sum = {.base = source, .index = instruction.registers[2] == result ? source : instruction.registers[2]};
    } else if (instruction.opcode == Opcode::shl) {
      sum = instruction.immediate == 1
                ? Address{.base = source, .index = source}
                : Address{.scale = static_cast<uint8_t>(1 << instruction.immediate), .index = source};
      if (instruction.immediate > 1 && block_.loop == no_block) return false;  // It is longer.
    }
    instruction = MachineInstruction(Opcode::lea, instruction.width, result).at(sum);
    --at_;
    return true;
  }

  /// add $1, r  ->  inc r
  void shorten_addition(MachineInstruction& instruction) const {
    if (instruction.opcode != Opcode::add_immediate || (wanted_ & ~zero_and_sign)) return;
    if (instruction.immediate == 1 || instruction.immediate == -1) {
      instruction.opcode = instruction.immediate == 1 ? Opcode::inc : Opcode::dec;
    } else if (instruction.immediate == 128) {
      instruction.opcode = Opcode::sub_immediate;
      instruction.immediate = -128;
    }
  }

  /// lea k(d), d  ->  add $k, d
  void shorten_lea(MachineInstruction& instruction) const {
    const Address sum = instruction.address();
    const Register result = instruction.registers[0];
    if (wanted_ || sum != Address::at(result, sum.displacement)) return;
    instruction = MachineInstruction(Opcode::add_immediate, instruction.width, result, result).with(sum.displacement);
    shorten_addition(instruction);
  }

  /// Whether the flags that are wanted of a compare are set already: by the same compare, or by what made its operand.
  bool is_redundant(const MachineInstruction& compare) const {
    if (compare.has_address()) return false;
    const Register first = compare.registers[1];
    const Register second = compare.registers[2];
    for (uint32_t index = at_; index-- > block_.instructions.begin && at_ - index <= farthest;) {
      const MachineInstruction& earlier = code_[index];
      const OpcodeInfo& info = earlier.info();
      const Register result = earlier.registers[0];
      if (info.has(OpcodeInfo::sets_flags)) {
        if (earlier.width != compare.width) return false;
        if (earlier.opcode == compare.opcode)
          return earlier.registers == compare.registers && earlier.immediate == compare.immediate;
        return compare.opcode == Opcode::test && first == second && result == first &&
               info.has(OpcodeInfo::zero_sign_flags) && !(wanted_ & ~zero_and_sign);
      }
      const bool overwrites = result != no_register && (result == first || result == second) && !is_self_copy(earlier);
      if (overwrites || machine_.fixed_results(earlier)) return false;
    }
    return false;
  }

  MachineFunction& machine_;
  MachineBlock& block_;
  std::vector<MachineInstruction>& code_;
  ConditionSet wanted_;
  uint32_t at_ = 0;
};

}  // namespace

void run_peepholes(MachineFunction& machine) {
  for (MachineBlock& block : machine.blocks) Peepholes(machine, block).run();
}

}  // namespace lightir::x86
