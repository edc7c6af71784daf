#include "ir/support/arena.hpp"

#include <algorithm>
#include <new>

namespace lightir {

namespace {
// Chunks stay below malloc's threshold for mmap, so those of a finished function serve the next without page faults.
constexpr size_t smallest_chunk = 512;
constexpr size_t largest_chunk = size_t{32} * 1024;
}  // namespace

void Arena::grow(size_t size) {
  size = std::max(size, std::clamp(total_ / 2, smallest_chunk, largest_chunk));
  chunks_ = new (::operator new(sizeof(Link) + size)) Link{chunks_};
  next_ = reinterpret_cast<char*>(chunks_ + 1);
  end_ = next_ + size;
  total_ += size;
}

void Arena::reserve(size_t size) {
  if (next_ == end_) grow(std::min(size, largest_chunk) & ~size_t{7});
}

void Arena::release() {
  while (Link* chunk = chunks_) {
    chunks_ = chunk->next;
    ::operator delete(chunk);
  }
  next_ = end_ = nullptr;
  total_ = 0;
  free_ = {};
}

}  // namespace lightir
