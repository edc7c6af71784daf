#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>

namespace lightir {

/// Read-only elements that someone else owns: std::span for headers that must compile as C++17.
template <typename T>
class ArrayView {
 public:
  constexpr ArrayView() = default;
  constexpr ArrayView(const T* data, size_t size) : data_(data), size_(size) {}
  /// For arguments only: the list dies with the full expression.
  constexpr ArrayView(const std::initializer_list<T>& list) : ArrayView(list.begin(), list.size()) {}
  template <typename Container, typename = std::enable_if_t<std::is_convertible_v<
                                    decltype(std::data(std::declval<const Container&>())), const T*>>>
  constexpr ArrayView(const Container& container) : ArrayView(std::data(container), std::size(container)) {}

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr const T& front() const { return data_[0]; }
  constexpr const T& back() const { return data_[size_ - 1]; }
  constexpr const T& operator[](size_t index) const { return data_[index]; }
  constexpr ArrayView drop_front(size_t count = 1) const { return ArrayView(data_ + count, size_ - count); }
  constexpr ArrayView take_front(size_t count) const { return ArrayView(data_, count); }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

/// A pair of iterators, for range-based `for`.
template <typename Iterator>
struct Range {
  Iterator first, last;
  Iterator begin() const { return first; }
  Iterator end() const { return last; }
  bool empty() const { return first == last; }
};

}  // namespace lightir
