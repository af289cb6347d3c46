// Saving a failure's schedule, and running a saved one.
#pragma once

#include <array>
#include <span>

#include <twinrun/application/context.hpp>
#include <twinrun/config.hpp>
#include <twinrun/explore/explore.hpp>
#include <twinrun/reports/report.hpp>

namespace twinrun::application {

/// A replay file, with its scenario read.
struct SavedReplay {
  std::filesystem::path path;
  exploring::Replay replay;
  oracle::Scenario scenario;

  /// Throws InputError, or what `oracle::parse` does.
  static SavedReplay load(const std::filesystem::path& path, const oracle::Limits& limits);
};

inline constexpr std::array both_runtimes = {Runtime::p2, Runtime::p1};

/// Two runtimes that differ are a mismatch. A run that passes with an output that is not expected has a failure too.
reports::ReplayResult run_replay(const SavedReplay& saved, std::span<const Runtime> runtimes, const Context& context,
                                 workers::Heartbeat& heartbeat, const exploring::Property& property = {});

/// A replay as a regression test. It passes if the scenario's `expect` lines allow how it ends.
reports::ScenarioResult judge_replay(const SavedReplay& saved, const Context& context, workers::Heartbeat& heartbeat);

/// Writes NAME.replay.json and NAME.perfetto.json, and gives the failure the command that runs the first.
void save_replay(const exploring::Replay& replay, std::string_view name, reports::Failure& failure,
                 const Context& context);

/// A name that may hold slashes, as one file's name. Different names stay different.
std::filesystem::path path_for(std::string_view name, std::string_view suffix, const Context& context);

}  // namespace twinrun::application
