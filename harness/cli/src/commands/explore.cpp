#include <twinrun/explore/explore.hpp>
#include <twinrun/gate/errors.hpp>
#include <twinrun/gate/files.hpp>
#include <twinrun/gate/isolation.hpp>
#include <twinrun/gate/replays.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

reports::ExploreResult explore_and_save(const oracle::Scenario& scenario, const exploring::ExploreOptions& options,
                                        const std::string& name, const gate::Context& context, Console& console) {
  exploring::Explored explored = exploring::explore(scenario, options);
  console.end_progress();
  if (!explored.replay) return explored.result;
  explored.result.failure->scenario = name;
  gate::save_replay(*explored.replay, name, *explored.result.failure, context);
  if (explored.smaller) {
    const std::filesystem::path path = gate::path_for(name, ".smaller.twin", context);
    gate::write_file(path, explored.smaller->replay.scenario);
    explored.result.failure->searched.smaller_file = path;
  }
  return explored.result;
}

}  // namespace

int explore_command(const Arguments& arguments, Console& console) {
  const auto strategies = strategies::names();
  gate::require_among({strategies.begin(), strategies.end()}, arguments.strategy, "strategy");
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  const gate::Context context = context_of(arguments);
  const std::string name = gate::name_of(arguments.file);
  exploring::ExploreOptions options{.strategy = arguments.strategy,
                                    .runs = arguments.runs.value_or(10'000),
                                    .seed = arguments.seed.value_or(0),
                                    .limits = arguments.limits};
  const auto hunt = [&](workers::Pulse& pulse) {
    options.limits.on_progress = [&] { pulse.beat(); };
    options.before_execution = [&](const exploring::Progress& progress) {
      pulse.beat();
      console.progress(progress.shrinking ? 1.0 : 1.0 * progress.executions / options.runs,
                       progress.shrinking ? "shrinking" : "hunting");
    };
    return reports::pack(explore_and_save(scenario, options, name, context, console));
  };
  const auto ended = gate::isolated(hunt, name, context);

  reports::ExploreResult result;
  if (ended) {
    result = reports::unpack<reports::ExploreResult>(*ended).value();
  } else {
    result = {.verdict = ended.error().verdict, .failure = ended.error()};
    result.failure->seed = options.seed;
    result.failure->command =
        context.command({"explore", std::filesystem::absolute(arguments.file), "--strategy", options.strategy, "--seed",
                         std::to_string(options.seed), "--runs", std::to_string(options.runs)});
  }
  console.show(result);
  return exit_status_of(result.verdict);
}

}  // namespace twinrun::cli
