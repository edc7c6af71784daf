#pragma once

#include <vector>

#include "ir/passes/interprocedural/program.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

/// Decides which calls to inline, for one bottom-up walk of a refreshed Program. A function's turn is `inline_into`,
/// `size_matters`, and `measure_again` after any passes. It comes after the turns of its `prerequisites`.
class Inliner {
 public:
  explicit Inliner(Program& program);

  /// As positions in Program::bottom_up, for each function in it.
  std::vector<std::vector<uint32_t>> prerequisites() const;
  Change inline_into(Function& caller, PassContext& context);
  /// Whether some caller's decision may depend on how small the function becomes. If not, optimising it can wait.
  bool size_matters(Function& function);
  void measure_again(Function& function);
  /// Whether its only caller is expected to take it in.
  bool is_absorbed(const Function& function) const;

  /// What callers need to know of a function whose turn is over.
  struct Summary {
    const CallInst* only_call = nullptr;

    std::vector<const Function*> done;  // Functions whose turn is known to be over by then.
    unsigned size = 0;
    unsigned nesting = 0;  // Of the inlined calls in it.
    uint64_t frame_size = 0;
    bool is_recursive = false;
    bool has_caller = false;
    bool can_be_inlined = false;
  };

 private:
  friend class CallerTurn;
  Program& program_;
  std::vector<Summary> summaries_;
};

}  // namespace lightir
