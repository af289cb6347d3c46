#include "failure_card.hpp"

#include <fmt/format.h>

#include <twinrun/reports/formats.hpp>

#include "../text.hpp"
#include "assets.hpp"
#include "pictures.hpp"

namespace twinrun::reports {
namespace {

constexpr std::size_t most_drawn_steps = 120;
constexpr std::size_t most_listed_lines = 50;

std::string titled(std::string_view title, std::string_view body) {
  return body.empty() ? "" : fmt::format("<h4>{}</h4>{}", title, body);
}

std::string source_listing(const Failure& failure, const Story& story) {
  std::string lines;
  for (std::uint32_t number = 0; const std::string_view line : split_lines(failure.source)) {
    ++number;
    const std::string shown = printable_source(line);
    const bool is_blamed = number == story.place.line || std::ranges::any_of(story.waits, [&](const StoryWait& wait) {
                             return wait.place.line == number && !wait.objects.empty();
                           });
    const std::string_view look = trimmed(shown).starts_with('#') ? "comment" : "";
    lines += fmt::format(R"(<span data-line="{}" class="{}">{}</span>)", number, is_blamed ? "blamed" : look,
                         markup_escaped(shown));
  }
  return lines.empty() ? "" : R"(<pre class="source">)" + lines + "</pre>";
}

std::string last_lines(const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  const std::size_t hidden = lines.size() - std::min(lines.size(), most_listed_lines);
  std::string html =
      hidden == 0 ? "" : fmt::format(R"(<span class="comment">⋮ {}</span>)", counted(hidden, "more line"));
  for (const std::string& line : std::span(lines).subspan(hidden)) html += "<span>" + markup(line) + " </span>";
  return "<pre>" + html + "</pre>";
}

std::string wait_listing(const std::vector<StoryWait>& waits) {
  if (waits.empty()) return "";
  std::string items;
  for (const StoryWait& wait : std::span(waits).first(std::min(waits.size(), most_listed_lines))) {
    items +=
        fmt::format("<li><b>{}</b> {}</li>", markup_escaped(wait.task), markup_escaped(clipped(wait.sentence, 200)));
  }
  if (waits.size() > most_listed_lines) items += fmt::format("<li>and {} more</li>", waits.size() - most_listed_lines);
  return fmt::format("{}<ul>{}</ul>", wait_for_graph(waits), items);
}

std::string difference_table(const Difference& difference) {
  std::string rows;
  for (const DifferenceRow& row : rows_of(difference)) {
    rows += fmt::format(R"(<tr class="{}"><td>{}</td><td>{}</td><td>{}</td></tr>)",
                        row.line == difference.line ? "first" : "", row.line, markup_escaped(row.left),
                        markup_escaped(row.right));
  }
  return fmt::format(R"(<div class="scroll"><table class="difference"><tr><th>Line</th><th>{}</th><th>{}</th></tr>{})"
                     "</table></div>",
                     markup(difference.left_name), markup(difference.right_name), rows);
}

}  // namespace

std::string failure_card(const Failure& failure, std::string_view id) {
  const Story story = story_of(failure, most_drawn_steps);
  std::string html = fmt::format(R"(<article id="{}" class="card {}"><h3>{}</h3>)", id,
                                 is_harmless(failure) ? "passed" : "failed", markup_escaped(story.title));
  for (const std::string& detail : story.details) html += "<div>" + markup_escaped(detail) + "</div>";
  std::vector<std::string> facts = {story.context, to_string(story.place), story.searched};
  std::erase(facts, "");
  html += fmt::format(R"(<p class="note">{}</p>)", markup_escaped(joined(facts, " · ")));
  if (failure.difference) html += titled("First difference", difference_table(*failure.difference));

  std::string left = story.steps.empty() ? "" : R"(<div class="scroll">)" + swim_lanes(story) + "</div>";
  left = titled(story.steps_heading, left) + titled("Who waits for what", wait_listing(story.waits));
  const std::string right = titled("Source", source_listing(failure, story)) +
                            titled("Output", last_lines(failure.execution.outcome.output)) +
                            titled("History", last_lines(failure.history));
  html += fmt::format(R"(<div class="beside">{}<div>{}</div></div>)",
                      left.empty() ? "" : R"(<div class="wide">)" + left + "</div>", right);
  if (!story.command.empty()) {
    html +=
        titled("Repeat it with", R"(<div class="command"><code>)" + markup_escaped(story.command) + "</code></div>");
  }
  return html + "</article>\n";
}

std::string to_html(const Failure& failure) {
  return fmt::format(R"(<div class="twinrun">{}{}</div>)", style_sheet, failure_card(failure, "failure"));
}

std::string to_svg(const Failure& failure) { return swim_lanes(story_of(failure, most_drawn_steps), style_sheet); }

}  // namespace twinrun::reports
