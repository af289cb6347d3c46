// A failure in the words that every renderer shows: tasks and objects by their labels, and steps without the noise.
// All text in it is already printable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// One row: a step, or a note between steps.
struct StoryStep {
  enum class Kind : std::uint8_t { plain, blocks, wakes, fails };

  std::uint64_t number = 0;  ///< Its line in the whole trace. A note has that of the step before it, or 0.
  std::size_t task = 0;      ///< An index into Story::tasks.
  std::string text;          ///< Such as "recv(jobs) -> 5".
  Kind kind = Kind::plain;
  trace::Place place;
  std::optional<std::size_t> cause;  ///< The index of the step that woke or spawned its task.
  bool rejected = false;             ///< It broke the rule.
  std::uint64_t skipped_before = 0;  ///< How many steps were left out just before it.

  /// It is no step, so its number is not to be shown, and it has no place. Its text starts with "note: ", or with
  /// "network: " for a fault, a delay or a short transfer.
  bool is_note = false;
  bool matters = false;  ///< It is at a switch that matters, and a sentence of Story::switches names it.
  bool in_loop = false;  ///< It is part of the loop that an endless run goes round. These rows come last.
  std::string time;      ///< The virtual time, such as "150 ms", if a timer has moved it since the row before.
  /// If not 0: this row ends a round of `repeated_rows` rows, which ran this often in all, perhaps with other values.
  /// The last round is the one shown. The other rounds are not counted as left out.
  std::uint64_t repeats = 0;
  std::size_t repeated_rows = 0;
};

struct StoryWait {
  std::string task;
  std::size_t lane = 0;  ///< Its index in Story::tasks.
  std::string action;    ///< Such as "lock".
  std::vector<std::string> objects;
  std::vector<std::string> holders;
  std::string sentence;  ///< Such as "waits in lock(b), held by right".
  trace::Place place;
};

struct Story {
  std::string title;                 ///< The verdict, and the broken rule or the message's first line.
  std::vector<std::string> details;  ///< The rest of the message.
  std::string context;               ///< Which scenario, check, runtime and seed.
  trace::Place place;
  std::vector<std::string> tasks;
  std::string steps_heading;
  std::vector<StoryStep> steps;
  std::uint64_t left_out = 0;  ///< How many steps are neither shown nor folded, those after the last row included.
  std::vector<std::string> switches;  ///< A sentence for each switch that matters.
  std::vector<StoryWait> waits;
  std::string searched;
  std::string command;
};

/// Its verdict, unless that would mislead, as `pass` does for a run that printed what no `expect` line lists.
std::string_view name_of(const Failure& failure);
/// A run that passed can be shown as a failure is.
bool is_harmless(const Failure& failure);

/// A short run is told whole, and a longer one has its repeats folded. If it has more than `most_steps` steps and
/// notes, only those that caused the failure are kept. With SIZE_MAX, nothing is folded or left out.
Story story_of(const Failure& failure, std::size_t most_steps);

struct DifferenceRow {
  std::uint64_t line = 0;
  std::string left;
  std::string right;
};
std::vector<DifferenceRow> rows_of(const Difference& difference);

/// `file:line`, or as much of it as is known.
std::string to_string(const trace::Place& place);

}  // namespace twinrun::reports
