#include "schedule_rows.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "../text.hpp"

namespace twinrun::reports {
namespace {

std::string where_of(const trace::Place& place, const Story& story) {
  if (place.line == 0) return "";
  const bool is_known = place.file == (story.place.line != 0 ? story.place : story.steps.back().place).file;
  return fmt::format("{}:{}", is_known ? "" : printable(std::filesystem::path(place.file).filename().string()),
                     place.line);
}

std::string look_of(const StoryStep& step) {
  constexpr auto looks = std::to_array<std::string_view>({"", "blocks", "wakes", "fails"});
  std::string look(step.rejected ? "stuck" : looks.at(static_cast<std::size_t>(step.kind)));
  if (step.is_note) look += " said";
  if (step.matters) look += " matters";
  if (step.in_loop) look += " loops";
  return look;
}

std::string gap_of(std::uint64_t steps) { return "⋮ " + counted(steps, "step") + " left out"; }

ScheduleRow row_of(const StoryStep& step, const Story& story, bool begins_loop) {
  std::vector<std::string> before;
  if (step.skipped_before != 0) before.push_back(gap_of(step.skipped_before));
  if (!step.time.empty()) before.push_back("virtual time " + step.time);
  if (begins_loop) before.emplace_back("the steps from here on repeat without end");
  const std::string round = step.repeated_rows == 1 ? "row" : counted(step.repeated_rows, "row");
  return {
      .before = joined(before, " · "),
      .after = step.repeats == 0 ? "" : fmt::format("the {} above, {} in all", round, counted(step.repeats, "time")),
      .round = step.repeated_rows,
      .number = step.is_note ? "" : fmt::format("{}{}", step.matters ? "*" : "", step.number),
      .task = step.task,
      .text = step.text,
      .look = look_of(step),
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
          .where = where_of(wait.place, story),
          .is_wait = true};
}

}  // namespace

std::vector<ScheduleRow> schedule_rows(const Story& story) {
  std::vector<ScheduleRow> rows;
  std::uint64_t unmentioned = story.left_out;
  for (bool was_in_loop = false; const StoryStep& step : story.steps) {
    rows.push_back(row_of(step, story, step.in_loop && !was_in_loop));
    was_in_loop = step.in_loop;
    unmentioned -= std::min(unmentioned, step.skipped_before);
  }
  if (unmentioned != 0) rows.back().after += (rows.back().after.empty() ? "" : " · ") + gap_of(unmentioned);
  for (const StoryWait& wait : story.waits) rows.push_back(row_of(wait, story));
  return rows;
}

}  // namespace twinrun::reports
