#pragma once

namespace lightc {

/// Tunes malloc for a short run that may take much memory.
void prepare_heap();

}  // namespace lightc
