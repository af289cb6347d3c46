#include "worker.hpp"

#include <bit>
#include <exception>
#include <system_error>

#include "scheduler.hpp"
#include "task_side.hpp"

namespace twinrun::p2 {
namespace {

// A busy worker must keep looking outside, or a loop of yields would hold back every timer and descriptor.
std::uint64_t turns_between_timers() { return second_build::sized(16, 2); }
std::uint64_t turns_between_polls() { return second_build::sized(64, 4); }
// A neighbour may be held by a long turn.
std::uint64_t polls_between_neighbours() { return second_build::sized(8, 2); }

// TSan needs each task to get memory that is mapped afresh.
std::size_t most_idle_strands() { return under_tsan ? 0 : second_build::sized(64, 2); }

}  // namespace

Worker::Worker(Scheduler& scheduler, std::size_t index, Domain& domain, TimerQueue& timers)
    : scheduler_(scheduler),
      index_(index),
      domain_(domain),
      timers_(timers),
      compactor_(scheduler.compactor()),
      next_victim_(domain.workers.size()),
      queues_(domain, static_cast<Holder>(index + 1)) {
  domain.workers.push_back(this);
  idle_strands_.reserve(most_idle_strands());
}

Worker::~Worker() { drop_idle_strands(); }

// Flattened, so that no return lies between two switches, where the processor would mispredict it.
[[gnu::flatten]] void Worker::work() {
  watch_for_overflow();
  set_current_worker(this);
  probe(domain_);
  const Host host;
  for (ReadyQueues::Taken taken; (taken = next_task()).task;) give_turn(taken, host);
  set_current_worker(nullptr);
}

ReadyQueues::Taken Worker::next_task() {
  const std::uint64_t turn = turns_.load(std::memory_order_relaxed) + 1;
  turns_.store(turn, std::memory_order_relaxed);
  if (turn % turns_between_timers() == 0 || std::exchange(clock_is_due_, false)) {
    let_host_run();
    if (!planted(Fault::timers_starved)) scheduler_.fire_timers();
    if (turn % turns_between_polls() == 0) poll_while_busy(turn / turns_between_polls());
    tend_stacks();
  }
  if (!domain_.triggers.empty()) [[unlikely]]
    collect_triggers();
  const ReadyQueues::Taken taken = queues_.take();
  return taken.task ? taken : look_for_work();
}

[[gnu::noinline]] void Worker::poll_while_busy(std::uint64_t round) {
  Poller* descriptors = scheduler_.descriptors();
  if (!descriptors) return;
  const std::size_t sets = descriptors->set_count();
  descriptors->dispatch(index_ % sets);
  if (sets == 1 || round % polls_between_neighbours() != 0) return;
  const std::size_t ahead = 1 + round / polls_between_neighbours() % (sets - 1);
  descriptors->dispatch((index_ + ahead) % sets);
}

[[gnu::noinline]] void Worker::collect_triggers() {
  for (Coroutine* next = domain_.triggers.take_all(); next;) {
    Coroutine& task = *next;
    next = task.next;
    probe(Milestone::collected, task, domain_);
    const Duty duty = task.state.state() == State::migrating ? task.state.arrive() : Duty::enqueue;
    scheduler_.discharge(duty, task, this);
  }
}

void Worker::give_turn(ReadyQueues::Taken taken, const Host& host) {
  Coroutine& task = *taken.task;
  probe(Milestone::turn_begins, task, domain_);
  if (!taken.is_running) task.state.begin_turn();
  if (compactor_ && task.state.is_aside()) [[unlikely]]
    compactor_->bring_back(task);
  set_current_task(task.task);
  Handback handback{Handback::Why::ended};
  if (task.ticket.strand || bind_strand(task)) [[likely]] {
    handback = std::bit_cast<Handback>(static_cast<std::uint32_t>(Strand::resume(task.ticket, task.id, host)));
  }
  set_current_task(nullptr);
  probe(Milestone::turn_ends, task, domain_);
  settle(task, handback);
}

/// A task gets its stack only now, so that one which has just been used can serve. If there is none, the task fails.
bool Worker::bind_strand(Coroutine& task) {
  Strand* strand = nullptr;
  if (task.usual_stack && !idle_strands_.empty()) {
    strand = idle_strands_.back();
    idle_strands_.pop_back();
  } else {
    try {
      strand = &Strand::on(scheduler_.stacks().take(task.task->stack_size), Strand::Ordering::unordered);
    } catch (...) {
      abandon_task(*task.task, std::current_exception());
      set_current_task(nullptr);
      release(*task.task);
      return false;
    }
  }
  task.ticket = strand->bind(task.id, TaskSide::live, task.task);
  return true;
}

void Worker::settle(Coroutine& task, Handback handback) {
  using enum Handback::Why;
  task.level = handback.level;
  task.domain = handback.domain;
  switch (handback.why) {
    case budget_spent:
      clock_is_due_ = true;  // that may have been a long turn
      [[fallthrough]];
    case yielded:
      return scheduler_.discharge(task.state.requeue(), task, this);
    case waits:
    case suspends:
      scheduler_.discharge(task.state.park(handback.why == waits ? Signal::wake : Signal::resume), task, this,
                           ReadyQueues::Arrival::woken);
      if (compactor_) compactor_->note_parked(task);
      return;
    case roams:
      task.state.depart();
      return scheduler_.send_to_domain(task);
    case ended:
      return retire(task);
  }
}

void Worker::retire(Coroutine& task) {
  task.state.finish();
  if (Strand* strand = task.ticket.strand) {
    if (!planted(Fault::strand_crosstalk)) task.ticket = {};
    const bool keep = task.usual_stack && idle_strands_.size() < most_idle_strands();
    keep ? idle_strands_.push_back(strand) : strand->dispose();
  }
  if (task.id == Scheduler::first_id) return scheduler_.idling().finish();
  scheduler_.plan_sweep();
  task.state.recycle();
  scheduler_.tasks().give_back(task, idle_entries_);
}

[[gnu::noinline]] void Worker::keep_stacks_in_hand(std::size_t stack_size) try {
  scheduler_.stacks().keep_some_in_hand(stack_size);
} catch (const std::system_error&) {
  // The pool counts these as in use.
  drop_idle_strands();
  scheduler_.stacks().keep_some_in_hand(stack_size);
}

void Worker::tend_stacks() {
  if (compactor_) compactor_->tend();
  SweepSchedule& sweeps = scheduler_.sweeps();
  if (sweeps.claim()) [[unlikely]] {
    lead_sweep();
  } else if (sweeps.claims() != sweeps_seen_) [[unlikely]] {
    follow_sweep();
  }
}

[[gnu::noinline]] void Worker::lead_sweep() {
  drop_idle_strands();
  sweep_stacks();
  scheduler_.idling().notify_all();
}

/// Only its owner may touch a worker's idle strands, so those of the others have to wait for a second sweep.
[[gnu::noinline]] void Worker::follow_sweep() {
  sweeps_seen_ = scheduler_.sweeps().claims();
  if (idle_strands_.empty()) return;
  drop_idle_strands();
  scheduler_.plan_sweep();
}

void Worker::drop_idle_strands() {
  for (Strand* strand : idle_strands_) strand->dispose();
  idle_strands_.clear();
}

}  // namespace twinrun::p2
