// What twinrun reads and writes besides scenarios.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace twinrun::application {

/// Makes the folder if need be. A reader sees the old contents or the new, never a part. Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Text of any size. Throws InputError.
std::string read_file(const std::filesystem::path& path);

}  // namespace twinrun::application
