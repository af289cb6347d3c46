// The part of a task's record that inline code reads, so that the hottest operations can try their common case first.
#pragma once

#include <cstdint>

#include <twinrun/detail/cancel_node.hpp>

namespace twinrun::detail {

class Controller;

/// The units of an uncut turn.
inline constexpr int full_budget = 64;

/// TaskRecord's only base, and so at the same address.
struct TaskFront {
  // Fixed before the task starts.
  Controller* controller = nullptr;  ///< Null in free mode.
  std::uint64_t serial = 0;          ///< Never 0, and never reused in this process.

  // Written by the task itself.
  int budget = full_budget;  ///< What is left of this turn.
  std::uint32_t foreign_callbacks = 0;
  std::uintptr_t stack_alarm = 0;  ///< An operation whose frame lies below this calls `attend`.
  CancelNode* context = nullptr;   ///< Its innermost scope, timeout or shield.
};

[[gnu::always_inline]] inline std::uintptr_t stack_pointer() noexcept {
#ifdef __x86_64__
  std::uintptr_t pointer = 0;
  asm volatile("mov %%rsp, %0" : "=r"(pointer));
  return pointer;
#else
  return []() __attribute__((noinline)) { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }();
#endif
}

/// The calling task, if it runs in free mode.
[[gnu::always_inline]] inline TaskFront* free_task() noexcept {
  auto* task = reinterpret_cast<TaskFront*>(sync::current_task());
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
