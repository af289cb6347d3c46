#include <system_error>

#include <twinrun/application/exploration.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/storage/failure_files.hpp>
#include <twinrun/storage/files.hpp>

namespace twinrun::application {

reports::ExploreResult explore_and_save(const oracle::Scenario& scenario, const exploring::ExploreOptions& options,
                                        const std::string& name, const Context& context) {
  exploring::Explored explored = exploring::explore(scenario, options);
  if (!explored.replay || !explored.result.failure) return explored.result;
  reports::Failure& failure = *explored.result.failure;
  failure.scenario = name;
  try {
    save_replay(*explored.replay, name, failure, context);
    if (explored.smaller) {
      const std::filesystem::path smaller = storage::path_for(context.replay_folder, name, ".smaller.twin");
      storage::write_file(smaller, explored.smaller->replay.scenario);
      failure.searched.smaller_file = smaller;
    }
  } catch (const std::system_error& error) {
    explored.result.save_error = error.what();
  }
  return explored.result;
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
