// What a strategy sees of the simulated machine, and what it decides.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace twinrun::internals {

/// From 0, in the order in which the threads of a run start.
using ThreadId = unsigned;

/// What a thread's next step touches.
struct Access {
  /// It starts, joins or wakes a thread, or gives way.
  static constexpr std::uint32_t system = 0;
  static constexpr std::uint32_t clock = 1;

  std::uint32_t object = system;  ///< Any greater value is an atomic or a lock, by when in this run it was made.
  bool writes = true;
};

struct ThreadOption {
  ThreadId thread;
  Access next;
  bool asleep = false;  ///< Picking it moves the clock on to its deadline, as if the others were held up that long.
};

struct SwitchPoint {
  /// Never empty. At most one is asleep, and it is the last and not the first.
  std::span<const ThreadOption> options;
  /// Whether the first option is the thread that took the latest step, so that any other would preempt it.
  bool can_go_on;
};

class ThreadStrategy {
 public:
  virtual ~ThreadStrategy() = default;

  /// An index into `point.options`. Asked before every step.
  virtual std::size_t pick(const SwitchPoint& point) = 0;
  /// How far the clock moves with each step.
  virtual std::chrono::nanoseconds tick() const { return {}; }
  /// How long the task whose turn begins computes, and so keeps its worker from all else.
  virtual std::chrono::nanoseconds length_of_turn() { return {}; }
  /// For how many steps a weak store may stay hidden from other threads.
  virtual std::uint64_t delay_of_store() { return 0; }
  /// Whether this wait on a futex returns at once.
  virtual bool wakes_for_no_reason() { return false; }
};

/// Never preempts.
struct Undisturbed final : ThreadStrategy {
  std::size_t pick(const SwitchPoint&) override { return 0; }
};

}  // namespace twinrun::internals
