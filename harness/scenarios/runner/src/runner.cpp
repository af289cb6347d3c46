#include <algorithm>
#include <utility>

#include <twinrun/runner/runner.hpp>

#include "demands.hpp"
#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// 0 for what is no panic of the scenario's own, which only a faulty runtime throws.
std::uint32_t line_of_panic(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const ScenarioPanic& panic) {
  return panic.line;
} catch (...) {
  return 0;
}

}  // namespace

struct Runner::Plan {
  Runtime runtime = Runtime::p2;
  detail::Settings settings{};
  Session::Options options{};
};

Runner::Runner(const oracle::Scenario& scenario, const oracle::Limits& limits, Executor executor)
    : scenario_(scenario), limits_(limits), executor_(std::move(executor)) {
  const Demands demands = demands_of(scenario, limits);
  domains_ = demands.domains;
  stack_size_ = demands.stack_size;
  stack_margin_ = std::min(demands.stack_margin, stack_size_);
}

trace::Execution Runner::run(detail::Strategy& strategy, const SeededRun& how) const {
  const detail::Seeded seeded{.strategy = &strategy,
                              .timers = detail::Timers::any,
                              .step_limit = std::min(how.step_limit.value_or(limits_.steps), limits_.steps),
                              .traced = how.traced,
                              .migration_seed = how.migration_seed};
  return execute({how.runtime, {.workers = how.workers, .seeded = seeded, .on_line = how.on_line}}).execution;
}

trace::Execution Runner::run(Runtime runtime, const detail::Seeded& seeded, unsigned workers) const {
  Plan plan{runtime, {.workers = seeded.migration_seed ? workers : 1, .seeded = seeded}};
  plan.settings.seeded.step_limit = std::min(seeded.step_limit, limits_.steps);
  return execute(std::move(plan)).execution;
}

trace::Execution Runner::run(const Free& how) const {
  const Pace::Options pace{.step_limit = limits_.steps, .waits_for_timers = true};
  return execute({how.runtime, {.workers = how.workers, .on_line = how.on_line}, {.pace = pace}}).execution;
}

Observations Runner::run(const Observed& how) const {
  const Pace::Options pace{.step_limit = std::min(how.step_limit.value_or(limits_.steps), limits_.steps),
                           .waits_for_timers = how.waits_for_timers,
                           .jitter_seed = how.jitter_seed};
  return execute({how.runtime,
                  {.workers = how.workers, .on_line = how.on_line},
                  {.pace = pace, .logged = true, .short_durations = !how.real_durations}});
}

Observations Runner::execute(Plan plan) const {
  plan.settings.for_oracle = true;
  plan.settings.domains = domains_;
  plan.settings.workers = std::max(plan.settings.workers, domains_);
  plan.settings.stack_size = stack_size_;
  plan.options.stack_room = stack_size_ - stack_margin_;
  Session session(scenario_, limits_, plan.options);
  detail::Ending ending =
      executor_(plan.runtime, plan.settings, [&] { Interpreter(session, session.first_task()).run_scenario(); });
  session.throw_refusal();

  Observations result{std::move(ending.execution), {}};
  trace::Execution& execution = result.execution;
  if (ending.failure) execution.place = {scenario_.file, line_of_panic(ending.failure)};
  if (session.pace) execution.steps = session.pace->steps();
  if (session.pace || plan.settings.seeded.traced) {
    for (const TaskContext& task : session.tasks()) task.add_labels(execution.labels);
  }
  if (plan.options.logged) result.log = session.take_observations(execution.outcome.verdict == Verdict::livelock);
  return result;
}

}  // namespace twinrun::runner
