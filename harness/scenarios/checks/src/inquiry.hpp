// What the checks of one scenario share. Each check has a file of its own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <twinrun/checks/check.hpp>

#include "checked_scenario.hpp"

namespace twinrun::checks {

/// A legal execution that goes against the `expect` lines.
struct UnexpectedRun {
  trace::Outcome outcome;
  trace::Trace events{};  ///< Empty if only the oracle's list has it so far.
  reports::Searched searched{};
};

struct Inquiry {
  Inquiry(const oracle::Scenario& scenario, const CheckOptions& how, const Hooks& hooks);

  /// Whether `note` would learn anything from this outcome.
  [[nodiscard]] bool is_news(const trace::Outcome& outcome) const;
  /// Whether `note` would keep the events of an execution with this outcome.
  [[nodiscard]] bool would_keep_steps(const trace::Outcome& outcome) const;
  /// Takes note of an execution that the oracle has accepted.
  void note(const trace::Outcome& outcome, const trace::Trace& events, const reports::Searched& searched);

  [[nodiscard]] reports::CheckResult& progress_of(reports::Check check);
  /// Fails `check`, and gives the failure to fill in. It stays valid until the next.
  reports::Failure& fail(reports::Check check, Verdict verdict, std::string message);
  reports::Failure& fail(reports::Check check, trace::Execution execution, const oracle::Rejection& rejection);
  /// Unless the check has failed.
  void leave_open(reports::Check check, std::string why);

  /// Words that repeat a failure.
  [[nodiscard]] std::vector<std::string> check_command(std::uint64_t first_seed, std::uint64_t seeds) const;

  const CheckOptions& options;
  const CheckedScenario subject;
  const oracle::Outcomes known;
  const bool may_livelock;

  reports::ScenarioResult result;
  std::set<trace::Outcome> expected_and_seen;  ///< A failure stands here without its lines.
  std::map<Verdict, UnexpectedRun> surprises;  ///< The first of each verdict.
};

void check_seeds(Inquiry& inquiry);  ///< Identical and Legal.
void check_allowed(Inquiry& inquiry);
void check_complete(Inquiry& inquiry);
void check_expectations(Inquiry& inquiry);

/// `panic, having printed "a", "b"`
std::string describe(const trace::Outcome& outcome);

}  // namespace twinrun::checks
