// With compact stacks, nobody may touch the stack of a waiting task. The library keeps to that in three ways:
//
//   - what others read or write while the task waits lies elsewhere: its waiter, its timers and its cancel nodes;
//   - who has decided its wait, and must move a value to or from it, first brings the stack back;
//   - a task that has lent its locals keeps its stack.
//
// In free mode the backend sets stacks aside. In seeded mode each task closes its own frames at every wait, so that a
// search meets every breach.
#pragma once

#include <memory>
#include <new>

#include <twinrun/core/call.hpp>

namespace twinrun::detail {

/// A local variable that others use while the task waits. With compact stacks it is on the heap.
template <class T>
class OffStack {
 public:
  template <class... Details>
  explicit OffStack(TaskRecord& task, const Details&... details) {
    value_ = task.has_compact_stack ? new T(task, details...) : new (&in_place_) T(task, details...);
  }
  ~OffStack() { value_ == &in_place_ ? std::destroy_at(value_) : delete value_; }
  OffStack(const OffStack&) = delete;
  OffStack& operator=(const OffStack&) = delete;

  T* operator->() const { return value_; }

 private:
  union {
    T in_place_;
  };
  T* value_;
};

/// While this lives, others may use the task's locals.
class Loan {
 public:
  explicit Loan(TaskRecord& task) noexcept : task_(task) { ++task_.own.loans; }
  ~Loan() { --task_.own.loans; }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

 private:
  TaskRecord& task_;
};

// Seeded mode, for a task with a compact stack.

/// Calls the task's body below a gap, so that its frames share no page with the runtime's.
void begin_frames(TaskRecord& task, FunctionRef<void()> body);
/// Calls `stand` below another gap, with copies of the call and its condition that stay in the controller's reach.
void end_frames(const Call& call, Condition condition, FunctionRef<void(const Call&, Condition)> stand);
/// Inside that: closes what lies between the gaps, unless the task has lent it.
void close_frames(TaskRecord& task);
void open_frames(TaskRecord& task) noexcept;

/// Makes the stack of a task that cannot run whole.
inline void bring_back(TaskRecord& task) noexcept {
  if (task.has_compact_stack) [[unlikely]]
    task.controller ? open_frames(task) : task.backend->bring_back(task);
}

}  // namespace twinrun::detail
