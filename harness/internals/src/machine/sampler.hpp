#pragma once

#include <cstdint>
#include <vector>

#include <twinrun/backend/random.hpp>

#include "strategy.hpp"

namespace twinrun::internals {

/// One random schedule. The seed alone decides it, and first of all its temper: how often threads are preempted, for
/// how long, and how fast time passes.
///
/// Half of all seeds walk at random. The others follow priorities, as PCT does, so that a preempted thread stays out
/// for as long as the rest can go on; with no known length to place the changes in, each step has a chance of one. Both
/// kinds are fair in the end, since a thread that spins is preempted sooner or later.
class ThreadSampler final : public ThreadStrategy {
 public:
  explicit ThreadSampler(std::uint64_t seed);

  std::size_t pick(const SwitchPoint& point) override;
  std::chrono::nanoseconds tick() const override { return tick_; }
  std::chrono::nanoseconds length_of_turn() override;
  std::uint64_t delay_of_store() override { return random_.below(longest_store_delay_); }
  bool wakes_for_no_reason() override { return random_.below(waits_between_false_wakes_) == 0; }

 private:
  bool preempts(Access next);
  std::int64_t& priority_of(ThreadId thread);

  detail::Random random_;
  bool follows_priorities_;
  std::uint64_t steps_between_preemptions_;
  std::uint64_t turns_between_long_ones_;
  std::uint64_t longest_store_delay_;
  std::uint64_t waits_between_false_wakes_;
  std::chrono::nanoseconds tick_;

  bool wrote_ = false;
  std::vector<std::int64_t> priorities_;
  std::int64_t lowest_priority_ = 0;
};

}  // namespace twinrun::internals
