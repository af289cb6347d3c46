#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <twinrun/checks/hooks.hpp>
#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/explain.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/runner/runner.hpp>
#include <twinrun/search/program.hpp>

namespace twinrun::checks {

/// A scenario between the runtimes and the oracle. Every execution and every search goes through here, and so past
/// the hooks.
class CheckedScenario {
 public:
  /// `oracle_states` bounds the searches whose answer is welcome but not needed.
  CheckedScenario(const oracle::Scenario& scenario, const oracle::Limits& limits, std::uint64_t oracle_states,
                  const Hooks& hooks);

  trace::Execution run(const CurrentRun& activity, detail::Strategy& strategy, const runner::SeededRun& how) const;
  runner::Observations run(const runner::Observed& how) const;
  trace::Execution run(const runner::Free& how) const;
  /// For harness/search. It refers to this object.
  [[nodiscard]] search::Program program(std::uint64_t step_limit) const;

  /// The traced run that `activity.seed` stands for, cut off after `step_limit` steps.
  trace::Execution run_seed(const CurrentRun& activity, std::uint64_t step_limit,
                            const std::function<void(std::string_view)>& on_line = {}) const;

  struct Settled {
    trace::Execution execution;
    std::uint64_t step_limit = 0;
    std::optional<oracle::Legality> legality{};  ///< Only if it was cut off.
  };
  /// Calls `run` with ever higher step limits, until it ends, or is illegal, or the oracle confirms that it cannot end,
  /// or the real limit is reached. So a livelock costs a hundred steps and not a million.
  Settled settle(const std::function<trace::Execution(std::uint64_t step_limit)>& run, bool may_livelock) const;

  [[nodiscard]] oracle::Legality judge(const trace::Execution& execution) const { return checker_.check(execution); }
  [[nodiscard]] oracle::Outcomes list_outcomes(bool witnesses = false) const;
  /// If the answer is not `needed`, the search gives up sooner.
  [[nodiscard]] oracle::Explanation explain(const runner::Observations& observed, bool needed,
                                            bool with_schedule = true) const;
  /// Whether a legal trace stops where the scenario can no longer end.
  [[nodiscard]] bool cannot_end_after(trace::Trace events) const;

  [[nodiscard]] bool is_stood_in_for(Runtime runtime) const { return hooks_.stand_in && runtime == Runtime::p2; }
  [[nodiscard]] std::string name_of(Runtime runtime) const;
  /// Without a `loop`, every execution ends or goes past a limit.
  [[nodiscard]] bool has_loop() const;
  [[nodiscard]] oracle::LimitExceeded step_limit_reached() const;
  [[nodiscard]] const oracle::Scenario& scenario() const { return runner_.scenario(); }
  [[nodiscard]] const oracle::Limits& limits() const { return limits_; }

 private:
  void announce(const CurrentRun& activity) const;
  void show(const CurrentRun& activity, trace::Execution& execution) const;

  const Hooks& hooks_;
  oracle::Limits limits_;
  oracle::Limits brief_limits_;
  runner::Runner runner_;
  oracle::Checker checker_;
};

/// The step limit that follows one which proved too low.
inline constexpr std::uint64_t step_limit_growth = 8;

inline const trace::Outcome livelock{Verdict::livelock, {}};

}  // namespace twinrun::checks
