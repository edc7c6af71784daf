#include "tools/driver/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "ir/support/bits.hpp"

namespace lightc {

void prepare_heap() {
  constexpr int megabyte = 1 << 20;
  // The side tables of one pass serve the next, and are not unmapped and faulted in again.
  mallopt(M_MMAP_THRESHOLD, 32 * megabyte);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);

  // A huge function outgrows the TLB, so all but the start of the heap gets huge pages. Small modules never get there.
  const uint64_t first_huge = lightir::align_up(reinterpret_cast<uintptr_t>(sbrk(0)) + 24 * megabyte, 2 * megabyte);
  mallopt(M_TOP_PAD, 256 * megabyte);
  void* volatile growth = std::malloc(megabyte);
  std::free(growth);
  mallopt(M_TOP_PAD, megabyte);
  const auto end = reinterpret_cast<uintptr_t>(sbrk(0));
  if (end > first_huge) madvise(reinterpret_cast<void*>(first_huge), end - first_huge, MADV_HUGEPAGE);
}

}  // namespace lightc
