// A failure in the words that every renderer shows: tasks and objects by their labels, and steps without the noise.
// All text in it is already printable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

struct StoryStep {
  enum class Kind : std::uint8_t { plain, blocks, wakes, fails };

  std::uint64_t number = 0;  ///< Its line in the whole trace.
  std::size_t task = 0;      ///< An index into Story::tasks.
  std::string text;          ///< Such as "recv(jobs) -> 5".
  Kind kind = Kind::plain;
  trace::Place place;
  std::optional<std::size_t> cause;  ///< The index of the step that woke or spawned its task.
  bool rejected = false;             ///< It broke the rule.
  std::uint64_t skipped_before = 0;  ///< How many steps were left out just before it.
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
  std::vector<StoryWait> waits;
  std::string searched;
  std::string command;
};

/// Its verdict, unless that would mislead, as `pass` does for a run that printed what no `expect` line lists.
std::string_view name_of(const Failure& failure);
/// A run that passed can be shown as a failure is.
bool is_harmless(const Failure& failure);

/// With more than `most_steps`, those in the middle are left out.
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
