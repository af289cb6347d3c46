// The seam between twinrun and a runtime. twinrun has the scopes, channels, locks and cancellation; a runtime only
// carries tasks, parks them, wakes them and keeps time. docs/runtimes.md builds one, and `twinrun certify` judges it.
// A name in brackets is that of the contract with which it checks a promise.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string_view>
#include <system_error>

#include <twinrun/backend/lazy_poller.hpp>
#include <twinrun/backend/schedulable.hpp>
#include <twinrun/backend/thread_event.hpp>
#include <twinrun/backend/timers.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/exceptions.hpp>
#include <twinrun/platform/google_test_state.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::backend {

/// Goes up whenever a runtime that was compiled against this header could no longer be used as it is.
inline constexpr int seam_version = 1;

// What the operations below speak of.
using detail::current_schedulable, detail::full_budget, detail::Schedulable, detail::set_current_task;
using detail::FunctionRef, detail::Poller, detail::Stack, detail::Timer, detail::sync::Instant;
// Parts that a runtime may use, and need not.
using detail::LazyPoller, detail::Stacks, detail::ThreadEvent, detail::TimerQueue;
using detail::stack_reserve, detail::watch_for_overflow;

/// What a parked task waits for. Each has a memory of its own, and neither ends a park for the other [signals_apart].
enum class Signal : std::uint8_t {
  wake,    ///< Its wait has been decided. Exactly one is sent for each park.
  resume,  ///< `resume` or a Waker. Several count as one.
};

enum class TurnEnd : std::uint8_t { yielded, budget_spent };

/// A runtime in free mode. It serves one run, and several runs may be going on at once [runs_are_apart].
///
/// It takes each task through four calls: `set_current_task`, `run_task`, `announce_end` and, once the task is current
/// no more, `release` [tasks_are_released]. Whatever a task did before a signal or a spawn must be visible to the task
/// that goes on from it.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Starts `first`, and returns when it has ended and nothing uses the run any more. All others end before it.
  /// Whenever no task can move, no timer is armed and no hold is left, it calls `RunHandle::stuck` [deadlock_is_found].
  virtual void run(Schedulable& first) = 0;
  /// A task has spawned `task`. Its stack must have `task.stack_size + stack_reserve` bytes free [whole_stack]. Throws
  /// std::system_error if there is no room.
  /// The race: the task may be signalled as soon as this returns, before it has begun [early_signal].
  virtual void start(Schedulable& task) = 0;

  /// Returns when the task has been sent `signal`, and for no other reason.
  /// The race: the signal may have come already, or come while the task is being switched out. It must be remembered,
  /// and the task must not run in two places [early_signal, signal_meets_park].
  virtual void park(Schedulable& self, Signal signal) = 0;
  /// Sends a signal, from any thread. The caller may hold spin locks, so this must not switch tasks.
  /// The race: the task may run and end as soon as it can see the signal, so touch nothing of it afterwards.
  virtual void unpark(Schedulable& task, Signal signal) noexcept = 0;
  /// The same, but perhaps from a signal handler, so it takes no lock and allocates nothing.
  /// The race: the handler may have interrupted any other operation on this thread [trigger_in_handler].
  virtual void trigger(Schedulable& task, Signal signal) noexcept = 0;

  /// Lets the other tasks and the timers have their turn [turns_end], and then calls `self.begin_turn`.
  virtual void yield(Schedulable& self, TurnEnd why) = 0;
  /// Moves the task to `self.domain`. Only a runtime that offers domains is asked.
  /// The race: a signal that comes on the way is delivered once [roam_arrives].
  virtual void roam(Schedulable& /*self*/) {}

  /// From any thread. It never goes back.
  virtual Instant now() { return detail::sync::now(); }
  /// Has `timer.fire()` called once, at its deadline or later, in the order of the deadlines [timers_fire].
  /// The race: a thread may be about to sleep until a later deadline, and must be told.
  virtual void arm(Timer& timer) = 0;
  /// When this returns, the timer has fired completely or never will, and it is destroyed next.
  /// The race: another thread may be in the middle of `fire`, and has to be waited for [disarm_is_final].
  virtual void disarm(Timer& timer) noexcept = 0;

  /// While a hold lasts, something outside the run may still wake a task, so there is no deadlock [holds_keep_open].
  /// Any thread may take one, and another may drop it.
  virtual void hold() noexcept = 0;
  /// The races: after the last hold the run may be stuck, with every thread asleep. And a thread may signal a task and
  /// then drop its hold, so read the holds before the tasks.
  virtual void drop_hold() noexcept = 0;

  /// For a runtime that offers sockets. From the first call on, some thread sleeps in the poller when it has nothing
  /// to do, and calls its `dispatch` now and then even while tasks keep it busy [sockets].
  virtual Poller& poller() {
    throw std::system_error(std::make_error_code(std::errc::not_supported), "twinrun: this runtime has no sockets");
  }
  /// For a dump, from any thread. The task has a `saved_context`, and cannot end. If it is switched out, this keeps it
  /// so while it calls `look`, and returns true.
  virtual bool keep_switched_out(Schedulable& /*task*/, FunctionRef<void()> /*look*/) { return false; }
  /// For a runtime that sets stacks aside, when `stacks.compact` asks for that and `may_set_aside` allows it. From any
  /// thread: returns when the task's stack is whole. The task cannot end meanwhile, and it is being woken or dumped.
  virtual void bring_back(Schedulable& /*task*/) noexcept {}
};

