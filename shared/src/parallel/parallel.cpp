#include <twinrun/core/call.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/parallel.hpp>

#include "fork_join.hpp"

namespace twinrun::detail {
namespace {

/// Set only between two switches of task, so it cannot go stale.
thread_local bool working_in_place = false;

// Neither is inlined, since a task may come back from a Call on another thread.
[[gnu::noinline]] bool is_working_in_place() { return working_in_place; }

/// For seeded mode and the web, where nothing may run beside the task. The work sees no task, as it would on the pool.
[[gnu::noinline]] void work_in_place(std::size_t count, FunctionRef<void(std::size_t)> work) {
  struct Restore {
    TaskRecord* task = current_task();
    bool before = std::exchange(working_in_place, true);
    ~Restore() {
      working_in_place = before;
      set_current_task(task);
    }
  } const restore;
  set_current_task(nullptr);
  for (std::size_t piece = 0; piece < count; ++piece) work(piece);
}

/// A pool ends with its run, so between runs the process has no thread that a fork could lose.
ForkJoinPool& pool_of(Run& run) {
  static constexpr char key = 0;
  return run.locals().get<ForkJoinPool>(
      &key, [&] { return std::make_shared<ForkJoinPool>(run.settings().workers, run.cpus()); });
}

void wait_for_pool(Call& call, Batch& batch) {
  TaskRecord& task = call.task;
  ForkJoinPool& pool = pool_of(*task.run);
  const auto wake_task = [&task] {
    if (decide(task, Decision::served)) wake(task);
  };
  batch.finished = wake_task;
  const Loan loan(task);
  call.open();
  pool.submit(batch);
  // The hold also keeps the task from being unwound while the pool uses its stack.
  task.backend->hold();
  call.park();
  task.backend->drop_hold();
}

}  // namespace

void for_each_piece(std::size_t count, FunctionRef<void(std::size_t)> work, Location where) {
  if (is_working_in_place()) return work_in_place(count, work);
  Batch batch(count, work);
  const bool nested = !current_task() && ForkJoinPool::run_nested(batch);
  if (!nested) {
    Call call(Op::join, nullptr, where, CallKind::blocking, 3);
    if (call.task.controller || !has_threads || count == 0) return work_in_place(count, work);
    wait_for_pool(call, batch);
  }
  if (batch.failure) std::rethrow_exception(batch.failure);
}

}  // namespace twinrun::detail
