#pragma once

#include <cstdint>

#include <twinrun/platform/sync.hpp>
#include <twinrun/platform/poller.hpp>

namespace twinrun::detail {

/// What one thread sleeps on. A ring that comes before the sleep cuts that sleep short, so none is lost.
class Bell {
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
  void ring() noexcept {
    const std::uint32_t before = word_.exchange(rung);
    if (before == sleeping) sync::futex_wake(word_);
    if (before == polling) poller_.load()->interrupt();
  }

 private:
  enum : std::uint32_t { quiet, rung, sleeping, polling };
  sync::Atomic<std::uint32_t> word_ = quiet;
  sync::Atomic<Poller*> poller_ = nullptr;
};

}  // namespace twinrun::detail
