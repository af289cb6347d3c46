#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/relay.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/search/legs.hpp>
#include <twinrun/storage/failure_files.hpp>

namespace twinrun::application {
namespace {

constexpr std::uint64_t runs_for_a_kept_failure = 32;

CaseRun aimed_at(const ProgramTest& test, CaseRun run, std::uint64_t leg) {
  run.request.name = test.own_name;
  run.request.leg = leg;
  if (leg != 0) return run;
  for (const KeptFailure& kept : test.kept) run.request.kept.push_back(to_json(kept.replay));
  return run;
}

/// It refers to its arguments. Only the program knows a test's own runs and strategy, and so where its legs end.
HuntInLegs hunt_in(const ProgramTest& test, const CaseRun& run, const Context& context) {
  return {test.name, search::count_legs(run.request.runs.value_or(UINT64_MAX)),
          [&](std::uint64_t leg, workers::Heartbeat& heartbeat) {
            return test.program->run(aimed_at(test, run, leg), context, heartbeat);
          }};
}

/// Saves it under `name`. Gives the cause if that cannot be done, since the failure must be reported all the same.
std::string save_test_failure(reports::Failure& failure, const ProgramTest& test, const std::string& name,
                              const Context& context) {
  const TestProgram& program = *test.program;
  failure.scenario = test.name;
  std::string save_error;
  try {
    if (!failure.replay_token.empty()) {
      storage::Replay replay = storage::replay_of_test(failure, program.path(), program.arguments(), test.own_name);
      replay.test->suppressions = program.suppressions();
      save_replay(replay, name, failure, context);
    }
  } catch (const std::system_error& error) {
    save_error = error.what();
  }
  storage::shorten_test_failure(failure);
  return save_error;
}

/// For a worker, which keeps its `heartbeat` going while it watches workers of its own.
reports::CaseResult search_test(const ProgramTest& test, const CaseRun& run, const Context& context,
                                workers::Heartbeat& heartbeat) try {
  const HuntInLegs hunt = hunt_in(test, run, context);
  return std::move(run_relay({&hunt, 1}, context, [&](std::size_t, std::uint64_t) { heartbeat.beat(); }).front());
} catch (const Interrupted&) {
  throw std::runtime_error("its worker was interrupted");
}

/// `shelve` puts the result in its place in a report.
Piece searching_piece(const ProgramTest& test, const CaseRun& run, const std::string& name, const Context& context,
                      const std::function<reports::Report(reports::ProgramResult)>& shelve) {
  const auto work = [=](workers::Heartbeat& heartbeat) {
    const auto started = std::chrono::steady_clock::now();
    reports::CaseResult found = search_test(test, run, context, heartbeat);
    const std::string save_error = found.failure ? save_test_failure(*found.failure, test, name, context) : "";
    reports::ProgramResult result = reports::test_result_of(test.name, std::move(found));
    result.seconds = workers::Seconds(std::chrono::steady_clock::now() - started).count();
    reports::Report report = shelve(std::move(result));
    if (!save_error.empty()) report.errors.push_back(save_error);
    return report;
  };
  const auto blame = [=](reports::Failure failure) {
    return shelve({test.name, reports::CheckStatus::failed, 1, {std::move(failure)}});
  };
  Piece piece{name, work, blame};
  for (const KeptFailure& kept : test.kept) piece.content += kept.replay.test->token;
  return piece;
}

std::vector<ProgramTest> tests_asked_for(const ProgramHunt& hunt, const Context& context) {
  std::vector<ProgramTest> tests =
      find_tests({{.path = hunt.path, .name = hunt.path.filename(), .is_program = true}}, context, hunt.arguments);
  if (hunt.test.empty()) return tests;
  std::vector<std::string> names;
  for (const ProgramTest& test : tests) names.push_back(test.own_name);
  require_among(names, hunt.test, "test");
  std::erase_if(tests, [&](const ProgramTest& test) { return test.own_name != hunt.test; });
  return tests;
}

auto shelving_as(reports::Check check, const Input& input, ResultList list) {
  return [=](reports::ProgramResult result) {
    reports::Report report;
    (report.*list)
        .push_back({.name = input.name,
                    .path = input.path,
                    .checks = {{check, result.status, result.executions, result.note}},
                    .failures = std::move(result.failures),
                    .seconds = result.seconds});
    return report;
  };
}

}  // namespace

Piece test_piece(const ProgramTest& test, const CaseRun& run, const Context& context) {
  return searching_piece(test, run, test.name, context,
                         [](reports::ProgramResult result) { return reports::Report{.tests = {std::move(result)}}; });
}

Piece checking_piece(const ProgramTest& test, const CaseRun& run, ResultList list, Context context) {
  const Input input{.path = test.program->path(), .name = test.name};
  context.jobs = 1;
  return searching_piece(test, run, test.name, context, shelving_as(reports::Check::explore, input, list));
}

Piece kept_failure_piece(const ProgramTest& test, const KeptFailure& kept, ResultList list, std::uint64_t seed,
                         const Context& context) {
  // The file is often named for its test, whose own failure must not be overwritten.
  return searching_piece({test.program, test.own_name, test.name, {kept}}, {{.runs = runs_for_a_kept_failure}, seed},
                         kept.input.name + ".again", context, shelving_as(reports::Check::replay, kept.input, list));
}

reports::ExploreResult explore_program(const ProgramHunt& hunt, const Context& context) {
  const std::vector<ProgramTest> tests = tests_asked_for(hunt, context);
  const CaseRun run{{.runs = hunt.runs, .strategy = hunt.strategy == "auto" ? "" : hunt.strategy}, hunt.seed};
  std::vector<HuntInLegs> hunts;
  hunts.reserve(tests.size());
  for (const ProgramTest& test : tests) hunts.push_back(hunt_in(test, run, context));
  const auto observe = [&](std::size_t test, std::uint64_t runs) {
    const double tests_done = static_cast<double>(test) + static_cast<double>(runs) / static_cast<double>(hunt.runs);
    hunt.on_progress(tests_done / static_cast<double>(tests.size()), tests[test].own_name);
  };

  reports::ExploreResult total{.exhausted = true};
  std::string undecided;
  for (std::size_t at = 0; reports::CaseResult & result : run_relay(hunts, context, observe)) {
    const ProgramTest& test = tests[at++];
    if (result.failure) {
      std::string save_error = save_test_failure(*result.failure, test, test.name, context);
      return {result.verdict, result.runs, false, std::move(result.failure), std::move(save_error)};
    }
    if (result.verdict != Verdict::pass) undecided = fmt::format("{}: {}", test.name, result.note);
    for (const std::string& caveat : result.caveats) {
      if (std::ranges::count(total.caveats, caveat) == 0) total.caveats.push_back(caveat);
    }
    total.runs += result.runs;
    total.exhausted = total.exhausted && (result.exhausted || result.skipped);
  }
  if (!undecided.empty() || total.runs == 0) throw Undecided(undecided.empty() ? "each test was skipped" : undecided);
  return total;
}

reports::OutcomesResult outcomes_of_program(const ProgramHunt& hunt, const Context& context) {
  const std::vector<ProgramTest> tests = tests_asked_for(hunt, context);
  if (tests.size() > 1) throw InputError(hunt.path.string() + " has several tests; name one with --test");
  const ProgramTest& test = tests.front();
  workers::Heartbeat unwatched;
  reports::CaseResult result = test.program->run(
      {{.name = test.own_name, .runs = hunt.runs, .lists_outcomes = true}, hunt.seed}, context, unwatched);
  if (result.failure) {
    return {false, {{result.failure->verdict}}, "the search ended there: " + result.failure->message};
  }
  return {result.exhausted, std::move(result.outcomes), std::move(result.note)};
}

}  // namespace twinrun::application
