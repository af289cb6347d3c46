#include <condition_variable>
#include <mutex>
#include <utility>

#include <twinrun/core/outside_signals.hpp>
#include <twinrun/core/waiting.hpp>

namespace twinrun::detail {
namespace {

struct FreeRuns {
  std::mutex mutex;
  std::condition_variable changed;
  List<OutsideSignals> all;
};

/// Never destroyed, since a run may still be going on another thread at exit.
FreeRuns& free_runs() {
  static FreeRuns& runs = *new FreeRuns;
  return runs;
}

template <class F>
void change_free_runs(F change) {
  // Internals mode has one run at a time, and may drop it where it stands.
  if constexpr (sync::simulated) return;
  const std::lock_guard held(free_runs().mutex);
  change(free_runs().all);
  free_runs().changed.notify_all();
}

}  // namespace

OutsideSignals::OutsideSignals() {
  change_free_runs([this](auto& all) { all.push_back(*this); });
}

OutsideSignals::~OutsideSignals() {
  change_free_runs([this](auto& all) { all.remove(*this); });
}

void OutsideSignals::send(TaskRecord& task, Signal signal) noexcept {
  std::unique_lock held(lock_);
  if (!holding_) {
    went_through_ = true;
    return task.backend->unpark(task, signal);
  }
  if (task.inbox.triggered.fetch_or(bit_of(signal)) != 0) return;
  task.counts.references.fetch_add(1);
  task.inbox.next_triggered = held_back_.exchange(&task);
  held.unlock();
  change_free_runs([](auto&) {});
}

bool OutsideSignals::hold_back() noexcept {
  const std::lock_guard held(lock_);
  holding_ = !std::exchange(went_through_, false);
  return holding_;
}

bool OutsideSignals::another_run_moves() const {
  for (const OutsideSignals* other = free_runs().all.front(); other; other = other->next) {
    if (other != this && (!other->awaits_others_ || other->any_held_back())) return true;
  }
  return false;
}

void OutsideSignals::await_other_runs() {
  std::unique_lock held(free_runs().mutex);
  awaits_others_ = true;
  free_runs().changed.wait(held, [this] { return any_held_back() || !another_run_moves(); });
  awaits_others_ = false;
}

void OutsideSignals::let_through() noexcept {
  std::unique_lock held(lock_);
  holding_ = false;
  TaskRecord* first = held_back_.exchange(nullptr);
  held.unlock();
  drain_inboxes(first, [](TaskRecord& task, Signal signal) {
    if (const Pin pin(task); pin) task.backend->unpark(task, signal);
  });
}

}  // namespace twinrun::detail
