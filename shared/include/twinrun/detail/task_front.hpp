// The part of a task's record that inline code reads, so that the hottest operations can try their common case first.
#pragma once

#include <cstdint>

#include <twinrun/backend/schedulable.hpp>
#include <twinrun/detail/cancel_node.hpp>
#include <twinrun/platform/stack_pointer.hpp>

namespace twinrun::detail {

class Controller;
class Run;

struct TaskFront : Schedulable {
  // The spawner writes these before the task starts.
  Run* run = nullptr;
  Controller* controller = nullptr;  ///< Null in free mode.
  std::uint64_t serial = 0;          ///< Never 0, and never reused in this process.
  bool traced = false;
  bool has_compact_stack = false;  ///< See core/compact_stacks.hpp.

  // The task writes these.
  std::uint32_t foreign_callbacks = 0;
  std::uintptr_t stack_alarm = 0;  ///< An operation whose frame lies below this calls `attend`.
  CancelNode* context = nullptr;   ///< Its innermost scope, timeout or shield.
};

/// The calling task, if it runs in free mode.
[[gnu::always_inline]] inline TaskFront* free_task() noexcept {
  auto* task = static_cast<TaskFront*>(current_schedulable());
  return __builtin_expect(task && !task->controller, true) ? task : nullptr;
}

/// The same, if it may block, is not cancelled, and has nothing due to it. An operation that goes ahead on this must
/// still take a unit of its budget.
[[gnu::always_inline]] inline TaskFront* unhindered_task() noexcept {
  TaskFront* task = free_task();
  if (!task || task->foreign_callbacks != 0 || task->budget <= 0) [[unlikely]]
    return nullptr;
  if (stack_pointer() < task->stack_alarm || task->context->state.load() != CancelNode::State::clear) [[unlikely]]
    return nullptr;
  return task;
}

}  // namespace twinrun::detail
