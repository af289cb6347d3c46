// Replay files that are kept beside a test's source: in its folder, below `regressions` there, or below the folder that
// TWINRUN_REGRESSIONS names.
#pragma once

#include <filesystem>
#include <set>
#include <string_view>
#include <vector>

#include <twinrun/search/schedule.hpp>

namespace twinrun::detail {

// Both throw std::invalid_argument.

/// Those of TWINRUN_REGRESSIONS too, and only those if `source` is empty.
std::set<std::filesystem::path> replay_files_beside(const std::filesystem::path& source);
std::vector<search::Schedule> kept_failures_of(std::string_view test, const std::filesystem::path& source);

}  // namespace twinrun::detail
