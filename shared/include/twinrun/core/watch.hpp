// Epoll reports edges: moments at which a descriptor may have become ready. A task counts them to know when a system
// call is worth making, and to lose none between a call that failed and the wait that follows.
//
//    task:    seen = edges;  the call gives EAGAIN;  lock;  if edges is still seen, queue and park
//    poller:  lock;  add 1 to edges;  serve the whole queue
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <twinrun/detail/list.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

enum class Direction : std::uint8_t { in, out };

/// What is known of one descriptor's readiness, and who waits for it. A watch is reused but never freed, as one thread
/// may still hold an event for a descriptor that another has closed. Such an edge only causes a needless call.
class Watch {
 public:
  struct Recycle {
    void operator()(Watch* watch) const noexcept;
  };
  using Lease = std::unique_ptr<Watch, Recycle>;
  static Lease lease();

  struct Lane {
    sync::Atomic<std::uint64_t> edges = 1;
    sync::Atomic<std::uint64_t> exhausted_at = 0;  ///< While this equals `edges`, a call would give EAGAIN.
    WaitQueue waiters;
  };
  Lane& lane(Direction direction) { return lanes_[static_cast<std::size_t>(direction)]; }

  /// Counts an edge, and moves the waiters to `served` for the caller to wake.
  void count_edge(Direction direction, WaitQueue& served) noexcept;

  sync::Lock lock;  ///< Guards the queues, and the changes of `edges`.
  /// Set before the edge of a hang-up, an error or urgent data. Then a short read no longer shows that nothing is left.
  sync::Atomic<bool> irregular = false;
  sync::Atomic<std::uint64_t> poller = 0;  ///< The serial of the latest poller that it was added to.

 private:
  std::array<Lane, 2> lanes_;
  Watch* next_free_ = nullptr;
};

}  // namespace twinrun::detail
