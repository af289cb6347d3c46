#include <system_error>
#include <utility>

#include <twinrun/application/exploration.hpp>
#include <twinrun/application/relay.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/search/legs.hpp>
#include <twinrun/storage/failure_files.hpp>
#include <twinrun/storage/files.hpp>

namespace twinrun::application {
namespace {

double share_of(const ScenarioHunt& hunt, std::uint64_t runs) {
  return static_cast<double>(runs) / static_cast<double>(hunt.runs);
}

/// The first leg may be the only one, so it shows its own progress. The parent takes over from it, unless there is a
/// property, which may use the same line to the user as the progress does.
bool shows_own_progress(const ScenarioHunt& hunt, std::uint64_t runs_before) {
  return runs_before == 0 || hunt.property;
}

reports::CaseResult explore_leg(const oracle::Scenario& scenario, const ScenarioHunt& hunt, const search::Leg& leg,
                                const Context& context, workers::Heartbeat& heartbeat) {
  exploring::ExploreOptions options{
      .strategy = hunt.strategy, .runs = leg.runs, .seed = leg.seed, .limits = watched(context.limits, heartbeat)};
  bool shrinking = false;
  options.before_execution = [&](const exploring::HuntProgress& progress) {
    heartbeat.beat();
    shrinking = progress.shrinking;
    if (!shows_own_progress(hunt, leg.runs_before)) return;
    hunt.on_progress(shrinking ? 1.0 : share_of(hunt, leg.runs_before + progress.executions),
                     shrinking ? "shrinking" : "hunting");
  };
  if (hunt.property) {
    options.property = [&](const trace::Execution& run) { return hunt.property(run, shrinking, heartbeat); };
  }
  exploring::Explored explored = exploring::explore(scenario, options);
  return {.verdict = explored.result.verdict,
          .runs = explored.result.runs,
          .exhausted = explored.result.exhausted,
          .failure = std::move(explored.result.failure),
          .has_next_leg = leg.has_next,
          .replay = explored.replay ? to_json(*explored.replay) : "",
          .smaller_scenario = explored.smaller ? explored.smaller->replay.scenario : ""};
}

/// Gives the cause if a file cannot be written.
std::string save_finding(reports::CaseResult& found, const std::string& name, const Context& context) try {
  reports::Failure& failure = *found.failure;
  failure.scenario = name;
  save_replay(storage::parse_replay(found.replay), name, failure, context);
  if (!found.smaller_scenario.empty()) {
    const std::filesystem::path smaller = storage::path_for(context.replay_folder, name, ".smaller.twin");
    storage::write_file(smaller, found.smaller_scenario);
    failure.searched.smaller_file = smaller;
  }
  return "";
} catch (const std::system_error& error) {
  return error.what();
}

}  // namespace

reports::ExploreResult explore_and_save(const oracle::Scenario& scenario, const ScenarioHunt& hunt, Context context) {
  if (hunt.property) context.jobs = 1;
  const bool divisible = search::is_divisible(hunt.strategy);
  const auto run_leg = [&](std::uint64_t leg, workers::Heartbeat& heartbeat) {
    return explore_leg(scenario, hunt, search::leg_of(hunt.runs, hunt.seed, divisible, leg), context, heartbeat);
  };
  const auto observe = [&](std::size_t /*hunt*/, std::uint64_t runs) {
    if (!shows_own_progress(hunt, runs)) hunt.on_progress(share_of(hunt, runs), "hunting");
  };
  const HuntInLegs legs{hunt.name, divisible ? search::count_legs(hunt.runs) : 1, run_leg};
  reports::CaseResult found = std::move(run_relay({&legs, 1}, context, observe).front());

  if (found.failure) found.failure->seed = hunt.seed;
  std::string save_error = found.replay.empty() ? "" : save_finding(found, hunt.name, context);
  return {found.verdict, found.runs, found.exhausted, std::move(found.failure), std::move(save_error)};
}

std::optional<reports::Failure> save_free_run(const oracle::Scenario& scenario, const trace::Execution& explained,
                                              const std::string& name, const Context& context,
                                              workers::Heartbeat& heartbeat) {
  if (explained.events.empty()) return std::nullopt;
  std::optional<exploring::Repeatable> shrunk = exploring::shrink(
      exploring::make_replay(scenario, explained.events, explained.outcome.verdict, explained.message),
      {.limits = watched(context.limits, heartbeat), .before_execution = [&](auto&) { heartbeat.beat(); }});
  if (!shrunk) return std::nullopt;
  shrunk->failure.scenario = name;
  save_replay(shrunk->replay, name, shrunk->failure, context);
  return std::move(shrunk->failure);
}

}  // namespace twinrun::application
