// The selector's walk: blocks, edges, phis and terminators.
#include <algorithm>

#include "codegen/select/selector.hpp"
#include "ir/analysis/block_frequency.hpp"
#include "ir/support/format.hpp"

namespace lightir::x86 {

void Selector::run(Function& function, const LegalEntry& entry, const SelectionOptions& options) {
  function_ = &function;
  entry_ = &entry;
  options_ = &options;
  values_.assign(function.value_count(), {});
  homes_.clear();
  in_cycle_.clear();
  shared_constants_.clear();
  pool_index_.clear();
  symbol_index_.clear();
  earlier_divisions_.clear();
  tail_call_ = nullptr;
  exposes_frame_.reset();
  register_save_area_.reset();
  fixed_alloca_bytes_ = 0;
  machine_.needs_frame_pointer = function.has(Attributes::frame_pointer) && !function.has(Attributes::naked);

  place_arguments();
  make_blocks();
  find_phis_with_garbage();
  for (uint32_t index = 0; index < order_.size(); ++index) make_phi_moves(index);
  for (uint32_t index = order_.size(); index-- > 0;) select_block(index);

  std::ranges::reverse(machine_.instructions);
  const uint32_t total = machine_.instructions.size();
  for (MachineBlock& block : machine_.blocks)
    block.instructions = {total - block.instructions.end, total - block.instructions.begin};
  machine_.uses_wide_vectors =
      machine_.avx && std::ranges::any_of(machine_.registers, [](const auto& reg) { return reg.width == 32; });
  if (!machine_.uses_wide_vectors) return;
  // Even a callee that leaves these registers alone comes after a vzeroupper.
  for (const MachineInstruction& instruction : machine_.instructions) {
    if (is_call(instruction.opcode)) machine_.effects[instruction.immediate].results |= vector_registers;
  }
}

void Selector::make_blocks() {
  const auto number_blocks = [&](const std::vector<BasicBlock*>& reachable) {
    order_ = reachable;
    block_index_.assign(function_->block_count(), no_block);
    for (uint32_t index = 0; index < order_.size(); ++index) block_index_[order_[index]->id()] = index;
    if (order_.size() != function_->get_num_basic_blocks()) {
      for (BasicBlock& block : function_->get_basic_blocks()) {
        if (block.address_label() && index_of(&block) == no_block)
          machine_.blocks.push_back({.address_label = block.address_label()});
      }
    }
    machine_.blocks.insert(machine_.blocks.begin(), order_.size(), {});
    edge_between_.assign(order_.size(), no_block);
  };

  if (options_->level == 0) {
    number_blocks(reverse_postorder(*function_));
    for (uint32_t index = 0; index < order_.size(); ++index) make_edges(index, [](unsigned) { return 1.0F; });
    return index_incoming_edges();
  }
  const DominatorTree dominators(*function_);
  const LoopForest loops(*function_, dominators);
  const BlockFrequency frequency(*function_, loops);
  number_blocks(loops.order());
  for (uint32_t index = 0; index < order_.size(); ++index) {
    const BasicBlock* source = order_[index];
    MachineBlock& block = machine_.blocks[index];
    block.frequency = frequency.of(source);
    if (index > 0) block.dominator = index_of(dominators.parent(source));
    if (const Loop* loop = loops.loop_of(source)) {
      block.loop = index_of(loop->header);
      if (block.loop == index) block.loop_end = index + loop->blocks.size();
      if (block.loop == index && loop->parent) block.outer_loop = index_of(loop->parent->header);
    }
    make_edges(index, [&](unsigned successor) { return frequency.of_edge(source, successor); });
  }
  index_incoming_edges();
}

void Selector::make_edges(uint32_t index, const std::function<float(unsigned)>& frequency) {
  MachineBlock& block = machine_.blocks[index];
  block.address_label = order_[index]->address_label();
  block.edges.begin = machine_.edges.size();
  unsigned successor = 0;
  for (const BasicBlock* target : order_[index]->successors()) {
    uint32_t& edge = edge_between_[index_of(target)];
    if (edge == no_block || edge < block.edges.begin) {
      edge = machine_.edges.size();
      machine_.edges.push_back({index, index_of(target), 0, {}});
      ++machine_.blocks[index_of(target)].incoming.end;
    }
    machine_.edges[edge].frequency += frequency(successor++);
  }
  block.edges.end = machine_.edges.size();
}

/// Each block's `incoming.end` holds the number of its edges.
void Selector::index_incoming_edges() {
  uint32_t total = 0;
  for (MachineBlock& block : machine_.blocks) {
    const uint32_t count = block.incoming.end;
    block.incoming = {total, total};
    total += count;
  }
  machine_.incoming.resize(total);
  for (uint32_t edge = 0; edge < total; ++edge)
    machine_.incoming[machine_.blocks[machine_.edges[edge].target].incoming.end++] = edge;
}

void Selector::make_phi_moves(uint32_t index) {
  uint32_t count = 0;
  for ([[maybe_unused]] const PhiInst& phi : order_[index]->phis()) ++count;
  if (count == 0) return;
  uint32_t end = machine_.phi_moves.size();
  for (const uint32_t edge : machine_.blocks[index].incoming.in(machine_.incoming)) {
    edge_between_[machine_.edges[edge].source] = edge;
    machine_.edges[edge].phi_moves = {end, end + count};
    end += count;
  }
  machine_.phi_moves.resize(end);
  uint32_t ordinal = 0;
  for (PhiInst& phi : order_[index]->phis()) {
    const Register to = in_register(&phi);
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      const uint32_t source = index_of(phi.incoming_block(i));
      if (source == no_block) continue;
      machine_.phi_moves[machine_.edges[edge_between_[source]].phi_moves.begin + ordinal] = {
          to, in_register(phi.incoming_value(i))};
    }
    ++ordinal;
  }
}

