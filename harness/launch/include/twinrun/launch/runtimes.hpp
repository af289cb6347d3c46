// The table of runtimes. A `Runtime` is a position in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/backend.hpp>
#include <twinrun/config.hpp>

namespace twinrun::launch {

const backend::RuntimeEntry& entry_of(Runtime runtime);
/// The version of the seam that it was compiled against.
int seam_version_of(Runtime runtime);
std::string_view name_of(Runtime runtime);
std::optional<Runtime> find_runtime(std::string_view name);
std::vector<std::string> runtime_names();

}  // namespace twinrun::launch
