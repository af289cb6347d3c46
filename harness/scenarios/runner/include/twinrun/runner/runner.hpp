// Executes a scenario through the public C++ API. docs/traces.md lists the steps that each statement takes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <twinrun/config.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/seeded/strategy.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::runner {

/// The system refused a thread or memory before the scenario had reached its limit.
class ShortOfResources : public oracle::LimitExceeded {
 public:
  using LimitExceeded::LimitExceeded;
};

/// A strategy picks every step, and any timer may fire at any of them.
struct SeededRun {
  Runtime runtime = Runtime::p2;
  bool traced = true;                         ///< Whether to keep the events and the labels.
  std::optional<std::uint64_t> step_limit{};  ///< Unset, or if it is higher: `Limits::steps`.
  /// Set: P2 moves its coroutines among `workers` threads as this seed says. The trace does not depend on it.
  std::optional<std::uint64_t> migration_seed{};
  unsigned workers = 1;
  std::function<void(std::string_view)> on_line{};
};

/// The system picks the steps, and durations are real. The step limit waits for a timer that is still to fire, since a
/// task may spin for any number of steps beside one that sleeps.
struct Free {
  Runtime runtime = Runtime::p2;
  unsigned workers = 1;  ///< Raised to the number of domains that the scenario roams among.
  std::function<void(std::string_view)> on_line{};
};

/// A free run in which each task logs what it saw, for the oracle to explain.
struct Observed {
  Runtime runtime = Runtime::p2;
  unsigned workers = 1;
  std::optional<std::uint64_t> jitter_seed{};  ///< Set: threads are held up at random before operations.
  std::optional<std::uint64_t> step_limit{};
  bool real_durations = false;  ///< Otherwise none exceeds 1 ms.
  std::function<void(std::string_view)> on_line{};
  /// The step limit waits for timers as that of `Free` does. The logs may then stop short.
  bool waits_for_timers = false;
};

struct Observations {
  trace::Execution execution;  ///< With labels, but no events.
  std::vector<trace::Observation> log;
};

/// What runs the first task. A test can put a faulty one in place of the real runtimes.
using Executor = std::function<detail::Ending(Runtime, const detail::Settings&, detail::FunctionRef<void()>)>;

/// Prepares a scenario once, for many executions; the scenario must outlive it. Threads may share it.
///
/// An execution that goes past `depth`, `tasks`, `idle_steps`, `work` or `output` throws oracle::LimitExceeded. One
/// that reaches its step limit is cut off with the verdict `livelock`, which is only a suspicion until the oracle
/// confirms it: `oracle::Legality::future` does so for a trace, and `checks::run_once` does all of it.
class Runner {
 public:
  explicit Runner(const oracle::Scenario& scenario, const oracle::Limits& limits = {},
                  Executor executor = launch::execute);
  explicit Runner(oracle::Scenario&&, const oracle::Limits& = {}, Executor = {}) = delete;

  /// The verdict is `inconclusive` if the strategy abandoned the run.
  [[nodiscard]] trace::Execution run(detail::Strategy& strategy, const SeededRun& how = {}) const;
  /// The same from the runtime's own settings, as a search::Program gets them.
  [[nodiscard]] trace::Execution run(Runtime runtime, const detail::Seeded& seeded, unsigned workers = 2) const;
  [[nodiscard]] trace::Execution run(const Free& how) const;
  [[nodiscard]] Observations run(const Observed& how) const;

  [[nodiscard]] const oracle::Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const oracle::Limits& limits() const { return limits_; }

 private:
  struct Plan;
  [[nodiscard]] Observations execute(Plan plan) const;

  const oracle::Scenario& scenario_;
  oracle::Limits limits_;
  Executor executor_;
  unsigned domains_ = 1;
  std::size_t stack_size_ = 0;
  std::size_t stack_margin_ = 0;
};

}  // namespace twinrun::runner
