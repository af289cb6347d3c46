#pragma once

#include <cstddef>
#include <vector>

namespace twinrun::oracle {

/// A queue that, unlike std::deque, costs nothing to make or copy while it is empty.
template <class T>
class Fifo {
 public:
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t size() const { return items_.size() - head_; }
  [[nodiscard]] auto begin() const { return items_.begin() + head_; }
  [[nodiscard]] auto end() const { return items_.end(); }
  [[nodiscard]] const T& front() const { return items_[head_]; }
  [[nodiscard]] const T& back() const { return items_.back(); }

  void push(const T& item) { items_.push_back(item); }
  void pop_back() { items_.pop_back(); }
  void pop_front() {
    if (++head_ * 2 < items_.size()) return;
    items_.erase(items_.begin(), items_.begin() + head_);
    head_ = 0;
  }

 private:
  std::vector<T> items_;
  std::size_t head_ = 0;
};

}  // namespace twinrun::oracle
