#include <twinrun/application/errors.hpp>
#include <twinrun/application/exploration.hpp>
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
  const application::ScenarioHunt hunt{
      .name = application::name_of(arguments.file),
      .strategy = arguments.strategy,
      .runs = arguments.runs.value_or(default_explore_runs),
      .seed = arguments.seed.value_or(0),
      .on_progress = [&](double share, const std::string& doing) { console.progress(share, doing); }};
  console.progress(0, "hunting");  // So this process knows of the bar that its worker draws.
  reports::ExploreResult result = application::explore_and_save(scenario, hunt, context);
  if (result.failure && result.failure->command.empty()) {
    result.failure->command =
        context.command({"explore", context.file_word(arguments.file), "--strategy", hunt.strategy, "--seed",
                         std::to_string(hunt.seed), "--runs", std::to_string(hunt.runs)});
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
