#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "ir/core/type.hpp"
#include "ir/support/arena.hpp"

namespace lightir {

/// The one table that a module's threads share. It is cut into shards, each with its own lock, and every thread
/// keeps a small cache in front of it, so that the usual lookup takes no lock at all.
class Interner {
 public:
  // clang-format off
  enum class Table : uint8_t {
    integer_type, pointer_type, array_type, vector_type, struct_type, function_type, signature,
    scalar, zero, undefined, data, aggregate, address, expression, block_address,
  };
  // clang-format on

  struct Key {
    Table table;
    const void* pointer = nullptr;
    uint64_t number = 0;
    std::string_view bytes;

    bool operator==(const Key&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Key& key) {
      return Hash::combine(std::move(hash), key.table, key.pointer, key.number, key.bytes);
    }
  };

  /// Where a new entry is built. It must not intern anything itself.
  struct Storage {
    Arena arena;
    std::vector<std::unique_ptr<Type>> types;

    template <typename T, typename... Arguments>
    T* make_type(Arguments&&... arguments) {
      return static_cast<T*>(types.emplace_back(std::make_unique<T>(arguments...)).get());
    }
    template <typename T, typename... Arguments>
    T* make(Arguments... arguments) {
      return new (arena.allocate(sizeof(T))) T(arguments...);
    }
  };

  Interner();

  template <typename T>
  static std::string_view bytes_of(ArrayView<T> items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
  }

  /// `make(storage, bytes)` builds a missing entry, and may keep `bytes`, the table's own copy of the key's.
  template <typename Make>
  auto* intern(const Key& key, Make make) {
    using Result = decltype(make(std::declval<Storage&>(), key.bytes));
    const uint64_t hash = quick_hash(key);
    Cached& cached = cache_[hash >> (64 - cache_bits)];
    if (cached.owner != serial_ || !(cached.key == key)) {
      const auto build = [](void* closure, Storage& storage, std::string_view bytes) -> void* {
        return (*static_cast<Make*>(closure))(storage, bytes);
      };
      look_up(key, shards_[(hash >> 32) % shards_.size()], build, &make, cached);
    }
    return static_cast<Result>(cached.entry);
  }

  /// Runs `make(storage)` for something that is owned here but not looked up.
  template <typename Make>
  auto allocate(Make make) {
    std::lock_guard lock(shards_[0].mutex);
    return make(shards_[0].storage);
  }

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    absl::flat_hash_map<Key, void*> entries;
    Storage storage;
  };
  struct Cached {
    Key key;
    uint64_t owner;
    void* entry;
  };
  using Build = void* (*)(void* closure, Storage& storage, std::string_view bytes);
  static constexpr unsigned cache_bits = 9;

  static uint64_t quick_hash(const Key& key) {
    constexpr uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (reinterpret_cast<uintptr_t>(key.pointer) + static_cast<unsigned>(key.table)) * golden + key.number;
    if (!key.bytes.empty()) hash ^= std::hash<std::string_view>()(key.bytes.substr(0, 64));
    return hash * golden;
  }
  void look_up(const Key& key, Shard& shard, Build build, void* closure, Cached& cached) const;

  static constinit thread_local std::array<Cached, 1 << cache_bits> cache_;
  uint64_t serial_;  // Tells this table's entries in a cache from those of one that is gone.
  std::array<Shard, 8> shards_;
};

}  // namespace lightir
