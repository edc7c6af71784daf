#include "codegen/frame/frame.hpp"

#include <algorithm>

namespace lightir::x86 {

namespace {

constexpr int32_t page_size = 4096;
constexpr int32_t red_zone = 128;
constexpr size_t most_prologues = 2;

MachineInstruction unwind(Opcode directive, Register reg, int32_t offset = 0) {
  return MachineInstruction(directive, 8, no_register, reg).with(offset);
}

MachineInstruction move_stack(Opcode opcode, int32_t amount) {
  return MachineInstruction(opcode, 8, rsp, rsp).with(amount);
}

}  // namespace

Frame::Frame(MachineFunction& machine, bool shrink_wrap)
    : machine_(machine),
      has_frame_pointer_(machine.has_frame_pointer()),
      realigns_(machine.source->has(Attributes::realign_stack)) {
  std::vector<uint8_t> needs(machine.blocks.size());
  for (uint32_t block = 0; block < machine.blocks.size(); ++block) {
    RegisterSet touched = 0;
    for (const MachineInstruction& instruction : machine.code(machine.blocks[block])) {
      if (instruction.anchor == Anchor::slot) ++machine.slots[instruction.symbol].accesses;
      const RegisterSet fixed = instruction.opcode == Opcode::entry ? 0 : machine.fixed_results(instruction);
      machine.written |= fixed | (is_physical(instruction.registers[0]) ? set_of(instruction.registers[0]) : 0);
      if (!shrink_wrap) continue;
      for (const Register reg : instruction.registers) touched |= is_physical(reg) ? set_of(reg) : 0;
      touched |= fixed;
      needs[block] |= instruction.anchor == Anchor::slot || is_call(instruction.opcode) ||
                      instruction.opcode == Opcode::inline_assembly;
    }
    needs[block] |= (touched & ~caller_saved) != 0;
  }
  saved_ = machine.written & callee_saved & ~(has_frame_pointer_ ? set_of(rbp) : 0);
  place_slots();
  if (size_ > page_size) machine.written |= set_of(r11);

  coverage_.assign(machine.blocks.size(), is_empty() ? outside : inside);
  if (is_empty()) return;
  coverage_[0] = builds;
  if (shrink_wrap && !needs[0] && !has_frame_pointer_ && size_ <= page_size) find_coverage(needs);
}

/// The slots that are named most often for their size go first, where a displacement takes one byte.
void Frame::place_slots() {
  std::vector<FrameSlot*> order;
  for (FrameSlot& slot : machine_.slots) {
    if (slot.accesses) order.push_back(&slot);
  }
  std::ranges::sort(order, [](const FrameSlot* a, const FrameSlot* b) {
    return std::pair(uint64_t{a->accesses} * std::max(b->size, 8U), b) >
           std::pair(uint64_t{b->accesses} * std::max(a->size, 8U), a);
  });
  uint64_t end = 0;
  uint32_t alignment = machine_.has_calls || machine_.moves_stack_pointer ? 16 : 8;
  for (FrameSlot* slot : order) {
    slot->offset = static_cast<int32_t>(align_up(end, slot->alignment));
    end = slot->offset + uint64_t{slot->size};
    alignment = std::max(alignment, slot->alignment);
    if (end >= uint64_t{1} << 30)
      throw Error("the function's frame passes the limit of 1 GB", machine_.source->location);
  }
  outgoing_ = slots_start_ = static_cast<int32_t>(align_up(machine_.outgoing_size, 16));
  const int32_t above = 8 + pushed_bytes();
  size_ = static_cast<int32_t>(align_up(above + outgoing_ + end, alignment)) - above;
  const bool is_leaf = !machine_.has_calls && !machine_.moves_stack_pointer && !realigns_;
  if (is_leaf && size_ <= red_zone && !machine_.source->has(Attributes::no_red_zone))
    slots_start_ = -std::exchange(size_, 0);
}

/// The frame covers the blocks that need it and all that they lead to. Each edge into those gets a prologue; where
/// that makes too many, the frame grows backward.
void Frame::find_coverage(const std::vector<uint8_t>& needs) {
  std::vector<Coverage> coverage(needs.size(), outside);
  std::vector<uint32_t> pending;
  const auto cover = [&](uint32_t block) {
    if (std::exchange(coverage[block], inside) == outside) pending.push_back(block);
  };
  for (uint32_t block = 0; block < needs.size(); ++block) {
    if (needs[block]) cover(block);
  }
  std::vector<uint32_t> entrances;
  for (unsigned round = 0;; ++round) {
    while (!pending.empty()) {
      const MachineBlock& block = machine_.blocks[pending.back()];
      pending.pop_back();
      for (const Edge& edge : block.edges.in(machine_.edges)) cover(edge.target);
    }
    if (coverage[0] == inside || round == 8) return;
    entrances.clear();
    for (uint32_t edge = 0; edge < machine_.edges.size(); ++edge) {
      if (coverage[machine_.edges[edge].source] == outside && coverage[machine_.edges[edge].target] == inside)
        entrances.push_back(edge);
    }
    const auto target = [&](uint32_t edge) { return machine_.edges[edge].target; };
    std::ranges::stable_sort(entrances, {}, target);
    size_t targets = 0;
    for (size_t i = 0; i < entrances.size(); ++i) targets += i == 0 || target(entrances[i]) != target(entrances[i - 1]);
    if (targets <= most_prologues) break;
    // The least frequent way in gives up its source.
    cover(machine_
              .edges[std::ranges::min(
                  entrances, {}, [&](uint32_t edge) { return machine_.blocks[machine_.edges[edge].source].frequency; })]
              .source);
  }

  float frequency = 0;
  for (const uint32_t edge : entrances) {
    if (machine_.blocks[machine_.edges[edge].source].exit == MachineBlock::by_label) return;
    frequency += machine_.edges[edge].frequency;
  }
  if (frequency > 0.95F) return;
  coverage_ = std::move(coverage);
  for (uint32_t last_target = no_block; const uint32_t edge : entrances) {
    if (std::exchange(last_target, machine_.edges[edge].target) != machine_.edges[edge].target) {
      machine_.split_edge(edge);
      coverage_.push_back(builds);
    } else {
      machine_.edges[edge].target = machine_.blocks.size() - 1;
      machine_.blocks.back().frequency = machine_.edges.back().frequency += machine_.edges[edge].frequency;
    }
  }
}

void Frame::append_prologue(Code& out) const {
  int32_t depth = 8;
  const auto push = [&](Register reg) {
    out.emplace_back(Opcode::push, 8, no_register, reg);
    depth += 8;
    if (!has_frame_pointer_ || reg == rbp) out.push_back(unwind(Opcode::cfi_frame_offset, no_register, depth));
  };
  if (has_frame_pointer_) {
    push(rbp);
    out.emplace_back(Opcode::mov, 8, rbp, rsp);
    out.push_back(unwind(Opcode::cfi_frame, rbp, depth));
  }
  for (const Register reg : Each{saved_}) push(reg);
  if (size_ == 8 && !has_frame_pointer_) {
    push(rax);  // One byte in place of four.
  } else if (size_) {
    out.push_back(move_stack(Opcode::sub_immediate, size_));
    if (!has_frame_pointer_) out.push_back(unwind(Opcode::cfi_frame_offset, no_register, depth + size_));
  }
  append_saved_places(out);
  if (realigns_) out.push_back(move_stack(Opcode::bit_and_immediate, -16));
  if (size_ > page_size) {
    out.push_back(make_integer(r11, size_ - page_size));
    append_probe(out, r11);
  }
}

void Frame::append_probe(Code& out, Register size) {
  out.push_back(MachineInstruction(Opcode::test, 1, no_register, no_register, rax).at({.base = rsp, .index = size}));
  out.push_back(MachineInstruction(Opcode::sub_immediate, 8, size, size).with(page_size));
  out.push_back(MachineInstruction(Opcode::skip, 0).when(Condition::ae).with(-3));
}

void Frame::append_saved_places(Code& out) const {
  int32_t place = -8;
  if (has_frame_pointer_) out.push_back(unwind(Opcode::cfi_saved, rbp, place -= 8));
  for (const Register reg : Each{saved_}) out.push_back(unwind(Opcode::cfi_saved, reg, place -= 8));
}

void Frame::append_epilogue(Code& out) const {
  int32_t depth = 8 + pushed_bytes();
  const auto note_depth = [&] {
    if (!has_frame_pointer_) out.push_back(unwind(Opcode::cfi_frame_offset, no_register, depth));
  };
  if (machine_.moves_stack_pointer || realigns_) {
    out.push_back(MachineInstruction(Opcode::lea, 8, rsp).at(Address::at(rbp, 8 - pushed_bytes())));
  } else if (size_) {
    out.push_back(move_stack(Opcode::add_immediate, size_));
    note_depth();
  }
  for (RegisterSet rest = saved_; rest; rest -= std::bit_floor(rest)) {
    out.emplace_back(Opcode::pop, 8, floor_log2(rest));
    depth -= 8;
    note_depth();
  }
  if (!has_frame_pointer_) return;
  out.emplace_back(Opcode::pop, 8, rbp);
  out.push_back(unwind(Opcode::cfi_frame, rsp, 8));
}

void Frame::append_unwind_state(Code& out, bool is_whole, bool registers_were_saved) const {
  const bool from_rbp = is_whole && has_frame_pointer_;
  out.push_back(unwind(Opcode::cfi_frame, from_rbp ? rbp : rsp,
                       from_rbp   ? 16
                       : is_whole ? 8 + pushed_bytes() + size_
                                  : 8));
  if (is_whole == registers_were_saved) return;
  if (is_whole) return append_saved_places(out);
  for (const Register reg : Each{saved_}) out.push_back(unwind(Opcode::cfi_restored, reg));
}

void Frame::resolve_address(MachineInstruction& instruction, bool is_covered) const {
  Register& base = instruction.registers[MachineInstruction::base];
  base = rsp;
  if (instruction.anchor == Anchor::above_outgoing) {
    instruction.displacement += outgoing_;
  } else if (instruction.anchor == Anchor::slot) {
    instruction.displacement += slots_start_ + machine_.slots[instruction.symbol].offset;
    if (machine_.moves_stack_pointer) {
      base = rbp;
      instruction.displacement -= size_ + pushed_bytes() - 8;
    }
  } else if (has_frame_pointer_) {
    base = rbp;
    instruction.displacement += 16;
  } else {
    instruction.displacement += 8 + (is_covered ? pushed_bytes() + size_ : 0);
  }
  instruction.anchor = Anchor::registers;
}

}  // namespace lightir::x86
