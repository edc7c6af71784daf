// What the library's users may leave loose, and the compiler needs exact.
#pragma once

#include <vector>

#include "ir/core/function.hpp"

namespace lightir {

/// One block for each edge into `block`, oldest first. Edges from branches and blocks that were taken out of the
/// function but not destroyed do not count.
std::vector<BasicBlock*> attached_predecessors(const BasicBlock& block);

/// Gives each phi one entry for each edge: a missing entry is undef, one entry serves a doubled edge, and entries for
/// blocks that have left the function go. Any other fault is left for the verifier.
void complete_phis(Function& function);

}  // namespace lightir
