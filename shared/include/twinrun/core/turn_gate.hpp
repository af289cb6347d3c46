#pragma once

#include <atomic>

namespace twinrun::detail {

/// Lets a dump keep the turn of a seeded run where it is. Whoever has the turn passes here before giving it away.
///
/// One side writes `closed_` and then reads `resting_`, and the other does the reverse, so one of them sees the other.
class TurnGate {
 public:
  // For the task that has the turn.
  void pass() {
    if (closed_.load()) [[unlikely]]
      rest([] {});
  }
  /// `sleep` must not touch the run.
  template <class F>
  [[gnu::cold, gnu::noinline]] void rest(F sleep) {
    resting_.store(true);
    sleep();
    for (resting_.store(false); closed_.load(); resting_.store(false)) {
      resting_.store(true);
      closed_.wait(true);
    }
  }

  // For the dump.
  void lock() { closed_.store(true); }
  void unlock() {
    closed_.store(false);
    closed_.notify_all();
  }
  /// Once this is true of a locked gate, nothing in the run moves until it is unlocked.
  bool is_resting() const { return resting_.load(); }

 private:
  std::atomic<bool> closed_ = false;
  std::atomic<bool> resting_ = false;
};

}  // namespace twinrun::detail
