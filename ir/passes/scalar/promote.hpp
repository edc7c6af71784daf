#pragma once

#include "ir/analysis/dominators.hpp"

namespace lightir {

/// Whether an alloca is only loaded and stored, with one type, and named by lifetime markers.
bool is_promotable(const Instruction& slot);

/// Turns such allocas into SSA values.
void promote_slots(Function& function, ArrayView<Instruction*> slots, const DominatorTree& dominators);

}  // namespace lightir
