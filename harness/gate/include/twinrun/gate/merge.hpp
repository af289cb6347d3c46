#pragma once

#include <filesystem>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::gate {

/// Adds the results and errors of `part`.
void add_results(reports::Report& total, reports::Report part);

/// Puts results in an order that does not depend on which came first.
void sort_results(reports::Report& report);

/// Joins the shards that wrote `folders`, and copies their failures' files under `output_folder`. Throws InputError
/// unless they are every shard of one gate, each once.
reports::Report merge(const std::vector<std::filesystem::path>& folders, const std::filesystem::path& output_folder);

}  // namespace twinrun::gate
