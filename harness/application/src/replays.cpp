#include <fmt/format.h>

#include <algorithm>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/reports/digest.hpp>
#include <twinrun/search/token.hpp>
#include <twinrun/storage/failure_files.hpp>

namespace twinrun::application {
namespace {

std::vector<std::string> objections_to(const trace::Outcome& outcome, const oracle::Scenario& scenario) {
  return oracle::unmet_expectations(scenario.expectations, {outcome}, false);
}

/// The saved verdict was the program's own doing, and not a fault of twinrun's.
bool is_legal(Verdict verdict) { return verdict <= Verdict::livelock || verdict == Verdict::race; }

bool leaves_nothing_to_compare(Verdict verdict) {
  return verdict == Verdict::crash || verdict == Verdict::hang || verdict == Verdict::mismatch ||
         verdict == Verdict::nondeterministic;
}

std::string transcript_of(const reports::ReplayResult& result) {
  return fmt::format("{}{}\n", to_string(result.execution.events), to_string(result.verdict));
}

void label(reports::Failure& failure, const SavedReplay& saved, const Context& context) {
  failure.scenario = name_of(saved.path);
  failure.source = saved.scenario.source;
  failure.replay_file = std::filesystem::absolute(saved.path);
  failure.command = context.command({"replay", context.file_word(saved.path)});
  if (!saved.program) return;
  failure.scenario = storage::full_name(saved.program->path().filename().native(), saved.replay.test->name);
  if (saved.program->path() == saved.replay.test->program) return;
  failure.command.insert(failure.command.end(), {"--program", context.file_word(saved.program->path())});
}

reports::ReplayResult replay_test(const SavedReplay& saved, Runtime runtime, const Context& context,
                                  workers::Heartbeat& heartbeat) {
  const storage::SavedTest& test = *saved.replay.test;
  reports::CaseResult ran =
      saved.program->run({{.name = test.name, .token = test.token}, 0, runtime}, context, heartbeat);
  const Verdict verdict = ran.skipped ? Verdict::inconclusive : ran.verdict;
  return {.verdict = verdict,
          .recorded = saved.replay.verdict,
          .reproduced = verdict == saved.replay.verdict,
          .note = verdict == Verdict::pass ? "" : ran.note,
          .execution = ran.failure ? ran.failure->execution : std::move(ran.execution),
          .failure = std::move(ran.failure)};
}

}  // namespace

exploring::Replay read_replay(const std::filesystem::path& path) try {
  exploring::Replay replay = exploring::load_replay(path);
  if (replay.test) search::parse_token(replay.test->token);
  return replay;
} catch (const exploring::ReplayError& error) {
  throw InputError(error.what());
} catch (const std::invalid_argument& error) {
  throw InputError(fmt::format("{}: {}", path.string(), error.what()));
}

SavedReplay SavedReplay::load(const std::filesystem::path& path, const Context& context,
                              const std::filesystem::path& program) {
  SavedReplay saved{path, read_replay(path)};
  const exploring::Replay& replay = saved.replay;
  if (replay.test) {
    saved.program = TestProgram::for_replay(*replay.test, path, program, context);
  } else if (program.empty()) {
    saved.scenario =
        oracle::parse(replay.scenario, fmt::format("{} (in {})", replay.file, path.string()), context.limits);
  } else {
    throw InputError(fmt::format("{} is a replay of the scenario {}, not of a test in {}", path.string(), replay.file,
                                 program.string()));
  }
  return saved;
}

reports::ReplayResult run_replay(const SavedReplay& saved, std::span<const Runtime> runtimes, const Context& context,
                                 workers::Heartbeat& heartbeat, const exploring::Property& property) {
  std::vector<reports::ReplayResult> results;
  for (const Runtime runtime : runtimes) {
    heartbeat.begin(std::nullopt, launch::name_of(runtime), 0);
    results.push_back(saved.program
                          ? replay_test(saved, runtime, context, heartbeat)
                          : exploring::replay(saved.replay, {.runtime = runtime,
                                                             .limits = watched(context.limits, heartbeat),
                                                             .property = property,
                                                             .before_execution = [&](auto&) { heartbeat.beat(); }}));
    // A test that crashes or hangs may do so on one runtime only. One that differs has made its own comparison.
    if (const Verdict verdict = results.back().verdict; saved.program && leaves_nothing_to_compare(verdict)) {
      results.erase(results.begin(), results.end() - 1);
      break;
    }
  }
  reports::ReplayResult result = results.front();
  if (auto difference = reports::first_difference(launch::name_of(runtimes.front()), transcript_of(result),
                                                  launch::name_of(runtimes.back()), transcript_of(results.back()))) {
    result.verdict = Verdict::mismatch;
    result.reproduced = result.recorded == Verdict::mismatch;
    result.failure = {.verdict = result.verdict,
                      .check = reports::Check::identical,
                      .execution = result.execution,
                      .difference = std::move(difference)};
  } else if (result.verdict == Verdict::pass && is_legal(result.recorded)) {
    for (std::string& objection : objections_to(result.execution.outcome, saved.scenario)) {
      result.failure = {.verdict = Verdict::pass,
                        .check = reports::Check::expect,
                        .message = std::move(objection),
                        .execution = result.execution};
    }
  }
  if (result.failure) label(*result.failure, saved, context);
  return result;
}

reports::ScenarioResult judge_replay(const SavedReplay& saved, const Context& context, workers::Heartbeat& heartbeat) {
  reports::ReplayResult replayed = run_replay(saved, both_runtimes, context, heartbeat);
  reports::CheckResult check{reports::Check::replay, reports::CheckStatus::passed, both_runtimes.size()};
  // Once a fault of twinrun's is mended, the steps that showed it may no longer fit, or may end in any legal way.
  const bool is_mended =
      !is_legal(replayed.recorded) && (is_legal(replayed.verdict) || replayed.verdict == Verdict::inconclusive);
  const bool is_expected = replayed.reproduced && is_legal(replayed.verdict) &&
                           objections_to(replayed.execution.outcome, saved.scenario).empty();
  reports::ScenarioResult result{.digest = reports::digest_of(transcript_of(replayed))};
  if (!is_mended && !is_expected) {
    check.status = replayed.failure ? reports::CheckStatus::failed : reports::CheckStatus::inconclusive;
    check.note = replayed.note.empty() ? fmt::format("it was saved as {}, and now gives {}",
                                                     to_string(replayed.recorded), to_string(replayed.verdict))
                                       : replayed.note;
    if (replayed.failure) result.failures.push_back(std::move(*replayed.failure));
  }
  result.checks = {check};
  return result;
}

void save_replay(const exploring::Replay& replay, std::string_view name, reports::Failure& failure,
                 const Context& context) {
  storage::save_failure(replay, context.replay_folder, name, failure);
  failure.command = context.command({"replay", context.file_word(failure.replay_file)});
}

}  // namespace twinrun::application