/// A runtime in seeded mode, where twinrun decides everything and one task moves at a time [seeded_stepping].
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Prepares a task, on a stack as for `Backend::start`. At its first turn it is made current and calls
  /// `run_seeded_task`, and then it passes the turn to the task that that returns.
  virtual void create(Schedulable& task) = 0;
  /// Gives `first` the turn, and returns when `run_seeded_task` has named no successor.
  virtual void run(Schedulable& first) = 0;
  /// Gives `next` the turn, and returns when `self` has it again.
  /// The race: on another thread, `next` may give the turn back before `self` has begun to wait.
  virtual void pass(Schedulable& self, Schedulable& next) = 0;
};

/// Runs the task, on `stack`, through its last step.
void run_task(Schedulable& task, const Stack& stack) noexcept;
/// Lets the task's joiners and its scope go on.
void announce_end(Schedulable& task) noexcept;
/// In place of those two, if no stack could be had: ends the task with `error` and without running it.
void abandon_task(Schedulable& task, std::exception_ptr error) noexcept;
/// Drops the runtime's reference to a task that has ended.
void release(Schedulable& task) noexcept;
/// In seeded mode, in place of all the above. Returns the task whose turn is next, or null when the run has ended.
Schedulable* run_seeded_task(Schedulable& task, const Stack& stack) noexcept;
/// Whether nothing will touch the stack of a task that is parked, and is kept so, without `Backend::bring_back`.
bool may_set_aside(const Schedulable& task) noexcept;
/// What a debugger should call the task's thread. Null if the task has no name, or its run is not traced as a replay
/// is.
const char* name_for_debugger(const Schedulable& task) noexcept;

/// Where tasks share threads, each keeps one of these on its stack for as long as it is switched out. It takes from the
/// thread what belongs to the task, such as its exceptions in flight, and gives that to the thread on which the task
/// goes on [exceptions_follow]. The rounding mode is left to the switch itself.
class SwitchedOut {
 public:
  SwitchedOut() noexcept : task_(current_schedulable()) { exchange_with_thread(nullptr); }
  ~SwitchedOut() { exchange_with_thread(task_); }
  SwitchedOut(const SwitchedOut&) = delete;
  SwitchedOut& operator=(const SwitchedOut&) = delete;

 private:
  void exchange_with_thread(Schedulable* current) noexcept {
    detail::exchange_exceptions(exceptions_);
    set_current_task(current);
  }

  Schedulable* task_;
  detail::ExceptionState exceptions_;
  detail::KeptGoogleTestState google_test_;
};

struct RuntimeSettings {
  unsigned workers = 1;
  unsigned domains = 1;
  detail::StackSettings stacks{};
  /// Seeded mode. Set: move tasks among `workers` threads as this seed says. The trace must not depend on it.
  std::optional<std::uint64_t> migration_seed{};
  /// Seeded mode: keep the run's threads on one CPU, where handing over is ten times quicker.
  bool pinned = true;
};

/// A run, as its runtime sees it.
class RunHandle {
 public:
  virtual RuntimeSettings runtime_settings() const = 0;

  // A runtime calls one of these, once. It returns when the run has ended.
  virtual void execute(Backend& backend) = 0;
  virtual void execute(Stepper& stepper) = 0;

  /// Called with no task current. It may signal some tasks or none, so look for work again afterwards.
  virtual void stuck() = 0;

 protected:
  ~RunHandle() = default;
};

/// A row of the table of runtimes. Each function makes the runtime's Backend or Stepper, and gives it to `execute`.
struct RuntimeEntry {
  std::string_view name;
  void (*run_free)(RunHandle&) = nullptr;
  void (*run_seeded)(RunHandle&) = nullptr;  ///< Null if it does not offer seeded stepping.
  bool offers_domains = false;
  bool offers_sockets = false;
};

/// Adds a row, before `main`, and gives its position. If `version` is not the library's, `entry` is not read, and each
/// use of that name is refused.
int add_runtime(int version, const char* name, const RuntimeEntry& entry);

}  // namespace twinrun::backend

/// Stands in one source of a `twinrun_add_runtime`, outside any namespace. It takes the fields of a RuntimeEntry that
/// follow the name: `TWINRUN_DEFINE_RUNTIME(.run_free = run_free, .offers_sockets = true);`
#define TWINRUN_DEFINE_RUNTIME(...)                                   \
  extern "C" const int TWINRUN_RUNTIME_SYMBOL;                        \
  const int TWINRUN_RUNTIME_SYMBOL = ::twinrun::backend::add_runtime( \
      ::twinrun::backend::seam_version, TWINRUN_RUNTIME_NAME, {.name = TWINRUN_RUNTIME_NAME, __VA_ARGS__})

namespace twinrun::detail {

using backend::abandon_task, backend::announce_end, backend::name_for_debugger, backend::release;
using backend::Backend, backend::RunHandle, backend::RuntimeEntry, backend::RuntimeSettings, backend::Stepper;
using backend::may_set_aside, backend::run_seeded_task, backend::run_task, backend::Signal, backend::TurnEnd;

}  // namespace twinrun::detail
