#pragma once

#include <cstddef>
#include <cstdint>

#include <twinrun/backend.hpp>
#include <twinrun/backend/handoff.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::p1 {

using namespace detail;

class TaskThreads;

/// The thread of one task, and the task's `carrier`.
struct TaskThread {
  static TaskThread& of(const Schedulable& task) { return *static_cast<TaskThread*>(task.carrier); }

  TaskThreads& all;
  Schedulable& task;
  Stack stack;
  sync::Thread thread{};
  sync::Atomic<bool> started = false;       ///< Its starter is done with it.
  sync::Atomic<std::uint32_t> signals = 0;  ///< For free mode.
  Handoff handoff{};                        ///< For seeded mode.
};

/// Starts a thread for each task and joins them all. Each thread that ends joins the one that ended before it, so at
/// most one is left over at any time.
class TaskThreads {
 public:
  using Life = FunctionRef<void(TaskThread&)>;

  /// `life` runs on each thread, with the task current.
  TaskThreads(const RuntimeSettings& settings, Life life);

  /// Throws only if the threads of ended tasks have given back all they held, and there is still no room.
  void start(Schedulable& task);
  /// `life` calls this once, before another task can go on from its task's end.
  void note_ending() noexcept { ending_.fetch_add(1); }
  /// Joins the thread that is left over, and so frees its stack.
  void reap_last() noexcept { reap(last_ended_.exchange(nullptr)); }
  /// Every task must have ended, or be about to.
  void join_all() noexcept;

 private:
  void start_thread(Schedulable& task);
  static void run_thread(void* erased);
  void reap(TaskThread* ended) noexcept;

  Life life_;
  Stacks stacks_;
  sync::Atomic<TaskThread*> last_ended_ = nullptr;
  sync::Atomic<std::size_t> living_ = 0;
  sync::Atomic<std::size_t> ending_ = 0;  ///< Threads that have outlived their tasks and are not yet joined.
};

}  // namespace twinrun::p1
