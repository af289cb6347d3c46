#include "source_listing.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "../text.hpp"
#include "paths.hpp"

namespace twinrun::reports {
namespace {

constexpr std::uint32_t lines_around_a_place = 2;
constexpr std::size_t most_listed_files = 6;

/// The lines of one file at which the story has a place, each with whether it is to blame.
using MarkedLines = std::map<std::uint32_t, bool>;

/// By file, beginning with the failure's own. A scenario is one file, whatever its places call it.
std::vector<std::pair<std::string, MarkedLines>> marked_lines(const Story& story, bool is_scenario) {
  std::vector<std::pair<std::string, MarkedLines>> files(is_scenario ? 1 : 0);
  const auto mark = [&](const trace::Place& place, bool is_blamed) {
    if (place.line == 0) return;
    auto file =
        std::ranges::find_if(files, [&](const auto& known) { return is_scenario || known.first == place.file; });
    if (file == files.end()) file = files.emplace(file, place.file, MarkedLines());
    file->second[place.line] |= is_blamed;
  };
  mark(story.place, true);
  for (const StoryWait& wait : story.waits) mark(wait.place, !wait.objects.empty());
  for (const StoryStep& step : story.steps) mark(step.place, step.in_loop && story.waits.empty());
  return files;
}

std::string listed_lines(std::string_view text, const MarkedLines& marked, bool is_scenario) {
  std::string html;
  std::uint32_t last_listed = 0;
  for (std::uint32_t number = 0; const std::string_view line : split_lines(text)) {
    ++number;
    const auto near = marked.lower_bound(number - std::min(number, lines_around_a_place));
    if (!is_scenario && (near == marked.end() || near->first > number + lines_around_a_place)) continue;
    if (last_listed != 0 && last_listed + 1 != number) html += R"(<span class="comment">⋮</span>)";
    last_listed = number;
    const std::string shown = printable_source(line);
    const std::string_view look = trimmed(shown).starts_with(is_scenario ? "#" : "//") ? "comment" : "";
    html += fmt::format(R"(<span data-line="{}" class="{}">{}</span>)", number,
                        marked.contains(number) && marked.at(number) ? "blamed" : look, markup_escaped(shown));
  }
  return html;
}

std::string text_of_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return "";
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

}  // namespace

std::string source_listing(const Failure& failure, const Story& story) {
  const bool is_scenario = failure.points_into_source();
  const auto files = marked_lines(story, is_scenario);
  if (is_scenario)
    return R"(<pre class="source">)" + listed_lines(failure.source, files.front().second, true) + "</pre>";
  std::string html;
  for (const auto& [path, marked] : std::span(files).first(std::min(files.size(), most_listed_files))) {
    const std::string lines = listed_lines(text_of_file(path), marked, false);
    if (lines.empty()) continue;
    html += fmt::format(R"(<p class="note">{0}</p><pre class="source" data-file="{0}">{1}</pre>)",
                        markup(without_folders({path}).file), lines);
  }
  return html;
}

std::string place_attributes(const trace::Place& place) {
  return fmt::format(R"(data-file="{}" data-line="{}")", markup(without_folders(place).file), place.line);
}

}  // namespace twinrun::reports
