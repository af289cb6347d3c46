// One scenario against the four checks and its `expect` lines. See docs/checks.md.
#pragma once

#include <cstdint>

#include <twinrun/checks/hooks.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/results.hpp>

namespace twinrun::checks {

/// All are counts and none is a time, so the seeded results do not depend on the machine. A count of 0 leaves its check
/// out.
struct CheckOptions {
  std::uint64_t first_seed = 0;
  std::uint64_t seeds = 100;  ///< For Identical and Legal. Each runs on both runtimes.

  std::uint64_t free_runs = 20;  ///< For Allowed, on each runtime.
  /// How many more each runtime may take while a short list of allowed outcomes holds one that it has not shown.
  std::uint64_t extra_free_runs = 200;

  std::uint64_t exhaustive_steps = 300'000;  ///< For Complete, over all its executions.
  std::uint64_t oracle_states = 200'000;     ///< For listing the outcomes, if `limits.states` is not lower.
  std::uint64_t hunt_runs = 2'000;           ///< For the `expect` lines, where the outcomes are too many to list.

  bool expectations = true;  ///< False: any legal outcome is fine, as for a generated scenario.
  bool shrink = true;        ///< Whether to shrink the schedule of a failure.
  oracle::Limits limits{};
};

/// For one generated scenario among very many: a few milliseconds' worth of each check.
CheckOptions fuzzing_options(std::uint64_t seed);

/// Throws oracle::LimitExceeded if the scenario goes past a limit, and whatever a hook throws. The result is named
/// after `scenario.file`, and so are the commands of its failures.
reports::ScenarioResult check(const oracle::Scenario& scenario, const CheckOptions& options = {},
                              const Hooks& hooks = {});

}  // namespace twinrun::checks
