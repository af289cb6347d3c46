#pragma once

#include <filesystem>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::gate {

/// Joins the shards that wrote `folders`, and copies their failures' files under `output_folder`. Throws
/// application::InputError unless they are every shard of one gate, each once.
reports::Report merge(const std::vector<std::filesystem::path>& folders, const std::filesystem::path& output_folder);

}  // namespace twinrun::gate
