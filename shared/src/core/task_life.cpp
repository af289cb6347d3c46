// A task from its allocation to its end.
#include <atomic>
#include <cfenv>
#include <memory>
#include <mutex>

#include <twinrun/core/call.hpp>
#include <twinrun/core/cleanup.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/platform/frames.hpp>
#include <twinrun/platform/rounding.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/stacks.hpp>
#include <twinrun/seeded/controller.hpp>

#include "panic_place.hpp"
#include "scope_state.hpp"
#include "spare_records.hpp"
#include "task_extras.hpp"

namespace twinrun::detail {
namespace {

/// Each thread draws on a block of its own, so that spawning shares no cache line.
[[gnu::noinline]] TWINRUN_UNWATCHED std::uint64_t new_serial() {
  constexpr std::uint64_t block = 1 << 16;
  static constinit std::atomic<std::uint64_t> next_block = block;
  static constinit thread_local std::uint64_t next = 0;
  if (next % block == 0) next = next_block.fetch_add(block);
  return next++;
}

/// Drops one count, and says whether it was the last. The sole holder needs no atomic write, as nobody can add one.
bool was_last(sync::Atomic<std::uint32_t>& count) noexcept { return count.load() == 1 || count.fetch_sub(1) == 1; }

/// For a handle that goes. The last one destroys the result.
void let_go_of_result(TaskRecord& task) noexcept {
  if (!task.origin.counts_handles) return;
  if (Controller* controller = current_controller()) controller->touch(task.identity);
  if (!was_last(task.counts.handles)) return;
  // The result's destructor may ask for `this_task`, whose handle must not be the last again. Only this thread can.
  task.counts.handles.store(1, std::memory_order_relaxed);
  std::destroy_at(task.origin.job);
}

void destroy_locals(TaskRecord& task) {
  // One at a time, since a destructor may use another.
  while (task.own.extras && !task.own.extras->locals.empty()) {
    const std::shared_ptr<void> latest = std::move(task.own.extras->locals.back().second);
    task.own.extras->locals.pop_back();
  }
}

void wake_joiners(TaskRecord& task) noexcept {
  WaitQueue joiners;
  {
    const std::lock_guard held(task.shared.lock);
    // Pairs with the load in `TaskHandle::wait`, which then reads the result.
    task.shared.ended.store(true, std::memory_order_release);
    serve_all(task.shared.joiners, joiners);
  }
  wake_all(joiners);
}

void end_task(TaskRecord& task, std::exception_ptr error) noexcept {
  // These run the user's destructors, which may take steps, so they come before the last one. If the frames of one are
  // dropped, this begins again, and then the job may be half destroyed.
  if (!task.own.dropped_own_handle) task.origin.job->discard_body();
  destroy_locals(task);
  if (!std::exchange(task.own.dropped_own_handle, true)) let_go_of_result(task);
  if (!error && task.own.extras && task.own.extras->deferred_panic) {
    error = std::make_exception_ptr(Panic(task.own.extras->deferred_panic));
  }

  task.own.exit = nullptr;

  Call call(task, Op::end, nullptr, task.origin.spawned, CallKind::quiet);
  call.step();
  call.record(error ? Status::panicked : Status::ok);
  if (error) {
    task.shared.failure = make_failure(task, std::move(error));
    if (task.origin.scope) task.origin.scope->fail(task.shared.failure);
  }
  Pin::retire(task);
  task.run->return_stack();
}

[[gnu::noinline]] void run_body_and_end(TaskRecord& task) noexcept {
  std::exception_ptr error;
  try {
    call_users_code(task, [&] { task.origin.job->run(); });
  } catch (...) {
    error = std::current_exception();
  }
  end_task(task, std::move(error));
}

void live_on(TaskRecord& task, const Stack& stack) noexcept {
  // Measured from here, so that the limit is the same on both runtimes.
  task.own.stack_limit = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - task.stack_size;
  task.stack_alarm = task.own.stack_limit;
  task.own.stack_guard = stack.memory.data() - stack_guard_size;
  if (rounding_mode() != task.origin.rounding_mode) std::fesetround(task.origin.rounding_mode);

  call_droppably(task.own.exit, [&] { run_body_and_end(task); }, [&] { end_task(task, nullptr); });
}

}  // namespace

TaskOwned::TaskOwned() = default;
TaskOwned::~TaskOwned() = default;

TaskExtras& TaskOwned::extra() {
  if (!extras) extras = std::make_unique<TaskExtras>();
  return *extras;
}

TaskRecord& make_task(Run& run, const JobLayout& layout) {
  run.reserve_stack();
  std::size_t room = layout.size + (layout.alignment > alignof(TaskRecord) ? layout.alignment : 0);
  const std::size_t block_size = sizeof(TaskRecord) + room;
  TaskRecord* task = nullptr;
  try {
    task = new (allocate_record(block_size)) TaskRecord;
    void* storage = task + 1;
    task->origin.job = layout.construct(std::align(layout.alignment, layout.size, storage, room));
  } catch (...) {
    if (task) free_record(task, block_size);
    run.return_stack();
    throw;
  }
  task->origin.block_size = block_size;
  task->origin.counts_handles = task->origin.job->result_has_destructor;
  task->run = &run;
  task->backend = &run.backend();
  task->controller = run.controller();
  task->traced = task->controller && run.settings().seeded.traced;
  task->has_compact_stack = run.settings().compact_stacks;
  task->serial = new_serial();
  task->root.owner = task;
  task->stack_size = run.settings().stack_size;
  task->origin.rounding_mode = rounding_mode();
  return *task;
}

void add_handle(TaskRecord& task) noexcept {
  if (task.origin.counts_handles) task.counts.handles.fetch_add(1);
  task.counts.references.fetch_add(1);
}

void unmake_task(TaskRecord& task) noexcept {
  task.run->return_stack();
  std::destroy_at(task.origin.job);
  task.counts.references.store(1);
  release(task);
}

}  // namespace twinrun::detail

namespace twinrun::backend {

using namespace detail;

void run_task(Schedulable& running, const Stack& stack) noexcept {
  TaskRecord& task = record_of(running);
  if (task.has_compact_stack && task.controller) [[unlikely]]
    return begin_frames(task, [&] { live_on(task, stack); });
  live_on(task, stack);
}

void announce_end(Schedulable& ended) noexcept {
  TaskRecord& task = record_of(ended);
  wake_joiners(task);
  task.origin.scope ? task.origin.scope->remove_child(task) : CancelTree::detach(task.root);
}

void abandon_task(Schedulable& abandoned, std::exception_ptr error) noexcept {
  TaskRecord& task = record_of(abandoned);
  // With no stack of its own it cannot be switched away from, just as in a callback.
  ++task.foreign_callbacks;
  end_task(task, std::move(error));
  announce_end(task);
}

const char* name_for_debugger(const Schedulable& named) noexcept {
  const TaskRecord& task = record_of(named);
  return task.traced && !task.origin.name.empty() ? task.origin.name.c_str() : nullptr;
}

void release(Schedulable& released) noexcept {
  TaskRecord& task = record_of(released);
  if (!was_last(task.counts.references)) return;
  const std::size_t block_size = task.origin.block_size;
  std::destroy_at(&task);
  free_record(&task, block_size);
}

}  // namespace twinrun::backend

void twinrun::TaskHandle::drop() noexcept {
  detail::let_go_of_result(*record_);
  detail::release(*record_);
}
