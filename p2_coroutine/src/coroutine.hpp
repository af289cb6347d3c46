#pragma once

#include <cstdint>

#include <twinrun/platform/stack_shelf.hpp>

#include "budget.hpp"
#include "strand.hpp"
#include "task_state.hpp"

namespace twinrun::p2 {

/// A task as the scheduler knows it. `state` says who may touch the rest: the worker while it is running, and otherwise
/// whoever has the duty to enqueue it, or the queue that it is in. Its neighbours in the table may be another worker's,
/// so it has a cache line to itself.
struct alignas(64) Coroutine {
  explicit Coroutine(std::uint32_t index) : id(index) {}

  TaskState state;
  const std::uint32_t id;
  Schedulable* task = nullptr;
  Coroutine* next = nullptr;  ///< In a shared queue, among the triggers, or in a free list.
  Ticket ticket;              ///< It has no strand until its first turn.
  std::uint16_t domain = 0;
  Level level = Level::normal;
  bool usual_stack = true;
  // The compactor's.
  sync::Atomic<bool> is_listed = false;
  StackCopy* copy = nullptr;
};

/// The domain whose workers run the task. With no threads, one worker serves them all.
inline std::uint16_t home_of(const Schedulable& task) { return has_threads ? task.domain : 0; }

/// Why a task switches out, and where it belongs now.
struct Handback {
  enum class Why : std::uint8_t { yielded, budget_spent, waits, suspends, roams, ended };
  Why why;
  Level level = Level::normal;
  std::uint16_t domain = 0;
};

}  // namespace twinrun::p2
