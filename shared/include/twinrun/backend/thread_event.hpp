#pragma once

#include <cstdint>

#include <twinrun/platform/poller.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// What one thread sleeps on. A notification that comes before the sleep cuts that sleep short, so none is lost.
class ThreadEvent {
 public:
  /// With a `poller`, a ready descriptor ends the sleep too. May return for no reason.
  void sleep(sync::Instant deadline, Poller* poller = nullptr) noexcept {
    if (poller) poller_.store(poller);
    std::uint32_t expected = quiet;
    if (word_.compare_exchange_strong(expected, poller ? polling : sleeping)) {
      poller ? poller->await(deadline) : sync::futex_wait(word_, sleeping, deadline);
    }
    word_.exchange(quiet);
  }

  /// Safe in a signal handler.
  void notify() noexcept {
    const std::uint32_t before = word_.exchange(notified);
    if (before == sleeping) sync::futex_wake(word_);
    if (before == polling) poller_.load()->interrupt();
  }

 private:
  enum : std::uint32_t { quiet, notified, sleeping, polling };
  sync::Atomic<std::uint32_t> word_ = quiet;
  sync::Atomic<Poller*> poller_ = nullptr;
};

}  // namespace twinrun::detail
