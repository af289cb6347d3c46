#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "mutants.hpp"

namespace twinrun::internals {

std::span<const Mutant> mutants() {
  using enum detail::Fault;
  using enum CheckSet;
  static constexpr auto all = std::to_array<Mutant>({
      {split_task, "split_task", cases, "a wake-up enqueues a migrating task, and so does its migration",
       "roam_meets_wake_up"},
      {strand_crosstalk, "strand_crosstalk", cases, "a task inherits the ticket to a pooled strand", "strand_reuse"},
      {starvation, "starvation", cases, "tasks that only yield are never demoted", "busy_beside_yielders"},
      {background_unserved, "background_unserved", cases, "the background queue has no turns of its own",
       "levels_side_by_side"},
      {unbounded_run_next, "unbounded_run_next", cases, "a task that was just woken always jumps the queue",
       "rally_beside_bystander"},
      {lost_worker_wake_up, "lost_worker_wake_up", cases, "a worker sleeps without a last look at the queues",
       "blocked_worker"},
      {weakly_ordered_push, "weakly_ordered_push", cases, "the look for sleepers may overtake the push before it",
       "blocked_worker"},
      {duplicating_steal, "duplicating_steal", cases, "whoever loses the race for a task in a ring takes it too",
       "stealing"},
      {exceptions_not_swapped, "exceptions_not_swapped", cases, "exceptions in flight stay with the thread",
       "exceptions_in_flight"},
      {early_signal_dropped, "early_signal_dropped", cases, "a task parks although its wake-up has come",
       "waker_outlives_run"},
      {timers_starved, "timers_starved", cases, "a busy worker never looks at the timers", "yielding_beside_timer"},
      {keeper_not_alerted, "keeper_not_alerted", cases, "a worker that waits for a timer misses an earlier one",
       "timers"},
      {push_in_signal_handler, "push_in_signal_handler", cases, "a signal handler pushes to its own worker's ring",
       "woken_by_signal_handler"},
      {lost_unpark, "lost_unpark", cases, "P1 drops an unpark that comes before the park", "waker_outlives_run"},
      {timer_before_waiter, "timer_before_waiter", generated, "a sleep arms its timer before it opens its wait"},
      {cancel_before_waiter, "cancel_before_waiter", generated, "a wait misses a cancellation just before it"},
      {value_lost_on_cancel, "value_lost_on_cancel", seeded, "a task that was handed a value gives `cancelled`"},
      {permit_lost_on_cancel, "permit_lost_on_cancel", seeded, "a task that was handed a permit gives `cancelled`"},
      {notification_lost_on_cancel, "notification_lost_on_cancel", seeded, "a notified task gives `cancelled`"},
      {close_drops_buffer, "close_drops_buffer", seeded, "closing a channel drops its buffered values"},
      {reader_jumps_queue, "reader_jumps_queue", seeded, "a reader passes a writer that waits"},
      {mutex_forgets_waiters, "mutex_forgets_waiters", generated, "an unlock that wakes one waiter forgets the rest"},
      {shield_leaks, "shield_leaks", seeded, "a cancellation passes through an open shield"},
      {choice_depends_on_serial, "choice_depends_on_serial", seeded,
       "a seeded choice depends on a number that each thread counts apart"},
      {first_ready_arm, "first_ready_arm", seeded, "a select always takes the first of its ready arms"},
      {store_counts_as_read, "store_counts_as_read", seeded, "the search takes a store to commute with a load"},
  });
  return all;
}

const Mutant& mutant_called(std::string_view name) {
  const auto found = std::ranges::find(mutants(), name, &Mutant::name);
  if (found == mutants().end()) throw std::invalid_argument("there is no mutant called " + std::string(name));
  return *found;
}

}  // namespace twinrun::internals
