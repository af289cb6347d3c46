#include "schedule_rows.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "../text.hpp"

namespace twinrun::reports {
namespace {

std::string where_of(const trace::Place& place, const Story& story) {
  if (place.line == 0) return "";
  const bool is_known = place.file == story.place.file || story.place.file.empty();
  return fmt::format("{}:{}", is_known ? "" : printable(std::filesystem::path(place.file).filename().string()),
                     place.line);
}

ScheduleRow row_of(const StoryStep& step, const Story& story) {
  constexpr auto looks = std::to_array<std::string_view>({"", "blocks", "wakes", "fails"});
  return {.before = step.skipped_before == 0 ? "" : "⋮ " + counted(step.skipped_before, "more step"),
          .number = std::to_string(step.number),
          .task = step.task,
          .text = step.text,
          .look = std::string(step.rejected ? "stuck" : looks.at(static_cast<std::size_t>(step.kind))),
          .place = step.place,
          .where = where_of(step.place, story),
          .cause = step.cause,
          .blocks = step.kind == StoryStep::Kind::blocks};
}

ScheduleRow row_of(const StoryWait& wait, const Story& story) {
  return {.task = wait.lane,
          .text = "stuck: " + wait.action + (wait.objects.empty() ? "" : "(" + joined(wait.objects) + ")"),
          .look = "stuck",
          .place = wait.place,
          .where = where_of(wait.place, story)};
}

}  // namespace

std::vector<ScheduleRow> schedule_rows(const Story& story) {
  std::vector<ScheduleRow> rows;
  for (const StoryStep& step : story.steps) rows.push_back(row_of(step, story));
  for (const StoryWait& wait : story.waits) rows.push_back(row_of(wait, story));
  return rows;
}

}  // namespace twinrun::reports
