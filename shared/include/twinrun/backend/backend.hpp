// What a runtime implements: a Backend for free mode, and a Stepper for seeded mode.
#pragma once

#include <cstdint>

#include <twinrun/backend/schedulable.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

class Poller;
class Timer;

/// What a parked task waits for. A signal that comes before the park is remembered, and several count as one.
enum class Signal : std::uint8_t {
  wake,    ///< Its wait has been decided. Exactly one is sent for each park.
  resume,  ///< `resume` or a Waker.
};

enum class TurnEnd : std::uint8_t { yielded, budget_spent };

/// A backend makes each task current on some thread, calls `run_task`, `announce_end` and `release` on it, and calls
/// `RunHandle::stuck` when nothing can move.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Starts `first`, and returns when it has ended.
  virtual void run(Schedulable& first) = 0;
  /// Throws std::system_error if the system has no room for the task.
  virtual void start(Schedulable& task) = 0;

  virtual void park(Schedulable& self, Signal signal) = 0;
  /// From any thread. The task must not be able to end during the call, other than by this signal.
  virtual void unpark(Schedulable& task, Signal signal) noexcept = 0;
  /// The same, and safe in a signal handler.
  virtual void trigger(Schedulable& task, Signal signal) noexcept = 0;

  /// Ends the turn, and gives the task a new budget.
  virtual void yield(Schedulable& self, TurnEnd why) = 0;
  /// Moves the task to `self.domain`.
  virtual void roam(Schedulable& self) = 0;

  virtual sync::Instant now() = 0;
  virtual void arm(Timer& timer) = 0;
  /// When this returns, the timer has fired completely or never will.
  virtual void disarm(Timer& timer) noexcept = 0;

  /// While a hold lasts, something outside the run may still wake a task, so there is no deadlock. Only a task takes
  /// one; any thread may drop it.
  virtual void hold() noexcept = 0;
  virtual void drop_hold() noexcept = 0;
  /// Made at first use, which throws std::system_error if there are no descriptors left. Not for seeded mode.
  virtual Poller& poller() = 0;

  /// For a dump, from any thread. The task has a `saved_context`, and cannot end. If it is switched out, this keeps it
  /// so while it calls `look`, and returns true.
  virtual bool keep_switched_out(Schedulable& /*task*/, FunctionRef<void()> /*look*/) { return false; }
};

/// The seam in seeded mode, where the controller decides everything and a runtime only moves from task to task.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Prepares a task. At its first turn it calls `run_seeded_task`, and passes the turn to the task that that returns.
  virtual void create(Schedulable& task) = 0;
  /// Gives `first` the turn, and returns when `run_seeded_task` has named no successor.
  virtual void run(Schedulable& first) = 0;
  /// Gives `next` the turn, and returns when `self` has it again.
  virtual void pass(Schedulable& self, Schedulable& next) = 0;
};

}  // namespace twinrun::detail
