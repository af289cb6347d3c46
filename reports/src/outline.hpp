// Which steps and notes of a failure are shown, and which are folded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "causes.hpp"

namespace twinrun::reports {

/// A step or a note. StoryStep says what the fields that it shares with this mean.
struct Row {
  std::size_t position = 0;  ///< How many of the execution's events come before it.
  const trace::Note* note = nullptr;
  std::uint64_t skipped_before = 0;
  std::uint64_t repeats = 0;
  std::size_t repeated_rows = 0;
  bool matters = false;
  bool in_loop = false;
};

struct Outline {
  std::vector<Row> rows;
  std::uint64_t skipped_after = 0;
  std::vector<Switch> switches;  ///< Those whose rows are shown.
};

/// See `story_of`.
Outline outline_of(const Failure& failure, std::size_t most_rows);

const std::string& task_of(const Row& row, const Failure& failure);

}  // namespace twinrun::reports
