#pragma once

#include <filesystem>
#include <set>
#include <string>

#include <twinrun/oracle/language.hpp>

namespace twinrun::exploring {

inline const std::filesystem::path corpus_folder = TWINRUN_SOURCE_DIR "/corpus";

inline oracle::Scenario bug(const std::string& name) { return oracle::load(corpus_folder / "bugs" / (name + ".twin")); }

inline std::set<std::filesystem::path> corpus_files(const std::string& folder) {
  return {std::filesystem::directory_iterator(corpus_folder / folder), {}};
}

}  // namespace twinrun::exploring
