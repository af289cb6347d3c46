// Stopping the thread that runs a task, wherever it is, for as long as it takes to look at that task.
#pragma once

#include <chrono>
#include <span>

#include <twinrun/core/task_record.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/call_stack.hpp>

#include "unsafe_reads.hpp"

namespace twinrun::detail {

/// Lets a ThreadPauser find and stop the calling thread, until that ends.
void allow_pauses();

/// Only one may live at a time.
class ThreadPauser {
 public:
  enum class Answer {
    looked,
    no_thread,  ///< The task is current on no thread.
    missed,     ///< Its thread had moved on, or did not stop in time.
  };
  using Look = FunctionRef<void(std::span<const CodeAddress> stack)>;

  /// Unwinding from an arbitrary instruction can go astray, and so counts among the unsafe reads.
  explicit ThreadPauser(const UnsafeReads& reads);
  ~ThreadPauser();
  ThreadPauser(const ThreadPauser&) = delete;
  ThreadPauser& operator=(const ThreadPauser&) = delete;

  /// Calls `look` while the task's thread is stopped. That thread may hold any lock, even the allocator's. The stack
  /// lies in `room`.
  Answer pause(const TaskRecord& task, std::span<CodeAddress> room, std::chrono::nanoseconds patience, Look look);
};

}  // namespace twinrun::detail
