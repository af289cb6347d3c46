// How workers go idle without missing anything.
//
// An idle worker first *watches*: it looks for work, and between looks may *doze* for a fraction of a millisecond.
// While a domain has a watcher, making a task ready costs no system call. A worker that *sleeps* looks no more until
// roused.
//
// The race is between one who adds work and one who stops looking. Each writes first and reads second, so one of them
// sees the other:
//
//    adder: push the task;                   if there are sleepers but no watcher, rouse one
//    idler: count as sleeper, not watcher;   if any queue has work, do not sleep
//
// One resting worker is also the *keeper*, and wakes for the earliest timer, for descriptors and to tend the stacks.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <twinrun/backend/lazy_poller.hpp>
#include <twinrun/backend/thread_event.hpp>
#include <twinrun/platform/stack_sweeps.hpp>

#include "compactor.hpp"
#include "domain.hpp"
#include "timers.hpp"

namespace twinrun::p2 {

/// A worker's part in this.
struct alignas(64) Idler {
  ThreadEvent wake_up;
  sync::Atomic<bool> resting = false;  ///< Dozing or asleep.
  sync::Atomic<bool> asleep = false;   ///< Whoever clears this makes it a watcher again.
  /// Those taken on this worker, less those dropped on it. Only the sum over all threads means anything.
  sync::Atomic<std::ptrdiff_t> holds = 0;
};

class Idling {
 public:
  Idling(std::span<Domain> domains, std::size_t workers, const Timers& timers, const LazyPoller& poller,
         const SweepSchedule& sweeps, const std::optional<Compactor>& compactor)
      : domains_(domains), timers_(timers), poller_(poller), sweeps_(sweeps), compactor_(compactor), awake_(workers) {}

  /// A worker has put a task into its own queues.
  static void offer_work(Domain& domain) {
    if (domain.sleepers.load() > 0 && domain.watchers.load() <= 0) [[unlikely]]
      rouse(domain);
  }
  /// A task was added to the triggers. Safe in a signal handler.
  static void alert(Domain& domain) noexcept;
  /// The earliest timer has moved forward, the stacks will need tending, or the poller is new.
  void alert_keeper(sync::Instant deadline) noexcept;

  static void begin_watching(Domain& domain) { domain.watchers.fetch_add(1); }
  void stop_watching(Domain& domain);

  enum class [[nodiscard]] Rest : bool { look_again, all_stuck };
  /// For a watcher that found nothing: dozes until `until`, or sleeps if that is `Instant::max()`.
  Rest rest(Idler& idler, Domain& domain, sync::Instant until);

  // `idler` is null on a thread that is no worker.
  void hold(Idler* idler) noexcept { (idler ? idler->holds : outside_holds_).fetch_add(1); }
  void drop_hold(Idler* idler) noexcept;
  /// Has each resting worker look about once.
  void notify_all() noexcept;
  void finish() noexcept;
  bool finished() const { return finished_.load(); }

 private:
  static bool rouse(Domain& domain) noexcept;
  static bool stir(Idler& idler, Domain& domain) noexcept;
  void appoint_keeper() noexcept;
  sync::Instant stacks_due() const;
  /// Exact while no worker runs a task. One that does asks again before it sleeps.
  bool has_holds() const;
  /// Counts the caller as no longer awake, unless it is the last and nothing can happen any more.
  bool is_last_of_stuck();
  void sleep_until_notified(Idler& idler, sync::Instant until);

  std::span<Domain> domains_;
  const Timers& timers_;
  const LazyPoller& poller_;
  const SweepSchedule& sweeps_;
  const std::optional<Compactor>& compactor_;
  sync::Atomic<Idler*> keeper_ = nullptr;
  sync::Atomic<sync::Instant> keeper_deadline_ = sync::Instant::max();
  sync::Atomic<bool> finished_ = false;
  alignas(64) sync::Atomic<std::ptrdiff_t> outside_holds_ = 0;
  sync::Lock awake_lock_;  ///< While it is held and `awake_` is 0, no worker can take anything from a queue.
  std::size_t awake_;
};

}  // namespace twinrun::p2
