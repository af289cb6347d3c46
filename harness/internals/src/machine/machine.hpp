// Threads, futexes and a clock, simulated with fibers on one real thread.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/backend/random.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/stacks.hpp>
#include <twinrun/platform/sync.hpp>
#include <twinrun/verdict.hpp>

#include "store_buffers.hpp"
#include "strand.hpp"
#include "strategy.hpp"

namespace twinrun::internals {

using detail::sync::Instant;

struct Violation {
  Verdict verdict = Verdict::illegal;
  std::string rule;
  std::string message;
};

/// What a thread waits for.
enum class ThreadWait : std::uint8_t {
  nothing,
  lock,
  futex,
  thread,
  progress,  ///< It spins, until another thread writes something.
  time,
  forever,  ///< It has ended.
};

using PerThread = std::array<void*, static_cast<std::size_t>(detail::sync::Slot::count)>;

struct SimulatedThread {
  ThreadId id = 0;
  void (*entry)(void*) = nullptr;
  void* argument = nullptr;

  void* context = nullptr;
  detail::Stack own_stack{};  ///< Empty if its starter gave it one.
  p2::ExceptionState exceptions{};
  PerThread locals{};

  Access next{};
  ThreadWait waits = ThreadWait::nothing;
  const void* awaited = nullptr;
  Instant deadline = Instant::max();
  bool interrupted = false;  ///< A signal handler runs in its place.
};

/// Runs one program once. Only one machine runs at a time.
class Machine {
 public:
  /// `seed` decides what the program draws at random. A run that takes more than `step_limit` steps is a hang.
  Machine(ThreadStrategy& strategy, std::uint64_t seed, std::uint64_t step_limit);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// Runs `program` as thread 0, and rethrows what it throws. At a violation all threads are dropped where they stand,
  /// so what they own is leaked.
  std::optional<Violation> run(detail::FunctionRef<void()> program);
  /// The one whose program is running.
  static Machine& active() { return *active_; }
  static bool is_active() { return active_ != nullptr; }

  /// Called whenever every thread waits, before the clock moves on.
  std::function<void()> on_standstill;

  // For the threads.

  // Each returns when the strategy has picked the calling thread for this step.
  void step(Access access);
  void step(const Identity& object, Touch touch);

  void wait(ThreadWait what, const void* awaited, Instant deadline = Instant::max());
  void wake(ThreadWait what, const void* awaited, std::size_t most = SIZE_MAX);
  ThreadId start(void (*entry)(void*), void* argument, std::span<std::byte> stack);
  void join(ThreadId other);
  /// Runs `handler` as a signal would: in place of the thread that ran before this one, between two of its steps.
  void interrupt(detail::FunctionRef<void()> handler);
  [[noreturn]] void fail(Violation violation);

  SimulatedThread& current() { return *current_; }
  const SimulatedThread& thread(ThreadId id) const { return threads_[id]; }
  StoreBuffers& stores() { return stores_; }
  ThreadStrategy& strategy() { return strategy_; }
  Instant now() const { return now_; }
  std::uint64_t steps() const { return steps_; }
  std::uint64_t draw() { return random_.next(); }

 private:
  struct Fiber;

  void await_pick(Access access);
  void move_on();
  void list_options();
  void await_clock();
  void set_clock(Instant time);
  void release(SimulatedThread& waiter);
  void switch_to(SimulatedThread& next);

  static inline Machine* active_ = nullptr;

  ThreadStrategy& strategy_;
  detail::Random random_;
  const std::uint64_t step_limit_;
  const std::uint64_t identities_before_ = Identity::latest;
  const p2::Host real_thread_;

  SimulatedThread caller_;  ///< Of `run`.
  std::deque<SimulatedThread> threads_;
  std::vector<SimulatedThread*> living_;
  SimulatedThread* current_ = &caller_;
  SimulatedThread* previous_ = &caller_;
  std::vector<ThreadOption> options_;
  bool options_are_stale_ = true;
  std::size_t spinners_ = 0;
  StoreBuffers stores_;

  std::uint64_t steps_ = 0;
  Instant now_{std::chrono::hours(1)};
  Instant earliest_deadline_ = Instant::max();  ///< Right whenever the options are.
  std::optional<Violation> violation_;
};

}  // namespace twinrun::internals
