#pragma once

#include <cstdint>

#include <twinrun/core/settings.hpp>
#include <twinrun/core/task_timer.hpp>
#include <twinrun/seeded/offers.hpp>

namespace twinrun::detail {

/// The time and the timers of a seeded run. It offers each timer as a step while that may fire.
class VirtualClock {
 public:
  VirtualClock(const Seeded& seeded, Offers& offers) : seeded_(seeded), offers_(offers) {}

  sync::Instant now() const { return now_; }
  void arm(TaskTimer& timer);
  void disarm(TaskTimer& timer) noexcept;

  /// Before each step, once the tasks' steps are on offer.
  void offer_due(std::uint64_t steps_taken) {
    if (timers_.front() && seeded_.timers != Timers::any) offer_earliest(steps_taken);
  }
  /// Lets the earliest timer fire, though tasks can still move.
  void allow_jump() { may_jump_ = timers_.front() != nullptr; }
  void tick(trace::Op op);
  /// Whether steps alone have brought the clock to a timer's deadline.
  bool has_crept_to_timer() const {
    const Timer* earliest = timers_.front();
    return earliest && seeded_.timers == Timers::patient && earliest->deadline <= now_;
  }
  void fire(TaskTimer& timer) noexcept;

 private:
  void offer_earliest(std::uint64_t steps_taken);
  void offer(TaskTimer& timer);
  void withdraw(TaskTimer& timer) noexcept;

  const Seeded& seeded_;
  Offers& offers_;
  TimerQueue timers_;
  TaskTimer* offered_ = nullptr;
  bool may_jump_ = false;
  sync::Instant now_{};
};

}  // namespace twinrun::detail
