#pragma once

#include <cstdint>
#include <system_error>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

class Watch;

/// Tells a run which of its descriptors are ready, through epoll.
class Poller {
 public:
  Poller();
  ~Poller();
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;

  /// Sleeps until there is something to `dispatch`, `interrupt` is called, or `deadline`. One thread at a time.
  void await(sync::Instant deadline) noexcept;
  /// Safe in a signal handler.
  void interrupt() const noexcept;
  /// Wakes the tasks whose descriptors are ready, without waiting. Any number of threads at a time.
  void dispatch() noexcept;

  /// From now until the descriptor's file is closed, its edges go to `watch`. If it is ready already, that is one. Only
  /// the first call for a watch costs a system call.
  std::error_code add(int descriptor, Watch& watch) const noexcept;
  /// For a descriptor whose file stays open under another number.
  void remove(int descriptor) const noexcept;

 private:
  std::uint64_t serial_ = 0;
  int epoll_ = -1;
  int interruption_ = -1;
};

}  // namespace twinrun::detail
