// The table of runtimes. A `Runtime` is a position in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/config.hpp>

namespace twinrun::launch {

std::string_view name_of(Runtime runtime);
std::optional<Runtime> find_runtime(std::string_view name);
std::vector<std::string> runtime_names();

}  // namespace twinrun::launch
