#pragma once

#include <vector>

#include "ir/passes/interprocedural/program.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

/// Decides which calls to inline, for one bottom-up walk of a refreshed Program. A function's turn is `inline_into`,
/// then any passes, then `finish`, and comes after the turns of its `prerequisites`.
class Inliner {
 public:
  explicit Inliner(Program& program);

  /// As positions in Program::bottom_up, for each function in it.
  std::vector<std::vector<uint32_t>> prerequisites() const;
  Change inline_into(Function& caller, PassContext& context);
  /// Whether its only caller is going to take it in, so that optimising it apart would be wasted.
  bool will_be_absorbed(Function& function);
  void finish(Function& function);

  /// What callers need to know of a function whose turn is over.
  struct Summary {
    const CallInst* only_call = nullptr;
    std::vector<BasicBlock*> order;     // Its reverse postorder. Empty if it cannot be inlined.
    std::vector<const Function*> done;  // Functions whose turn is known to be over by then.
    unsigned size = 0;
    unsigned nesting = 0;  // Of the inlined calls in it.
    uint64_t frame_size = 0;
    bool is_recursive = false;
  };

 private:
  friend class CallerTurn;
  Program& program_;
  std::vector<Summary> summaries_;
};

}  // namespace lightir
