#pragma once

#include <optional>

#include <twinrun/explore/explore.hpp>
#include <twinrun/oracle/check.hpp>
#include <twinrun/search/hunt.hpp>

namespace twinrun::exploring {

/// Counts the executions of one call, and tells the caller of each.
class Meter {
 public:
  explicit Meter(const BeforeExecution& listener) : listener_(listener) {}

  void before_execution();
  void start_shrinking() { progress_.shrinking = true; }

  std::uint64_t steps = 0;

 private:
  const BeforeExecution& listener_;
  HuntProgress progress_;
};

/// A scenario with all that judges its executions.
class JudgedScenario {
 public:
  JudgedScenario(const oracle::Scenario& scenario, const oracle::Limits& limits, const Property& property, Meter& meter,
                 Runtime runtime = Runtime::p2);
  JudgedScenario(const JudgedScenario&) = delete;
  JudgedScenario& operator=(const JudgedScenario&) = delete;

  /// One that can give `verdict`. An illegal run or a mismatch costs more to notice than the others.
  search::Program program_for(Verdict verdict);

  /// Has the oracle check a run of `schedule`. If it objects the verdict is `illegal`, and for a livelock that it
  /// does not confirm `inconclusive`.
  reports::Failure judge(const search::Schedule& schedule, trace::Execution traced);

  /// Nothing if the failure does not come again.
  std::optional<Repeatable> shrink(const search::Witness& witness);

 private:
  bool confirms_livelock(const search::Schedule& schedule, const oracle::Legality& legality);

  const oracle::Scenario& scenario_;
  oracle::Checker checker_;
  search::Program program_;
  bool property_objected_ = false;  ///< To the latest execution.
  std::optional<search::Divergence> divergence_;
};

}  // namespace twinrun::exploring
