// Which steps an edit has added to a program or taken from it. Steps on one object look alike, so many guesses fit a
// single round of a loop. But an edit changes a statement, and so shows at the same place in every round.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <twinrun/backend/random.hpp>
#include <twinrun/trace/event.hpp>

namespace twinrun::search {

/// A task, by its present name, an operation and its line.
using Statement = std::tuple<std::string, trace::Op, std::uint32_t>;

struct StepEdits {
  std::set<Statement> inserted;
  /// New steps of old statements, as when a loop has more rounds. Each has how often its statement ran before it.
  std::set<std::pair<Statement, std::size_t>> inserted_once;
  /// Saved steps that are gone, though the next of their task looks just like them.
  std::set<const trace::Event*> removed;

  bool operator==(const StepEdits&) const = default;
};

/// What one task did in each of the two runs.
struct TaskSteps {
  std::span<const trace::Event* const> saved;
  std::span<const trace::Event* const> present;
  std::vector<std::string> saved_objects;  ///< The saved name of each present step's object.
};

/// `doubt` is as for `find_counterparts`.
StepEdits find_step_edits(std::span<const TaskSteps> tasks, unsigned doubt, detail::Random& random);

}  // namespace twinrun::search
