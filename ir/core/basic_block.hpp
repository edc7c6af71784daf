#pragma once

#include <list>
#include <string>

#include "ir/core/instruction.hpp"

namespace lightir {

class PhiInst;

/// The edges of the control-flow graph are the operands of terminators, so they need no upkeep.
class BasicBlock : public Value, public ListNode<BasicBlock> {
 public:
  /// The course's factory: appends to `parent`, and puts `label_` before a name.
  static BasicBlock* create(Module* module, const std::string& name, Function* parent);
  /// An unnamed block before `position`, or at the end.
  static BasicBlock* create(Function& function, BasicBlock* position = nullptr);
  ~BasicBlock() override;

  Function* get_parent() const { return parent_; }
  void set_parent(Function* parent) { parent_ = parent; }
  /// Takes the block out of its function and leaves it alive.
  void erase_from_parent();
  /// Takes it out, and erases its instructions. Phis that name it are the caller's business.
  void erase();
  void destroy();
  void move_before(BasicBlock* position);

  List<Instruction, BasicBlock>& get_instructions() { return instructions_; }
  const List<Instruction, BasicBlock>& get_instructions() const { return instructions_; }
  bool empty() const { return instructions_.empty(); }
  int get_num_of_instr() const { return static_cast<int>(instructions_.size()); }
  bool is_terminated() const { return !empty() && instructions_.back().isTerminator(); }
  /// The last instruction.
  Instruction* get_terminator() const { return instructions_.last(); }
  Instruction* first_non_phi() const;

  /// Throws an Error if the block is terminated.
  void add_instruction(Instruction* instruction);
  void add_instr_begin(Instruction* instruction) { instructions_.push_front(instruction); }
  void erase_instr(Instruction* instruction) { instructions_.erase(instruction); }
  void remove_instr(Instruction* instruction) { instructions_.remove(instruction); }

  /// Reads one ahead, so that the loop's body may erase the current phi.
  class PhiIterator {
   public:
    explicit PhiIterator(Instruction* at)
        : phi_(at && at->is_phi() ? at : nullptr), next_(phi_ ? at->next() : nullptr) {}
    PhiInst& operator*() const { return *reinterpret_cast<PhiInst*>(phi_); }
    PhiIterator& operator++() { return *this = PhiIterator(next_); }
    bool operator==(const PhiIterator& other) const { return phi_ == other.phi_; }
    bool operator!=(const PhiIterator& other) const { return phi_ != other.phi_; }

   private:
    Instruction* phi_;
    Instruction* next_;
  };
  Range<PhiIterator> phis() const { return {PhiIterator(instructions_.first()), PhiIterator(nullptr)}; }

  // Predecessors and successors come once for each edge.
  struct AsPredecessor {
    static BasicBlock* of(Operand& edge) { return edge.user()->get_parent(); }
  };
  Range<UseIterator<AsPredecessor>> predecessors() const {
    return {UseIterator<AsPredecessor>(first_use_), UseIterator<AsPredecessor>()};
  }
  /// Null unless exactly one edge enters.
  BasicBlock* single_predecessor() const { return has_one_use() ? first_use_->user()->get_parent() : nullptr; }

  struct SuccessorIterator {
    const Operand* slot;
    unsigned stride;
    BasicBlock* operator*() const { return static_cast<BasicBlock*>(slot->get()); }
    void operator++() { slot += stride; }
    bool operator==(const SuccessorIterator& other) const { return slot == other.slot; }
    bool operator!=(const SuccessorIterator& other) const { return slot != other.slot; }
  };
  inline Range<SuccessorIterator> successors() const;

  // The course's view of the edges, brought up to date on request. Its edits by hand have nothing left to do.
  std::list<BasicBlock*>& get_pre_basic_blocks();
  std::list<BasicBlock*>& get_succ_basic_blocks();
  void add_pre_basic_block(BasicBlock*) {}
  void add_succ_basic_block(BasicBlock*) {}
  void remove_pre_basic_block(BasicBlock*) {}
  void remove_succ_basic_block(BasicBlock*) {}

  /// Not 0 where a `blockaddress` names this block: it may then be neither erased, merged away nor copied.
  uint32_t address_label() const { return address_label_; }
  void set_address_label(uint32_t label) { address_label_ = label; }

  static bool classof(const Value* value) { return value->kind() == Kind::block; }

 private:
  explicit BasicBlock(Module* module);

  List<Instruction, BasicBlock> instructions_{this};
  Function* parent_ = nullptr;
  uint32_t address_label_ = 0;
};

inline unsigned Instruction::successor_count() const {
  switch (opcode()) {
    case br: return get_num_operand() == 1 ? 1 : 2;
    case switch_: return get_num_operand() / 2;
    case indirectbr: return get_num_operand() - 1;
    default: return 0;
  }
}

namespace detail {
inline unsigned successor_operand(const Instruction& terminator, unsigned index) {
  if (terminator.opcode() == Op::switch_) return 2 * index + 1;
  return terminator.get_num_operand() == 1 ? 0 : index + 1;
}
}  // namespace detail

inline Range<BasicBlock::SuccessorIterator> BasicBlock::successors() const {
  const Instruction* last = get_terminator();
  const unsigned count = last ? last->successor_count() : 0;
  if (count == 0) return {};
  const Operand* first = &last->operand_slot(detail::successor_operand(*last, 0));
  const unsigned stride = last->opcode() == Op::switch_ ? 2 : 1;
  return {{first, stride}, {first + count * stride, stride}};
}

inline BasicBlock* Instruction::successor(unsigned index) const {
  return static_cast<BasicBlock*>(get_operand(detail::successor_operand(*this, index)));
}

inline void Instruction::set_successor(unsigned index, BasicBlock* block) {
  set_operand(detail::successor_operand(*this, index), block);
}

inline Function* Instruction::get_function() const { return parent_ ? parent_->get_parent() : nullptr; }

}  // namespace lightir
