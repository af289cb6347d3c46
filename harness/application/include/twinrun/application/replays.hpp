// Saving a failure's schedule, and running a saved one.
#pragma once

#include <array>
#include <optional>
#include <span>

#include <twinrun/application/context.hpp>
#include <twinrun/application/test_program.hpp>
#include <twinrun/config.hpp>
#include <twinrun/explore/explore.hpp>
#include <twinrun/reports/report.hpp>

namespace twinrun::application {

/// Throws InputError.
exploring::Replay read_replay(const std::filesystem::path& path);

/// A replay file, with its scenario read or its program found.
struct SavedReplay {
  std::filesystem::path path;
  exploring::Replay replay;
  oracle::Scenario scenario;
  std::optional<TestProgram> program{};

  /// `program` is in place of the one that a test's replay names. Throws InputError, or what `oracle::parse` does.
  static SavedReplay load(const std::filesystem::path& path, const Context& context,
                          const std::filesystem::path& program = {});
};

inline constexpr std::array both_runtimes = {Runtime::p2, Runtime::p1};

/// Two runtimes that differ are a mismatch. A run that passes with an output that is not expected has a failure too.
reports::ReplayResult run_replay(const SavedReplay& saved, std::span<const Runtime> runtimes, const Context& context,
                                 workers::Heartbeat& heartbeat, const exploring::Property& property = {});

/// A scenario's replay as a regression test. It passes if the scenario's `expect` lines allow how it ends.
reports::ScenarioResult judge_replay(const SavedReplay& saved, const Context& context, workers::Heartbeat& heartbeat);

/// Writes NAME.replay.json and NAME.perfetto.json, and gives the failure the command that runs the first.
void save_replay(const exploring::Replay& replay, std::string_view name, reports::Failure& failure,
                 const Context& context);

}  // namespace twinrun::application
