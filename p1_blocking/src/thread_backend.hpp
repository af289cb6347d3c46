#pragma once

#include <cstddef>
#include <vector>

#include <twinrun/backend.hpp>
#include <twinrun/backend/lazy_poller.hpp>
#include <twinrun/backend/thread_event.hpp>
#include <twinrun/backend/timers.hpp>
#include <twinrun/platform/cpus.hpp>
#include <twinrun/platform/stack_sweeps.hpp>

#include "task_threads.hpp"

namespace twinrun::p1 {

/// Free mode: tasks park on futexes, and the OS schedules them. The thread that called `run` supervises: it fires the
/// timers, watches the descriptors, sweeps the stacks and notices a deadlock.
class ThreadBackend final : public Backend {
 public:
  explicit ThreadBackend(RunHandle& run);

  void run(Schedulable& first) override;
  void start(Schedulable& task) override;
  void park(Schedulable& self, Signal signal) override;
  void unpark(Schedulable& task, Signal signal) noexcept override;
  void trigger(Schedulable& task, Signal signal) noexcept override { unpark(task, signal); }
  void yield(Schedulable& self, TurnEnd why) override;
  void roam(Schedulable& self) override;
  void arm(Timer& timer) override;
  void disarm(Timer& timer) noexcept override { timers_.remove(timer); }
  void hold() noexcept override { active_.fetch_add(1); }
  void drop_hold() noexcept override;
  Poller& poller() override;

  /// A task's life on its thread.
  void operator()(TaskThread& thread);

 private:
  RunHandle& run_;
  std::vector<CpuSet> domains_;  ///< Empty if there is only one.
  SweepSchedule sweeps_;
  TimerQueue timers_;
  LazyPoller poller_;
  ThreadEvent supervisor_;
  /// The tasks that are not parked, plus the holds. A waker counts the task in before it lets it go, so this is never 0
  /// while anything but a timer can still happen.
  sync::Atomic<std::size_t> active_ = 0;
  sync::Atomic<bool> finished_ = false;
  TaskThreads threads_;
};

}  // namespace twinrun::p1
