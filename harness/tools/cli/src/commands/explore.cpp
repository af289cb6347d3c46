#include <twinrun/application/errors.hpp>
#include <twinrun/application/exploration.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/reports/shell.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

constexpr std::uint64_t default_explore_runs = 10'000;

reports::ExploreResult explore_tests(const Arguments& arguments, Console& console) {
  return application::explore_program(
      {.path = arguments.file,
       .arguments = arguments.words,
       .test = arguments.test,
       .strategy = arguments.strategy,
       .runs = arguments.runs.value_or(default_explore_runs),
       .seed = arguments.seed.value_or(0),
       .on_progress = [&](double share, const std::string& test) { console.progress(share, test); }},
      context_of(arguments));
}

reports::ExploreResult explore_scenario(const Arguments& arguments, Console& console) {
  if (!arguments.words.empty())
    throw application::InputError("not expected: " + reports::shell_command(arguments.words));
  if (!arguments.test.empty()) throw application::InputError("--test is for a program, not a scenario");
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
  const reports::ExploreResult result = application::is_executable(arguments.file)
                                            ? explore_tests(arguments, console)
                                            : explore_scenario(arguments, console);
  console.show(result);
  if (!result.save_error.empty()) console.note("twinrun: " + result.save_error);
  return exit_status_of(result.verdict);
}

}  // namespace twinrun::cli
