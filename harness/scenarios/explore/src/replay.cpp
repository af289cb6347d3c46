#include <fmt/format.h>

#include <twinrun/explore/explore.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/search/orderings.hpp>

#include "judged_scenario.hpp"

namespace twinrun::exploring {
namespace {

/// The first step that went otherwise than it was saved.
struct Change {
  search::Misfit misfit;
  bool only_results = false;  ///< Every step was the saved operation all the same.
};

std::optional<Change> first_change(const trace::Trace& saved, const search::Followed& followed) {
  std::optional<Change> change;
  std::size_t step = 0;
  for (const trace::Event& event : followed.execution.events) {
    if (event.op == trace::Op::wake || step == saved.size()) continue;
    const trace::Event& before = saved[step++];
    if (event == before) continue;
    if (!change)
      change = {{step, fmt::format("`{}` was saved, and it is now `{}`", to_string(before), to_string(event))}, true};
    change->only_results &= event.op == before.op && event.object == before.object && event.choice == before.choice;
  }
  if (!followed.misfit) return change;
  if (change) return Change{change->misfit};
  const auto& [at, reason] = *followed.misfit;
  return Change{{at, fmt::format("`{}` was saved, but {}", to_string(saved[at - 1]), reason)}};
}

/// Such a replay holds the steps of a faulty runtime, which a mended one may be unable to take.
bool blames_runtime(Verdict verdict) {
  return verdict == Verdict::illegal || verdict == Verdict::mismatch || verdict == Verdict::crash ||
         verdict == Verdict::hang;
}

oracle::Scenario scenario_in(const Replay& saved, const oracle::Limits& limits) {
  try {
    return oracle::parse(saved.scenario, saved.file, limits);
  } catch (const oracle::ScenarioError& error) {
    if (!saved.edited) throw;
    throw ReplayError(fmt::format("this replay has been edited, and its scenario has a mistake:\n{}", error.what()));
  }
}

void add_note(reports::ReplayResult& result, std::string_view sentence) {
  result.note.append(result.note.empty() ? "" : "; ").append(sentence);
}

}  // namespace

reports::ReplayResult replay(const Replay& saved, const ReplayOptions& options) {
  const oracle::Scenario scenario = scenario_in(saved, options.limits);
  Meter meter(options.before_execution);
  JudgedScenario subject(scenario, options.limits, options.property, meter, options.runtime);
  const search::Program program =
      subject.program_for(saved.verdict == Verdict::mismatch ? saved.verdict : Verdict::pass);
  search::Schedule schedule = search::schedule_of(saved.steps);
  search::Followed followed = search::follow(program, schedule);
  const std::optional<Change> change = first_change(saved.steps, followed);

  reports::ReplayResult result{.verdict = Verdict::inconclusive, .recorded = saved.verdict};
  if (change) {
    add_note(result,
             fmt::format("the replay {} at step {} of {}: {}", change->only_results ? "differs" : "no longer fits",
                         change->misfit.step, saved.steps.size(), change->misfit.reason));
  }
  if (saved.edited) add_note(result, "the file has been edited since it was saved: it does not match its checksum");
  if (followed.misfit && blames_runtime(saved.verdict)) {
    schedule.moves.resize(followed.misfit->step - 1);
    followed = search::follow(program, schedule);
  } else if (change && !change->only_results && !blames_runtime(saved.verdict)) {
    result.execution = std::move(followed.execution);
    return result;
  }

  reports::Failure failure = subject.judge(schedule, std::move(followed.execution));
  if (saved.by_property && !options.property && !change && failure.verdict == Verdict::pass) {
    failure.verdict = saved.verdict;
    failure.message = saved.message;
    add_note(result, "this is the very run that a property objected to; the property itself was not run");
  }
  if (!change && search::is_failure(failure.verdict))
    failure.execution.orderings = search::find_orderings(program, schedule);
  failure.check = reports::Check::replay;
  failure.runtime = saved.verdict == Verdict::mismatch ? "" : launch::name_of(options.runtime);
  result.verdict = failure.verdict;
  result.reproduced = result.verdict == saved.verdict;
  result.execution = failure.execution;
  if (failure.verdict == Verdict::inconclusive) add_note(result, failure.message);
  if (search::is_failure(failure.verdict)) result.failure = std::move(failure);
  return result;
}

std::optional<Repeatable> shrink(const Replay& saved, const ReplayOptions& options) {
  const oracle::Scenario scenario = scenario_in(saved, options.limits);
  Meter meter(options.before_execution);
  meter.start_shrinking();
  JudgedScenario subject(scenario, options.limits, options.property, meter, options.runtime);
  return subject.shrink({search::schedule_of(saved.steps), {.outcome = {saved.verdict}}});
}

}  // namespace twinrun::exploring
