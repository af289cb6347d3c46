#pragma once

#include <cstdint>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// What a thread waits on until it is given the turn, among threads of which only one runs at a time.
class Handoff {
 public:
  /// The receiver may destroy this before the call returns.
  void give() noexcept {
    word_.store(1);
    sync::futex_wake(word_);
  }
  void await() noexcept {
    while (word_.exchange(0) == 0) sync::futex_wait(word_, 0);
  }

 private:
  sync::Atomic<std::uint32_t> word_ = 0;
};

}  // namespace twinrun::detail
