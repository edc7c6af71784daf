// The scan over instructions.
#include "codegen/regalloc/linear_scan.hpp"

#include <algorithm>

namespace lightir::x86 {

namespace {

bool is_plain_load(const MachineInstruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return opcode == Opcode::mov || opcode == Opcode::movss || opcode == Opcode::movsd || opcode == Opcode::movups;
}

bool is_arithmetic(Opcode opcode) {
  return opcode == Opcode::add || opcode == Opcode::sub || opcode == Opcode::bit_and || opcode == Opcode::bit_or ||
         opcode == Opcode::bit_xor;
}

}  // namespace

RegisterSet allocatable_registers(const MachineFunction& machine, bool few) {
  if (few) return set_of(rax, rcx, rdx, rsi, rbx, xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 8);
  return ~(machine.has_frame_pointer() ? set_of(rsp, rbp) : set_of(rsp));
}

void LinearScan::run(RegisterSet allocatable, CodegenObserver* observer) {
  std::vector<RegisterChange> changes;
  changes_ = observer ? &changes : nullptr;
  allocatable_ = allocatable;
  paid_ = caller_saved;
  live_.build();
  variables_.resize(live_.intervals.size());
  for (Register reg = 0; reg < variables_.size(); ++reg) {
    variables_[reg] = {.range = live_.intervals[reg].ranges.begin, .use = live_.intervals[reg].first_use};
  }
  defined_.resize(machine_.instructions.size());
  held_.clear();
  scanned_.clear();
  spilled_.clear();
  occupied_ = clean_ = loop_registers_ = clobber_ = 0;
  loop_ = no_block;
  measure_blocks();
  for (uint32_t block = 0; block < machine_.blocks.size(); ++block) scan_block(block);
  changes_ = nullptr;
  if (observer) observer->allocated(live_, changes);
  release_all();
  resolve();
}

void LinearScan::scan_block(uint32_t block) {
  const Run code = machine_.blocks[block].instructions;
  block_ = block;
  frequency_ = machine_.blocks[block].frequency;
  position_ = live_.start_of(block);
  block_end_ = live_.end_of(block);
  pinned_ = locked_ = 0;
  enter_block(block);
  blocks_[block].entry = save_state();
  for (const Register reg : Each{occupied_}) {
    if (!is_live_at(holder_[reg], position_ + 1)) release(reg);  // A phi that nothing uses.
  }
  blocks_[block].code.begin = scanned_.size();
  for (uint32_t index = code.begin; index < code.end; ++index) {
    position_ = Intervals::position_of(index, block);
    MachineInstruction instruction = machine_.instructions[index];
    instruction.origin = index;
    allocate(instruction);
    pinned_ = live_.pinned_after[index];
    if (clobber_ < live_.clobbers.size() && live_.clobbers[clobber_].position == position_ + 1) ++clobber_;
  }
  blocks_[block].code.end = scanned_.size();
  blocks_[block].exit = save_state();
}

void LinearScan::allocate(MachineInstruction instruction) {
  auto& registers = instruction.registers;
  locked_ = 0;
  bool has_absent_input = false;
  for (unsigned operand = 1; operand < registers.size(); ++operand) {
    if (!is_virtual(registers[operand])) continue;
    registers[operand] = live_.variable_of(registers[operand]);
    const Register location = variables_[registers[operand]].location;
    location == no_register ? void(has_absent_input = true) : void(locked_ |= set_of(location));
  }
  const Register result = defined_[instruction.origin] = registers[0] = live_.variable_of(registers[0]);
  if (instruction.opcode == Opcode::copy && is_physical(result)) return allocate_copy_to_physical(instruction);
  if (has_absent_input && update_in_memory(instruction)) return;
  choose_operand_order(instruction);

  const Register first = registers[1];
  const bool is_tied = is_virtual(result) && first != no_register && instruction.info().is_two_address(machine_.avx);
  RegisterSet consumed = 0;
  for (unsigned operand = 1; has_absent_input && operand < registers.size(); ++operand) {
    const Register variable = registers[operand];
    if (!is_virtual(variable) || variables_[variable].location != no_register || fold(instruction, operand)) continue;
    // An input that was only fetched to be overwritten goes straight to where the result belongs.
    const bool is_consumed = is_tied && operand == 1 && !is_used_again_in_block(variable);
    const Register reg = choose(is_consumed ? result : variable, pinned_ | locked_);
    reload(variable, reg);
    locked_ |= set_of(reg);
    if (is_consumed) consumed = set_of(reg);
  }

  RegisterSet other_inputs = 0;
  for (unsigned operand = 1; operand < registers.size(); ++operand) {
    if (is_virtual(registers[operand])) registers[operand] = variables_[registers[operand]].location;
    if (operand > 1 && is_physical(registers[operand])) other_inputs |= set_of(registers[operand]);
  }
  for (const Register reg : Each{locked_}) {
    if (holder_[reg] == result || contains(consumed, reg) || !is_live_at(holder_[reg], position_ + 1)) release(reg);
  }
  if (clobber_ < live_.clobbers.size() && live_.clobbers[clobber_].position == position_ + 1) {
    vacate(live_.clobbers[clobber_].registers, is_call(instruction.opcode));
  }
  if (is_virtual(result)) allocate_result(instruction, is_tied, other_inputs);
  scanned_.push_back(instruction);
}

void LinearScan::allocate_copy_to_physical(MachineInstruction& instruction) {
  const Register target = instruction.registers[0];
  const Register variable = instruction.registers[1];
  Register location = variables_[variable].location;
  if (location != target) vacate(set_of(target), false);
  if (location == no_register) reload(variable, location = target);
  if (!contains(allocatable_, location) || !is_live_at(variable, position_ + 1)) release(location);
  instruction.registers[1] = location;
  scanned_.push_back(instruction);
}

void LinearScan::choose_operand_order(MachineInstruction& instruction) {
  const Register first = instruction.registers[1];
  const Register second = instruction.registers[2];
  if (!is_virtual(first) || !is_virtual(second)) return;
  const Register first_location = variables_[first].location;
  const Register second_location = variables_[second].location;
  if (instruction.opcode == Opcode::cmp && first_location == no_register && !is_constant(first))
    instruction.opcode = Opcode::cmp_into;
  const bool is_cmov = instruction.opcode == Opcode::cmov || instruction.opcode == Opcode::vector_cmov;
  if ((!instruction.info().has(OpcodeInfo::commutative) && !is_cmov) || second_location == no_register) return;

  const Register result = instruction.registers[0];
  const auto dies = [&](Register variable) { return variable == result || !is_live_at(variable, position_ + 1); };
  bool exchanges = first_location == no_register;
  if (instruction.info().is_two_address(machine_.avx)) {
    const bool is_wanted = second_location == preferred(result);
    exchanges = dies(second) && (exchanges || !dies(first) || is_wanted);
  }
  if (!exchanges) return;
  std::swap(instruction.registers[1], instruction.registers[2]);
  instruction.commuted = true;
  if (is_cmov) instruction.condition = negated(instruction.condition);
}

/// x = op x, y  ->  op y, slot, where x is in memory and may as well stay there.
bool LinearScan::update_in_memory(MachineInstruction& instruction) {
  auto& registers = instruction.registers;
  const Register variable = registers[0];
  if (!is_virtual(variable) || registers[1] != variable || variables_[variable].location != no_register ||
      instruction.has_address() || instruction.width != machine_.registers[variable].width ||
      is_used_again_in_block(variable) || is_kept(variable)) {
    return false;
  }
  if (is_arithmetic(instruction.opcode) && variables_[registers[2]].location != no_register) {
    const Register other = registers[2];
    instruction.opcode = instruction.opcode + 1;
    registers[2] = variables_[other].location;
    if (!is_live_at(other, position_ + 1)) release(registers[2]);
  } else if (instruction.info().memory_operand != 0 || registers[2] != no_register ||
             instruction.info().operands[1].place != OperandInfo::tied) {
    return false;
  }
  registers[0] = registers[1] = no_register;
  scanned_.push_back(instruction.at(slot_of(variable)));
  return true;
}

/// Lets the instruction read an input from its slot, or a constant from the pool.
bool LinearScan::fold(MachineInstruction& instruction, unsigned operand) {
  const OpcodeInfo& info = instruction.info();
  const Register variable = instruction.registers[operand];
  const VirtualRegister& shape = machine_.registers[variable];
  if (operand != info.memory_operand || instruction.has_address() ||
      info.operands[operand].memory_width(instruction.width) > shape.width ||
      (operand == 1 && info.is_two_address(machine_.avx)) ||
      std::count(instruction.registers.begin() + 1, instruction.registers.end(), variable) > 1) {
    return false;
  }
  if (shape.is_constant() && !is_plain_load(machine_.constants[shape.constant])) return false;
  const bool has_room = registers_for(variable) & paid_ & ~(occupied_ | pinned_ | locked_);
  if (has_room && next_use(variable) < std::min(block_end_, next_call())) return false;
  if (instruction.opcode == Opcode::copy) {
    if (shape.kind != RegisterClass::general) return false;
    instruction.opcode = Opcode::mov;
  }
  instruction.registers[operand] = no_register;
  instruction.at(shape.is_constant() ? machine_.constants[shape.constant].address() : slot_of(variable));
  return true;
}

void LinearScan::allocate_result(MachineInstruction& instruction, bool is_tied, RegisterSet other_inputs) {
  const Register variable = instruction.registers[0];
  const Register first = instruction.registers[1];
  const OpcodeInfo& info = instruction.info();
  RegisterSet blocked = live_.pinned_after[instruction.origin] | info.fixed_results;
  // The copy into a tied result comes before the other inputs are read.
  if (is_tied) blocked |= pinned_ | (other_inputs & ~set_of(first));

  if (instruction.opcode == Opcode::copy && !(registers_for(variable) & ~blocked)) {
    const uint32_t origin = instruction.origin;  // Inline assembly has results in all registers.
    instruction =
        make_store(machine_.registers[variable].kind, machine_.registers[variable].width, slot_of(variable), first);
    instruction.origin = origin;
    return;
  }
  const Register reg = choose(variable, blocked, is_tied || instruction.opcode == Opcode::copy ? first : no_register);
  instruction.registers[0] = reg;
  if (is_tied && reg != first) {
    const unsigned width = std::max<unsigned>({4, instruction.width, machine_.registers[variable].width});
    scanned_.emplace_back(Opcode::copy, width, reg, first);
    instruction.registers[1] = reg;
  }
  variables_[variable].definition_cost += frequency_;
  hold(variable, reg, false);
  if (!is_live_at(variable, position_ + 2)) release(reg);
}

/// Moves or evicts what lives in registers that the instruction overwrites.
void LinearScan::vacate(RegisterSet overwritten, bool is_call) {
  paid_ |= overwritten;
  RegisterSet remaining = overwritten & occupied_;
  while (remaining) {
    Register reg = first_of(remaining);
    if (!std::has_single_bit(remaining)) {
      float greatest = -1;
      for (const Register other : Each{remaining}) {
        const float weight = live_.uses[variables_[holder_[other]].use].weight;
        if (weight > greatest) std::tie(greatest, reg) = std::pair(weight, other);
      }
    }
    remaining &= ~set_of(reg);
    const Register variable = holder_[reg];
    const Register refuge =
        choose_refuge(variable, registers_for(variable) & ~(occupied_ | pinned_ | locked_ | overwritten), is_call);
    if (refuge == no_register) {
      evict(reg);
      continue;
    }
    scanned_.emplace_back(Opcode::copy, machine_.registers[variable].width, refuge, reg);
    const bool is_clean = contains(clean_, reg);
    release(reg);
    hold(variable, refuge, is_clean);
  }
}

void LinearScan::reload(Register variable, Register reg) {
  const VirtualRegister& shape = machine_.registers[variable];
  scanned_.push_back(shape.is_constant() ? remake(machine_, variable, reg)
                                         : make_load(shape.kind, shape.width, reg, slot_of(variable)));
  hold(variable, reg, true);
}

void LinearScan::evict(Register reg) {
  const Register variable = holder_[reg];
  if (!contains(clean_, reg)) {
    propose_store(variable, block_, frequency_);
    const VirtualRegister& shape = machine_.registers[variable];
    scanned_.push_back(make_store(shape.kind, shape.width, slot_of(variable), reg));
  }
  release(reg);
}

void LinearScan::hold(Register variable, Register reg, bool is_clean) {
  Variable& state = variables_[variable];
  if (changes_) [[unlikely]]
    changes_->push_back({position_, variable, reg});
  holder_[reg] = variable;
  state.location = reg;
  if (!is_kept(variable)) state.last_location = reg;
  occupied_ |= set_of(reg);
  paid_ |= set_of(reg);
  if (is_clean) clean_ |= set_of(reg);
}

void LinearScan::release(Register reg) {
  if (changes_) [[unlikely]]
    changes_->push_back({position_, holder_[reg], no_register});
  variables_[holder_[reg]].location = no_register;
  occupied_ &= ~set_of(reg);
  clean_ &= ~set_of(reg);
}

void LinearScan::release_all() {
  for (const Register reg : Each{occupied_}) release(reg);
}

Run LinearScan::save_state() {
  const uint32_t begin = held_.size();
  for (const Register reg : Each{occupied_})
    held_.push_back({holder_[reg], static_cast<uint8_t>(reg), contains(clean_, reg)});
  return {begin, static_cast<uint32_t>(held_.size())};
}

/// A constant lives until its last use in the block, or throughout a loop that keeps it.
bool LinearScan::is_live_at(Register variable, Position position) {
  if (is_constant(variable)) return is_kept(variable) || is_used_again_in_block(variable);
  uint32_t& range = variables_[variable].range;
  const uint32_t end = live_.intervals[variable].ranges.end;
  while (range < end && live_.ranges[range].to <= position) ++range;
  return range < end && live_.ranges[range].from <= position;
}

/// After the current instruction.
Position LinearScan::next_use(Register variable) {
  uint32_t& use = variables_[variable].use;
  while (live_.uses[use].position <= position_) use = live_.uses[use].next;
  return live_.uses[use].position;
}

/// Until slots are assigned, the variable stands for its slot.
Address LinearScan::slot_of(Register variable) {
  if (!std::exchange(variables_[variable].needs_slot, true)) spilled_.push_back(variable);
  return Address::of(Anchor::spill, variable);
}

}  // namespace lightir::x86
