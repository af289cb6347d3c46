#include "paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <twinrun/reports/shell.hpp>

namespace twinrun::reports {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view replay_suffix = ".replay.json";

/// Whether `path` is `input`, or what came of making that absolute.
bool is_input(const fs::path& path, std::string_view input) {
  std::string tail = fs::path(input).lexically_normal();
  while (tail.starts_with("../")) tail.erase(0, 3);
  const std::string whole = path.lexically_normal();
  return !tail.empty() && (whole == tail || whole.ends_with("/" + tail));
}

/// All that a gate saves is in `failures/` beside its page. Empty for any other path.
std::string path_from_page(const fs::path& path, std::string_view input) {
  if (path.parent_path().filename() != "failures" || is_input(path, input)) return "";
  return "failures" / path.filename();
}

}  // namespace

trace::Place without_folders(trace::Place place) {
  // A scenario inside a replay is called "bank.twin (in /path/bank.replay.json)".
  const auto drop_folders = [&](std::size_t from, std::size_t to) {
    if (place.file[from] == '/') place.file.erase(from, place.file.rfind('/', to) + 1 - from);
  };
  constexpr std::string_view inside = " (in ";
  const std::size_t outer = place.file.find(inside);
  if (outer != std::string::npos) drop_folders(outer + inside.size(), std::string::npos);
  drop_folders(0, outer);
  return place;
}

FailureFiles files_of(const Failure& failure, std::string_view input) {
  FailureFiles files{.saved = path_from_page(failure.replay_file, input),
                     .smaller = path_from_page(failure.searched.smaller_file, input)};
  if (files.saved.ends_with(replay_suffix)) {
    files.perfetto = files.saved.substr(0, files.saved.size() - replay_suffix.size()) + ".perfetto.json";
  }
  std::vector<std::string> words = failure.command;
  const auto saved = std::ranges::find_if(words, [&](const std::string& word) {
    return !files.saved.empty() && path_from_page(word, input) == files.saved;
  });
  const bool is_saved_far_away = saved != words.end() && saved->starts_with('/');
  for (std::string& word : words) {
    if (!word.starts_with('/')) continue;
    word = is_input(word, input) && !input.starts_with('/') ? std::string(input) : fs::path(word).filename().string();
  }
  if (!is_saved_far_away) files.command = shell_command(words);
  if (saved != words.end()) {
    *saved = files.saved;
    words.front() = fs::path(words.front()).filename();
    files.command_in_folder = shell_command(words);
  }
  return files;
}

std::string url_of(std::string_view path) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._/";
  std::string url;
  for (const char letter : path) {
    plain.contains(letter) ? url += letter : url += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return url;
}

}  // namespace twinrun::reports
