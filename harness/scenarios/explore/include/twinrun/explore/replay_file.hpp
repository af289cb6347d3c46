// NAME.replay.json: a scenario and one schedule of it. docs/strategies.md gives the format.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include <twinrun/oracle/scenario.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::exploring {

struct Replay {
  std::string file;      ///< The scenario's file name, for reports. It is never opened.
  std::string scenario;  ///< Its text.
  Verdict verdict = Verdict::pass;
  std::string message;
  bool by_property = false;  ///< The run passed, and it was a caller's Property that objected.
  trace::Trace steps;        ///< With no `wake` lines. For a livelock, only those that lead into it.
  bool edited = false;       ///< The file that it was read from does not match its checksum.
};

/// A file that cannot be read or written, or is no replay. `what()` names the file and the cause.
struct ReplayError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// From any trace of the scenario: a seeded run's, or the oracle's explanation of a free run. `verdict` is what the
/// replay should give, which may be `illegal` or `mismatch`. Of a livelock's trace the first 1,000 steps are kept, so
/// shrink one that takes longer to set in.
Replay make_replay(const oracle::Scenario& scenario, const trace::Trace& events, Verdict verdict,
                   std::string message = {});

std::string to_json(const Replay& replay);
Replay parse_replay(std::string_view text, std::string_view file = "<replay>");

Replay load_replay(const std::filesystem::path& path);
/// Writes `folder`/`name`.replay.json, whole or not at all, and gives that path. It makes the folder if need be.
std::filesystem::path save_replay(const Replay& replay, const std::filesystem::path& folder, std::string_view name);

}  // namespace twinrun::exploring
