#include <twinrun/application/errors.hpp>
#include <twinrun/application/exploration.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

constexpr std::uint64_t default_explore_runs = 10'000;

reports::ExploreResult explore_scenario(const Arguments& arguments, Console& console) {
  refuse_program_options(arguments);
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  const application::Context context = context_of(arguments);
  const std::string name = application::name_of(arguments.file);
  exploring::ExploreOptions options{.strategy = arguments.strategy,
                                    .runs = arguments.runs.value_or(default_explore_runs),
                                    .seed = arguments.seed.value_or(0),
                                    .limits = arguments.limits};
  const auto hunt = [&](workers::Heartbeat& heartbeat) {
    options.limits = application::watched(arguments.limits, heartbeat);
    options.before_execution = [&](const exploring::HuntProgress& progress) {
      heartbeat.beat();
      console.progress(progress.shrinking ? 1.0 : 1.0 * progress.executions / options.runs,
                       progress.shrinking ? "shrinking" : "hunting");
    };
    return reports::pack(application::explore_and_save(scenario, options, name, context));
  };
  console.progress(0, "hunting");  // So this process knows of the bar that its worker draws.
  const auto ended = application::isolated(hunt, name, context);

  reports::ExploreResult result;
  if (ended) {
    result = reports::unpack<reports::ExploreResult>(*ended).value();
  } else {
    result = {.verdict = ended.error().verdict, .failure = ended.error()};
    result.failure->seed = options.seed;
  }
  if (result.failure && result.failure->command.empty()) {
    result.failure->command =
        context.command({"explore", context.file_word(arguments.file), "--strategy", options.strategy, "--seed",
                         std::to_string(options.seed), "--runs", std::to_string(options.runs)});
  }
  return result;
}

}  // namespace

int explore_command(const Arguments& arguments, Console& console) {
  const auto strategies = strategies::names();
  application::require_among({strategies.begin(), strategies.end()}, arguments.strategy, "strategy");
  const reports::ExploreResult result =
      application::is_executable(arguments.file)
          ? application::explore_program(program_hunt_of(arguments, default_explore_runs, console),
                                         context_of(arguments))
          : explore_scenario(arguments, console);
  console.show(result);
  if (!result.save_error.empty()) console.note("twinrun: " + result.save_error);
  return exit_status_of(result.verdict);
}

}  // namespace twinrun::cli
