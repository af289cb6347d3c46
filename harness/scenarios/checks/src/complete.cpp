// Exhaustive search on the runtime must reach the oracle's outcomes, and no others.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/exhaustive.hpp>

#include "inquiry.hpp"

namespace twinrun::checks {
namespace {

constexpr reports::Check complete = reports::Check::complete;

void fail_unlisted(Inquiry& inquiry, const trace::Outcome& outcome, const search::Schedule& schedule) {
  const CheckedScenario& subject = inquiry.subject;
  trace::Execution traced = search::follow(subject.program(subject.limits().steps), schedule).execution;
  const std::optional<oracle::Rejection> rejection = subject.judge(traced).rejection;
  reports::Failure& failure =
      rejection ? inquiry.fail(complete, traced, *rejection)
                : inquiry.fail(complete, Verdict::illegal,
                               "a schedule ends in " + describe(outcome) + ", which the oracle does not list");
  failure.execution = std::move(traced);
  failure.searched.strategy = "exhaustive";
}

void fail_unreached(Inquiry& inquiry, const trace::Outcome& outcome) {
  reports::Failure& failure =
      inquiry.fail(complete, Verdict::illegal,
                   "the oracle allows " + describe(outcome) + ", but no schedule of the runtime gives that");
  failure.searched.strategy = "exhaustive";
  failure.execution.outcome = outcome;
  failure.execution.events = inquiry.subject.list_outcomes(true).witnesses[outcome];
}

/// The outcomes of all schedules. Nothing if the search stopped short, in which case the result says why.
std::optional<std::set<trace::Outcome>> search_every_schedule(Inquiry& inquiry) {
  reports::CheckResult& progress = inquiry.progress_of(complete);
  const std::uint64_t budget = inquiry.options.exhaustive_steps;
  strategies::Exhaustive search;
  search::Recorder recorder(search);
  std::set<trace::Outcome> reached;
  for (std::uint64_t steps = 0; !search.finished() && !search.cut_off() && steps < budget;) {
    trace::Execution execution = inquiry.subject.run({Mode::exhaustive}, recorder, {.traced = false});
    ++progress.executions;
    steps += execution.steps + 1;
    if (search.diverged()) {
      inquiry.fail(complete, Verdict::nondeterministic, "the same steps led to two different states");
      return std::nullopt;
    }
    const Verdict verdict = execution.outcome.verdict;
    if (verdict == Verdict::inconclusive || verdict == Verdict::livelock) continue;
    if (!inquiry.known.allowed.contains(execution.outcome)) {
      fail_unlisted(inquiry, execution.outcome, recorder.schedule());
      return std::nullopt;
    }
    reached.insert(std::move(execution.outcome));
  }
  if (search.exhausted()) return reached;
  progress.note = fmt::format("the schedules do not fit in {} steps", budget);
  return std::nullopt;
}

}  // namespace

void check_complete(Inquiry& inquiry) {
  const oracle::Outcomes& known = inquiry.known;
  reports::CheckResult& progress = inquiry.progress_of(complete);
  if (!known.finite) {
    progress.note = known.complete ? "the schedules are endless" : "the oracle cannot list the outcomes";
    return;
  }
  const auto reached = search_every_schedule(inquiry);
  if (!reached) return;

  std::vector<trace::Outcome>& not_reached = inquiry.result.not_reached;
  std::ranges::set_difference(known.allowed, *reached, std::back_inserter(not_reached));
  const bool subset_is_enough = known.cancellation || known.failing_task || known.timers;
  if (!not_reached.empty() && !subset_is_enough) return fail_unreached(inquiry, not_reached.front());
  progress.status = reports::CheckStatus::passed;
  inquiry.result.proved = true;
}

}  // namespace twinrun::checks
