// A wait can end in several ways at once: a peer serves it, it is cancelled, its timer fires. One atomic word in the
// task decides among them. Whoever changes it from open to a decision, and only they, then wakes the task.
//
//   the waiter opens the word, joins a queue under the object's lock, and parks
//     a peer wins:      it takes the waiter out, hands over the value, and wakes it; the operation succeeded
//     a canceller wins: the waiter takes itself out, and peers skip it meanwhile; the operation did not happen
//
// An open word is the address of the cancel node under which the task waits, so that a canceller cannot hit a later
// wait under a shield.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include <twinrun/core/task_record.hpp>
#include <twinrun/detail/change_word.hpp>
#include <twinrun/detail/list.hpp>

namespace twinrun::detail {

enum class Decision : std::uintptr_t { served = 1, cancelled, timed_out, unwound };

/// The open word of a wait that cancellation cannot end. Any greater value is a cancel node.
inline constexpr std::uintptr_t open_wait = 8;

inline std::uintptr_t open_wait_under(const CancelNode& node) { return reinterpret_cast<std::uintptr_t>(&node); }

/// Returns whether this call decided the task's wait. If so, the caller must `wake` it.
[[nodiscard]] inline bool decide(TaskRecord& task, Decision decision) noexcept {
  const std::uintptr_t word = task.wait.load();
  return word >= open_wait && change_word(task.wait, word, static_cast<std::uintptr_t>(decision));
}

/// Safe on any thread, but not in a signal handler.
void signal_unless_ended(TaskRecord& task, Signal signal) noexcept;

/// After deciding the task's wait. Safe on any thread, but not in a signal handler.
inline void wake(TaskRecord& task) noexcept {
  const TaskRecord* waker = current_task();
  if (waker && waker->run == task.run) [[likely]] {
    task.backend->unpark(task, Signal::wake);
  } else {
    signal_unless_ended(task, Signal::wake);
  }
}

/// `wake`, and quicker, for a timer or a wait with a hold. While either lasts, the backend cannot find the run stuck.
inline void wake_as_expected(TaskRecord& task) noexcept {
  const Pin pin(task);
  task.backend->unpark(task, Signal::wake);
}

/// A task's place in an object's queue. The object's lock guards it.
struct Waiter : Link<Waiter> {
  explicit Waiter(TaskRecord& waiting) : task(&waiting) {}

  TaskRecord* task;
  bool served = false;
};

/// Makes the task's waiter, which lasts until its next. It lies in the task's record, since its neighbours in the queue
/// write to it even while the task's stack is set aside.
template <class W = Waiter, class... Details>
W& make_waiter(TaskRecord& task, Details... details) {
  static_assert(sizeof(W) <= sizeof task.room_for_waiter && std::is_trivially_destructible_v<W>);
  return *new (task.room_for_waiter.data()) W(task, details...);
}

/// Takes the first waiter out, and serves it unless its wait was decided otherwise. Then the result is null.
template <class Queue>
auto serve_front(Queue& queue) noexcept -> decltype(queue.front()) {
  auto* waiter = queue.pop_front();
  if (!decide(*waiter->task, Decision::served)) return nullptr;
  waiter->served = true;
  return waiter;
}

/// Serves the first waiter that can be. The caller wakes it, after unlocking.
template <class Queue>
auto serve_first(Queue& queue) noexcept -> decltype(queue.front()) {
  while (!queue.empty()) {
    if (auto* waiter = serve_front(queue)) return waiter;
  }
  return nullptr;
}

inline void serve_all(WaitQueue& queue, WaitQueue& served) noexcept {
  while (Waiter* waiter = serve_first(queue)) served.push_back(*waiter);
}

inline void wake_all(WaitQueue& served) noexcept {
  while (const Waiter* waiter = served.pop_front()) wake(*waiter->task);
}

}  // namespace twinrun::detail
