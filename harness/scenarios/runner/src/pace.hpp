#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace twinrun::runner {

/// Does for a free run what the controller does for a seeded one: it counts the steps, and shakes up their order.
/// Its atomics are relaxed, so that they hide no race of the runtime's, from the processor or from a sanitizer.
class Pace {
 public:
  struct Options {
    std::uint64_t step_limit = 0;
    bool waits_for_timers = false;  ///< Whether the limit is put off while a timer is still to fire.
    std::optional<std::uint64_t> jitter_seed{};
  };

  /// Lasts for as long as a timer may be armed.
  class Timer {
   public:
    Timer(Pace* pace, std::chrono::nanoseconds duration);
    ~Timer();
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    Pace* pace_;
  };

  explicit Pace(const Options& options) : options_(options), limit_(options.step_limit) {}

  /// Counts a step that is about to be taken, and may hold the thread up. False if it is past the limit.
  bool admit_step();
  std::uint64_t stamp() { return stamps_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t steps() const { return steps_.load(std::memory_order_relaxed); }

 private:
  using Clock = std::chrono::steady_clock;

  bool put_off_limit(std::uint64_t step);

  Options options_;
  std::atomic<std::uint64_t> steps_ = 0;
  std::atomic<std::uint64_t> limit_;
  std::atomic<std::uint64_t> stamps_ = 0;
  std::atomic<std::uint64_t> timers_made_ = 0;
  std::atomic<std::uint64_t> timers_ended_ = 0;
  std::atomic<Clock::time_point> last_deadline_{};
  std::mutex at_limit_;
  std::uint64_t timers_ended_before_ = 0;  ///< When the limit was last put off.
};

}  // namespace twinrun::runner
