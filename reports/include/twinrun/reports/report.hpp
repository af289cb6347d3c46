// All that a gate, or one shard of it, found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/results.hpp>

namespace twinrun::reports {

/// Part `index` of `count`, from 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;
  bool operator==(const Shard&) const = default;
};

/// What changed since a baseline report.
struct Changes {
  std::string baseline_wave;
  std::vector<std::string> new_failures;
  std::vector<std::string> fixed;
  std::vector<std::string> vanished;
  std::vector<std::string> lost_coverage;
  std::vector<std::string> vanished_failures;  ///< Those of `vanished` that were failing in the baseline.
};

struct Report {
  std::string release;  ///< Of twinrun.
  std::string wave;
  std::string profile;
  std::uint64_t seed = 0;
  Shard shard;
  std::uint64_t plan = 0;           ///< A digest of all shards' work, so that only shards of one gate are merged.
  std::uint64_t planned = 0;        ///< Pieces of work in this shard.
  std::uint64_t finished = 0;       ///< Those that have a result.
  std::string incomplete;           ///< Why it stopped early. Empty if it did not.
  std::vector<std::string> errors;  ///< Failures of the harness itself.
  double seconds = 0;
  std::string started;  ///< When it began, in UTC, such as 2026-03-01T17:05:00Z. Empty in a report of 0.1.0.
  std::string mutant;   ///< The planted fault that was switched on, if any.

  std::vector<ScenarioResult> regressions;
  std::vector<ScenarioResult> scenarios;
  std::vector<ProgramResult> programs;
  std::vector<ProgramResult> tests;  ///< Of users' programs.
  std::vector<CertifiedCase> runtimes;
  FuzzResult fuzz;
  std::vector<InternalsResult> internals;
  MutantsResult mutants;
  Transitions transitions;
  Reach reach;
  std::optional<Changes> changes;
};

/// Only `pass` lets a release through. A failure outranks the other two.
enum class Conclusion : std::uint8_t { pass, fail, inconclusive, incomplete };
std::string_view to_string(Conclusion answer);

struct GateDecision {
  Conclusion answer = Conclusion::pass;
  std::vector<std::string> reasons;  ///< Why not, such as "2 scenarios failed".
};
GateDecision decide(const Report& report);

/// Every failure that counts against the gate, in the order of its stages. What caught a mutant is not one.
std::vector<const Failure*> failures_of(const Report& report);
std::uint64_t executions_of(const Report& report);

/// Adds the results and errors of `part`.
void add_results(Report& total, Report part);

/// Puts results in an order that does not depend on which came first.
void sort_results(Report& report);

}  // namespace twinrun::reports
