// What twinrun reads and writes besides scenarios.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace twinrun::storage {

/// The user's mistake.
struct InputError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Of the twinrun that writes the files.
std::string_view release();

/// Makes the folder if need be. A reader sees the old contents or the new, never a part. Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Text of any size. Throws InputError.
std::string read_file(const std::filesystem::path& path);

}  // namespace twinrun::storage
