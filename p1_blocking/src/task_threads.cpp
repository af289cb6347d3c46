#include "task_threads.hpp"

#include <memory>
#include <system_error>

#include <twinrun/platform/threads.hpp>

namespace twinrun::p1 {
TaskThreads::TaskThreads(const RuntimeSettings& settings, Life life)
    : life_(life), stacks_(settings.stacks, thread_overhead(), 1) {}

void TaskThreads::start(Schedulable& task) {
  for (sync::Backoff backoff;; backoff.pause()) {
    const bool last_chance = ending_.load() == 0;
    try {
      return start_thread(task);
    } catch (const std::system_error&) {
      if (last_chance) throw;
    }
    reap_last();
  }
}

void TaskThreads::start_thread(Schedulable& task) {
  std::unique_ptr<TaskThread> made(new TaskThread{*this, task, stacks_.take(task.stack_size)});
  task.carrier = made.get();
  living_.fetch_add(1);
  try {
    made->thread.start(run_thread, made.get(), made->stack.memory);
  } catch (...) {
    living_.fetch_sub(1);
    Stacks::give_back(made->stack);
    throw;
  }
  made.release()->started.store(true);
}

void TaskThreads::run_thread(void* erased) {
  auto& self = *static_cast<TaskThread*>(erased);
  watch_for_overflow();
  set_current_task(&self.task);
  self.all.life_(self);
  for (sync::Backoff backoff; !self.started.load();) backoff.pause();
  TaskThread* before = self.all.last_ended_.exchange(&self);
  self.all.living_.fetch_sub(1);
  self.all.reap(before);
}

void TaskThreads::reap(TaskThread* ended) noexcept {
  if (!ended) return;
  const std::unique_ptr<TaskThread> owned(ended);
  owned->thread.join();
  Stacks::give_back(owned->stack);
  ending_.fetch_sub(1);
}

void TaskThreads::join_all() noexcept {
  for (sync::Backoff backoff; living_.load() > 0;) backoff.pause();
  reap_last();
}

}  // namespace twinrun::p1
