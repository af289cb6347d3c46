// A story's steps and waits as the rows that the swim lanes and the list of steps both show.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../story.hpp"

namespace twinrun::reports {

struct ScheduleRow {
  std::string before;     ///< What is said across all lanes above it, such as how many steps were left out.
  std::string after;      ///< Likewise below it.
  std::size_t round = 0;  ///< How many rows, ending with it, `after` says were repeated.
  std::string number;
  std::size_t task = 0;
  std::string text;
  std::string look;  ///< CSS classes.
  trace::Place place;
  std::string where;                 ///< Such as ":12", with the file's name if that is not the failure's own.
  std::optional<std::size_t> cause;  ///< The index of the row that woke or spawned its task.
  bool blocks = false;
  bool is_wait = false;  ///< Those come last, and may stand side by side.
};

/// The story must have a step.
std::vector<ScheduleRow> schedule_rows(const Story& story);

}  // namespace twinrun::reports
