#pragma once

#include <array>
#include <cstddef>

#include <twinrun/core/call.hpp>
#include <twinrun/detail/channel_end.hpp>

#include "ring_buffer.hpp"

namespace twinrun::detail {

struct ChannelWaiter : Waiter {
  ChannelWaiter(TaskRecord& waiting, void* offered) : Waiter(waiting), slot(offered) {}

  bool closed = false;  ///< It was served by a close.
  void* slot;           ///< A sender's value, or a receiver's place for one.
};

/// Invariants, counting only waiters whose wait is still open: receivers wait only while the buffer is empty, senders
/// only while it is full, and nobody once the channel is closed.
class Channel : public Object {
 public:
  /// What an operation that does not wait came to.
  struct Attempt {
    Status status;               ///< `ok`, `closed` or `blocked`.
    TaskRecord* peer = nullptr;  ///< To be woken after unlocking.
  };

  Channel(const ElementType& element, std::size_t capacity, Location where)
      : Object("channel", where), type(element), made(where), capacity_(capacity), buffer_(element) {}

  /// A send or a receive, which gives `Error()` for success.
  template <Side side>
  Error transfer(void* slot, WaitPolicy policy, Location where);
  bool send(void* value, WaitPolicy policy, Location where);
  bool receive(void* receiver, WaitPolicy policy, Location where);
  void close(Location where);
  /// The last end of one side is gone. On any thread.
  void abandon(Side side) noexcept;

  // With `lock` held. A waiter that is giving up counts as ready until an attempt drops it.
  bool is_ready(Side side) const {
    return closed_ || (side == Side::sender ? !receivers_.empty() || buffer_.size() < capacity_
                                            : !senders_.empty() || buffer_.size() > 0);
  }
  Attempt attempt(Side side, void* slot);
  QueueOf<ChannelWaiter>& queue(Side side) { return side == Side::sender ? senders_ : receivers_; }

  sync::Lock lock;
  const ElementType& type;
  const Location made;
  std::array<sync::Atomic<std::size_t>, 2> ends{1, 1};  ///< By Side.
  sync::Atomic<unsigned> sides_left = 2;

 private:
  template <Side side>
  Error transfer_in_full(void* slot, WaitPolicy policy, Location where);
  template <Side side>
  Error transfer_unhindered(TaskRecord& task, void* slot, Location where);
  template <Side side>
  Error block(TaskRecord& task, void* slot, Location where);
  Status await_peer(Call& call, Side side, void* slot, std::unique_lock<sync::Lock>& held);
  Attempt attempt_send(void* value);
  Attempt attempt_receive(void* receiver);
  void shut() noexcept;

  bool closed_ = false;
  const std::size_t capacity_;
  RingBuffer buffer_;
  QueueOf<ChannelWaiter> senders_;
  QueueOf<ChannelWaiter> receivers_;
};

}  // namespace twinrun::detail
