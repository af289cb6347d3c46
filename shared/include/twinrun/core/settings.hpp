#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::detail {

inline constexpr std::size_t least_stack_size = std::size_t{16} << 10;
inline constexpr std::size_t greatest_stack_size = std::size_t{1} << 30;

/// When the timers of a seeded run may fire.
enum class Timers {
  patient,  ///< The clock creeps with each step, and jumps when all tasks wait.
  racing,   ///< The earliest timer may fire at any step.
  any,      ///< Any timer may fire at any step, as in the oracle.
};

/// For what instrumented code keeps for each thread, which must follow each task. The calls run on the task's stack.
class SwitchListener {
 public:
  virtual void began(TaskIndex task) noexcept = 0;
  virtual void ended(TaskIndex task) noexcept = 0;
  /// The task is about to give its turn to another.
  virtual void leaving(TaskIndex task) noexcept = 0;
  /// It has the turn again, perhaps on another thread.
  virtual void returned(TaskIndex task) noexcept = 0;

 protected:
  ~SwitchListener() = default;
};

struct Seeded {
  Strategy* strategy = nullptr;  ///< Null: free mode.
  Timers timers = Timers::patient;
  std::uint64_t step_limit = UINT64_MAX;  ///< Reaching it is the verdict `livelock`.
  bool traced = false;                    ///< Keep the events and the labels.
  /// Set: P2 moves coroutines among `Settings::workers` threads as this seed says. The trace does not depend on it.
  std::optional<std::uint64_t> migration_seed{};
  /// Keep the run's threads on one CPU, where handing over is ten times quicker.
  bool pinned = true;
  /// A spawn beyond this many tasks throws, and the verdict is `inconclusive`, with a message.
  std::size_t task_limit = SIZE_MAX;
  SwitchListener* listener = nullptr;
  /// A loop that spawns may be waiting for a sleeper. So from this many tasks on, a patient clock jumps now and then.
  std::size_t tasks_before_jumps = SIZE_MAX;
};

/// What is asked of instrumented code. Other code has no use for it.
struct MemoryChecks {
  bool reports_races = true;  ///< If not, accesses that were seen to race are steps.
  bool weak_memory = true;    ///< If not, every atomic access is sequentially consistent.
};

/// A run's configuration, with nothing left open.
struct Settings {
  unsigned workers = 1;
  unsigned domains = 1;
  std::size_t stack_size = 1 << 20;
  std::optional<std::size_t> fixed_stacks{};
  bool compact_stacks = false;
  Seeded seeded{};
  /// True: the lines printed before the verdict go to the outcome and to `on_line`. False: all go to standard output.
  bool capture = true;
  std::function<void(std::string_view)> on_line{};
  /// Keep to the oracle's words: no task's name is shortened, and a run that never ends is a livelock even if some of
  /// its tasks wait in a cycle.
  bool for_oracle = false;
  MemoryChecks memory_checks{};
};

}  // namespace twinrun::detail
