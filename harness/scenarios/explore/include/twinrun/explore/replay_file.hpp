// The replay of a scenario.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <twinrun/oracle/scenario.hpp>
#include <twinrun/storage/replay_file.hpp>

namespace twinrun::exploring {

// NOLINTBEGIN(misc-unused-using-decls)
using storage::load_replay;
using storage::parse_replay;
using storage::Replay;
using storage::ReplayError;
using storage::to_json;
// NOLINTEND(misc-unused-using-decls)

/// From any trace of the scenario: a seeded run's, or the oracle's explanation of a free run. `verdict` is what the
/// replay should give, which may be `illegal` or `mismatch`. Of a livelock's trace the first 1,000 steps are kept, so
/// shrink one that takes longer to set in.
Replay make_replay(const oracle::Scenario& scenario, const trace::Trace& events, Verdict verdict,
                   std::string message = {});

/// Writes `folder`/`name`.replay.json, whole or not at all, and gives that path. It makes the folder if need be.
std::filesystem::path save_replay(const Replay& replay, const std::filesystem::path& folder, std::string_view name);

}  // namespace twinrun::exploring
