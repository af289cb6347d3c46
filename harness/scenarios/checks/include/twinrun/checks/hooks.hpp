#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <twinrun/config.hpp>
#include <twinrun/runner/runner.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::checks {

/// Who picks the steps of an execution.
enum class Mode : std::uint8_t {
  seeded,      ///< A plain seed, as in `twinrun run --seed`.
  free,        ///< The system.
  exhaustive,  ///< The search of Complete.
  guided,      ///< A hunt, the shrinker, or a schedule that the oracle gave.
};

struct CurrentRun {
  Mode mode = Mode::seeded;
  Runtime runtime = Runtime::p2;
  unsigned workers = 1;
  std::optional<std::uint64_t> seed{};  ///< Only in `Mode::seeded`.
};

/// A runtime in another process. It takes P2's place in Identical, Legal and Allowed.
struct StandIn {
  std::string name;
  /// The traced run that `now.seed` stands for.
  std::function<trace::Execution(const oracle::Scenario&, const CurrentRun& now, std::uint64_t step_limit)> run_seed;
  std::function<runner::Observations(const oracle::Scenario&, const runner::Observed&)> run_freely;
};

/// Each is optional. The first three are called on the caller's thread while no task runs, and may throw to interrupt
/// the work.
struct Hooks {
  std::function<void(const CurrentRun&)> before_execution{};
  /// Sees an execution before any check does. It may count verdicts; a test may doctor the trace or the outcome.
  std::function<void(const CurrentRun&, trace::Execution&)> after_execution{};
  /// Called many times a second while the oracle searches.
  std::function<void()> heartbeat{};
  runner::Executor executor = launch::execute;
  std::optional<StandIn> stand_in{};
};

}  // namespace twinrun::checks
