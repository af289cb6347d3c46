// How paths are told apart and shown.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace twinrun::application {

/// In any case. `suffix` is in lower case.
bool has_suffix(const std::filesystem::path& path, std::string_view suffix);

/// For a command that is to be pasted in the current folder: relative to it, unless the absolute path is shorter or the
/// current folder is the root. It never reads as an option.
std::string shortest_path(const std::filesystem::path& path);

/// The same for the command's first word. It is the bare name if that is what a search of PATH finds.
std::string shortest_program(const std::filesystem::path& program);

}  // namespace twinrun::application
