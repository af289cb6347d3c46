#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

class TimerQueue;

/// Something that a task wants done at a deadline.
class Timer {
 public:
  explicit Timer(sync::Instant due) : deadline(due) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// A backend calls this at most once, from any thread, and never after `Backend::disarm` has returned.
  virtual void fire() noexcept = 0;

  /// The one to which it was added.
  TimerQueue& queue() const { return *queue_; }

  const sync::Instant deadline;  ///< Always less than `Instant::max()`, which stands for "no timer".

 protected:
  ~Timer() = default;

 private:
  friend class TimerQueue;
  static constexpr std::size_t unqueued = SIZE_MAX;
  std::size_t position_ = unqueued;
  TimerQueue* queue_ = nullptr;
};

/// Armed timers, earliest first. Timers fire under its lock, so that `remove` waits for a firing.
class TimerQueue {
 public:
  /// Returns whether it is now the earliest.
  bool add(Timer& timer);
  void remove(Timer& timer) noexcept;
  void fire_due(sync::Instant now) noexcept { fire_due({this, 1}, now); }
  /// Fires those of several queues, in the order of their deadlines.
  static void fire_due(std::span<TimerQueue> queues, sync::Instant now) noexcept;

  sync::Instant earliest() const { return earliest_.load(); }
  bool empty() const { return earliest() == sync::Instant::max(); }
  /// No timer is due before this. Removing one does not change it, so other threads can keep it in their caches.
  sync::Instant quiet_until() const { return quiet_until_.load(); }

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
  alignas(64) sync::Atomic<sync::Instant> quiet_until_ = sync::Instant::max();
};

}  // namespace twinrun::detail
