#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "idling.hpp"
#include "ready_queues.hpp"
#include "task_table.hpp"

namespace twinrun::p2 {

class Scheduler;

/// One thread of the scheduler. It gives turns to its own ready tasks, and steals when it has none.
class alignas(64) Worker {
 public:
  Worker(Scheduler& scheduler, Domain& domain, TimerQueue& timers);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Returns when the run has finished.
  void work();
  /// Throws std::system_error if the system is running out of stacks.
  void keep_stacks_in_hand(std::size_t stack_size);

  Scheduler& scheduler() const { return scheduler_; }
  Domain& domain() const { return domain_; }
  TimerQueue& timers() const { return timers_; }
  ReadyQueues& queues() { return queues_; }
  const ReadyQueues& queues() const { return queues_; }
  Idler& idler() { return idler_; }
  TaskTable::Cache& idle_entries() { return idle_entries_; }

 private:
  // worker.cpp
  Coroutine* next_task();
  void collect_triggers();
  void give_turn(Coroutine& task, const Host& host);
  bool bind_strand(Coroutine& task);
  void settle(Coroutine& task, Handback handback);
  void retire(Coroutine& task);
  void tend_stacks();
  void lead_sweep();
  void follow_sweep();
  void drop_idle_strands();

  // stealing.cpp
  Coroutine* look_for_work();
  Coroutine* steal();
  bool neighbours_have_moved();

  Scheduler& scheduler_;
  Domain& domain_;
  TimerQueue& timers_;
  Compactor* const compactor_;
  sync::Atomic<std::uint64_t> turns_ = 0;  ///< Relaxed: to neighbours it is only a hint that this worker is busy.
  bool clock_is_due_ = false;
  TaskTable::Cache idle_entries_;
  std::vector<Strand*> idle_strands_;  ///< The warmest comes last.
  std::uint32_t sweeps_seen_ = 0;
  std::size_t next_victim_;
  std::uint64_t neighbours_turns_ = 0;
  sync::Instant last_steal_{};
  std::chrono::nanoseconds doze_{};
  Idler idler_;
  ReadyQueues queues_;
};

}  // namespace twinrun::p2
