#include "checked_scenario.hpp"

#include <algorithm>
#include <utility>

#include <twinrun/launch/random_strategy.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/shrink.hpp>

namespace twinrun::checks {
namespace {

constexpr std::uint64_t first_seeded_step_limit = 128;
constexpr std::uint64_t states_for_each_observation = 8;
constexpr unsigned states_between_heartbeats = 256;

oracle::Limits with_heartbeat(oracle::Limits limits, const Hooks& hooks) {
  if (!hooks.heartbeat) return limits;
  limits.on_progress = [&hooks, calls = 0U]() mutable {
    if (calls++ % states_between_heartbeats == 0) hooks.heartbeat();
  };
  return limits;
}

oracle::Limits with_states(oracle::Limits limits, std::uint64_t states) {
  limits.states = std::min(limits.states, states);
  return limits;
}

}  // namespace

CheckedScenario::CheckedScenario(const oracle::Scenario& scenario, const oracle::Limits& limits,
                                 std::uint64_t oracle_states, const Hooks& hooks)
    : hooks_(hooks),
      limits_(with_heartbeat(limits, hooks)),
      brief_limits_(with_states(limits_, oracle_states)),
      runner_(scenario, limits, hooks.executor),
      checker_(scenario, brief_limits_) {}

void CheckedScenario::announce(const CurrentRun& activity) const {
  if (hooks_.before_execution) hooks_.before_execution(activity);
}

void CheckedScenario::show(const CurrentRun& activity, trace::Execution& execution) const {
  if (hooks_.after_execution) hooks_.after_execution(activity, execution);
}

trace::Execution CheckedScenario::run(const CurrentRun& activity, detail::Strategy& strategy,
                                      const runner::SeededRun& how) const {
  announce(activity);
  trace::Execution execution = runner_.run(strategy, how);
  show(activity, execution);
  return execution;
}

runner::Observations CheckedScenario::run(const runner::Observed& how) const {
  const CurrentRun activity{Mode::free, how.runtime, how.workers};
  announce(activity);
  runner::Observations observed =
      is_stood_in_for(how.runtime) ? hooks_.stand_in->run_freely(scenario(), how) : runner_.run(how);
  show(activity, observed.execution);
  return observed;
}

trace::Execution CheckedScenario::run(const runner::Free& how) const {
  const CurrentRun activity{Mode::free, how.runtime, how.workers};
  announce(activity);
  trace::Execution execution = runner_.run(how);
  show(activity, execution);
  return execution;
}

search::Program CheckedScenario::program(std::uint64_t step_limit) const {
  const auto execute = [this](Runtime runtime, const detail::Seeded& seeded) {
    return run({Mode::guided, runtime}, *seeded.strategy,
               {.runtime = runtime, .traced = seeded.traced, .step_limit = seeded.step_limit});
  };
  return {.execute = execute, .step_limit = std::min(step_limit, limits_.steps)};
}

trace::Execution CheckedScenario::run_seed(const CurrentRun& activity, std::uint64_t step_limit,
                                           const std::function<void(std::string_view)>& on_line) const {
  if (is_stood_in_for(activity.runtime)) return hooks_.stand_in->run_seed(scenario(), activity, step_limit);
  launch::RandomStrategy strategy(*activity.seed);
  return run(activity, strategy,
             {.runtime = activity.runtime,
              .step_limit = step_limit,
              .migration_seed = activity.workers > 1 ? activity.seed : std::nullopt,
              .workers = activity.workers,
              .on_line = on_line});
}

CheckedScenario::Settled CheckedScenario::settle(const std::function<trace::Execution(std::uint64_t)>& run,
                                                 bool may_livelock) const {
  std::uint64_t step_limit = may_livelock ? first_seeded_step_limit : limits_.steps;
  for (;; step_limit *= step_limit_growth) {
    step_limit = std::min(step_limit, limits_.steps);
    Settled settled{run(step_limit), step_limit};
    if (settled.execution.outcome.verdict != Verdict::livelock) return settled;
    settled.legality = judge(settled.execution);
    const bool decided = settled.legality->rejection || settled.legality->future == oracle::Future::cannot_end;
    if (decided || step_limit == limits_.steps) return settled;
  }
}

oracle::Outcomes CheckedScenario::list_outcomes(bool witnesses) const {
  return oracle::outcomes(scenario(), {.limits = brief_limits_, .witnesses = witnesses});
}

oracle::Explanation CheckedScenario::explain(const runner::Observations& observed, bool needed,
                                             bool with_schedule) const {
  // Even the right schedule costs a state for each step, so a long run must not use up a brief budget by its length.
  const std::uint64_t brief = brief_limits_.states + states_for_each_observation * observed.log.size();
  return oracle::explain(scenario(), observed.log, observed.execution.outcome,
                         needed ? limits_ : with_states(limits_, brief), with_schedule);
}

bool CheckedScenario::cannot_end_after(trace::Trace events) const {
  return judge({.outcome = livelock, .events = std::move(events)}).future == oracle::Future::cannot_end;
}

std::string CheckedScenario::name_of(Runtime runtime) const {
  return is_stood_in_for(runtime) ? hooks_.stand_in->name : std::string(launch::name_of(runtime));
}

bool CheckedScenario::has_loop() const { return oracle::count_operations(scenario()).contains("loop"); }

oracle::LimitExceeded CheckedScenario::step_limit_reached() const {
  return {&oracle::Limits::steps, limits_, scenario().file};
}

}  // namespace twinrun::checks
