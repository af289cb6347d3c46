// `twinrun explore` and `twinrun replay`. Both run in this process, and throw what the oracle and the runner throw.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <twinrun/config.hpp>
#include <twinrun/explore/replay_file.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/results.hpp>
#include <twinrun/search/program.hpp>

namespace twinrun::exploring {

/// Sees the output and the trace of each execution that passed, and says what is wrong with it, if anything. That is
/// then a `panic` with this message. What it throws ends the search and reaches the caller.
using Property = std::function<std::optional<std::string>(const trace::Execution&)>;

struct HuntProgress {
  std::uint64_t executions = 0;  ///< So far, those of shrinking too.
  bool shrinking = false;
};
/// Called before each execution. To interrupt, throw: the exception reaches the caller.
using BeforeExecution = std::function<void(const HuntProgress&)>;

struct ExploreOptions {
  std::string strategy = "auto";
  std::uint64_t runs = 1000;
  std::uint64_t seed = 0;
  bool shrink_scenario = true;  ///< Whether to look for `Explored::smaller`.
  oracle::Limits limits{};
  Property property{};
  BeforeExecution before_execution{};
};

/// A failure with its schedule shrunk, and the replay that repeats it.
struct Repeatable {
  reports::Failure failure;
  Replay replay;
};

struct Explored {
  /// In the lines of the scenario as it was given. The verdict is `inconclusive` if a run reached the step limit and
  /// the oracle did not confirm a livelock.
  reports::ExploreResult result;
  std::optional<Replay> replay;  ///< Of `result.failure`.
  /// The same failure in a scenario with less in it. If the original can pass, so can this.
  std::optional<Repeatable> smaller;
};

/// Hunts for a failing schedule, whatever the scenario expects. Throws std::invalid_argument for an unknown strategy.
Explored explore(const oracle::Scenario& scenario, const ExploreOptions& options = {});

struct ReplayOptions {
  Runtime runtime = Runtime::p2;
  oracle::Limits limits{};
  Property property{};
  BeforeExecution before_execution{};
};

/// Takes the saved steps again, and has the oracle check the run. A saved `mismatch` runs on both runtimes. If the
/// steps no longer fit, the verdict is `inconclusive` and the note says where.
reports::ReplayResult replay(const Replay& saved, const ReplayOptions& options = {});

/// Shrinks the schedule of a failure that was found elsewhere: a panic, deadlock, livelock, illegal run or mismatch.
/// Nothing if it does not reproduce.
std::optional<Repeatable> shrink(const Replay& saved, const ReplayOptions& options = {});

/// Saves the replay, and puts its path and the command that runs it into the failure.
void save(const Replay& replay, const std::filesystem::path& folder, std::string_view name, reports::Failure& failure);

/// The scenario as something for search::hunt and its like. It refers to `scenario`.
search::Program program_of(const oracle::Scenario& scenario, const oracle::Limits& limits = {});

}  // namespace twinrun::exploring
