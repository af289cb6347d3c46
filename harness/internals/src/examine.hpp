// Internals mode: many runs of one workload on the simulated machine, under the auditor.
#pragma once

#include <cstdint>
#include <optional>

#include <twinrun/reports/results.hpp>

#include "machine/machine.hpp"
#include "workload.hpp"

namespace twinrun::internals {

inline constexpr std::uint64_t usual_runs = 1'000;

struct Effort {
  /// The first run's. Each later run takes the next, and depends on nothing else.
  std::uint64_t seed = 0;
  std::uint64_t runs = usual_runs;
  /// Set: instead of sampling, try every schedule with at most so many preemptions. That takes a few seconds at most,
  /// or longer in proportion if `runs` is more than usual, and is inconclusive if it has to stop.
  std::optional<unsigned> preemptions{};
};

/// Stops at the first failure, whose command has only the words that follow `internals`.
reports::InternalsResult examine(const Workload& workload, const Effort& effort);

/// Identical and Legal on `effort.runs` seeds, in this build, which is the only one that has the planted faults.
reports::InternalsResult examine_seeded(const oracle::Scenario& scenario, const Effort& effort);

}  // namespace twinrun::internals
