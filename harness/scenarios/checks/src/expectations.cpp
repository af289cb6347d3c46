// The `expect` lines, against the oracle's list if that is complete, and otherwise against a hunt.
#include <fmt/format.h>

#include <utility>

#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "inquiry.hpp"

namespace twinrun::checks {
namespace {

constexpr reports::Check expect = reports::Check::expect;
/// A hunt through long executions takes fewer runs.
constexpr std::uint64_t most_steps_for_each_run = 1'000;
/// What a run that may be a livelock gets, beyond its schedule if it has one.
constexpr std::uint64_t steps_before_suspicion = 6'000;

/// A hunt's runs are untraced, so the few that matter are run again for the oracle.
void confirm(Inquiry& inquiry, const search::Program& program, const search::Schedule& schedule) {
  trace::Execution execution = search::follow(program, schedule).execution;
  const oracle::Legality legality = inquiry.subject.judge(execution);
  if (legality.rejection) {
    inquiry.fail(reports::Check::legal, std::move(execution), *legality.rejection);
  } else if (execution.outcome.verdict != Verdict::livelock || legality.future == oracle::Future::cannot_end) {
    inquiry.note(execution.outcome, execution.events, {inquiry.progress_of(expect).executions, "auto"});
  }
}

void hunt(Inquiry& inquiry) {
  const CheckOptions& options = inquiry.options;
  const search::Program program = inquiry.subject.program(inquiry.may_livelock ? steps_before_suspicion : UINT64_MAX);
  const auto explorer = strategies::make("auto", options.first_seed);
  search::Recorder recorder(*explorer);
  std::uint64_t& runs = inquiry.progress_of(expect).executions;
  bool was_cut_off = false;
  for (std::uint64_t steps = 0; runs < options.hunt_runs && steps / most_steps_for_each_run < options.hunt_runs;) {
    if (explorer->finished() || !inquiry.surprises.empty() || !inquiry.result.failures.empty()) return;
    const trace::Execution execution = program.run(recorder, false);
    ++runs;
    steps += execution.steps;
    const Verdict verdict = execution.outcome.verdict;
    if (verdict == Verdict::inconclusive || !inquiry.is_news(execution.outcome)) continue;
    // Asking whether a run can end is a search of its own, so a scenario that is merely long gets it once.
    if (verdict == Verdict::livelock && std::exchange(was_cut_off, true)) continue;
    confirm(inquiry, program, recorder.schedule());
  }
}

/// The surprise as a runtime gives it, in as few switches as can be found. Nothing if it cannot follow the steps.
std::optional<trace::Execution> reenact(const Inquiry& inquiry, const UnexpectedRun& surprise) {
  const Verdict verdict = surprise.outcome.verdict;
  const search::Schedule schedule = search::schedule_of(surprise.events);
  const search::Program program = inquiry.subject.program(schedule.moves.size() + steps_before_suspicion);
  search::Followed followed = search::follow(program, schedule);
  if (followed.misfit || followed.execution.outcome != surprise.outcome) return std::nullopt;
  if (!inquiry.options.shrink) return std::move(followed.execution);

  // The shrinker keeps a failure, so a pass with the wrong lines must look like one.
  const auto disguise = [&](trace::Execution execution) {
    if (verdict == Verdict::pass && execution.outcome == surprise.outcome) execution.outcome.verdict = Verdict::illegal;
    return execution;
  };
  search::Program disguised = program;
  disguised.execute = [&](Runtime runtime, const detail::Seeded& how) {
    return disguise(program.execute(runtime, how));
  };
  std::optional<search::Witness> shrunk = search::shrink(disguised, {schedule, disguise(followed.execution)});
  if (!shrunk || (verdict == Verdict::livelock && !inquiry.subject.cannot_end_after(shrunk->execution.events))) {
    return std::move(followed.execution);
  }
  shrunk->execution.outcome.verdict = verdict;
  return std::move(shrunk->execution);
}

void report(Inquiry& inquiry, UnexpectedRun surprise) {
  if (surprise.events.empty()) surprise.events = inquiry.subject.list_outcomes(true).witnesses[surprise.outcome];
  const trace::Execution execution =
      reenact(inquiry, surprise).value_or(trace::Execution{.outcome = surprise.outcome, .events = surprise.events});
  std::string message =
      oracle::unmet_expectations(inquiry.subject.scenario().expectations, {execution.outcome}, false).front();
  if (!execution.message.empty()) message += ": " + execution.message;

  reports::Failure& failure = inquiry.fail(expect, execution.outcome.verdict, std::move(message));
  failure.searched = surprise.searched;
  if (inquiry.options.shrink)
    failure.searched.steps_before_shrinking = search::schedule_of(surprise.events).moves.size();
  failure.execution = execution;
}

}  // namespace

void check_expectations(Inquiry& inquiry) {
  inquiry.progress_of(expect).status = reports::CheckStatus::passed;
  for (const trace::Outcome& outcome : inquiry.known.allowed) inquiry.note(outcome, {}, {0, "the oracle's search"});
  if (!inquiry.known.complete) hunt(inquiry);
  for (const auto& [verdict, surprise] : inquiry.surprises) report(inquiry, surprise);

  // A pass with the wrong lines has been reported, and is a pass all the same.
  oracle::Expectations still_open = inquiry.subject.scenario().expectations;
  std::erase_if(still_open.verdicts, [&](Verdict verdict) { return inquiry.surprises.contains(verdict); });
  for (std::string& unmet : oracle::unmet_expectations(still_open, inquiry.expected_and_seen, true)) {
    if (inquiry.known.complete) {
      inquiry.fail(expect, Verdict::illegal, std::move(unmet));
    } else {
      inquiry.leave_open(expect,
                         fmt::format("{}, in the {} runs of a hunt", unmet, inquiry.progress_of(expect).executions));
    }
  }
}

}  // namespace twinrun::checks
