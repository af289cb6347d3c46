#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <vector>

#include <twinrun/backend/timers.hpp>

namespace twinrun::p2 {

using namespace detail;

/// A run's timers. Each worker adds to a queue of its own, so timers that never fire share nothing. Any worker fires
/// those of all the queues, since their own may be held by a long turn.
class Timers {
 public:
  explicit Timers(std::size_t workers) : queues_(workers) {}

  TimerQueue& queue_of(std::size_t worker) { return queues_[worker]; }

  void fire_due() noexcept {
    const auto may_fire = [](const TimerQueue& queue) { return queue.quiet_until() != sync::Instant::max(); };
    if (std::ranges::any_of(queues_, may_fire)) TimerQueue::fire_due(queues_, sync::now());
  }

  // These read what busy workers keep writing, so they are for one that is idle.
  sync::Instant earliest() const { return std::ranges::min(queues_ | std::views::transform(&TimerQueue::earliest)); }
  bool empty() const { return std::ranges::all_of(queues_, &TimerQueue::empty); }

 private:
  std::vector<TimerQueue> queues_;
};

}  // namespace twinrun::p2
