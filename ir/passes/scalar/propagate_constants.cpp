// Sparse conditional constant propagation (Wegman and Zadeck, 1991). It assumes the best of loops, and so finds the
// constants that folding one instruction at a time cannot. Clean-up of the branches is left to simplify_cfg.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/patterns.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned folded_operand_limit = 64;

class ConstantPropagation {
 public:
  explicit ConstantPropagation(Function& function)
      : function_(function), values_(function.value_count()), blocks_(function.block_count()) {}

  bool run() {
    reach(function_.get_entry_block());
    while (!changed_.empty() || !reached_.empty()) {
      if (!changed_.empty()) {
        const Instruction* instruction = changed_.back();
        changed_.pop_back();
        for (Instruction* user : instruction->users()) {
          if (blocks_[user->get_parent()->id()].visited) visit(*user);
        }
      } else {
        BasicBlock* block = reached_.back();
        reached_.pop_back();
        blocks_[block->id()].visited = true;
        for (Instruction& instruction : block->get_instructions()) visit(instruction);
      }
    }
    bool replaced = false;
    for (Instruction* instruction : constants_) {
      Value* value = values_[instruction->id()];
      if (value == instruction) continue;
      instruction->replace_and_erase(value);
      replaced = true;
    }
    return replaced;
  }

 private:
  struct Block {
    bool reached = false, visited = false, leaves_every_way = false;
    BasicBlock* only_exit = nullptr;
  };

  /// Null while nothing is known to reach it; a constant; or the value itself where it varies.
  Value* lattice(Value* value) const { return value->is<Instruction>() ? values_[value->id()] : value; }

  void reach(BasicBlock* block) {
    if (!std::exchange(blocks_[block->id()].reached, true)) return reached_.push_back(block);
    if (!blocks_[block->id()].visited) return;
    for (PhiInst& phi : block->phis()) visit(phi);
  }

  void visit_terminator(const Instruction& terminator) {
    Block& state = blocks_[terminator.get_parent()->id()];
    if (state.leaves_every_way || terminator.successor_count() == 0) return;
    Value* condition = lattice(terminator.get_operand(0));
    if (!condition) return;
    if (!as_integer(condition)) {
      state.leaves_every_way = true;
      for (BasicBlock* successor : terminator.get_parent()->successors()) reach(successor);
    } else if (!state.only_exit) {
      state.only_exit = successor_taken(terminator, condition);
      reach(state.only_exit);
    }
  }

  Value* merge(PhiInst& phi) const {
    Value* result = nullptr;
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      const Block& from = blocks_[phi.incoming_block(i)->id()];
      Value* value =
          from.leaves_every_way || from.only_exit == phi.get_parent() ? lattice(phi.incoming_value(i)) : nullptr;
      if (!value) continue;
      if (!value->is<Constant>() || (result && result != value)) return &phi;
      result = value;
    }
    return result;
  }

  Value* evaluate(Instruction& instruction) const {
    if (instruction.get_num_operand() > folded_operand_limit || instruction.has_side_effects()) return &instruction;
    if (auto* phi = instruction.try_as<PhiInst>()) return merge(*phi);
    absl::InlinedVector<Value*, 4> operands;
    bool knows_more = false;
    for (Value* operand : instruction.get_operands()) {
      operands.push_back(lattice(operand));
      if (!operands.back()) return nullptr;
      knows_more |= operands.back() != operand;
    }
    Value* result = knows_more ? simplify_with_operands(instruction, operands) : nullptr;
    return result && result->is<Constant>() ? result : &instruction;
  }

  void visit(Instruction& instruction) {
    if (instruction.isTerminator()) return visit_terminator(instruction);
    Value*& known = values_[instruction.id()];
    if (known == &instruction) return;
    Value* found = evaluate(instruction);
    if (!found || found == known) return;
    changed_.push_back(&instruction);
    if (!known && found != &instruction) constants_.push_back(&instruction);
    known = known ? &instruction : found;
  }

  Function& function_;
  std::vector<Value*> values_;
  std::vector<Block> blocks_;
  std::vector<BasicBlock*> reached_;
  std::vector<const Instruction*> changed_;
  std::vector<Instruction*> constants_;
};

/// Only a loop's phi that starts as a constant and is not plainly stepped can hide one from the other passes.
bool may_hide_constant(const Loop* loop) {
  for (const PhiInst& phi : loop->header->phis()) {
    Value* first = nullptr;
    bool possible = true;
    for (unsigned i = 0; possible && i < phi.incoming_count(); ++i) {
      Value* value = phi.incoming_value(i);
      if (value->is<Constant>()) {
        possible = !first || first == value;
        first = value;
      } else {
        possible = loop->contains(phi.incoming_block(i)) && !with_constant(value, Op::add) &&
                   value->is<Instruction>() && value->as<Instruction>()->opcode() <= Op::select;
      }
    }
    if (possible && first) return true;
  }
  return false;
}

}  // namespace

Change propagate_constants(Function& function, PassContext& context) {
  return instructions_if(std::ranges::any_of(context.loops().loops(), may_hide_constant) &&
                         ConstantPropagation(function).run());
}

}  // namespace lightir
