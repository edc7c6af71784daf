#include "ir/core/interner.hpp"

#include <atomic>

namespace lightir {

constinit thread_local std::array<Interner::Cached, 1 << Interner::cache_bits> Interner::cache_{};

Interner::Interner() {
  static std::atomic<uint64_t> last_serial = 0;
  serial_ = ++last_serial;
}

void Interner::look_up(const Key& key, Shard& shard, Build build, void* closure, Cached& cached) const {
  std::lock_guard lock(shard.mutex);
  auto found = shard.entries.lazy_emplace(key, [&](const auto& construct) {
    Key kept = key;
    if (!key.bytes.empty()) kept.bytes = {shard.storage.arena.copy_text(key.bytes), key.bytes.size()};
    construct(kept, build(closure, shard.storage, kept.bytes));
  });
  cached = {found->first, serial_, found->second};
}

}  // namespace lightir
