// Everything that a scenario may do.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::oracle {

struct OutcomeSearch {
  Limits limits;           ///< `states` and `memory` are the budget.
  bool witnesses = false;  ///< Whether to give a trace for each outcome.
  bool reduce = true;      ///< Whether to skip orders of steps that cannot change the outcome.
};

struct Outcomes {
  /// Each is really allowed, even if the search is not complete. Livelock means that some execution reaches a state
  /// from which no pass, panic or deadlock can be reached.
  std::set<trace::Outcome> allowed;
  /// A livelock's trace stops at a state from which the scenario cannot end.
  std::map<trace::Outcome, trace::Trace> witnesses;

  bool complete = false;
  std::string gave_up;  ///< If not complete: the limit that was reached, and its flag.

  bool finite = false;        ///< The search is complete and no state can recur, so there are finitely many schedules.
  bool cancellation = false;  ///< Some execution calls `cancel`.
  bool failing_task = false;  ///< In some execution a spawned task, or the body of a scope, panics.
  bool timers = false;        ///< Some execution arms a timer.

  std::uint64_t states = 0;
  std::uint64_t bytes = 0;  ///< Held when the search ended.
};

/// Running out of `states` or `memory` gives an incomplete result. Any other limit throws LimitExceeded.
Outcomes outcomes(const Scenario& scenario, const OutcomeSearch& search = {});

/// A sentence for each way in which `seen` goes against the `expect` lines. What is expected but not seen counts only
/// if `seen` is `complete`.
std::vector<std::string> unmet_expectations(const Expectations& expectations, const std::set<trace::Outcome>& seen,
                                            bool complete);

}  // namespace twinrun::oracle
