#include "pace.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <twinrun/backend/random.hpp>

namespace twinrun::runner {
namespace {

using namespace std::chrono_literals;

/// A scenario that arms timers without end would otherwise never reach its step limit.
constexpr std::uint64_t most_timers_waited_for = 1'000;
/// How late a timer may fire on a busy machine.
constexpr auto lateness = 2s;

/// Only a sleep lets other threads in when they share a CPU, and it is long enough for an idle worker to wake and
/// steal. Early steps get the most, so that a long run is hardly slowed.
void jitter(std::uint64_t seed, std::uint64_t step) {
  detail::Random random(detail::combine(seed, step));
  if (random.below(std::max<std::uint64_t>(4, step / 8)) != 0) return;
  std::this_thread::sleep_for(std::chrono::microseconds(1 + random.below(random.below(4) == 0 ? 400 : 40)));
}

}  // namespace

Pace::Timer::Timer(Pace* pace, std::chrono::nanoseconds duration) : pace_(pace) {
  if (!pace_) return;
  pace_->timers_made_.fetch_add(1, std::memory_order_relaxed);
  const Clock::time_point deadline = Clock::now() + duration;
  Clock::time_point last = pace_->last_deadline_.load(std::memory_order_relaxed);
  while (last < deadline && !pace_->last_deadline_.compare_exchange_weak(last, deadline, std::memory_order_relaxed)) {
  }
}

Pace::Timer::~Timer() {
  if (pace_) pace_->timers_ended_.fetch_add(1, std::memory_order_relaxed);
}

bool Pace::admit_step() {
  const std::uint64_t step = steps_.fetch_add(1, std::memory_order_relaxed);
  if (options_.jitter_seed) jitter(*options_.jitter_seed, step);
  return step < limit_.load(std::memory_order_relaxed) || (options_.waits_for_timers && put_off_limit(step));
}

bool Pace::put_off_limit(std::uint64_t step) {
  const std::lock_guard held(at_limit_);
  if (step < limit_.load(std::memory_order_relaxed)) return true;
  const std::uint64_t ended = timers_ended_.load(std::memory_order_relaxed);
  const std::uint64_t made = timers_made_.load(std::memory_order_relaxed);
  const bool due_later = made > ended && Clock::now() < last_deadline_.load(std::memory_order_relaxed) + lateness;
  // A timer that has only just ended counts too, since the task that it woke still has to act.
  const bool just_ended = std::exchange(timers_ended_before_, ended) != ended;
  if (made > most_timers_waited_for || !(due_later || just_ended)) return false;
  limit_.store(step + options_.step_limit, std::memory_order_relaxed);
  return true;
}

}  // namespace twinrun::runner
