#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/application/test_program.hpp>

namespace twinrun::application {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scenario_suffix = ".twin";
constexpr std::string_view replay_suffix = ".replay.json";

Input input_at(const fs::path& file, const fs::path& shown_folder) {
  return {file, (shown_folder / name_of(file)).lexically_normal().string(), has_suffix(file, ".json")};
}

void search_folder(const fs::path& folder, const fs::path& output_folder, std::vector<Input>& found) {
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    std::error_code ignored;
    if (name.starts_with('.') || name == default_output_folder || fs::equivalent(path, output_folder, ignored)) {
      entry.disable_recursion_pending();
    } else if ((has_suffix(path, scenario_suffix) || has_suffix(path, replay_suffix)) && !entry->is_directory()) {
      found.push_back(input_at(path, path.parent_path().lexically_relative(folder)));
    }
  }
}

std::vector<std::vector<Input*>> namesakes_among(std::vector<Input>& inputs) {
  std::map<std::string, std::vector<Input*>> bearers;
  for (Input& input : inputs) bearers[input.name].push_back(&input);
  std::vector<std::vector<Input*>> groups;
  for (auto& [name, group] : bearers) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

/// By their kind, or else by their paths from where those part. Neither depends on where the whole tree stands.
void tell_apart(std::vector<Input>& inputs) {
  for (const auto& group : namesakes_among(inputs)) {
    for (Input* input : group) input->name += input->is_replay ? ".replay" : "";
  }
  const auto full_path = [](const Input* input) { return fs::absolute(input->path).lexically_normal().string(); };
  for (const auto& group : namesakes_among(inputs)) {
    std::string common = full_path(group.front());
    for (const Input* input : group) {
      const std::string path = full_path(input);
      common.erase(std::ranges::mismatch(common, path).in1, common.end());
    }
    for (Input* input : group) input->name = full_path(input).substr(common.rfind('/') + 1);
  }
}

}  // namespace

std::string name_of(const fs::path& file) {
  const std::string name = file.filename();
  return has_suffix(file, replay_suffix) ? name.substr(0, name.size() - replay_suffix.size()) : file.stem().string();
}

std::vector<Input> find_inputs(const std::vector<fs::path>& paths, const fs::path& output_folder) try {
  std::vector<Input> found;
  for (const fs::path& path : paths) {
    if (fs::is_directory(path)) {
      search_folder(path, output_folder, found);
    } else if (is_executable(path)) {
      found.push_back({.path = path, .name = path.filename(), .is_program = true});
    } else {
      found.push_back(input_at(path, ""));
    }
  }
  if (found.empty()) throw InputError("there is nothing to run: no .twin or .replay.json file was found");
  std::ranges::sort(found, {}, &Input::path);
  std::set<fs::path> seen;
  std::erase_if(found, [&](const Input& input) { return !seen.insert(fs::canonical(input.path)).second; });

  tell_apart(found);
  std::ranges::sort(found, {}, &Input::name);
  return found;
} catch (const fs::filesystem_error& error) {
  throw InputError(fmt::format("cannot read {}: {}", error.path1().empty() ? "a folder" : error.path1().string(),
                               error.code().message()));
}

}  // namespace twinrun::application
