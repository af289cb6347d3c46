#include <fmt/format.h>

#include <system_error>
#include <utility>

#include <twinrun/explore/replay_file.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/storage/files.hpp>

namespace twinrun::exploring {

Replay make_replay(const oracle::Scenario& scenario, const trace::Trace& events, Verdict verdict, std::string message) {
  constexpr std::size_t most_livelock_steps = 1'000;
  Replay replay{.file = scenario.file,
                .scenario = scenario.source.empty() ? oracle::print(scenario) : scenario.source,
                .verdict = verdict,
                .message = std::move(message)};
  for (const trace::Event& event : events) {
    if (verdict == Verdict::livelock && replay.steps.size() == most_livelock_steps) break;
    if (event.op != trace::Op::wake) replay.steps.push_back(event);
  }
  return replay;
}

std::filesystem::path save_replay(const Replay& replay, const std::filesystem::path& folder, std::string_view name) {
  std::filesystem::path path = folder / fmt::format("{}.replay.json", name);
  try {
    storage::write_file(path, to_json(replay));
  } catch (const std::system_error& error) {
    throw ReplayError(fmt::format("{}: cannot be written: {}", path.native(), error.code().message()));
  }
  return path;
}

}  // namespace twinrun::exploring
