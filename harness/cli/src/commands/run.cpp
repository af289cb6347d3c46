#include <twinrun/checks/run_once.hpp>
#include <twinrun/gate/errors.hpp>
#include <twinrun/gate/isolation.hpp>
#include <twinrun/gate/scenarios.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/workers/pool.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

std::string run_in_worker(const oracle::Scenario& scenario, checks::RunOptions options, bool prints,
                          workers::Pulse& pulse) {
  options.on_line = [&](std::string_view line) {
    pulse.beat();
    if (!prints) return;
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
    if (!options.seed) std::fflush(stdout);
  };
  const trace::Execution execution = checks::run_once(scenario, options, gate::hooks_for(pulse));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return reports::pack(execution);
}

}  // namespace

int run_command(const Arguments& arguments, Console& console) {
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  if (!arguments.trace.empty() && !arguments.seed)
    throw gate::InputError("--trace needs --seed: a free run has no trace");
  const gate::Context context = context_of(arguments);
  const checks::RunOptions options{
      .runtime = arguments.runtime == "p1" ? Runtime::p1 : Runtime::p2,
      .workers = arguments.workers.value_or(arguments.seed ? 1 : workers::available_cores()),
      .seed = arguments.seed,
      .limits = arguments.limits};
  const std::string name = gate::name_of(arguments.file);
  const auto ended = gate::isolated(
      [&](workers::Pulse& pulse) { return run_in_worker(scenario, options, !console.uses_json(), pulse); }, name,
      context);

  reports::Failure failure = ended ? reports::Failure{.scenario = name, .seed = options.seed} : ended.error();
  if (ended) {
    failure.execution = reports::unpack<trace::Execution>(*ended).value();
    failure.verdict = failure.execution.outcome.verdict;
    save_trace(failure.execution, arguments.trace);
  }
  failure.execution.outcome.verdict = failure.verdict;
  if (console.uses_json()) console.write(reports::to_json(failure.execution) + '\n');
  if (failure.verdict == Verdict::pass) return all_held;

  failure.execution.outcome.output.clear();  // It has been printed.
  failure.source = scenario.source;
  failure.runtime = gate::name_of(options.runtime);
  failure.workers = arguments.workers.value_or(failure.workers);
  failure.command = gate::seeded_run_command(failure, arguments.file, context);
  console.explain(failure);
  return exit_status_of(failure.verdict);
}

}  // namespace twinrun::cli
