#pragma once

#include <cstdint>
#include <string_view>

namespace twinrun::oracle {

// clang-format off
/// The rules that every runtime obeys, by number. `program_order` is what goes without saying: a task does what its
/// text says.
enum class Rule : std::uint8_t {
  program_order,
  scope_waits, failure_cancels, join_reports, spawn_always_runs, misuse_panics,
  cancel_stays, cancel_points, cancel_loses_nothing, shield_hides, timeout_interrupts,
  channel_order, close_drains, select_one,
  mutex_owned, arrival_order, wait_relocks, atomics_sequential,
  task_state_follows, stack_limit, deadlock_detected, net_handles,
  roam_arrives, resume_remembered, nearest_handler, parallel_order,
};
// clang-format on

/// The stable name, such as `close-drains`.
std::string_view to_string(Rule rule);

}  // namespace twinrun::oracle
