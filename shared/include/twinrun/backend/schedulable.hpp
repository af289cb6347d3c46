// A task as a runtime sees it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <twinrun/platform/sync.hpp>
#include <twinrun/priority.hpp>

namespace twinrun::backend {
class Backend;
}

namespace twinrun::detail {

/// The units of an uncut turn.
inline constexpr int full_budget = 64;

struct Schedulable {
  // The spawner writes these before the task starts.
  twinrun::backend::Backend* backend = nullptr;
  std::size_t stack_size = 0;
  bool is_first = false;  ///< The run ends with it.

  // The task writes these, as does the runtime's code while it runs on the task's stack.
  Priority priority = Priority::normal;
  std::uint16_t domain = 0;
  int budget = full_budget;       ///< What is left of this turn.
  int turn_budget = full_budget;  ///< What this turn has been given in all.

  // The backend writes these. In seeded mode the controller counts `id` up from 0, and a Stepper may only read it.
  std::uint32_t id = 0;
  void* carrier = nullptr;  ///< Whatever carries the task, such as a thread or a strand.
  /// Where a task that has no thread of its own keeps its context while it is switched out. Set before `run_task`.
  void* const* saved_context = nullptr;

  void begin_turn(int units) { budget = turn_budget = units; }
};

/// The task that the calling thread runs, or null.
[[gnu::always_inline]] inline Schedulable* current_schedulable() noexcept {
  return static_cast<Schedulable*>(sync::per_thread<sync::Slot::task>());
}
[[gnu::always_inline]] inline void set_current_task(Schedulable* task) noexcept {
  sync::set_per_thread<sync::Slot::task>(task);
}

/// P2's worker on this thread, or null. Unlike a `thread_local`, it is safe to read after a switch.
[[gnu::always_inline]] inline void* current_worker() noexcept { return sync::per_thread<sync::Slot::worker>(); }
[[gnu::always_inline]] inline void set_current_worker(void* worker) noexcept {
  sync::set_per_thread<sync::Slot::worker>(worker);
}

}  // namespace twinrun::detail
