// Internals mode: a search over the schedules of one workload.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <twinrun/reports/results.hpp>

#include "workload.hpp"

namespace twinrun::internals {

inline constexpr std::uint64_t usual_runs = 1'000;

struct Effort {
  std::uint64_t seed = 0;
  std::uint64_t runs = usual_runs;
  /// Set: instead of sampling, try every schedule with at most so many preemptions. That takes some seconds at most,
  /// or longer in proportion if `runs` is more than usual, and is inconclusive if it has to stop.
  std::optional<unsigned> preemptions{};
  std::string replay{};  ///< Not empty: only the run that a failure's command has named.
  bool shrinks = true;
};

/// Stops at the first failure, whose command has only the words that follow `internals`. Throws std::invalid_argument
/// for a replay that is damaged or does not fit.
reports::InternalsResult examine(const Workload& workload, const Effort& effort);

/// Identical and Legal on `effort.runs` seeds, and Complete, in the second build, which alone has the planted faults.
reports::InternalsResult examine_seeded(const oracle::Scenario& scenario, const Effort& effort);

}  // namespace twinrun::internals
