#include <fmt/format.h>

#include <twinrun/reports/stages.hpp>

#include "rule_table.hpp"
#include "story.hpp"
#include "text.hpp"

namespace twinrun::reports {
namespace {

std::string tally(const Stage& stage) {
  std::vector<std::string> parts;
  for (const CheckStatus status : {CheckStatus::failed, CheckStatus::inconclusive, CheckStatus::passed}) {
    if (const auto count = stage.count(status)) parts.push_back(fmt::format("{} {}", count, to_string(status)));
  }
  if (const auto count = stage.count(CheckStatus::not_applicable); count != 0 && stage.name == "tests")
    parts.push_back(fmt::format("{} skipped", count));
  return joined(parts);
}

Stage scenario_stage(Stage stage, const std::vector<ScenarioResult>& results) {
  for (const ScenarioResult& result : results) stage.entries.push_back(entry_of(result));
  stage.summary = tally(stage);
  const auto proved = std::ranges::count_if(
      results, [](const ScenarioResult& result) { return result.proved && result.status() == CheckStatus::passed; });
  if (proved != 0) stage.summary += fmt::format(", {} of them proved", proved);
  return stage;
}

Stage program_stage(Stage stage, const std::vector<ProgramResult>& results) {
  for (const ProgramResult& result : results) {
    stage.entries.push_back(
        {result.name, result.status, result.executions, result.seconds, result.note, result.failures});
  }
  stage.summary = tally(stage);
  return stage;
}

Stage runtime_stage(const Report& report) {
  Stage stage{.name = "runtimes", .noun = "certifying case"};
  for (const auto& [runtime, rule, number, result] : report.runtimes) {
    stage.entries.push_back(
        {runtime + ": " + result.name, result.status, result.executions, result.seconds, result.note, result.failures});
  }
  stage.summary = tally(stage);
  if (const auto count = stage.count(CheckStatus::not_applicable)) stage.summary += fmt::format(", {} left out", count);
  // A summary goes into the page as it is, and a stored report may hold any name.
  const auto names = agreeing_runtimes(report);
  if (!names.empty()) stage.summary += "; these agree: " + markup_escaped(joined(names));
  return stage;
}

Stage fuzz_stage(const FuzzResult& fuzz) {
  Stage stage{.name = "fuzzing", .noun = "generated scenario"};
  for (const Failure& failure : fuzz.failures) {
    stage.entries.push_back({.name = failure.scenario, .status = CheckStatus::failed, .failures = {&failure, 1}});
  }
  if (!fuzz.failures.empty()) stage.summary = fmt::format("{} failed", fuzz.failures.size());
  if (fuzz.cases == 0) return stage;
  std::string note = fmt::format("{}, {}% proved", counted(fuzz.cases, "scenario"), fuzz.proved * 100 / fuzz.cases);
  if (fuzz.inconclusive != 0) note += fmt::format(", {} undecided", grouped(fuzz.inconclusive));
  if (fuzz.short_of_resources != 0)
    note += fmt::format(", {} of them for want of threads or memory", grouped(fuzz.short_of_resources));
  stage.summary += stage.summary.empty() ? note : " of " + note;
  stage.entries.push_back({.name = "generated",
                           .status = fuzz.is_inconclusive() ? CheckStatus::inconclusive : CheckStatus::passed,
                           .executions = fuzz.executions + fuzz.internals_runs,
                           .note = note});
  return stage;
}

Stage internals_stage(const std::vector<InternalsResult>& results) {
  Stage stage{.name = "internals", .noun = "internals case"};
  for (const InternalsResult& result : results) {
    stage.entries.push_back({result.name, result.failures.empty() ? result.status : CheckStatus::failed, result.runs,
                             result.seconds, result.exhausted ? "exhausted" : "sampled", result.failures});
  }
  stage.summary = tally(stage);
  return stage;
}

Stage baseline_stage(const std::vector<Failure>& failures) {
  Stage stage{.name = "unmutated", .noun = "unmutated case"};
  for (const Failure& failure : failures) {
    stage.entries.push_back({.name = failure.scenario, .status = CheckStatus::failed, .failures = {&failure, 1}});
  }
  stage.summary = tally(stage);
  return stage;
}

Stage mutant_stage(const std::vector<MutantResult>& results) {
  Stage stage{.name = "mutants", .noun = "mutant", .failing = "survived"};
  for (const MutantResult& result : results) {
    if (!result.undecided.empty()) {
      stage.entries.push_back(
          {result.name, CheckStatus::inconclusive, result.runs, result.seconds, "undecided: " + result.undecided});
      continue;
    }
    const std::string fate = result.killed ? "caught by " + result.by : "survived";
    stage.entries.push_back({result.name, result.killed ? CheckStatus::passed : CheckStatus::failed, result.runs,
                             result.seconds, fmt::format("{} after {}", fate, counted(result.runs, "run"))});
  }
  stage.summary = fmt::format("{} of {} caught", stage.count(CheckStatus::passed), results.size());
  if (const auto open = stage.count(CheckStatus::inconclusive)) stage.summary += fmt::format(", {} undecided", open);
  return stage;
}

}  // namespace

std::uint64_t Stage::count(CheckStatus wanted) const { return std::ranges::count(entries, wanted, &Entry::status); }

std::uint64_t Stage::executions() const {
  std::uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.executions;
  return total;
}

CheckStatus Stage::status() const {
  return entries.empty() ? CheckStatus::not_applicable : std::ranges::max(entries, {}, &Entry::status).status;
}

Entry entry_of(const ScenarioResult& result) {
  std::vector<std::string> notes;
  for (const Failure& failure : result.failures) {
    notes.push_back(fmt::format("{} ({})", name_of(failure), to_string(failure.check)));
  }
  for (const CheckResult& check : result.checks) {
    if (check.status == CheckStatus::inconclusive)
      notes.push_back(fmt::format("{}: {}", to_string(check.check), check.note));
  }
  if (notes.empty()) {
    notes.emplace_back(result.find(Check::replay) != nullptr ? "replayed" : result.proved ? "proved" : "sampled");
    if (result.outcomes_allowed) {
      notes.push_back(
          fmt::format("free runs saw {} of {}", result.outcomes_seen, counted(*result.outcomes_allowed, "outcome")));
    }
  }
  return {result.name, result.status(), result.executions(), result.seconds, joined(notes, "; "), result.failures};
}

std::vector<Stage> stages_of(const Report& report) {
  std::vector<Stage> stages = {scenario_stage({.name = "regressions", .noun = "regression"}, report.regressions),
                               scenario_stage({.name = "scenarios", .noun = "scenario"}, report.scenarios),
                               program_stage({.name = "tests", .noun = "test"}, report.tests),
                               program_stage({.name = "programs", .noun = "program"}, report.programs),
                               runtime_stage(report),
                               fuzz_stage(report.fuzz),
                               internals_stage(report.internals),
                               baseline_stage(report.mutants.baseline_failures),
                               mutant_stage(report.mutants.mutants)};
  std::erase_if(stages, [](const Stage& stage) { return stage.entries.empty(); });
  return stages;
}

}  // namespace twinrun::reports