void Selector::select_block(uint32_t index) {
  block_ = &machine_.blocks[index];
  block_->instructions.begin = machine_.instructions.size();
  for (Instruction& instruction : order_[index]->get_instructions().reversed()) {
    // The parts of a struct and x87 values are not asked for in registers.
    const bool is_wanted = is_needed(instruction) || &instruction == tail_call_ || instruction.is_void() ||
                           instruction.get_type()->is_struct_type() || is_x87(instruction.get_type());
    if (!is_wanted && (instruction.opcode() < Op::load || !instruction.has_side_effects())) continue;
    current_ = &instruction;
    const size_t start = machine_.instructions.size();
    select(instruction);
    end_segment(start, instruction.debug_position());
  }
  if (index == 0) {
    const size_t start = machine_.instructions.size();
    receive_arguments();
    end_segment(start, 0);
  }
  block_->instructions.end = machine_.instructions.size();
}

/// The array holds the function backward, but each rule emits forward.
void Selector::end_segment(size_t start, uint32_t debug_position) {
  std::reverse(machine_.instructions.begin() + static_cast<ptrdiff_t>(start), machine_.instructions.end());
  if (debug_position && (machine_.instructions.size() > start || current_->is_br()))
    emit(Opcode::line, 0).with(debug_position);
}

