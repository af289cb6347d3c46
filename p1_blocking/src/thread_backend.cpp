#include "thread_backend.hpp"

#include <algorithm>

#include <twinrun/backend/faults.hpp>
#include <twinrun/platform/cpus.hpp>

namespace twinrun::p1 {
namespace {

// A thread's word has two bits for each signal: it came early, or the task is parked for it.
std::uint32_t early_bit(Signal signal) { return signal == Signal::wake ? 1 : 2; }
std::uint32_t parked_bit(Signal signal) { return early_bit(signal) << 2; }

/// Sets `own` and returns false, unless the other side was first: then clears `other` and returns true.
bool meet(sync::Atomic<std::uint32_t>& word, std::uint32_t own, std::uint32_t other) {
  std::uint32_t seen = word.load();
  while (!word.compare_exchange_strong(seen, (seen & other) != 0 ? seen & ~other : seen | own)) {
  }
  return (seen & other) != 0;
}

std::vector<CpuSet> cpus_of_domains(unsigned domains) {
  return domains == 1 ? std::vector<CpuSet>() : CpuSet::allowed().split(domains);
}

}  // namespace

ThreadBackend::ThreadBackend(RunHandle& run)
    : run_(run), domains_(cpus_of_domains(run.runtime_settings().domains)), threads_(run.runtime_settings(), *this) {}

void ThreadBackend::run(Schedulable& first) {
  start(first);
  while (!finished_.load()) {
    if (sweeps_.claim()) {
      threads_.reap_last();
      sweep_stacks();
    }
    timers_.fire_due(sync::now());
    Poller* descriptors = poller_.get();
    if (descriptors) descriptors->dispatch();
    if (active_.load() == 0 && timers_.empty()) {
      run_.stuck();
    } else {
      supervisor_.sleep(std::min(timers_.earliest(), sweeps_.due()), descriptors);
    }
  }
  threads_.join_all();
}

void ThreadBackend::start(Schedulable& task) {
  hold();
  try {
    threads_.start(task);
  } catch (...) {
    drop_hold();
    throw;
  }
}

void ThreadBackend::operator()(TaskThread& thread) {
  Schedulable& task = thread.task;
  const bool is_first = task.is_first;
  roam(task);
  run_task(task, thread.stack);
  threads_.note_ending();
  announce_end(task);
  set_current_task(nullptr);
  release(task);
  if (sweeps_.plan()) supervisor_.notify();
  if (!is_first) return drop_hold();
  // The first task stays counted, so that its end is not taken for a deadlock.
  finished_.store(true);
  supervisor_.notify();
}

void ThreadBackend::park(Schedulable& self, Signal signal) {
  sync::Atomic<std::uint32_t>& word = TaskThread::of(self).signals;
  if (meet(word, parked_bit(signal), early_bit(signal))) return;
  drop_hold();
  for (std::uint32_t seen = word.load(); (seen & parked_bit(signal)) != 0; seen = word.load()) {
    sync::futex_wait(word, seen);
  }
}

void ThreadBackend::unpark(Schedulable& task, Signal signal) noexcept {
  sync::Atomic<std::uint32_t>& word = TaskThread::of(task).signals;
  if (planted(Fault::lost_unpark) && (word.load() & parked_bit(signal)) == 0) return;
  hold();
  meet(word, early_bit(signal), parked_bit(signal)) ? sync::futex_wake(word) : drop_hold();
}

void ThreadBackend::yield(Schedulable& self, TurnEnd why) {
  if (why == TurnEnd::yielded) sync::yield_thread();
  self.begin_turn(full_budget);
}

void ThreadBackend::roam(Schedulable& self) {
  if (!domains_.empty()) domains_[self.domain].confine_thread();
}

void ThreadBackend::arm(Timer& timer) {
  if (timers_.add(timer)) supervisor_.notify();
}

void ThreadBackend::drop_hold() noexcept {
  if (active_.fetch_sub(1) == 1) supervisor_.notify();
}

Poller& ThreadBackend::poller() {
  if (poller_.make()) supervisor_.notify();
  return *poller_.get();
}

}  // namespace twinrun::p1
