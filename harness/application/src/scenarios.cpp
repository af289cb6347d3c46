#include <algorithm>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/keep_failure.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "frugality.hpp"

namespace twinrun::application {
namespace {

using ScenarioWork = std::function<reports::ScenarioResult(workers::Heartbeat&, std::vector<std::string>& errors)>;

/// `blame` fills in what the watchdog cannot know.
Piece piece_judged_by(ScenarioWork judge, std::function<void(reports::Failure&)> blame, const Input& input,
                      ResultList list) {
  const auto shelved = [input, list](reports::ScenarioResult result) {
    result.name = input.name;
    result.path = input.path;
    for (reports::Failure& failure : result.failures) failure.scenario = input.name;
    reports::Report report;
    (report.*list).push_back(std::move(result));
    return report;
  };
  const auto work = [=](workers::Heartbeat& heartbeat) {
    std::vector<std::string> errors;
    reports::Report report;
    try {
      report = shelved(judge(heartbeat, errors));
    } catch (const oracle::LimitExceeded& limit) {
      report = shelved({.checks = {{reports::Check::expect, reports::CheckStatus::inconclusive, 0, limit.what()}}});
    }
    report.errors = std::move(errors);
    return report;
  };
  return {input.name, work, [=](reports::Failure failure) {
            blame(failure);
            return shelved({.failures = {std::move(failure)}});
          }};
}

Piece replay_piece(const Input& input, ResultList list, const Context& context) {
  const auto saved = std::make_shared<const SavedReplay>(SavedReplay::load(input.path, context));
  Piece piece =
      piece_judged_by([=](workers::Heartbeat& heartbeat, auto&) { return judge_replay(*saved, context, heartbeat); },
                      [=](reports::Failure& failure) {
                        failure.source = saved->scenario.source;
                        failure.command = context.command({"replay", context.file_word(input.path)});
                      },
                      input, list);
  piece.content = exploring::to_json(saved->replay);
  return piece;
}

Piece scenario_piece(const Input& input, ResultList list, const checks::CheckOptions& options, const Context& context) {
  const auto scenario = std::make_shared<const oracle::Scenario>(oracle::load(input.path, context.limits));
  const auto check_again =
      context.command({"check", context.file_word(input.path), "--seed", std::to_string(options.first_seed), "--seeds",
                       std::to_string(options.seeds)});
  const auto judge = [=](workers::Heartbeat& heartbeat, std::vector<std::string>& errors) {
    reports::ScenarioResult result = checks::check(*scenario, options, returning_memory(hooks_for(heartbeat)));
    for (std::size_t at = 0; reports::Failure & failure : result.failures) {
      failure.command = check_again;
      keep_failure(failure, *scenario, at == 0 ? input.name : input.name + "." + std::to_string(at + 1), context,
                   errors);
      ++at;
    }
    return result;
  };
  const auto blame = [=](reports::Failure& failure) {
    failure.source = scenario->source;
    failure.command = failure.seed ? seeded_run_command(failure, input.path, context) : check_again;
  };
  Piece piece = piece_judged_by(judge, blame, input, list);
  piece.content = scenario->source;
  return piece;
}

}  // namespace

Piece file_piece(const Input& input, ResultList list, checks::CheckOptions options, const Context& context) {
  if (input.is_program) {
    const std::vector<ProgramTest> tests = find_tests({input}, context);
    if (tests.front().own_name != reports::whole_program_case) {
      throw InputError(input.path.string() + " is a program with TWINRUN_TESTs; gate and explore take those");
    }
    return checking_piece(tests.front(), {{.runs = options.seeds}, options.first_seed}, list, context);
  }
  if (is_of_a_test(input)) {
    const std::vector<ProgramTest> tests = find_tests({input}, context);
    const ProgramTest& test = *std::ranges::find_if(tests, [](const ProgramTest& one) { return !one.kept.empty(); });
    return kept_failure_piece(test, test.kept.front(), list, options.first_seed, context);
  }
  options.limits = context.limits;
  return input.is_replay ? replay_piece(input, list, context) : scenario_piece(input, list, options, context);
}

reports::OutcomesResult outcomes_of(const oracle::Scenario& scenario, const oracle::Limits& limits) try {
  const oracle::Outcomes found = oracle::outcomes(scenario, {.limits = limits});
  return {found.complete, {found.allowed.begin(), found.allowed.end()}, found.gave_up};
} catch (const oracle::LimitExceeded& limit) {
  return {.complete = false, .note = limit.what()};
}

checks::Hooks hooks_for(workers::Heartbeat& heartbeat) {
  return {.before_execution =
              [&heartbeat](const checks::CurrentRun& now) {
                heartbeat.begin(now.seed, launch::name_of(now.runtime), now.workers);
              },
          .heartbeat = [&heartbeat] { heartbeat.beat(); }};
}

std::vector<std::string> seeded_run_command(const reports::Failure& failure, const std::filesystem::path& file,
                                            const Context& context) {
  if (!failure.seed) return {};
  return context.command({"run", context.file_word(file), "--seed", std::to_string(*failure.seed), "--runtime",
                          failure.runtime, "--workers", std::to_string(std::max(failure.workers, 1U))});
}

}  // namespace twinrun::application
