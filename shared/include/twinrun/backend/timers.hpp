#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <twinrun/platform/sync.hpp>
#include <twinrun/location.hpp>

namespace twinrun::detail {

struct CancelNode;

/// Armed while it lives. When it fires it cancels `block`, or without one ends the task's open wait as `timed_out`.
class Timer {
 public:
  Timer(TaskRecord& owner, std::chrono::nanoseconds delay, Location at, CancelNode* block = nullptr);
  ~Timer() { disarm(); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Returns whether it fired.
  bool disarm() noexcept;

  TaskRecord& task;
  const sync::Instant deadline;  ///< Always less than `Instant::max()`, which stands for "no timer".
  const Location where;
  const std::uint32_t nesting;       ///< Its `k` in a trace.
  std::uint32_t offer = UINT32_MAX;  ///< The controller's: its place among the enabled steps.

 private:
  friend class TimerQueue;
  static constexpr std::size_t unqueued = SIZE_MAX;
  void fire() noexcept;

  CancelNode* block_;
  std::size_t position_ = unqueued;
  bool armed_ = true;
  bool fired_ = false;
};

/// The armed timers of a run, earliest first. Timers fire under its lock, so that `remove` waits for a firing.
class TimerQueue {
 public:
  /// Returns whether it is now the earliest.
  bool add(Timer& timer);
  void remove(Timer& timer) noexcept;
  void fire_due(sync::Instant now) noexcept;

  sync::Instant earliest() const { return earliest_.load(); }
  bool empty() const { return earliest() == sync::Instant::max(); }

  // For the controller, which has no other thread to fear.
  Timer* front() const { return heap_.empty() ? nullptr : heap_.front().timer; }
  void fire(Timer& timer) noexcept;

 private:
  struct Entry {
    sync::Instant deadline;
    Timer* timer;
  };
  void unqueue(Timer& timer) noexcept;
  void settle(Entry entry, std::size_t position) noexcept;
  void publish_earliest() noexcept;

  sync::Lock lock_;
  std::vector<Entry> heap_;  ///< Each timer knows its position, so that any can be removed in logarithmic time.
  sync::Atomic<sync::Instant> earliest_ = sync::Instant::max();
};

}  // namespace twinrun::detail
