// The faults that `twinrun mutants` switches on, one at a time, to show that the checks can fail. Each is a line or two
// where it would really be made. docs/internals.md says what they do.
#pragma once

#include <cstdint>

#include <twinrun/platform/second_build.hpp>

namespace twinrun::detail {

enum class Fault : std::uint8_t {
  none,
  // P2.
  split_task,
  strand_crosstalk,
  starvation,
  background_unserved,
  unbounded_run_next,
  lost_worker_wake_up,
  weakly_ordered_push,
  duplicating_steal,
  exceptions_not_swapped,
  early_signal_dropped,
  timers_starved,
  keeper_not_alerted,
  push_in_signal_handler,
  // P1.
  lost_unpark,
  // What both share.
  timer_before_waiter,
  cancel_before_waiter,
  value_lost_on_cancel,
  permit_lost_on_cancel,
  notification_lost_on_cancel,
  close_drops_buffer,
  reader_jumps_queue,
  mutex_forgets_waiters,
  shield_leaks,
  // Seeded mode.
  choice_depends_on_serial,
  first_ready_arm,
  store_counts_as_read,
};

/// Only internals mode defines this.
[[gnu::const]] Fault planted_fault() noexcept;

/// Constantly false in the shipped library, so that no trace of a fault is left there.
[[gnu::always_inline]] inline bool planted([[maybe_unused]] Fault fault) {
  if constexpr (second_build::active) return fault == planted_fault();
  return false;
}

}  // namespace twinrun::detail
