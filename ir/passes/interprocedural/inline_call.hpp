#pragma once

#include <utility>
#include <vector>

#include "ir/passes/utilities/clone.hpp"

namespace lightir {

/// Puts the body of a function in the place of a call. The callee is only read, so threads may share it.
class CallExpander {
 public:
  struct Copy {
    CallInst* call;
    std::vector<BasicBlock*> blocks;  // At the end of the caller, and not yet reached.
    std::vector<Instruction*> slots;  // In no block yet.
    std::vector<Instruction*> returns;
    std::vector<CallInst*> sharper_calls;  // Those with a constant where the callee had none.
  };

  /// Copies what the call's constant arguments leave reachable.
  /// A function may be copied into itself, if all copies are made before the first is spliced in.
  Copy copy_body(CallInst& call);
  static void splice(const Copy& copy);

 private:
  void copy_block(const BasicBlock& block, Copy& copy);
  Value* copy_instruction(const Instruction& instruction, BasicBlock* target, Copy& copy);
  void fill_phis();

  ValueMap map_;
  std::vector<const BasicBlock*> reached_;
  std::vector<Value*> operands_;
  std::vector<std::pair<const PhiInst*, PhiInst*>> phis_;
  std::vector<const BasicBlock*> only_exit_;  // Of each of the callee's blocks, where its branch has folded.
};

}  // namespace lightir
