#include <set>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/checks/check.hpp>
#include <twinrun/checks/run_once.hpp>

#include "checked_scenario.hpp"

namespace twinrun::checks {
namespace {

/// The oracle looks ahead before a free run begins, so it must be quick.
constexpr std::uint64_t states_of_look_ahead = 20'000;
// How long to go on with a scenario of which every execution is a livelock.
constexpr std::uint64_t steps_of_certain_livelock = 10'000;
constexpr std::uint64_t steps_of_certain_livelock_with_timers = 200;

trace::Execution run_seeded(const CheckedScenario& subject, const RunOptions& options) {
  // A run that is cut off too soon starts again, so its lines are held back.
  std::vector<std::string> lines;
  const auto run = [&](std::uint64_t step_limit) {
    lines.clear();
    return subject.run_seed({Mode::seeded, options.runtime, options.workers, options.seed}, step_limit,
                            [&](std::string_view line) { lines.emplace_back(line); });
  };
  CheckedScenario::Settled settled = subject.settle(run, subject.has_loop());
  for (const std::string& line : lines) {
    if (options.on_line) options.on_line(line);
  }
  if (settled.legality && settled.legality->rejection) {
    settled.execution.outcome.verdict = Verdict::illegal;
    settled.execution.message = to_string(*settled.legality->rejection);
  } else if (settled.legality && settled.legality->future != oracle::Future::cannot_end) {
    throw subject.step_limit_reached();
  }
  return std::move(settled.execution);
}

oracle::Outcomes look_ahead(const CheckedScenario& subject, const Hooks& hooks) try {
  if (!subject.has_loop()) return {};
  return CheckedScenario(subject.scenario(), subject.limits(), states_of_look_ahead, hooks).list_outcomes();
} catch (const oracle::LimitExceeded&) {
  // Some execution goes past a limit, but this one need not.
  return {};
}

trace::Execution explained(const CheckedScenario& subject, runner::Observations observed, Explain when) {
  if (when == Explain::always || (when == Explain::failure && observed.execution.outcome.verdict != Verdict::pass)) {
    observed.execution.events = subject.explain(observed, when == Explain::always).schedule;
  }
  return std::move(observed.execution);
}

trace::Execution run_freely(const CheckedScenario& subject, const RunOptions& options, const Hooks& hooks) {
  const oracle::Outcomes known = look_ahead(subject, hooks);
  const bool certain = known.complete && known.allowed == std::set{livelock};
  runner::Observed how{.runtime = options.runtime,
                       .workers = options.workers,
                       .real_durations = true,
                       .on_line = options.on_line,
                       .waits_for_timers = !certain};
  if (!known.allowed.contains(livelock)) {
    runner::Observations observed =
        options.explain != Explain::never
            ? subject.run(how)
            : runner::Observations{subject.run(runner::Free{options.runtime, options.workers, options.on_line})};
    if (observed.execution.outcome.verdict == Verdict::livelock) throw subject.step_limit_reached();
    return explained(subject, std::move(observed), options.explain);
  }

  if (certain) how.step_limit = known.timers ? steps_of_certain_livelock_with_timers : steps_of_certain_livelock;
  runner::Observations observed = subject.run(how);
  if (observed.execution.outcome.verdict == Verdict::livelock && !certain) {
    oracle::Explanation explanation = subject.explain(observed, true);
    const bool is_explained = explanation.result == oracle::Explanation::Result::explained;
    if (!is_explained || !subject.cannot_end_after(std::move(explanation.schedule))) throw subject.step_limit_reached();
  }
  return explained(subject, std::move(observed), options.explain);
}

}  // namespace

trace::Execution run_once(const oracle::Scenario& scenario, const RunOptions& options, const Hooks& hooks) {
  const CheckedScenario subject(scenario, options.limits, CheckOptions().oracle_states, hooks);
  return options.seed ? run_seeded(subject, options) : run_freely(subject, options, hooks);
}

}  // namespace twinrun::checks
