#include <twinrun/application/errors.hpp>
#include <twinrun/application/exploration.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/checks/run_once.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/workers/pool.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

trace::Execution run_and_print(const oracle::Scenario& scenario, checks::RunOptions options, bool prints,
                               workers::Heartbeat& heartbeat) {
  options.on_line = [&](std::string_view line) {
    heartbeat.beat();
    if (!prints) return;
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
    if (!options.seed) std::fflush(stdout);
  };
  trace::Execution execution = checks::run_once(scenario, options, application::hooks_for(heartbeat));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return execution;
}

/// A seed repeats a seeded run. A free one gets a replay, and is reported all the same if that goes wrong.
void make_repeatable(reports::Failure& failure, const oracle::Scenario& scenario, const application::Context& context,
                     Console& console) try {
  failure.command = application::seeded_run_command(failure, scenario.file, context);
  if (failure.seed || failure.execution.events.empty()) return;
  const auto save = [&](workers::Heartbeat& heartbeat) {
    return reports::pack(application::save_free_run(scenario, failure.execution, failure.scenario, context, heartbeat)
                             .value_or(failure));
  };
  if (const auto saved = application::isolated(save, failure.scenario, context))
    failure = reports::unpack<reports::Failure>(*saved).value();
} catch (const std::runtime_error& error) {
  console.note(std::string("twinrun: no replay was saved: ") + error.what());
}

}  // namespace

int run_command(const Arguments& arguments, Console& console) {
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  const application::Context context = context_of(arguments);
  const checks::RunOptions options{
      .runtime = launch::find_runtime(arguments.runtime).value_or(Runtime::p2),
      .workers = arguments.workers.value_or(arguments.seed ? 1 : workers::available_cores()),
      .seed = arguments.seed,
      .limits = arguments.limits,
      .explain = arguments.trace.empty() ? checks::Explain::failure : checks::Explain::always};
  const std::string name = application::name_of(arguments.file);
  const auto ended = application::isolated(
      [&](workers::Heartbeat& heartbeat) {
        return reports::pack(run_and_print(scenario, options, !console.uses_json(), heartbeat));
      },
      name, context);

  reports::Failure failure = ended ? reports::Failure{.scenario = name, .seed = options.seed} : ended.error();
  if (ended) {
    failure.execution = reports::unpack<trace::Execution>(*ended).value();
    failure.verdict = failure.execution.outcome.verdict;
    const bool lacks_trace = !options.seed && failure.execution.events.empty() && !arguments.trace.empty();
    if (lacks_trace)
      throw application::Undecided("the oracle found no trace for this free run; a run with --seed always has one");
    save_trace(failure.execution, arguments.trace);
  }
  failure.execution.outcome.verdict = failure.verdict;
  if (console.uses_json()) console.write(reports::to_json(failure.execution) + '\n');
  if (failure.verdict == Verdict::pass) return all_held;

  failure.source = scenario.source;
  failure.runtime = launch::name_of(options.runtime);
  failure.workers = arguments.workers.value_or(failure.workers);
  const ExitStatus status = exit_status_of(failure.verdict);
  make_repeatable(failure, scenario, context, console);
  failure.execution.outcome.output.clear();  // It has been printed.
  console.explain(failure);
  return status;
}

}  // namespace twinrun::cli
