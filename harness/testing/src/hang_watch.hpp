// Notices a run that takes no more steps, because a task blocks or spins outside twinrun's operations.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <twinrun/core/settings.hpp>
#include <twinrun/trace/event.hpp>

#include "platform/ticker.hpp"

namespace twinrun::detail {

struct Hang {
  std::string message;  ///< Which task is stuck, and its stack.
  trace::Place place;
};

/// How long a run may go without a step: TWINRUN_HANG_AFTER, or 30 seconds. Throws std::invalid_argument.
std::chrono::duration<double> hang_patience();

class HangWatch final : private Ticker::Listener {
 public:
  /// `settings` are those of the runs to watch. `give_up` is called on a new thread, while the stuck one is held still.
  /// Nothing can be unwound safely then, so it must end the process.
  HangWatch(const Settings& settings, std::function<void(Hang)> give_up);

  void begin_run() {
    is_running_ = true;
    advance();
    keep_quiet();
  }
  /// Only the task that has the turn calls this.
  void step() {
    if (advance() % steps_between_looks == 0) keep_quiet();
  }
  void end_run() { is_running_ = false; }

 private:
  static constexpr std::uint64_t steps_between_looks = 1024;
  static constexpr unsigned ticks_of_patience = 20;

  // Relaxed, since it orders nothing: only its change is read.
  std::uint64_t advance() {
    const std::uint64_t progress = progress_.load(std::memory_order_relaxed) + 1;
    progress_.store(progress, std::memory_order_relaxed);
    return progress;
  }
  /// A tick could interrupt a system call of the body's, so there is none while all goes well.
  void keep_quiet();
  void tick() noexcept override;
  [[noreturn]] void raise_alarm() noexcept;

  const Settings& settings_;
  std::function<void(Hang)> give_up_;
  const std::chrono::duration<double> patience_ = hang_patience();
  std::chrono::steady_clock::time_point postponed_ = std::chrono::steady_clock::now();
  std::atomic<bool> is_running_ = false;
  std::atomic<std::uint64_t> progress_ = 0;
  std::uint64_t progress_at_tick_ = 0;
  unsigned idle_ticks_ = 0;
  Ticker ticker_;
};

}  // namespace twinrun::detail
