#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <ranges>

#include <twinrun/application/paths.hpp>

namespace twinrun::application {
namespace {

namespace fs = std::filesystem;

bool is_found_by_name(const fs::path& program) {
  const char* folders = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(folders == nullptr ? "" : folders), ':')) {
    const fs::path found = fs::path(folder.begin(), folder.end()) / program.filename();
    std::error_code ignored;
    if (fs::is_regular_file(found, ignored) && access(found.c_str(), X_OK) == 0)
      return fs::equivalent(found, program, ignored);
  }
  return false;
}

}  // namespace

bool has_suffix(const fs::path& path, std::string_view suffix) {
  const std::string_view name = path.native();
  const auto lowered = [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); };
  return name.size() >= suffix.size() &&
         std::ranges::equal(name.substr(name.size() - suffix.size()), suffix, {}, lowered);
}

std::string shortest_path(const fs::path& path) {
  std::error_code error;
  const fs::path here = fs::current_path(error);
  std::string absolute = here / path;
  if (error || here == here.root_path()) return absolute;
  std::string relative = fs::path(absolute).lexically_relative(here);
  if (relative.starts_with('-')) relative.insert(0, "./");
  return relative.size() < absolute.size() ? relative : absolute;
}

std::string shortest_program(const fs::path& program) {
  if (is_found_by_name(program)) return program.filename();
  const std::string path = shortest_path(program);
  return path.contains('/') && !path.contains('=') ? path : (fs::path(".") / path).string();
}

}  // namespace twinrun::application
