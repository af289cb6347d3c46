#include "inquiry.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::checks {
namespace {

bool is_expected(const oracle::Scenario& scenario, const trace::Outcome& outcome) {
  return oracle::unmet_expectations(scenario.expectations, {outcome}, false).empty();
}

/// As much of an expected outcome as the `expect` lines speak of.
trace::Outcome gist_of(const oracle::Scenario& scenario, const trace::Outcome& outcome) {
  const bool lines_count = outcome.verdict == Verdict::pass && !scenario.expectations.outputs.empty();
  return lines_count ? outcome : trace::Outcome{outcome.verdict, {}};
}

}  // namespace

Inquiry::Inquiry(const oracle::Scenario& scenario, const CheckOptions& how, const Hooks& hooks)
    : options(how),
      subject(scenario, how.limits, how.oracle_states, hooks),
      known(subject.list_outcomes()),
      may_livelock(known.complete ? known.allowed.contains(livelock) : subject.has_loop()) {
  using enum reports::Check;
  result.name = scenario.file;
  result.path = scenario.file;
  for (const reports::Check check : {identical, legal, allowed, complete, expect}) result.checks.push_back({check});
  if (known.complete) result.outcomes_allowed = known.allowed.size();
}

bool Inquiry::is_news(const trace::Outcome& outcome) const {
  if (!options.expectations) return false;
  if (!is_expected(subject.scenario(), outcome)) return !surprises.contains(outcome.verdict);
  return !expected_and_seen.contains(gist_of(subject.scenario(), outcome));
}

bool Inquiry::would_keep_steps(const trace::Outcome& outcome) const {
  return is_news(outcome) && !is_expected(subject.scenario(), outcome);
}

void Inquiry::note(const trace::Outcome& outcome, const trace::Trace& events, const reports::Searched& searched) {
  if (!is_news(outcome)) return;
  if (is_expected(subject.scenario(), outcome)) {
    expected_and_seen.insert(gist_of(subject.scenario(), outcome));
  } else {
    surprises.emplace(outcome.verdict, UnexpectedRun{outcome, events, searched});
  }
}

reports::CheckResult& Inquiry::progress_of(reports::Check check) {
  return *std::ranges::find(result.checks, check, &reports::CheckResult::check);
}

reports::Failure& Inquiry::fail(reports::Check check, Verdict verdict, std::string message) {
  reports::CheckResult& progress = progress_of(check);
  progress.status = reports::CheckStatus::failed;
  progress.note.clear();
  return result.failures.emplace_back(reports::Failure{.verdict = verdict,
                                                       .check = check,
                                                       .message = std::move(message),
                                                       .scenario = result.name,
                                                       .source = subject.scenario().source,
                                                       .searched = {.runs = progress.executions},
                                                       .command = check_command(options.first_seed, options.seeds)});
}

reports::Failure& Inquiry::fail(reports::Check check, trace::Execution execution, const oracle::Rejection& rejection) {
  reports::Failure& failure = fail(check, Verdict::illegal, rejection.message);
  failure.rule = to_string(rejection.rule);
  failure.place = {subject.scenario().file, rejection.line};
  for (const std::string& line : rejection.allowed) failure.history.push_back("allowed there: " + line);
  if (rejection.event < execution.events.size()) failure.rejected_event = rejection.event;
  failure.execution = std::move(execution);
  return failure;
}

void Inquiry::leave_open(reports::Check check, std::string why) {
  reports::CheckResult& progress = progress_of(check);
  if (progress.status == reports::CheckStatus::failed) return;
  progress.status = reports::CheckStatus::inconclusive;
  progress.note = std::move(why);
}

std::vector<std::string> Inquiry::check_command(std::uint64_t first_seed, std::uint64_t seeds) const {
  return {"twinrun", "check", result.path, "--seed", std::to_string(first_seed), "--seeds", std::to_string(seeds)};
}

std::string describe(const trace::Outcome& outcome) {
  constexpr std::size_t most_shown = 8;
  std::string text(to_string(outcome.verdict));
  for (std::size_t line = 0; line < std::min(outcome.output.size(), most_shown); ++line) {
    text.append(line == 0 ? ", having printed " : ", ").append(trace::quote(outcome.output[line]));
  }
  return outcome.output.size() > most_shown ? text + " and more" : text;
}

}  // namespace twinrun::checks
