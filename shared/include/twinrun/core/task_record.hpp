#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/backend.hpp>
#include <twinrun/backend/faults.hpp>
#include <twinrun/core/cancel_tree.hpp>
#include <twinrun/detail/object.hpp>
#include <twinrun/detail/task_front.hpp>
#include <twinrun/scope.hpp>

namespace twinrun::detail {

class Call;
struct HandlerFrame;
struct HostLife;
struct TaskExtras;
struct TaskFailure;

/// What the spawner writes before the task starts. Nothing changes it afterwards, so any thread may read it.
struct TaskOrigin {
  ScopeState* scope = nullptr;  ///< Null for the first task.
  Job* job = nullptr;
  std::size_t block_size = 0;   ///< Of the record's allocation, with the job.
  bool counts_handles = false;  ///< Its result has a destructor.
  std::uint32_t ordinal = 0;    ///< Among its spawner's children, if that owns its scope; otherwise 0.
  int rounding_mode = 0;        ///< The spawner's, as a new thread would have it.
  Location spawned{"", 0};
  std::string name;
};

/// What only the task itself writes. Others read it only while nothing in the run can move.
struct TaskOwned {
  const HandlerFrame* handlers = nullptr;
  const Call* blocked = nullptr;  ///< What it waits for.
  HostLife* life = nullptr;       ///< Null outside a simulated cluster.
  std::uint32_t open_timeouts = 0;
  std::uint32_t children = 0;
  std::uint64_t draws = 0;
  std::uintptr_t stack_limit = 0;
  const std::byte* stack_guard = nullptr;
  std::unique_ptr<TaskExtras> extras;
  void* exit = nullptr;     ///< What leads out of all its frames. See cleanup.hpp.
  std::uint32_t loans = 0;  ///< See compact_stacks.hpp.
  std::uint16_t turns_after_verdict = 0;
  bool dropped_own_handle = false;

  TaskOwned();
  ~TaskOwned();
  TaskExtras& extra();
};

/// What keeps the task's parts alive. Any thread changes these.
struct TaskCounts {
  /// Keep a result that has a destructor alive: the spawner's, and the task's own. Those of other tasks are not
  /// counted.
  sync::Atomic<std::uint32_t> handles = 2;
  sync::Atomic<std::uint32_t> references = 2;  ///< Keep the record alive: each handle but its own, and the runtime's.
  sync::Atomic<std::uint32_t> pins = 0;        ///< See `Pin`.
};

/// What the task shares with those who join or resume it. They all write it under `lock`.
struct TaskShared {
  sync::Lock lock;
  sync::Atomic<bool> ended = false;
  bool suspended = false;
  std::uint32_t wakers = 0;
  WaitQueue joiners;
  std::shared_ptr<TaskFailure> failure;  ///< Written before `ended`, and read after it, with no lock.
};

/// What threads outside the run, and the run's cleaning up, tell the task.
struct TaskInbox {
  TaskRecord* next_triggered = nullptr;      ///< In a list of tasks that have signals, which holds a reference to each.
  sync::Atomic<std::uint8_t> triggered = 0;  ///< A `bit_of` for each signal on its way.
  sync::Atomic<bool> unwinding = false;      ///< It was suspended after the verdict, and must not be again.
};

/// A task. It lives until the task has ended and its last handle and Waker are gone.
struct TaskRecord : TaskFront {
  TaskRecord() { context = &root; }

  /// Decides each wait. See waiting.hpp.
  sync::Atomic<std::uintptr_t> wait = 0;
  alignas(void*) std::array<std::byte, 40> room_for_waiter;
  TaskOwned own;
  CancelNode root;
  TaskCounts counts;
  Object identity;
  TaskShared shared;
  TaskInbox inbox;
  TaskOrigin origin;
};

inline TaskRecord& record_of(Schedulable& task) { return static_cast<TaskRecord&>(task); }
inline const TaskRecord& record_of(const Schedulable& task) { return static_cast<const TaskRecord&>(task); }

/// The task that the calling thread runs, or null.
[[gnu::always_inline]] inline TaskRecord* current_task() noexcept {
  return static_cast<TaskRecord*>(current_schedulable());
}

/// Keeps a task from ending, and with it the run, while another thread signals it. Safe in a signal handler.
class Pin {
 public:
  explicit Pin(TaskRecord& task) noexcept : task_(task), holds_((task.counts.pins.fetch_add(one) & retired) == 0) {}
  ~Pin() { task_.counts.pins.fetch_sub(one); }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  /// False if the task has ended already.
  explicit operator bool() const { return holds_; }

  /// For the task's end: no later Pin holds, and the present ones are waited for.
  static void retire(TaskRecord& task) noexcept {
    if (task.counts.pins.fetch_add(retired) == 0) return;
    for (sync::Backoff backoff; task.counts.pins.load() != retired;) backoff.pause();
  }

 private:
  static constexpr std::uint32_t retired = 1;
  static constexpr std::uint32_t one = 2;

  TaskRecord& task_;
  bool holds_;
};

inline std::uint8_t bit_of(Signal signal) { return 1U << static_cast<unsigned>(signal); }

/// Calls `deliver(task, signal)` for the signals of each task in the list that starts at `next`, and lets go of the
/// task.
template <class F>
void drain_inboxes(TaskRecord* next, F deliver) {
  while (next) {
    TaskRecord& task = *std::exchange(next, next->inbox.next_triggered);
    const std::uint8_t signals = task.inbox.triggered.exchange(0);
    for (const Signal signal : {Signal::wake, Signal::resume}) {
      if ((signals & bit_of(signal)) != 0) deliver(task, signal);
    }
    release(task);
  }
}

[[noreturn]] void throw_outside_task();

/// The task that calls this. Throws Panic on a thread that is no task.
inline TaskRecord& this_record() {
  TaskRecord* task = current_task();
  if (!task) [[unlikely]]
    throw_outside_task();
  return *task;
}

/// Allocates a task that has not started, with the run's stack size.
TaskRecord& make_task(Run& run, const JobLayout& layout);
/// For a new handle. The caller has another, or is the task.
void add_handle(TaskRecord& task) noexcept;
/// Destroys a task that never started.
void unmake_task(TaskRecord& task) noexcept;

/// What reports call a task: `worker`, or `task (pool.cpp:30)`.
std::string label_of(const TaskRecord& task);

TaskPanic describe_failure(std::exception_ptr error);
/// Sets what `other_failures` gives on this thread outside a task.
void keep_other_failures(std::vector<TaskPanic> failures);

/// The next number below `bound` from the task's own random stream.
std::size_t draw(TaskRecord& task, std::size_t bound);

}  // namespace twinrun::detail
