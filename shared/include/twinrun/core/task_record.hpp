#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/detail/object.hpp>
#include <twinrun/detail/task_front.hpp>
#include <twinrun/scope.hpp>
#include <twinrun/backend/backend.hpp>
#include <twinrun/core/cancel_tree.hpp>
#include <twinrun/backend/faults.hpp>

namespace twinrun::detail {

class Call;
class Run;
struct HandlerFrame;
struct Stack;

struct Failure {
  explicit Failure(std::exception_ptr thrown) : error(std::move(thrown)) {}

  std::exception_ptr error;
  std::vector<TaskPanic> others;  ///< What the scope that threw `error` kept besides.
  sync::Atomic<bool> reported = false;
};

/// What few tasks need, kept apart so that a million plain ones stay small. Only the task itself touches it.
struct TaskExtras {
  std::vector<std::pair<std::uint64_t, std::shared_ptr<void>>> locals;
  std::vector<const Object*> read_locks;
  std::exception_ptr scope_failure;  ///< What its latest failing scope threw, and
  std::vector<TaskPanic> other_failures;
  const char* deferred_panic = nullptr;
};

/// A task, as every runtime knows it. It lives until the task has ended and its last handle and Waker are gone.
struct TaskRecord : TaskFront {
  TaskRecord() { context = &root; }

  // Fixed before the task starts.
  Run* run = nullptr;
  Backend* backend = nullptr;
  std::uint32_t id = 0;  ///< Its index in P2's table, or the controller's.
  bool traced = false;

  // Written by the task itself.
  Priority priority = Priority::normal;
  std::uint16_t domain = 0;
  int turn_budget = full_budget;  ///< What this turn has been given in all.
  const HandlerFrame* handlers = nullptr;
  const Call* blocked = nullptr;  ///< What it waits for. Others read this only while nothing can move.
  void* carrier = nullptr;        ///< The runtime's own: a thread or a strand.
  std::uint32_t open_timeouts = 0;

  /// Decides each wait. See waiting.hpp.
  sync::Atomic<std::uintptr_t> wait = 0;

  CancelNode root;
  ScopeState* scope = nullptr;  ///< Null for the first task.
  Job* job = nullptr;
  sync::Atomic<std::uint32_t> handles = 2;     ///< Keep `job` alive: the spawner's, and the task's own.
  sync::Atomic<std::uint32_t> references = 2;  ///< Keep the record alive: all handles together, and the runtime's.
  sync::Atomic<std::uint32_t> pins = 0;        ///< See `Pin`.

  sync::Lock lock;  ///< Guards the rest of this group.
  sync::Atomic<bool> ended = false;
  bool suspended = false;
  std::uint32_t wakers = 0;
  WaitQueue joiners;
  std::shared_ptr<Failure> failure;

  // Signals from other threads, on their way to the controller.
  sync::Atomic<std::uint8_t> triggered = 0;
  TaskRecord* next_triggered = nullptr;

  // Seldom used.
  std::uint8_t turns_after_verdict = 0;
  sync::Atomic<bool> unwinding = false;  ///< It was suspended after the verdict, and must not be again.
  int rounding_mode = 0;                 ///< The spawner's, as a new thread would have it.
  std::uint32_t ordinal = 0;             ///< Among its spawner's children, if that owns its scope; otherwise 0.
  std::uint32_t children = 0;
  std::uint64_t draws = 0;
  std::size_t block_size = 0;  ///< Of its allocation, with the job.
  std::size_t stack_size = 0;
  std::uintptr_t stack_limit = 0;
  const std::byte* stack_guard = nullptr;
  Object identity;
  Location spawned{"", 0};
  std::string name;
  std::unique_ptr<TaskExtras> extras;

  TaskExtras& extra() {
    if (!extras) extras = std::make_unique<TaskExtras>();
    return *extras;
  }
  void begin_turn(int units) { budget = turn_budget = units; }
};

/// Keeps a task from ending, and with it the run, while another thread signals it. Safe in a signal handler.
class Pin {
 public:
  explicit Pin(TaskRecord& task) noexcept : task_(task), holds_((task.pins.fetch_add(one) & retired) == 0) {}
  ~Pin() { task_.pins.fetch_sub(one); }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  /// False if the task has ended already.
  explicit operator bool() const { return holds_; }

  /// For the task's end: no later Pin holds, and the present ones are waited for.
  static void retire(TaskRecord& task) noexcept {
    if (task.pins.fetch_add(retired) == 0) return;
    for (sync::Backoff backoff; task.pins.load() != retired;) backoff.pause();
  }

 private:
  static constexpr std::uint32_t retired = 1;
  static constexpr std::uint32_t one = 2;

  TaskRecord& task_;
  bool holds_;
};

[[noreturn]] void throw_outside_task();

/// The task that calls this. Throws Panic on a thread that is no task.
inline TaskRecord& this_record() {
  TaskRecord* task = sync::current_task();
  if (!task) [[unlikely]]
    throw_outside_task();
  return *task;
}

/// Allocates a task that has not started, with the run's stack size.
TaskRecord& make_task(Run& run, const JobLayout& layout);
/// Destroys a task that never started.
void unmake_task(TaskRecord& task) noexcept;
/// Runs the current task, on `stack`, through its last step. `announce_end` must follow.
void run_task(TaskRecord& task, const Stack& stack) noexcept;
/// Lets the joiners and the scope of the current task go on.
void announce_end(TaskRecord& task) noexcept;
/// Ends the current task with `error` and without running it, because no stack could be had.
void abandon_task(TaskRecord& task, std::exception_ptr error) noexcept;
/// Drops one of `references`.
void release(TaskRecord& task) noexcept;

/// What reports call a task or an object: `worker`, `task (pool.cpp:30)`, `mutex (pool.cpp:12)`.
std::string label_of(const TaskRecord& task);
std::string label_of(const char* kind, Location where);

TaskPanic describe_failure(std::exception_ptr error);
/// Sets what `other_failures` gives on this thread outside a task.
void keep_other_failures(std::vector<TaskPanic> failures);

/// A number below `bound` for a decision in free mode.
std::size_t draw(TaskRecord& task, std::size_t bound);

}  // namespace twinrun::detail
