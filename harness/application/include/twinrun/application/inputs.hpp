// Finds the files to check.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace twinrun::application {

inline constexpr std::string_view default_output_folder = "twinrun-out";

struct Input {
  std::filesystem::path path;
  /// Its path below the folder that was searched, with no extension. It is the same wherever that folder stands, so
  /// seeds derive from it and a baseline is matched by it.
  std::string name;
  bool is_replay = false;
  bool is_program = false;  ///< Only a file that was named can be one.
};

/// Each file once, sorted by name, and at least one. Folders are searched for *.twin and *.replay.json in any case,
/// leaving out hidden ones, those of the default output name, and `output_folder`. Throws InputError for a path that
/// cannot be read.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& paths,
                               const std::filesystem::path& output_folder = {});

/// A file's name without .twin or .replay.json.
std::string name_of(const std::filesystem::path& file);

}  // namespace twinrun::application
