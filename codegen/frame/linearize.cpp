#include <algorithm>

#include "codegen/frame/layout.hpp"

namespace lightir::x86 {

namespace {

// Each copy of an interpreter's dispatch has a place of its own in the branch predictor, and saves a jump.
constexpr uint32_t longest_dispatch_by_label = 20;
constexpr uint32_t longest_dispatch_by_table = 8;
constexpr uint32_t longest_test = 4;

class Linearizer {
 public:
  Linearizer(MachineFunction& machine, const Frame& frame, int level, std::vector<MachineInstruction>& out)
      : machine_(machine), frame_(frame), level_(level), out_(out) {}

  void run() {
    std::vector<Run> placed(machine_.layout.size());
    for (size_t i = 0; i < machine_.layout.size(); ++i) {
      const uint32_t block = machine_.layout[i];
      next_ = i + 1 < machine_.layout.size() ? machine_.layout[i + 1] : no_block;
      placed[i].begin = out_.size();
      begin_block(block);
      append_block(block);
      // A return address, or a block's, must lie within the function.
      if (next_ == no_block && (out_.size() == placed[i].begin || is_call(out_.back().opcode)) &&
          machine_.blocks[block].exit == MachineBlock::leaves) {
        out_.emplace_back(Opcode::ud2, 0);
      }
      placed[i].end = out_.size();
    }
    for (size_t i = 0; i < placed.size(); ++i) machine_.blocks[machine_.layout[i]].instructions = placed[i];
    for (const JumpTable& table : machine_.tables) {
      for (const uint32_t edge : table.edges) machine_.blocks[machine_.edges[edge].target].labelled = true;
    }
  }

 private:
  void begin_block(uint32_t block) {
    const bool builds = frame_.is_built_by(block);
    const bool starts_whole = frame_.covers(block) && !builds && !frame_.is_empty();
    if (starts_whole != is_whole_ || starts_whole != are_saved_)
      frame_.append_unwind_state(out_, starts_whole, are_saved_);
    if (builds) frame_.append_prologue(out_);
    is_whole_ = are_saved_ = starts_whole || builds;
  }

  void append_block(uint32_t index) {
    const MachineBlock& block = machine_.blocks[index];
    for (const MachineInstruction& instruction : machine_.code(block)) append(instruction);
    if (block.exit == MachineBlock::jumps) go_to(machine_.successor(block));
    if (block.exit != MachineBlock::branches) return;

    const Edge* taken = &machine_.edges[block.edges.begin];
    const Edge* other = taken + 1;
    Condition condition = block.condition;
    const auto goes_on = [&](const Edge* edge) {
      return edge->target == next_ ? 2 : is_dispatch(edge->target) ? 1 : 0;
    };
    if (std::pair(goes_on(taken), other->frequency) > std::pair(goes_on(other), taken->frequency)) {
      std::swap(taken, other);
      condition = negated(condition);
    }
    if (condition >= Condition::ne_or_p) {
      jump(Opcode::jump_if, condition == Condition::ne_or_p ? taken->target : other->target).when(Condition::p);
      condition = condition == Condition::ne_or_p ? Condition::ne : Condition::e;
    }
    jump(Opcode::jump_if, taken->target).when(condition);
    go_to(other->target);
  }

  void go_to(uint32_t target) {
    if (target == next_) return;
    const MachineBlock& block = machine_.blocks[target];
    const bool only_returns = block.instructions.size() == 1 && machine_.code(block)[0].opcode == Opcode::ret &&
                              frame_.epilogue_length() == 0;
    if (is_dispatch(target) || (only_returns && level_ > 0) || is_worth_retesting(target)) return append_block(target);
    jump(Opcode::jump, target);
  }

  /// A short test in a loop is repeated in place of a jump to it, if the copy then falls through or dispatches.
  bool is_worth_retesting(uint32_t index) const {
    const MachineBlock& block = machine_.blocks[index];
    if (block.exit != MachineBlock::branches || !can_copy(index, longest_test)) return false;
    return std::ranges::any_of(block.edges.in(machine_.edges), [&](const Edge& edge) {
      return edge.target == next_ || (is_dispatch(edge.target) && edge.frequency > block.frequency / 2);
    });
  }

