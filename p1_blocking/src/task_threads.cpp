#include "task_threads.hpp"

#include <link.h>

#include <memory>
#include <system_error>

#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::p1 {
namespace {

/// The C library keeps a thread's own record and all its `thread_local` variables at the top of its stack.
std::size_t thread_overhead() {
  static const std::size_t overhead = [] {
    std::size_t bytes = std::size_t{under_tsan ? 256 : 32} << 10;
    const auto add_module = [](dl_phdr_info* module, std::size_t, void* total) {
      for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_TLS) *static_cast<std::size_t*>(total) += segment.p_memsz + segment.p_align;
      }
      return 0;
    };
    dl_iterate_phdr(add_module, &bytes);
    return bytes;
  }();
  return overhead;
}

}  // namespace

TaskThreads::TaskThreads(const Settings& settings, Life life) : life_(life), stacks_(settings, thread_overhead(), 1) {}

void TaskThreads::start(TaskRecord& task) {
  for (sync::Backoff backoff;; backoff.pause()) {
    const bool last_chance = ending_.load() == 0;
    try {
      return start_thread(task);
    } catch (const std::system_error&) {
      if (last_chance) throw;
    }
    reap(last_ended_.exchange(nullptr));
  }
}

void TaskThreads::start_thread(TaskRecord& task) {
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
  sync::set_current_task(&self.task);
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
  reap(last_ended_.exchange(nullptr));
}

}  // namespace twinrun::p1
