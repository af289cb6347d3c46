// One thing that went wrong, as data. A renderer leaves out whatever is empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/trace/execution.hpp>

namespace twinrun::reports {

/// What noticed a failure.
enum class Check : std::uint8_t {
  identical,  ///< For one seed, P1 and P2 give the same bytes.
  legal,      ///< The oracle accepts a seeded trace.
  allowed,    ///< A free run ends in an outcome that the oracle allows.
  complete,   ///< Exhaustive search on the runtime reaches the oracle's outcomes.
  expect,     ///< A scenario's `expect` lines.
  explore,    ///< A hunt for a failing schedule.
  replay,     ///< A saved schedule.
  internals,  ///< An invariant of P2's scheduler.
  program,    ///< A C++ program prints the same on both runtimes.
  watchdog,   ///< A worker process crashed or hung.
  contract,   ///< A runtime keeps a promise of the seam.
};
std::string_view to_string(Check check);
std::optional<Check> parse_check(std::string_view name);

/// Where two texts that should be the same, such as two traces, first part.
struct Difference {
  std::string left_name;  ///< Such as "P1".
  std::string right_name;
  std::uint64_t line = 0;           ///< The first that differs, from 1.
  std::vector<std::string> before;  ///< The last few lines that both have.
  std::vector<std::string> left;    ///< A few lines from `line` on. Empty if this side has ended.
  std::vector<std::string> right;
};
/// Nothing if the two texts are the same bytes.
std::optional<Difference> first_difference(std::string_view left_name, std::string_view left,
                                           std::string_view right_name, std::string_view right);

/// How much was searched.
struct Searched {
  std::uint64_t runs = 0;  ///< Up to and including the one that failed.
  std::string strategy;
  std::uint64_t steps_before_shrinking = 0;       ///< 0 if the schedule was not shrunk.
  std::uint64_t statements_before_shrinking = 0;  ///< 0 if the scenario was not shrunk.
  std::string smaller_file;                       ///< Where a scenario with less in it and the same failure was saved.
};

struct Failure {
  Verdict verdict = Verdict::panic;
  Check check = Check::explore;
  std::string rule;     ///< The broken rule's name: "a task is in at most one queue".
  std::string message;  ///< What happened. If empty, the execution's message is shown.
  trace::Place place;   ///< If unknown, the execution's place is shown.

  std::string scenario;  ///< The name of the scenario, test or program.
  std::string source;    ///< A scenario's text, into which all places then point. Empty for C++.

  trace::Execution execution;
  /// How many came before `execution.events`, if only the last were kept. The execution's positions count them.
  std::uint64_t dropped_events = 0;
  std::optional<std::uint64_t> rejected_event;  ///< The index in `execution.events` of the one that broke the rule.
  std::optional<Difference> difference;         ///< Of a mismatch.
  std::vector<std::string> history;  ///< Lines shown as they are: a task's states, or a crashed process's last words.

  Searched searched;
  std::optional<std::uint64_t> seed;
  std::string runtime;   ///< Such as "p1", if it matters.
  unsigned workers = 0;  ///< 0 if it does not matter.

  std::string replay_token;          ///< The schedule on one line.
  std::string replay_file;           ///< Where it was saved.
  std::vector<std::string> command;  ///< The words, unquoted, of a command that repeats it. See shell.hpp.

  /// Internals mode tells a scenario's failure by the steps of the runtime, whose places are in C++.
  bool points_into_source() const { return !source.empty() && check != Check::internals; }
};

}  // namespace twinrun::reports
