// Whether some schedule accounts for a free run.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::oracle {

struct Explanation {
  enum class Result : std::uint8_t { explained, impossible, out_of_budget };

  Result result = Result::impossible;
  trace::Trace schedule;   ///< If explained: a whole legal trace, in which each task sees what it logged.
  std::string message;     ///< Otherwise: the observation that the search could not get past, or the limit.
  std::uint32_t line = 0;  ///< Of that observation in the scenario, if known.
  std::uint64_t states = 0;
};

/// Each task's observations must be in its own order; those of different tasks may be mixed in any way. The stamps
/// only guide the search: wrong ones cost time and never change the answer. For a livelock, that is a run that was cut
/// off, the schedule stops once every observation is accounted for.
/// `limits.states` and `limits.memory` are the budget. Any other limit throws LimitExceeded.
/// The schedule takes as much memory as the observations, so a caller that needs only the answer can do without it.
Explanation explain(const Scenario& scenario, std::span<const trace::Observation> observations,
                    const trace::Outcome& outcome, const Limits& limits = {}, bool with_schedule = true);

}  // namespace twinrun::oracle
