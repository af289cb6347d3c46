#include "scheduler.hpp"

#include <algorithm>

#include "task_side.hpp"

namespace twinrun::p2 {
namespace {

/// Each takes one of the process's descriptors. Further workers share them.
constexpr std::size_t most_descriptor_sets = 64;

unsigned worker_count(const RuntimeSettings& settings) {
  return has_threads ? std::max(settings.workers, settings.domains) : 1;
}

}  // namespace

Scheduler::Scheduler(RunHandle& run)
    : run_(run),
      settings_(run.runtime_settings()),
      stacks_(settings_.stacks, Strand::overhead),
      domains_(has_threads ? settings_.domains : 1),
      timers_(worker_count(settings_)),
      idling_(domains_, worker_count(settings_), timers_, poller_, sweeps_, compactor_) {
  if (settings_.stacks.compact) compactor_.emplace(idling_);
  for (unsigned index = 0; index < worker_count(settings_); ++index) {
    workers_.push_back(
        std::make_unique<Worker>(*this, index, domains_[index % domains_.size()], timers_.queue_of(index)));
  }
  for (const Domain& domain : domains_) {
    if (domain.workers.size() == 1) domain.workers.front()->queues().keep_to_owner();
  }
}

void Scheduler::run(Schedulable& first) {
  std::vector<sync::Thread> threads(workers_.size() - 1);
  std::size_t started = 0;
  const auto join_started = [&] { std::ranges::for_each_n(threads.begin(), started, &sync::Thread::join); };
  try {
    for (; started < threads.size(); ++started) {
      threads[started].start([](void* worker) { static_cast<Worker*>(worker)->work(); }, workers_[started + 1].get());
    }
    start_on(*workers_.front(), first);
  } catch (...) {
    idling_.finish();
    join_started();
    throw;
  }
  workers_.front()->work();
  join_started();
  TaskSide::see_all_of(this);
}

void Scheduler::stuck() {
  TaskSide::see_all_of(this);
  std::optional<Compactor::Pause> pause;
  if (compactor_) pause.emplace(*compactor_);
  run_.stuck();
}

Worker* Scheduler::own_worker() const {
  auto* worker = static_cast<Worker*>(current_worker());
  return worker && &worker->scheduler() == this ? worker : nullptr;
}

Idler* Scheduler::own_idler() const {
  Worker* worker = own_worker();
  return worker ? &worker->idler() : nullptr;
}

[[gnu::flatten]] void Scheduler::start(Schedulable& task) { start_on(*own_worker(), task); }

void Scheduler::start_on(Worker& worker, Schedulable& task) {
  if (stacks_.may_run_low(task.stack_size)) [[unlikely]]
    worker.keep_stacks_in_hand(task.stack_size);
  Coroutine& entry = tasks_.take(worker.idle_entries());
  task.id = entry.id;
  entry.task = &task;
  entry.domain = home_of(task);
  entry.level = Budget().level(task.priority);
  // A fixed stack must not lie idle with one worker while another needs it.
  entry.usual_stack = task.stack_size == settings_.stacks.stack_size && !settings_.stacks.fixed_stacks;
  discharge(entry.state.spawn(), entry, &worker);
}

[[gnu::noinline]] void Scheduler::send_to_domain(Coroutine& task) noexcept {
  Domain& domain = domains_[task.domain];
  probe(Milestone::queued, task, domain);
  domain.triggers.add(task);
  Idling::alert(domain);
}

[[gnu::flatten]] void Scheduler::unpark(Schedulable& task, Signal signal) noexcept {
  Coroutine& entry = tasks_[task.id];
  Worker* worker = own_worker();
  // Timers and descriptors wake tasks in batches, which keep their order.
  if (!worker || !current_schedulable()) return discharge(entry.state.signal(signal), entry, worker);
  // Each park gets one `wake`, so a task that is waiting stays so until this sends it.
  if (signal != Signal::wake || entry.state.state() != State::waiting || &domains_[entry.domain] != &worker->domain()) {
    return discharge(entry.state.signal(signal), entry, worker, ReadyQueues::Arrival::woken);
  }
  worker->queues().wake(entry);
  Idling::offer_work(worker->domain());
}

void Scheduler::trigger(Schedulable& task, Signal signal) noexcept {
  // A signal handler may have interrupted this thread's worker in the middle of a push.
  Coroutine& entry = tasks_[task.id];
  discharge(entry.state.signal(signal), entry, planted(Fault::push_in_signal_handler) ? own_worker() : nullptr);
}

[[gnu::flatten]] void Scheduler::park(Schedulable& self, Signal signal) {
  TaskSide::of(self).end_turn(signal == Signal::wake ? Handback::Why::waits : Handback::Why::suspends);
}

[[gnu::flatten]] void Scheduler::yield(Schedulable& self, TurnEnd why) {
  TaskSide::of(self).end_turn(why == TurnEnd::yielded ? Handback::Why::yielded : Handback::Why::budget_spent);
}

void Scheduler::roam(Schedulable& self) { TaskSide::of(self).end_turn(Handback::Why::roams); }

void Scheduler::arm(Timer& timer) {
  if (own_worker()->timers().add(timer)) idling_.alert_keeper(timer.deadline);
  probe(timer, true);
}

Poller& Scheduler::poller() {
  if (poller_.make(std::min(workers_.size(), most_descriptor_sets))) idling_.alert_keeper(sync::Instant::min());
  probe(*poller_.get());
  return *poller_.get();
}

bool Scheduler::keep_switched_out(Schedulable& task, FunctionRef<void()> look) {
  TaskState& state = tasks_[task.id].state;
  if (!state.detain()) return false;
  const std::unique_ptr<TaskState, decltype([](TaskState* detained) { detained->let_go(); })> at_exit(&state);
  look();
  return true;
}

}  // namespace twinrun::p2