void Selector::select(Instruction& instruction) {
  switch (instruction.opcode()) {
    case Op::phi: return is_x87(instruction.get_type()) ? settle_x87(instruction) : void();
    case Op::ret: return select_return(*instruction.as<ReturnInst>());
    case Op::br: return select_branch(*instruction.as<BranchInst>());
    case Op::switch_: return select_jump_table(*instruction.as<SwitchInst>());
    case Op::indirectbr:
      block_->exit = MachineBlock::by_label;
      emit({Opcode::jump_indirect, 8}, source(instruction.get_operand(0), 8));
      return;
    case Op::unreachable: {
      // A call that does not return needs nothing after it, except at the end, for its return address.
      const Instruction* previous = instruction.previous();
      if (!previous || !previous->is_call() || !(previous->as<CallInst>()->attributes() & Attributes::no_return))
        emit(Opcode::ud2, 0);
      return;
    }
    case Op::add: return select_add_specially(instruction) ? void() : select_arithmetic(instruction, Opcode::add);
    case Op::sub: return select_arithmetic(instruction, Opcode::sub);
    case Op::and_: return select_and_specially(instruction) ? void() : select_arithmetic(instruction, Opcode::bit_and);
    case Op::or_:
      if (instruction.has(Instruction::disjoint) && select_add_specially(instruction)) return;
      return select_arithmetic(instruction, Opcode::bit_or);
    case Op::xor_: return select_arithmetic(instruction, Opcode::bit_xor);
    case Op::mul: return select_multiply(instruction);
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem: return share_division(instruction) ? void() : select_division(instruction);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return select_shift(instruction);
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fdiv:
    case Op::fneg: return select_float_arithmetic(instruction);
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::ptrtoint:
    case Op::inttoptr: return select_cast(instruction);
    case Op::fptrunc:
    case Op::fpext:
    case Op::fptosi:
    case Op::fptoui:
    case Op::sitofp:
    case Op::uitofp:
    case Op::bitcast: return select_float_cast(instruction);
    case Op::icmp:
    case Op::fcmp: return materialise_compare(result(instruction), instruction);
    case Op::select: return select_select(instruction);
    case Op::freeze: return is_needed(instruction) ? select_cast(instruction) : void();
    case Op::extractvalue:  // Its aggregate defines it.
      return;
    case Op::getelementptr: return select_address(instruction);
    case Op::alloca: return select_alloca(*instruction.as<AllocaInst>());
    case Op::load: return select_load(instruction);
    case Op::store: return select_store(*instruction.as<StoreInst>());
    case Op::atomicrmw:
    case Op::cmpxchg:
    case Op::fence: return select_atomic(instruction);
    case Op::call: return select_call(*instruction.as<CallInst>());
    case Op::target: return select_target(*instruction.as<TargetInst>());
    default:
      internal_error(formatted("'{}' reached the selector", spelling(instruction.opcode())), instruction.location());
  }
}

void Selector::select_branch(BranchInst& branch) {
  block_->exit = block_->edges.size() == 1 ? MachineBlock::jumps : MachineBlock::branches;
  if (block_->exit == MachineBlock::branches) block_->condition = set_flags(branch.get_condition(), true);
}

void Selector::select_jump_table(SwitchInst& table) {
  block_->exit = MachineBlock::by_table;
  for (uint32_t edge = block_->edges.begin; edge < block_->edges.end; ++edge)
    edge_between_[machine_.edges[edge].target] = edge;
  std::vector<uint32_t>& edges = machine_.tables.emplace_back().edges;
  edges.assign(table.case_value(table.case_count() - 1)->bits() + 1, edge_between_[index_of(table.default_target())]);
  for (unsigned i = 0; i < table.case_count(); ++i)
    edges[table.case_value(i)->bits()] = edge_between_[index_of(table.case_target(i))];
  Address entry = Address::at(address_register(Address::of(Anchor::table, machine_.tables.size() - 1)));
  add_register(entry, in_register(table.get_condition()), 8);
  emit({Opcode::jump_indirect, 8}, entry);
}

/// A cycle through a block has an edge from it, or after it, to it or before it.
bool Selector::may_be_in_cycle(const BasicBlock* block) {
  if (in_cycle_.empty()) {
    in_cycle_.resize(order_.size());
    uint32_t spanned_until = 0;
    for (uint32_t index = 0; index < order_.size(); ++index) {
      for (const uint32_t edge : machine_.blocks[index].incoming.in(machine_.incoming)) {
        spanned_until = std::max(spanned_until, machine_.edges[edge].source + 1);
      }
      in_cycle_[index] = index < spanned_until;
    }
  }
  return in_cycle_[index_of(block)];
}

}  // namespace lightir::x86
