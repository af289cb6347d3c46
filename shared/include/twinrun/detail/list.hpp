#pragma once

namespace twinrun::detail {

template <class T>
struct Link {
  T* previous = nullptr;
  T* next = nullptr;
};

/// A doubly linked list of items that live elsewhere. `T` derives from `Link<T>`.
template <class T>
class List {
 public:
  bool empty() const { return first_ == nullptr; }
  T* front() const { return first_; }
  /// `item` must be in this list or in none.
  bool contains(const T& item) const { return item.previous != nullptr || first_ == &item; }

  void push_back(T& item) { insert(item, last_, nullptr); }
  void push_front(T& item) { insert(item, nullptr, first_); }

  void remove(T& item) {
    (item.previous ? item.previous->next : first_) = item.next;
    (item.next ? item.next->previous : last_) = item.previous;
    item.previous = item.next = nullptr;
  }

  T* pop_front() {
    T* item = first_;
    if (item) remove(*item);
    return item;
  }

 private:
  void insert(T& item, T* before, T* after) {
    item.previous = before;
    item.next = after;
    (before ? before->next : first_) = &item;
    (after ? after->previous : last_) = &item;
  }

  T* first_ = nullptr;
  T* last_ = nullptr;
};

struct Waiter;
using WaitQueue = List<Waiter>;

/// A queue whose waiters are all of the kind `W`, which adds to Waiter what its object needs in order to serve it.
template <class W>
struct QueueOf : WaitQueue {
  W* front() const { return static_cast<W*>(WaitQueue::front()); }
  W* pop_front() { return static_cast<W*>(WaitQueue::pop_front()); }
};

}  // namespace twinrun::detail
