#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

#include <twinrun/detail/channel_end.hpp>

namespace twinrun::detail {

/// A queue of values of one erased type. It grows on demand, so a channel's capacity costs nothing until it is used.
class RingBuffer {
 public:
  explicit RingBuffer(const ElementType& type) : type_(type) {}
  ~RingBuffer() {
    while (size_ > 0) pop();
    ::operator delete(cells_, std::align_val_t(type_.alignment));
  }
  RingBuffer(const RingBuffer&) = delete;
  RingBuffer& operator=(const RingBuffer&) = delete;

  std::size_t size() const { return size_; }
  void* front() const { return cell(0); }

  /// Throws only if it has to grow, which it never does after a `pop`.
  void push(void* value) {
    if (size_ == room_) [[unlikely]]
      grow();
    type_.move_to_cell(cell(size_++), value);
  }

  void pop() noexcept {
    if (type_.destroy) type_.destroy(front());
    ++head_;
    --size_;
  }

  void swap(RingBuffer& other) noexcept {
    std::swap(cells_, other.cells_);
    std::swap(room_, other.room_);
    std::swap(head_, other.head_);
    std::swap(size_, other.size_);
  }

 private:
  void* cell(std::size_t position) const { return cells_ + ((head_ + position) & (room_ - 1)) * type_.size; }

  [[gnu::noinline]] void grow() {
    RingBuffer larger(type_);
    larger.room_ = std::max<std::size_t>(1, 2 * room_);
    larger.cells_ =
        static_cast<std::byte*>(::operator new(larger.room_ * type_.size, std::align_val_t(type_.alignment)));
    for (; size_ > 0; pop()) type_.move_to_cell(larger.cell(larger.size_++), front());
    swap(larger);
  }

  const ElementType& type_;
  std::byte* cells_ = nullptr;
  std::size_t room_ = 0;  ///< A power of two, or 0.
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace twinrun::detail
