#pragma once

#include <cstddef>
#include <iterator>

#include "ir/support/array_view.hpp"

namespace lightir {

template <typename T, typename Owner>
class List;

/// The links by which a T stands in a List.
template <typename T>
class ListNode {
 public:
  T* next() const { return next_; }
  T* previous() const { return previous_; }

 private:
  template <typename, typename>
  friend class List;
  T* next_ = nullptr;
  T* previous_ = nullptr;
};

/// An intrusive list that yields references. It sets each element's parent, and `erase` calls its `destroy`.
template <typename T, typename Owner>
class List {
 public:
  template <bool forward>
  class Iterator {
   public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    Iterator(T* node = nullptr, const List* list = nullptr) : node_(node), list_(list) {}
    T& operator*() const { return *node_; }
    T* operator->() const { return node_; }
    Iterator& operator++() { return move_to(forward ? node_->next() : node_->previous()); }
    Iterator& operator--() {
      if (!node_) return move_to(forward ? list_->last_ : list_->first_);
      return move_to(forward ? node_->previous() : node_->next());
    }
    Iterator operator++(int) { return step(&Iterator::operator++); }
    Iterator operator--(int) { return step(&Iterator::operator--); }
    friend bool operator==(const Iterator& a, const Iterator& b) { return a.node_ == b.node_; }
    friend bool operator!=(const Iterator& a, const Iterator& b) { return a.node_ != b.node_; }

   private:
    friend class List;
    Iterator& move_to(T* node) {
      node_ = node;
      return *this;
    }
    Iterator step(Iterator& (Iterator::*move)()) {
      Iterator old = *this;
      (this->*move)();
      return old;
    }
    T* node_;
    const List* list_;
  };
  using iterator = Iterator<true>;
  using reverse_iterator = Iterator<false>;

  /// Reads one element ahead, so that the loop's body may erase or move the current one.
  class AheadIterator {
   public:
    explicit AheadIterator(T* node) : node_(node), next_(node ? node->next() : nullptr) {}
    T& operator*() const { return *node_; }
    AheadIterator& operator++() { return *this = AheadIterator(next_); }
    bool operator!=(const AheadIterator& other) const { return node_ != other.node_; }

   private:
    T* node_;
    T* next_;
  };

  explicit List(Owner* owner) : owner_(owner) {}
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  iterator begin() const { return {first_, this}; }
  iterator end() const { return {nullptr, this}; }
  reverse_iterator rbegin() const { return {last_, this}; }
  reverse_iterator rend() const { return {nullptr, this}; }
  Range<reverse_iterator> reversed() const { return {rbegin(), rend()}; }
  Range<AheadIterator> erasable() const { return {AheadIterator(first_), AheadIterator(nullptr)}; }

  size_t size() const { return size_; }
  bool empty() const { return !first_; }
  T& front() const { return *first_; }
  T& back() const { return *last_; }
  /// Null where the list is empty.
  T* first() const { return first_; }
  T* last() const { return last_; }

  /// Puts `node`, which is in no list, before `position`; a null position is the end.
  iterator insert(iterator position, T* node) {
    T* after = position.node_;
    T* before = after ? links(after).previous_ : last_;
    links(node).next_ = after;
    links(node).previous_ = before;
    (before ? links(before).next_ : first_) = node;
    (after ? links(after).previous_ : last_) = node;
    node->set_parent(owner_);
    ++size_;
    return {node, this};
  }
  void push_back(T* node) { insert(end(), node); }
  void push_front(T* node) { insert(begin(), node); }

  /// Takes a node out and leaves it alive.
  T* remove(iterator position) {
    T* node = position.node_;
    T* after = links(node).next_;
    T* before = links(node).previous_;
    (before ? links(before).next_ : first_) = after;
    (after ? links(after).previous_ : last_) = before;
    links(node).next_ = links(node).previous_ = nullptr;
    --size_;
    return node;
  }
  iterator erase(iterator position) {
    T* after = position->next();
    remove(position)->destroy();
    return {after, this};
  }
  void pop_back() { erase(last_); }
  bool contains(const T* node) const { return node->previous() || node == first_; }

  /// Empties the list without visiting it, for when the memory of all its nodes goes too.
  void forget() {
    first_ = last_ = nullptr;
    size_ = 0;
  }

 private:
  static ListNode<T>& links(T* node) { return *node; }

  T* first_ = nullptr;
  T* last_ = nullptr;
  Owner* owner_;
  size_t size_ = 0;
};

}  // namespace lightir
