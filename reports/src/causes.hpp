// Which events of a trace have most to do with its failure. A position is an index into `Execution::events`.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// A switch between tasks that matters.
struct Switch {
  std::size_t first = 0;
  std::size_t second = 0;
  /// True: it is a trace::Ordering. False: a task that could have gone on after `first` stood still until `second`,
  /// which may be the end of the trace.
  bool is_tested = false;
};

/// The execution's orderings. If it has none, the few unusual places at which a task was interrupted: shrinking leaves
/// only those that the failure needs.
std::vector<Switch> switches_of(const Failure& failure);

/// The event at which the reported panic began, as against being passed on by a join or a scope.
std::optional<std::size_t> origin_of_panic(const trace::Execution& execution);
/// The step that led to the `wake` at `position`.
std::size_t waker_of(std::span<const trace::Event> events, std::size_t position);

struct Causes {
  static constexpr unsigned far = 12;
  static constexpr unsigned unrelated = far + 1;

  /// For each event, how long a chain of dependencies leads from it to the failure or to a switch. It is 0 for those
  /// themselves, at most `far`, and `unrelated` if there is no chain.
  std::vector<unsigned> distances;
  /// The tasks that fail, wait or are at a switch.
  std::set<std::string_view> tasks;
};

/// Of the first `length` events. The failure shows in those at `symptoms`, and in the execution's waits.
Causes causes_of(const Failure& failure, std::size_t length, std::span<const std::size_t> symptoms,
                 std::span<const Switch> switches);

}  // namespace twinrun::reports
