#pragma once

#include <memory>
#include <mutex>

#include <twinrun/detail/sync.hpp>

namespace twinrun::detail {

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

 private:
  int epoll_ = -1;
  int interruption_ = -1;
};

/// A run that waits for no descriptor opens none.
class LazyPoller {
 public:
  Poller* get() const { return made_.load(); }

  /// Returns whether this call made it.
  bool make() {
    if (get()) return false;
    const std::lock_guard held(lock_);
    if (poller_) return false;
    poller_ = std::make_unique<Poller>();
    made_.store(poller_.get());
    return true;
  }

 private:
  sync::Lock lock_;
  std::unique_ptr<Poller> poller_;
  sync::Atomic<Poller*> made_ = nullptr;
};

}  // namespace twinrun::detail
