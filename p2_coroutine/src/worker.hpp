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
  Worker(Scheduler& scheduler, std::size_t index, Domain& domain, TimerQueue& timers);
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
  ReadyQueues::Taken next_task();
  void poll_while_busy(std::uint64_t round);
  void collect_triggers();
  void give_turn(ReadyQueues::Taken taken, const Host& host);
  bool bind_strand(Coroutine& task);
  void settle(Coroutine& task, Handback handback);
  void retire(Coroutine& task);
  void tend_stacks();
  void lead_sweep();
  void follow_sweep();
  void drop_idle_strands();

  // stealing.cpp
  ReadyQueues::Taken look_for_work();
  void poll_while_idle();
  bool has_stealing_paid() const;
  Coroutine* steal();
  bool neighbours_have_moved();

  Scheduler& scheduler_;
  const std::size_t index_;  ///< Among all the workers. It picks its set of descriptors.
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
  std::uint64_t collisions_at_steal_ = 0;
  std::chrono::nanoseconds doze_{};
  Idler idler_;
  ReadyQueues queues_;
};

}  // namespace twinrun::p2
