#include <fmt/format.h>

#include <algorithm>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/files.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/reports/digest.hpp>
#include <twinrun/reports/formats.hpp>

namespace twinrun::application {
namespace {

std::vector<std::string> objections_to(const trace::Outcome& outcome, const oracle::Scenario& scenario) {
  return oracle::unmet_expectations(scenario.expectations, {outcome}, false);
}

/// The saved verdict was the program's own doing, and not a fault of twinrun's.
bool is_legal(Verdict verdict) { return verdict <= Verdict::livelock; }

std::string transcript_of(const reports::ReplayResult& result) {
  return fmt::format("{}{}\n", to_string(result.execution.events), to_string(result.verdict));
}

void label(reports::Failure& failure, const SavedReplay& saved, const Context& context) {
  failure.scenario = name_of(saved.path);
  failure.source = saved.scenario.source;
  failure.replay_file = std::filesystem::absolute(saved.path);
  failure.command = context.command({"replay", context.file_word(saved.path)});
}

}  // namespace

SavedReplay SavedReplay::load(const std::filesystem::path& path, const oracle::Limits& limits) try {
  exploring::Replay replay = exploring::load_replay(path);
  oracle::Scenario scenario =
      oracle::parse(replay.scenario, fmt::format("{} (in {})", replay.file, path.string()), limits);
  return {path, std::move(replay), std::move(scenario)};
} catch (const exploring::ReplayError& error) {
  throw InputError(error.what());
}

reports::ReplayResult run_replay(const SavedReplay& saved, std::span<const Runtime> runtimes, const Context& context,
                                 workers::Heartbeat& heartbeat, const exploring::Property& property) {
  std::vector<reports::ReplayResult> results;
  for (const Runtime runtime : runtimes) {
    heartbeat.begin(std::nullopt, launch::name_of(runtime), 0);
    results.push_back(exploring::replay(saved.replay, {.runtime = runtime,
                                                       .limits = watched(context.limits, heartbeat),
                                                       .property = property,
                                                       .before_execution = [&](auto&) { heartbeat.beat(); }}));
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
  const std::filesystem::path path = path_for(name, ".replay.json", context);
  write_file(path, exploring::to_json(replay));
  failure.replay_file = path;
  failure.command = context.command({"replay", context.file_word(path)});
  write_file(path_for(name, ".perfetto.json", context), reports::to_perfetto(failure.execution));
}

std::filesystem::path path_for(std::string_view name, std::string_view suffix, const Context& context) {
  constexpr std::size_t longest = 200;
  std::string stem(name.substr(name.rfind('/') + 1).substr(0, longest));
  if (stem != name) stem += fmt::format("-{:08x}", reports::digest_of(name) & UINT32_MAX);
  return context.replay_folder / stem.append(suffix);
}

}  // namespace twinrun::application
