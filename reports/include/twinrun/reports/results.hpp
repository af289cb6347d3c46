// What each kind of work gives back.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/cases.hpp>
#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// Ordered so that the worst of several is their maximum.
enum class CheckStatus : std::uint8_t { not_applicable, passed, inconclusive, failed };
std::string_view to_string(CheckStatus status);
std::optional<CheckStatus> parse_status(std::string_view name);

using Counts = std::map<std::string, std::uint64_t>;

struct CheckResult {
  Check check = Check::identical;
  CheckStatus status = CheckStatus::not_applicable;
  std::uint64_t executions = 0;
  std::string note;  ///< Why it is inconclusive or does not apply.
};

/// One scenario against the four checks and its `expect` lines, or one saved replay against `Check::replay`.
struct ScenarioResult {
  std::string name;
  std::string path;
  std::vector<CheckResult> checks;
  bool proved = false;              ///< Searched exhaustively, with no preemption bound. Otherwise it was sampled.
  std::uint64_t outcomes_seen = 0;  ///< In free runs.
  std::optional<std::uint64_t> outcomes_allowed;  ///< Nothing if there are too many to list.
  std::vector<trace::Outcome> not_reached;        ///< Allowed, yet not reached by the exhaustive search.
  std::uint64_t digest = 0;                       ///< Of the seeded traces: the same seeds give the same digest.
  std::vector<Failure> failures;
  double seconds = 0;

  CheckStatus status() const;  ///< The worst of the checks'; `failed` if there is any failure.
  std::uint64_t executions() const;
  const CheckResult* find(Check check) const;
};

struct ChecksResult {
  std::vector<ScenarioResult> results;
  bool complete = true;             ///< Every scenario that was asked for has a result.
  std::vector<std::string> errors;  ///< Failures of the harness itself, such as a replay that could not be saved.

  CheckStatus status() const;
  std::uint64_t executions() const;
};

struct OutcomesResult {
  bool complete = true;
  std::vector<trace::Outcome> outcomes;
  std::string note;  ///< Which limit cut the list short, and what else the search left out.
};

struct ExploreResult {
  Verdict verdict = Verdict::pass;
  std::uint64_t runs = 0;
  bool exhausted = false;  ///< Every schedule was tried.
  std::optional<Failure> failure;
  std::string save_error;            ///< Why a file of the failure could not be written.
  std::vector<std::string> caveats;  ///< What a search that found nothing has left out, a sentence each.
};

struct ReplayResult {
  Verdict verdict = Verdict::pass;   ///< What it gives now.
  Verdict recorded = Verdict::pass;  ///< What it gave when it was saved.
  bool reproduced = false;
  std::string note;  ///< At which step it no longer fits, if so.
  trace::Execution execution;
  std::optional<Failure> failure;
};

struct FuzzResult {
  std::uint64_t cases = 0;
  std::uint64_t proved = 0;
  std::uint64_t inconclusive = 0;
  std::uint64_t executions = 0;
  std::uint64_t internals_runs = 0;
  std::uint64_t digest = 0;  ///< The wrapping sum of the cases' digests.
  Counts operations;         ///< How often each operation came up.
  Counts verdicts;
  std::vector<Failure> failures;
  /// Those of `inconclusive` for which the system refused a thread or memory.
  std::uint64_t short_of_resources = 0;

  void add(FuzzResult more);
  /// Nobody chose a generated scenario, so a few that are too large to decide leave the rest a pass.
  bool is_inconclusive() const { return short_of_resources != 0 || (cases != 0 && inconclusive == cases); }
};

/// One edge of P2's task state machine. List every legal one, those with a count of 0 too.
struct StateTransition {
  std::string from;  ///< idle, ready, running, waiting, suspended, migrating or dead.
  std::string to;
  std::uint64_t count = 0;
};
using Transitions = std::vector<StateTransition>;
void add_transitions(Transitions& total, const Transitions& more);

struct UnreachedLines {
  std::string file;  ///< Its path within twinrun's sources.
  std::vector<std::uint32_t> lines;
};

/// How much of the runtimes' code has run under the search.
struct Reach {
  std::uint64_t lines = 0;  ///< Those that have code. 0 if it was not measured.
  std::vector<UnreachedLines> unreached;

  std::uint64_t reached() const;
  /// A line stays unreached only if it is so in both.
  void add(const Reach& other);
};

/// One case in internals mode.
struct InternalsResult {
  std::string name;
  CheckStatus status = CheckStatus::passed;
  std::uint64_t runs = 0;
  bool exhausted = false;  ///< Every schedule within the preemption bound was tried.
  Transitions transitions;
  std::vector<Failure> failures;
  double seconds = 0;
};

struct MutantResult {
  std::string name;
  std::string description;
  bool killed = false;
  std::string by;  ///< The check that caught it.
  std::uint64_t runs = 0;
  std::optional<Failure> failure;  ///< What that check saw.
  double seconds = 0;
  std::string undecided;  ///< Why the hunt gave no answer. The mutant is then neither caught nor a survivor.
};

struct MutantsResult {
  std::vector<Failure> baseline_failures;  ///< With no fault switched on. If there are any, the kills prove nothing.
  std::vector<MutantResult> mutants;
};

/// A C++ program that was run on both runtimes, or one test of a program.
struct ProgramResult {
  std::string name;
  CheckStatus status = CheckStatus::passed;
  std::uint64_t executions = 0;
  std::vector<Failure> failures;
  double seconds = 0;
  std::string note;  ///< Why it is inconclusive, or what a test's search came to.
};
ProgramResult test_result_of(std::string name, CaseResult result);

/// One scenario or contract, on a runtime that is being certified.
struct CertifiedCase {
  std::string runtime;
  std::string rule;          ///< The one that it broke, or else the one that it pins.
  unsigned rule_number = 0;  ///< In docs/rules.md. 0 for a promise of the seam.
  ProgramResult result;      ///< `not_applicable` if it needs what the runtime does not offer.
};

}  // namespace twinrun::reports