  bool is_dispatch(uint32_t index) const {
    const MachineBlock::Exit exit = machine_.blocks[index].exit;
    return exit >= MachineBlock::by_table &&
           can_copy(index, exit == MachineBlock::by_label ? longest_dispatch_by_label : longest_dispatch_by_table);
  }

  bool can_copy(uint32_t index, uint32_t longest) const {
    const MachineBlock& block = machine_.blocks[index];
    return level_ >= 2 && block.loop != no_block && block.instructions.size() <= longest &&
           !frame_.is_built_by(index) && !machine_.source->has(Attributes::optimize_size) &&
           std::ranges::none_of(machine_.code(block),
                                [](const auto& each) { return each.info().has(OpcodeInfo::own_effects); });
  }

  MachineInstruction& jump(Opcode opcode, uint32_t target) {
    machine_.blocks[target].labelled = true;
    return out_.emplace_back(opcode, 0).at(Address::of(Anchor::block, target));
  }

  void append(MachineInstruction instruction) {
    if (instruction.anchor >= Anchor::slot && instruction.anchor <= Anchor::above_outgoing)
      frame_.resolve_address(instruction, is_whole_);
    const OpcodeInfo& info = instruction.info();
    if (info.has(OpcodeInfo::own_effects)) {
      const bool transfers = is_call(instruction.opcode) || leaves_function(instruction.opcode);
      // Code without AVX runs slowly while the upper halves are in use.
      if (transfers && machine_.uses_wide_vectors && !machine_.effects[instruction.immediate].wide_vectors)
        out_.emplace_back(Opcode::vzeroupper, 0);
      if (leaves_function(instruction.opcode) && std::exchange(is_whole_, false)) frame_.append_epilogue(out_);
    }
    if (info.has(OpcodeInfo::merges) && instruction.registers[0] != instruction.registers[1] && level_ > 0)
      clear(instruction.registers[0]);
    if (info.has(OpcodeInfo::pseudo)) return expand(instruction);
    out_.push_back(instruction);
  }

  /// The processor knows that this does not depend on the register's old value.
  void clear(Register reg) { out_.emplace_back(Opcode::xorps, 16, reg, reg, reg); }

  void expand(const MachineInstruction& instruction) {
    const Register result = instruction.registers[0];
    const unsigned vector_width = std::max<unsigned>(instruction.width, 16);
    switch (instruction.opcode) {
      case Opcode::entry: return;
      case Opcode::copy:
        if (class_of(result) == RegisterClass::general) {
          out_.emplace_back(Opcode::mov, instruction.width, result, instruction.registers[1]);
        } else {
          out_.emplace_back(Opcode::movaps, vector_width, result, instruction.registers[1]);
        }
        return;
      case Opcode::vector_zero: return clear(result);
      case Opcode::vector_ones: out_.emplace_back(Opcode::pcmpeqd, vector_width, result, result, result); return;
      case Opcode::vector_cmov:
        out_.emplace_back(Opcode::skip, 0).when(negated(instruction.condition)).with(1);
        out_.emplace_back(Opcode::movaps, vector_width, result, instruction.registers[2]);
        return;
      case Opcode::probe_stack: return Frame::append_probe(out_, result);
      default: out_.push_back(instruction);
    }
  }

  MachineFunction& machine_;
  const Frame& frame_;
  int level_;
  std::vector<MachineInstruction>& out_;
  uint32_t next_ = no_block;
  bool is_whole_ = false;   // What the unwinder was last told of the frame,
  bool are_saved_ = false;  // and of the registers in it.
};

}  // namespace

void linearize(MachineFunction& machine, const Frame& frame, int level, std::vector<MachineInstruction>& spare) {
  spare.clear();
  Linearizer(machine, frame, level, spare).run();
  machine.instructions.swap(spare);
}

}  // namespace lightir::x86
