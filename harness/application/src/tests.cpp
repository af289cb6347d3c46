#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/storage/failure_files.hpp>

namespace twinrun::application {
namespace {

constexpr std::uint64_t runs_for_a_kept_failure = 32;

CaseRun aimed_at(const ProgramTest& test, CaseRun run) {
  run.request.name = test.own_name;
  for (const KeptFailure& kept : test.kept) run.request.kept.push_back(to_json(kept.replay));
  return run;
}

/// A failure is saved under `name`. What cannot be written goes to `errors`, since it must be reported all the same.
reports::CaseResult search_and_save(const ProgramTest& test, const CaseRun& run, const std::string& name,
                                    const Context& context, workers::Heartbeat& heartbeat,
                                    std::vector<std::string>& errors) {
  const TestProgram& program = *test.program;
  reports::CaseResult result = program.run(aimed_at(test, run), context, heartbeat);
  if (!result.failure) return result;
  reports::Failure& failure = *result.failure;
  failure.scenario = test.name;
  try {
    if (!failure.replay_token.empty()) {
      storage::Replay replay = storage::replay_of_test(failure, program.path(), program.arguments(), test.own_name);
      replay.test->suppressions = program.suppressions();
      save_replay(replay, name, failure, context);
    }
  } catch (const std::system_error& error) {
    errors.emplace_back(error.what());
  }
  storage::shorten_test_failure(failure);
  return result;
}

/// `shelve` puts the result in its place in a report.
Piece searching_piece(const ProgramTest& test, const CaseRun& run, const std::string& name, const Context& context,
                      const std::function<reports::Report(reports::ProgramResult)>& shelve) {
  const auto work = [=](workers::Heartbeat& heartbeat) {
    const auto started = std::chrono::steady_clock::now();
    std::vector<std::string> errors;
    reports::ProgramResult result =
        reports::test_result_of(test.name, search_and_save(test, run, name, context, heartbeat, errors));
    result.seconds = workers::Seconds(std::chrono::steady_clock::now() - started).count();
    reports::Report report = shelve(std::move(result));
    report.errors = std::move(errors);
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

Piece checking_piece(const ProgramTest& test, const CaseRun& run, ResultList list, const Context& context) {
  const Input input{.path = test.program->path(), .name = test.name};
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
  reports::ExploreResult total{.exhausted = true};
  std::string undecided;
  for (const ProgramTest& test : tests) {
    hunt.on_progress(static_cast<double>(&test - tests.data()) / static_cast<double>(tests.size()), test.own_name);
    const auto search = [&](workers::Heartbeat& heartbeat) {
      std::vector<std::string> errors;
      reports::CaseResult result = search_and_save(test, run, test.name, context, heartbeat, errors);
      if (result.failure) result.note = errors.empty() ? "" : errors.front();
      return reports::pack(result);
    };
    const auto ended = isolated(search, test.name, context);
    if (!ended) return {.verdict = ended.error().verdict, .failure = ended.error()};
    reports::CaseResult result = reports::unpack<reports::CaseResult>(*ended).value();
    if (result.failure) return {result.verdict, result.runs, false, std::move(result.failure), result.note};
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
