#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include <twinrun/launch/environment.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/reports/terminal.hpp>
#include <twinrun/testing.hpp>

#include "examine.hpp"
#include "platform/last_acts.hpp"
#include "repeating.hpp"
#include "restart.hpp"

namespace twinrun::detail {
namespace {

using reports::CaseResult;

void require_sense(const Search& search) {
  if (search.runs == 0) throw std::invalid_argument("Search::runs must be at least 1");
  if (search.step_limit == 0) throw std::invalid_argument("Search::step_limit must be at least 1");
  if (search.task_limit == 0) throw std::invalid_argument("Search::task_limit must be at least 1");
  if (search.time_limit && !(search.time_limit->count() > 0)) {
    throw std::invalid_argument("Search::time_limit must be more than 0");
  }
}

/// Nothing if TWINRUN_REPLAY is unset or meant for another body.
std::optional<CaseResult> replay_from_environment(const Subject& subject) {
  const SavedRun* saved = nullptr;
  try {
    saved = offered_replay();
  } catch (const std::invalid_argument& error) {
    return refusal(std::string("TWINRUN_REPLAY: ") + error.what());
  }
  if (saved == nullptr) return std::nullopt;
  const search::Token& token = saved->token;
  if (token.header.owner == owner_of(subject.body)) {
    take_replay();
    if (!saved->program.empty() && saved->program != program_path().filename()) {
      return refusal("TWINRUN_REPLAY is a replay of " + saved->test + " in " + saved->program + ", not in " +
                     program_path().filename().string());
    }
    return Trial(subject, token.header).replay(token);
  }
  // A body with no name is known by its line and its type, which an edit or another compiler changes. So it also takes
  // a token that it can follow to the same failure.
  if (!subject.body.is_named && saved->test.empty()) {
    search::TokenHeader adopted = token.header;
    adopted.owner = owner_of(subject.body);
    if (CaseResult result = Trial(subject, adopted).replay(token); result.verdict == token.header.verdict) {
      take_replay();
      return result;
    }
  }
  decline_replay(subject.body);
  return std::nullopt;
}

/// For a body that has no name.
Finding examine(const TestBody& body, FunctionRef<CaseResult(const Subject&)> work) {
  if (std::optional<CaseResult> hang = earlier_hang(body)) {
    Finding finding = finding_of(std::move(*hang), body);
    test_framework()->fail(finding.report);
    return finding;
  }
  std::optional<Assertions> assertions(body);
  const CaseResult result = work({body, *assertions, [&](const CaseResult& hang) { end_after_hang(hang, body); }});
  const bool has_assertion_failed = assertions->has_any_failed() && result.verdict != Verdict::pass;
  assertions.reset();
  Finding finding = finding_of(result, body);
  // An assertion fails its test, whatever the caller makes of the finding.
  if (has_assertion_failed) test_framework()->fail(finding.report);
  return finding;
}

}  // namespace

CaseResult refusal(std::string why) { return {.verdict = Verdict::inconclusive, .note = std::move(why)}; }

Finding finding_of(CaseResult result, const TestBody& body) {
  Finding finding{
      .verdict = result.verdict, .runs = result.runs, .exhausted = result.exhausted, .out_of_time = result.out_of_time};
  if (!result.failure) {
    finding.report = std::string(to_string(result.verdict)) + ": " + result.note + "\n";
    return finding;
  }
  reports::Failure& failure = *result.failure;
  failure.command = repeating_command(failure, body);
  finding.report = reports::to_text(failure);
  finding.replay = failure.replay_token;
  return finding;
}

void end_after_hang(const CaseResult& hang, const TestBody& body) {
  write_error(finding_of(hang, body).report);
  std::fflush(stdout);
  restart_after(hang, body);
  std::_Exit(EXIT_FAILURE);
}

search::TokenHeader conditions_of(const Search& search, const TestBody& body) {
  return {.owner = owner_of(body),
          .timers = search.racing_timers ? Timers::racing : Timers::patient,
          .step_limit = search.step_limit,
          .stack_size = search.stack_size,
          .domains = search.domains,
          .memory_checks = launch::memory_checks_from_environment(),
          .compact_stacks = search.compact_stacks.value_or(launch::compact_stacks_from_environment())};
}

CaseResult search_subject(const Search& search, Compare compare, const Subject& subject,
                          std::vector<search::Schedule> kept, std::optional<std::uint64_t> leg) {
  require_sense(search);
  if (std::optional<CaseResult> replayed = replay_from_environment(subject)) return std::move(*replayed);
  return Trial(subject, conditions_of(search, subject.body)).hunt(search, compare, std::move(kept), leg);
}

Finding search_body(const Search& search, Compare compare, const TestBody& body) {
  return examine(body, [&](const Subject& subject) { return search_subject(search, compare, subject); });
}

Finding replay_body(std::string_view text, const TestBody& body) {
  return examine(body, [&](const Subject& subject) {
    search::Token token;
    try {
      token = load_saved_run(text).token;
    } catch (const std::invalid_argument& error) {
      return refusal(error.what());
    }
    return Trial(subject, token.header).replay(token);
  });
}

}  // namespace twinrun::detail
