#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "ir/support/array_view.hpp"

namespace lightir {

/// Bump allocation in growing chunks, with small freed pieces kept for reuse. It runs no destructors.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { release(); }

  /// Memory aligned to 8 bytes.
  void* allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    if (size > static_cast<size_t>(end_ - next_)) grow(size);
    next_ += size;
    return next_ - size;
  }

  /// Pieces that come and go are sorted into a few classes, each of one size that the caller chooses.
  static constexpr unsigned size_classes = 5;
  void* allocate_in_class(unsigned size_class, size_t size) {
    if (size_class >= size_classes || !free_[size_class]) return allocate(size);
    Link* piece = free_[size_class];
    free_[size_class] = piece->next;
    return piece;
  }
  void recycle(unsigned size_class, void* piece) {
    if (size_class >= size_classes) return;
    std::memcpy(piece, &free_[size_class], sizeof(void*));
    free_[size_class] = static_cast<Link*>(piece);
  }

  template <typename T>
  ArrayView<T> copy(ArrayView<T> items) {
    auto* result = static_cast<T*>(allocate(items.size() * sizeof(T)));
    for (size_t i = 0; i < items.size(); ++i) result[i] = items[i];
    return ArrayView<T>(result, items.size());
  }
  /// A copy that ends in a zero byte.
  const char* copy_text(std::string_view text) {
    auto* result = static_cast<char*>(allocate(text.size() + 1));
    result[text.copy(result, text.size())] = 0;
    return result;
  }

  /// Makes room for about `size` more bytes in one chunk, where the caller can foresee them.
  void reserve(size_t size);
  /// Frees everything.
  void release();

 private:
  struct Link {
    Link* next;
  };
  void grow(size_t size);

  char* next_ = nullptr;
  char* end_ = nullptr;
  Link* chunks_ = nullptr;
  size_t total_ = 0;
  std::array<Link*, size_classes> free_{};
};

}  // namespace lightir
