#include "kept_failures.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "repeating.hpp"

namespace twinrun::detail {
namespace {

bool is_replay_file(const std::filesystem::directory_entry& entry) {
  std::string name = entry.path().filename();
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name.ends_with(".replay.json") && !name.starts_with('.') && !entry.is_directory();
}

/// The test's name comes first in the file, so the rest need not be read. One that is damaged may still be named for
/// it.
bool may_belong_to(std::string_view test, const std::filesystem::path& file) {
  std::string start(1024 + test.size(), '\0');
  std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size()));
  const std::string name(test);
  return start.contains('"' + name + '"') || file.filename().native().contains('.' + name + '.');
}

}  // namespace

std::set<std::filesystem::path> replay_files_beside(const std::filesystem::path& source) try {
  namespace fs = std::filesystem;
  std::set<fs::path> files;
  const auto add = [&](auto entries) {
    for (const fs::directory_entry& entry : entries) {
      if (is_replay_file(entry)) files.insert(fs::weakly_canonical(entry.path()));
    }
  };
  // The sources may not be on this machine.
  std::error_code ignored;
  if (!source.empty()) {
    const fs::path folder = fs::absolute(source).parent_path();
    add(fs::directory_iterator(folder, ignored));
    add(fs::recursive_directory_iterator(folder / "regressions", ignored));
  }
  const char* named = std::getenv("TWINRUN_REGRESSIONS");
  if (named != nullptr && *named != '\0') add(fs::recursive_directory_iterator(named));
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  throw std::invalid_argument("cannot read the regressions in " + error.path1().string() + ": " +
                              error.code().message());
}

std::vector<search::Schedule> kept_failures_of(std::string_view test, const std::filesystem::path& source) {
  std::vector<search::Schedule> schedules;
  for (const std::filesystem::path& file : replay_files_beside(source)) {
    if (!may_belong_to(test, file)) continue;
    SavedRun saved = load_saved_run(file.native());
    if (saved.test == test) schedules.push_back(std::move(saved.token.schedule));
  }
  return schedules;
}

}  // namespace twinrun::detail
