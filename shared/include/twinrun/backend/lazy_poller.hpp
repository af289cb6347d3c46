#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include <twinrun/platform/poller.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// A run that waits for no descriptor opens none.
class LazyPoller {
 public:
  Poller* get() const { return made_.load(); }

  /// Returns whether this call made it.
  bool make(std::size_t sets = 1) {
    if (get()) return false;
    const std::lock_guard held(lock_);
    if (poller_) return false;
    poller_ = std::make_unique<Poller>(sets);
    made_.store(poller_.get());
    return true;
  }

 private:
  sync::Lock lock_;
  std::unique_ptr<Poller> poller_;
  sync::Atomic<Poller*> made_ = nullptr;
};

}  // namespace twinrun::detail
