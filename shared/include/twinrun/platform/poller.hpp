#pragma once

#include <poll.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>
#include <vector>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

class Watch;

/// Tells a run which of its descriptors are ready, through epoll. It divides them into sets, so that threads which each
/// see to their own share no lock in the kernel, and a socket's task stays with one of them.
class Poller {
 public:
  Poller() : Poller(1) {}
  /// Each set takes a descriptor. Throws std::system_error.
  explicit Poller(std::size_t sets);
  ~Poller();
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;

  /// Sleeps until there is something to `dispatch`, `interrupt` is called, or `deadline`. One thread at a time.
  void await(sync::Instant deadline) noexcept;
  /// Safe in a signal handler.
  void interrupt() const noexcept;
  /// Wakes the tasks whose descriptors are ready, without waiting. Any number of threads at a time.
  void dispatch() noexcept;
  /// The same for one set. Returns whether it woke a task.
  bool dispatch(std::size_t set) noexcept;
  std::size_t set_count() const { return sets_.size(); }

  /// From now until the descriptor's file is closed, its edges go to `watch`. If it is ready already, that is one.
  /// Descriptors of the same `flow` come into the same set, and those of none into each in turn.
  std::error_code add(int descriptor, Watch& watch, std::optional<std::uint64_t> flow = {}) noexcept;
  bool has(const Watch& watch) const noexcept;
  /// For a descriptor whose file stays open under another number.
  void remove(int descriptor) const noexcept;

 private:
  void close_all() noexcept;

  std::uint64_t serial_ = 0;
  int interruption_ = -1;
  std::vector<int> sets_;
  std::vector<pollfd> awaited_;  ///< The interruption and the sets, with what `await` last found.
  sync::Atomic<std::size_t> next_set_ = 0;
};

}  // namespace twinrun::detail
