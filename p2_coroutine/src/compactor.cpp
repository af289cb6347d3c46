#include "compactor.hpp"

#include <chrono>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include <twinrun/platform/sanitizers.hpp>

#include "idling.hpp"

namespace twinrun::p2 {
namespace {

std::chrono::microseconds time_between_looks() { return std::chrono::microseconds(second_build::sized(500'000, 10)); }

/// More than the parks between two calls of `tend`, so that it keeps up with a burst, and few enough not to hold up the
/// tasks that are ready.
constexpr int most_looks_in_a_row = 64;

TWINRUN_UNWATCHED void set_aside(Coroutine& task, StackShelf& shelf) {
  Strand& strand = *task.ticket.strand;
  task.copy = shelf.set_aside(strand.stack(), strand.in_use(), {task.id, task.ticket.version}, *task.task).release();
}

}  // namespace

[[gnu::noinline]] void Compactor::list(Coroutine& task) noexcept try {
  if (task.is_listed.exchange(true)) return;
  std::unique_lock held(lock_);
  const sync::Instant due = sync::now() + time_between_looks();
  appointments_.push_back({due, &task});
  if (appointments_.size() > 1) return;
  due_.store(due);
  held.unlock();
  idling_.alert_keeper(due);
} catch (const std::bad_alloc&) {
  task.is_listed.store(false);  // It keeps its stack.
}

Coroutine* Compactor::take_due(sync::Instant now) noexcept {
  if (due() > now) return nullptr;
  const std::lock_guard held(lock_);
  if (due() > now) return nullptr;
  Coroutine* task = appointments_.front().task;
  appointments_.pop_front();
  due_.store(appointments_.empty() ? sync::Instant::max() : appointments_.front().due);
  return task;
}

[[gnu::noinline]] void Compactor::tend() noexcept {
  if (due() == sync::Instant::max()) return;
  const sync::Instant now = sync::now();
  for (int looks = 0; looks < most_looks_in_a_row; ++looks) {
    Coroutine* task = take_due(now);
    if (!task) return;
    look_at(*task);
  }
}

void Compactor::look_at(Coroutine& task) noexcept {
  task.is_listed.store(false);
  const TaskState::Look look = task.state.look();
  if (look == TaskState::Look::parked) list(task);
  if (look != TaskState::Look::still_parked) return;
  const bool is_paused = pauses_.load() > 0;
  if (!is_paused && may_set_aside(*task.task)) set_aside(task, shelf_);
  task.state.end_move(task.copy != nullptr);
  if (is_paused) list(task);
}

[[gnu::noinline]] void Compactor::bring_back(Coroutine& task) noexcept {
  if (!task.state.begin_move_back()) return;
  const std::unique_ptr<StackCopy> copy(std::exchange(task.copy, nullptr));
  if (copy->label != StackCopy::Label{task.id, task.ticket.version}) {
    sync::invariant_broken("a stack was brought back for another task than its owner, or at another version");
  }
  shelf_.bring_back(*copy);
  task.state.end_move(false);
  // After a dump it goes on waiting.
  note_parked(task);
}

}  // namespace twinrun::p2
