#include "task_inspector.hpp"

#include <algorithm>
#include <mutex>

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/seeded/controller.hpp>

#include "../platform/saved_stack.hpp"

namespace twinrun::detail {
namespace {

constexpr std::size_t most_read_locks_inspected = 64;

bool has_begun(const TaskRecord& task) { return __atomic_load_n(&task.own.stack_guard, __ATOMIC_ACQUIRE) != nullptr; }

bool still_waits(const TaskRecord& task) {
  if (task.controller) return task.controller->is_held_up(task);
  return task.own.blocked->op == Op::suspend || task.wait.load() >= open_wait;
}

/// The task cannot run meanwhile, but its wait can be decided, and whoever does that may go on to destroy the object.
/// So the copy counts only if the task still waits afterwards.
void copy_wait(InspectedTask& inspected) {
  const TaskRecord& task = *inspected.seen.record;
  inspected.activity = Activity::ready;
  if (!task.own.blocked) return;
  UnsafeReads::attempt([&] {
    if (!still_waits(task)) return;
    SeenWait wait(*task.own.blocked);
    if (!still_waits(task)) return;
    inspected.seen.wait = std::move(wait);
    inspected.activity = Activity::waiting;
  });
}

}  // namespace

std::vector<InspectedTask> TaskInspector::inspect(Run& run) {
  if (run.settings().seeded.strategy) return inspect_seeded(run);
  std::vector<InspectedTask> tasks;
  run.cancel_tree().for_each_task([&](TaskRecord& task) { tasks.push_back(inspect(task)); });
  return tasks;
}

// Only the task with the turn can move. Once it rests at the gate, or has been seen outside the controller and so on
// its way there, the others stay as they are.
std::vector<InspectedTask> TaskInspector::inspect_seeded(Run& run) {
  const std::lock_guard closed(run.turn_gate());
  std::optional<InspectedTask> running;
  bool has_tasks = false;
  const bool others_stay = persist([&] {
    has_tasks = false;
    run.cancel_tree().for_each_task([&](const TaskRecord& task) {
      has_tasks = true;
      if (!running && has_begun(task) && !task.own.blocked) running = inspect_running(task);
    });
    return running || !has_tasks || run.turn_gate().is_resting();
  });

  std::vector<InspectedTask> tasks;
  if (!has_tasks) return tasks;
  run.cancel_tree().for_each_task([&](TaskRecord& task) {
    if (running && running->seen.serial == task.serial) return tasks.push_back(*running);
    tasks.push_back(others_stay ? inspect(task) : InspectedTask{SeenTask(task)});
  });
  return tasks;
}

std::optional<InspectedTask> TaskInspector::inspect_running(const TaskRecord& task) {
  InspectedTask inspected{SeenTask(task)};
  try_on_thread(inspected, true);
  return inspected.activity == Activity::running ? std::optional(std::move(inspected)) : std::nullopt;
}

InspectedTask TaskInspector::inspect(TaskRecord& task) {
  if (!has_begun(task)) return {SeenTask(task), Activity::unstarted};
  if (task.controller) bring_back(task);
  InspectedTask inspected{SeenTask(task)};
  persist([&] {
    const ThreadPauser::Answer answer = try_on_thread(inspected, false);
    return answer == ThreadPauser::Answer::no_thread ? try_switched_out(task, inspected)
                                                     : answer == ThreadPauser::Answer::looked;
  });
  return inspected;
}

ThreadPauser::Answer TaskInspector::try_on_thread(InspectedTask& inspected, bool only_if_running) {
  const TaskRecord& task = *inspected.seen.record;
  // A thread that is paused outside a wait may hold the allocator's lock, so all room is made first.
  inspected.seen.read_locks.reserve(most_read_locks_inspected);
  std::optional<std::span<const CodeAddress>> stack;
  const auto answer = pauser_.pause(task, room_, patience_, [&](std::span<const CodeAddress> captured) {
    if (task.own.blocked && only_if_running) return;
    stack = captured;
    inspected.activity = Activity::running;
    UnsafeReads::attempt([&] { inspected.seen.copy_read_locks(most_read_locks_inspected); });
    if (task.own.blocked) copy_wait(inspected);
  });
  inspected.seen.read_locks.shrink_to_fit();
  if (stack) keep_stack(inspected, *stack);
  return answer;
}

bool TaskInspector::try_switched_out(TaskRecord& task, InspectedTask& inspected) {
  const auto look = [&] {
    bring_back(task);
    UnsafeReads::attempt([&] { keep_stack(inspected, capture_saved_stack(*task.saved_context, room_)); });
    inspected.seen.copy_read_locks();
    copy_wait(inspected);
  };
  if (!task.saved_context) return false;
  if (!task.controller) return task.backend->keep_switched_out(task, look);
  look();
  return true;
}

void TaskInspector::keep_stack(InspectedTask& inspected, std::span<const CodeAddress> stack) const {
  inspected.stack.assign(stack.begin(), stack.end());
  inspected.stack_is_cut = !stack.empty() && &stack.back() == &room_.back();
}

bool TaskInspector::persist(FunctionRef<bool()> attempt) {
  const sync::Instant deadline = sync::now() + patience_;
  for (sync::Backoff backoff; !attempt(); backoff.pause()) {
    if (sync::now() < deadline) continue;
    patience_ = std::max<std::chrono::nanoseconds>(patience_ / 2, std::chrono::milliseconds(5));
    return false;
  }
  return true;
}

}  // namespace twinrun::detail
