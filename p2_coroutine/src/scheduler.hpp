#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <twinrun/backend.hpp>

#include "worker.hpp"

namespace twinrun::p2 {

/// Free mode: coroutines on work-stealing workers. The thread that calls `run` is the first worker.
class Scheduler final : public Backend {
 public:
  /// The first task is the first entry of the table.
  static constexpr std::uint32_t first_id = 0;

  explicit Scheduler(RunHandle& run);

  void run(Schedulable& first) override;
  void start(Schedulable& task) override;
  void park(Schedulable& self, Signal signal) override;
  void unpark(Schedulable& task, Signal signal) noexcept override;
  void trigger(Schedulable& task, Signal signal) noexcept override;
  void yield(Schedulable& self, TurnEnd why) override;
  void roam(Schedulable& self) override;
  void arm(Timer& timer) override;
  void disarm(Timer& timer) noexcept override {
    probe(timer, false);
    timer.queue().remove(timer);
  }
  void hold() noexcept override { idling_.hold(own_idler()); }
  void drop_hold() noexcept override { idling_.drop_hold(own_idler()); }
  Poller& poller() override;
  bool keep_switched_out(Schedulable& task, FunctionRef<void()> look) override;
  void bring_back(Schedulable& task) noexcept override { compactor_->bring_back(tasks_[task.id]); }

  /// The one function that enqueues. `worker` is the caller's, or null if it has none or must not touch it.
  void discharge(Duty duty, Coroutine& task, Worker* worker,
                 ReadyQueues::Arrival arrival = ReadyQueues::Arrival::in_order) {
    if (duty == Duty::none) return;
    Domain& domain = domains_[task.domain];
    if (!worker || &worker->domain() != &domain) [[unlikely]]
      return send_to_domain(task);
    probe(Milestone::queued, task, domain);
    worker->queues().push(task, arrival);
    Idling::offer_work(domain);
  }
  void send_to_domain(Coroutine& task) noexcept;

  void fire_timers() noexcept { timers_.fire_due(); }
  /// Null until the run has descriptors.
  Poller* descriptors() const { return poller_.get(); }
  void plan_sweep() noexcept {
    if (sweeps_.plan()) [[unlikely]]
      idling_.alert_keeper(sweeps_.due());
  }
  void stuck();

  TaskTable& tasks() { return tasks_; }
  Stacks& stacks() { return stacks_; }
  SweepSchedule& sweeps() { return sweeps_; }
  /// Null without compact stacks.
  Compactor* compactor() { return compactor_ ? &*compactor_ : nullptr; }
  Idling& idling() { return idling_; }

 private:
  /// The calling thread's, if it is one of this scheduler's.
  Worker* own_worker() const;
  Idler* own_idler() const;
  void start_on(Worker& worker, Schedulable& task);

  RunHandle& run_;
  const RuntimeSettings settings_;
  Stacks stacks_;
  std::vector<Domain> domains_;
  LazyPoller poller_;
  TaskTable tasks_;
  SweepSchedule sweeps_;
  Timers timers_;
  std::optional<Compactor> compactor_;
  Idling idling_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace twinrun::p2
