#include "judged_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include <twinrun/runner/runner.hpp>

namespace twinrun::exploring {
namespace {

/// A fair run may take this long after its schedule to reach a state from which it cannot end.
constexpr std::uint64_t livelock_onset_steps = 20'000;

}  // namespace

search::Program program_of(const oracle::Scenario& scenario, const oracle::Limits& limits) {
  const auto execute = [runner = std::make_shared<runner::Runner>(scenario, limits)](Runtime runtime,
                                                                                     const detail::Seeded& seeded) {
    return runner->run(*seeded.strategy, {.runtime = runtime,
                                          .traced = seeded.traced,
                                          .step_limit = seeded.step_limit,
                                          .migration_seed = seeded.migration_seed,
                                          .workers = seeded.migration_seed ? 2U : 1U});
  };
  return {.execute = execute, .timers = detail::Timers::any, .step_limit = limits.steps};
}

void Meter::before_execution() {
  if (listener_) listener_(progress_);
  ++progress_.executions;
}

JudgedScenario::JudgedScenario(const oracle::Scenario& scenario, const oracle::Limits& limits, const Property& property,
                               Meter& meter, Runtime runtime)
    : scenario_(scenario), checker_(scenario, limits), program_(program_of(scenario, limits)) {
  program_.runtime = runtime;
  program_.execute = [this, &property, &meter, execute = program_.execute](Runtime on, detail::Seeded seeded) {
    meter.before_execution();
    seeded.traced |= static_cast<bool>(property);
    trace::Execution execution = execute(on, seeded);
    meter.steps += execution.steps;
    const auto objection = property && execution.outcome.verdict == Verdict::pass ? property(execution) : std::nullopt;
    property_objected_ = objection.has_value();
    if (objection) {
      execution.outcome.verdict = Verdict::panic;
      execution.message = *objection;
    }
    return execution;
  };
}

search::Program JudgedScenario::program_for(Verdict verdict) {
  if (verdict == Verdict::mismatch) return search::on_both_runtimes(program_, divergence_);
  if (verdict != Verdict::illegal) return program_;
  search::Program checked = program_;
  checked.execute = [this](Runtime runtime, detail::Seeded seeded) {
    seeded.traced = true;
    trace::Execution execution = program_.execute(runtime, seeded);
    if (execution.outcome.verdict == Verdict::inconclusive || property_objected_) return execution;
    if (const auto rejection = checker_.check(execution).rejection) {
      execution.outcome.verdict = Verdict::illegal;
      execution.message = to_string(rejection->rule);
      execution.place = {};
    }
    return execution;
  };
  return checked;
}

reports::Failure JudgedScenario::judge(const search::Schedule& schedule, trace::Execution traced) {
  // The oracle must see the verdict that the runtime gave.
  if (traced.outcome.verdict == Verdict::illegal) traced = search::follow(program_, schedule).execution;
  reports::Failure failure{.verdict = traced.outcome.verdict,
                           .scenario = scenario_.file,
                           .source = scenario_.source,
                           .execution = std::move(traced)};
  if (failure.verdict == Verdict::mismatch || failure.verdict == Verdict::nondeterministic) {
    const bool mismatch = failure.verdict == Verdict::mismatch;
    failure.difference =
        reports::first_difference(mismatch ? "P1" : "one run", search::transcript(divergence_->first),
                                  mismatch ? "P2" : "another", search::transcript(divergence_->second));
    return failure;
  }

  if (property_objected_) failure.execution.outcome.verdict = Verdict::pass;
  const oracle::Legality legality = checker_.check(failure.execution);
  if (const auto& rejection = legality.rejection) {
    failure.verdict = Verdict::illegal;
    failure.rule = to_string(rejection->rule);
    failure.message = rejection->message;
    failure.place = {scenario_.file, rejection->line};
    if (rejection->event < failure.execution.events.size()) failure.rejected_event = rejection->event;
  } else if (failure.verdict == Verdict::livelock && !confirms_livelock(schedule, legality)) {
    failure.verdict = Verdict::inconclusive;
    failure.message =
        fmt::format("a run reached the limit of {} steps ({}), but the oracle cannot say that it never ends",
                    program_.step_limit, oracle::describe(&oracle::Limits::steps).flag);
  }
  return failure;
}

bool JudgedScenario::confirms_livelock(const search::Schedule& schedule, const oracle::Legality& legality) {
  if (legality.future != oracle::Future::can_end) return legality.future == oracle::Future::cannot_end;
  const std::uint64_t steps = schedule.moves.size() + livelock_onset_steps;
  search::Follower follower(schedule);
  return checker_.check(program_.run_at_most(steps, follower, true)).future == oracle::Future::cannot_end;
}

std::optional<Repeatable> JudgedScenario::shrink(const search::Witness& witness) {
  std::optional<search::Witness> shrunk = search::shrink(program_for(witness.execution.outcome.verdict), witness);
  if (!shrunk) return std::nullopt;
  const bool by_property = property_objected_;
  reports::Failure failure = judge(shrunk->schedule, std::move(shrunk->execution));
  if (failure.execution.outcome.verdict != Verdict::livelock) {
    failure.searched.steps_before_shrinking = witness.schedule.moves.size();
  }
  // make_replay would cut a livelock's steps short, and shrinking has shown that it needs them all.
  Replay replay = make_replay(scenario_, failure.execution.events, Verdict::pass,
                              failure.message.empty() ? failure.execution.message : failure.message);
  replay.verdict = failure.verdict;
  replay.by_property = by_property;
  replay.steps.resize(std::min(replay.steps.size(), shrunk->schedule.moves.size()));
  return Repeatable{std::move(failure), std::move(replay)};
}

}  // namespace twinrun::exploring
