#include <mutex>
#include <utility>

#include <twinrun/core/live_runs.hpp>
#include <twinrun/core/outside_signals.hpp>
#include <twinrun/core/waiting.hpp>

namespace twinrun::detail {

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
  LiveRun::wake_waiting_runs();
}

bool OutsideSignals::hold_back() noexcept {
  const std::lock_guard held(lock_);
  holding_ = !std::exchange(went_through_, false);
  return holding_;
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
