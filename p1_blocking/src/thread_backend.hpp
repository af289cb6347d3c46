#pragma once

#include <sched.h>

#include <cstddef>
#include <vector>

#include <twinrun/backend/bell.hpp>
#include <twinrun/core/run.hpp>
#include <twinrun/backend/timers.hpp>

#include "task_threads.hpp"

namespace twinrun::p1 {

/// Free mode: tasks park on futexes, and the OS schedules them. The thread that called `run` supervises: it fires the
/// timers, watches the descriptors and notices a deadlock.
class ThreadBackend final : public Backend {
 public:
  explicit ThreadBackend(Run& run);

  void run(TaskRecord& first) override;
  void start(TaskRecord& task) override;
  void park(TaskRecord& self, Signal signal) override;
  void unpark(TaskRecord& task, Signal signal) noexcept override;
  void trigger(TaskRecord& task, Signal signal) noexcept override { unpark(task, signal); }
  void yield(TaskRecord& self, TurnEnd why) override;
  void roam(TaskRecord& self) override;
  sync::Instant now() override { return sync::now(); }
  void arm(Timer& timer) override;
  void disarm(Timer& timer) noexcept override { timers_.remove(timer); }
  void hold() noexcept override { active_.fetch_add(1); }
  void drop_hold() noexcept override;
  Poller& poller() override;

  /// A task's life on its thread.
  void operator()(TaskThread& thread);

 private:
  Run& run_;
  std::vector<cpu_set_t> domains_;  ///< Empty if there is only one.
  TimerQueue timers_;
  LazyPoller poller_;
  Bell supervisor_;
  /// The tasks that are not parked, plus the holds. A waker counts the task in before it lets it go, so this is never 0
  /// while anything but a timer can still happen.
  sync::Atomic<std::size_t> active_ = 0;
  sync::Atomic<bool> finished_ = false;
  TaskThreads threads_;
};

}  // namespace twinrun::p1
