#include "work.hpp"

#include <twinrun/application/errors.hpp>
#include <twinrun/application/exploration.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/checks/run_once.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/reports/terminal.hpp>
#include <twinrun/strategies/explorer.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::python {
namespace {

exploring::Property property_of(const Judge& judge, workers::Heartbeat& heartbeat) {
  if (!judge) return {};
  return [&](const trace::Execution& execution) {
    return judge(reports::to_json(execution), /*shrinking=*/false, [&] { heartbeat.beat(); });
  };
}

}  // namespace

std::string Work::run(const std::string& source, const std::string& file, const std::string& runtime,
                      std::optional<unsigned> workers, std::optional<std::uint64_t> seed, bool traced) {
  const oracle::Scenario scenario = oracle::parse(source, file, context_.limits);
  const auto execute = [&](workers::Heartbeat& heartbeat) {
    const checks::RunOptions options{.runtime = launch::find_runtime(runtime).value(),
                                     .workers = workers.value_or(seed ? 1 : workers::available_cores()),
                                     .seed = seed,
                                     .on_line = [&](std::string_view /*line*/) { heartbeat.beat(); },
                                     .limits = context_.limits,
                                     .explain = traced ? checks::Explain::always : checks::Explain::failure};
    return reports::to_json(checks::run_once(scenario, options, application::hooks_for(heartbeat)));
  };
  const auto ended = application::isolated(execute, application::name_of(file), context_);
  return ended ? *ended : reports::to_json(ended.error());
}

std::string Work::outcomes(const std::string& source, const std::string& file) {
  const oracle::Scenario scenario = oracle::parse(source, file, context_.limits);
  return reports::to_json(application::outcomes_of(scenario, context_.limits));
}

std::string Work::outcomes_of_program(const std::string& path, const std::vector<std::string>& arguments,
                                      const std::string& test, std::uint64_t runs, std::uint64_t seed) {
  return reports::to_json(application::outcomes_of_program(
      {.path = path, .arguments = arguments, .test = test, .runs = runs, .seed = seed}, context_));
}

std::string Work::check(const std::vector<std::string>& paths, std::uint64_t seed, std::uint64_t seeds,
                        bool expectations) {
  const checks::CheckOptions options{.first_seed = seed, .seeds = seeds, .expectations = expectations};
  std::vector<application::Piece> pieces;
  for (const application::Input& input :
       application::find_inputs({paths.begin(), paths.end()}, context_.replay_folder)) {
    pieces.push_back(application::file_piece(input, &reports::Report::scenarios, options, context_));
  }
  const std::size_t planned = pieces.size();
  const auto observe = [&](const reports::Report& so_far, const std::string& current) {
    report(static_cast<double>(so_far.finished) / static_cast<double>(planned), reports::printable(current));
  };
  application::Campaign campaign =
      application::run_pieces({.planned = planned}, application::each_of(std::move(pieces)), context_, observe);
  if (campaign.interruption != 0) throw application::Interrupted{campaign.interruption};
  if (campaign.report.finished != planned) throw std::runtime_error(campaign.report.errors.at(0));
  return reports::to_json(reports::ChecksResult{.results = std::move(campaign.report.scenarios),
                                                .errors = std::move(campaign.report.errors)});
}

std::string Work::explore(const std::string& source, const std::string& file, const std::string& name,
                          const std::string& strategy, std::uint64_t runs, std::uint64_t seed, const Judge& judge) {
  const auto strategies = strategies::names();
  application::require_among({strategies.begin(), strategies.end()}, strategy, "strategy");
  const oracle::Scenario scenario = oracle::parse(source, file, context_.limits);
  application::ScenarioHunt hunt{name, strategy, runs, seed,
                                 [&](double share, const std::string& doing) { report(share, doing); }};
  if (judge) {
    hunt.property = [&](const trace::Execution& execution, bool shrinking, workers::Heartbeat& heartbeat) {
      return judge(reports::to_json(execution), shrinking, [&] { heartbeat.beat(); });
    };
  }
  return reports::to_json(application::explore_and_save(scenario, hunt, context_));
}

std::string Work::explore_program(const std::string& path, const std::vector<std::string>& arguments,
                                  const std::string& test, const std::string& strategy, std::uint64_t runs,
                                  std::uint64_t seed) {
  const auto strategies = strategies::names();
  application::require_among({strategies.begin(), strategies.end()}, strategy, "strategy");
  const auto on_progress = [&](double share, const std::string& name) { report(share, reports::printable(name)); };
  return reports::to_json(
      application::explore_program({path, arguments, test, strategy, runs, seed, on_progress}, context_));
}

std::string Work::replay(const std::string& path, const std::string& program, const std::string& runtime,
                         const Judge& judge) {
  const application::SavedReplay saved = application::SavedReplay::load(path, context_, program);
  if (saved.program && judge) throw application::InputError("a property is for a scenario, not a test program");
  std::vector runtimes(application::both_runtimes.begin(), application::both_runtimes.end());
  if (!runtime.empty()) runtimes = {launch::find_runtime(runtime).value()};
  const auto follow = [&](workers::Heartbeat& heartbeat) {
    return reports::to_json(
        application::run_replay(saved, runtimes, context_, heartbeat, property_of(judge, heartbeat)));
  };
  const auto ended = application::isolated(follow, application::name_of(path), context_);
  if (ended) return *ended;
  const Verdict verdict = ended.error().verdict;
  return reports::to_json(reports::ReplayResult{.verdict = verdict,
                                                .recorded = saved.replay.verdict,
                                                .reproduced = verdict == saved.replay.verdict,
                                                .failure = ended.error()});
}

void Work::report(std::optional<double> share, const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  if (now - reported_ < std::chrono::milliseconds(100)) return;
  reported_ = now;
  listener_(share, text);
}

}  // namespace twinrun::python
