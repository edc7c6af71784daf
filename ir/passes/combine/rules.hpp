// The peephole rules. A rule looks at one instruction and returns null where it does not apply, the instruction itself
// if it changed it in place, or else its replacement. New instructions go before the old one. Rules that only find an
// existing value are in utilities/simplify.cpp. docs/optimiser.md lists the canonical forms that rules lead to.
#pragma once

#include <vector>

#include "ir/analysis/conditions.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

class ModuleFacts;

/// The worklist, and the edits that keep it right.
class Rewriter : public Inserter {
 public:
  Rewriter(Function& function, const ModuleFacts& facts) : Inserter(function.get_entry_block()), facts(facts) {}

  /// Applies the rules to the whole function, and says whether any did something.
  bool run();
  /// Applies them to a few values, and to whatever that affects.
  void run_on(ArrayView<Value*> values);

  /// Each returns the instruction.
  Instruction* set_operand(Instruction& instruction, unsigned index, Value* value);
  /// Gives a binary instruction another meaning.
  Instruction* become(Instruction& instruction, Op opcode, Value* left, Value* right, uint16_t flags = 0);
  Instruction* become_with(Instruction& instruction, Op opcode, Value* left, uint64_t right, uint16_t flags = 0) {
    return become(instruction, opcode, left, ConstantInt::get(left->get_type(), right), flags);
  }
  /// For an instruction with no uses.
  Instruction* remove(Instruction& instruction) {
    removed_ = true;
    return &instruction;
  }
  /// For one that a rule makes or changes away from the current position.
  void revisit(Value* value);

  const ModuleFacts& facts;

 private:
  void visit(Instruction& instruction);
  void drain();
  void release(Value* operand);
  void erase(Instruction& instruction);
  void revisit_users(const Instruction& instruction);

  struct State {
    Instruction* queued = nullptr;
    bool seen = false;
  };
  State& state(const Instruction& instruction) {
    if (instruction.id() >= states_.size()) [[unlikely]]
      grow();
    return states_[instruction.id()];
  }
  void grow();

  std::vector<State> states_;
  std::vector<uint32_t> worklist_;
  Instruction* cursor_ = nullptr;
  const uint32_t first_count_ = function().value_count();
  size_t revisits_ = 0;
  bool has_seen_all_ = false;
  bool removed_ = false;
  bool changed_ = false;
};

using Rule = Value*(Instruction& instruction, Rewriter& rewriter);

// These take integers of at most 64 bits.
Rule combine_add, combine_sub, combine_mul, combine_division;
Rule combine_and, combine_or, combine_xor, combine_shift, combine_bytes;
Rule combine_trunc, combine_extension;

// These take any type.
Rule combine_integer_compare, combine_junction;
Rule combine_floating, combine_conversion;
Rule combine_select, combine_phi, combine_branch, combine_switch;
Rule combine_address, combine_load, combine_store, combine_alloca, combine_call;
/// For an operation whose other operands are constants: op(c ? a : b) => c ? op(a) : op(b), and so for a phi.
Rule fold_into_choice;

/// Replaces the first operand by a simpler value that agrees with it in the `demanded` bits.
Value* narrow_to_demanded(Instruction& instruction, uint64_t demanded, Rewriter& rewriter);
/// The cheapest test that the subject lies in the range.
Value* build_membership_test(const Membership& membership, Inserter& inserter);

inline constexpr uint16_t nsw = Instruction::no_signed_wrap, nuw = Instruction::no_unsigned_wrap;

}  // namespace lightir
