// What the command asks of a test program, and what that answers. harness/testing/src/serving.hpp tells how.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/reports/failure.hpp>

/// A test program's file holds this, then the release that it was linked with, then a line end.
#define TWINRUN_TEST_PROGRAM_MARK "twinrun test program of release "
/// An instrumented program's file names this library instead, and the name ends in the release.
#define TWINRUN_PLAIN_LIBRARY "libtwinrun_plain.so."

namespace twinrun::reports {

/// The one case of a program that has an ordinary `main`.
inline constexpr const char* whole_program_case = "main";

struct CaseRequest {
  std::string name;  ///< Empty: list the cases.

  // For a search.
  std::optional<std::uint64_t> runs;  ///< In place of the case's own number, times `depth`.
  std::uint64_t depth = 1;            ///< Multiplies the case's own budgets.
  std::string strategy;               ///< Empty: the case's own.
  std::vector<std::string> kept;      ///< The texts of replay files, which run first.
  std::uint64_t step_limit = 0;       ///< 0: the case's own.
  bool racing_timers = false;         ///< Set: whatever the case says.
  bool lists_outcomes = false;        ///< List how it can end, and do not stop at a failure.
  std::uint64_t leg = 0;              ///< Which leg of the search to run. search/legs.hpp says what those are.

  std::string token;  ///< Not empty: replay this, and do not search.
  /// Answer just before the token's last step, after which the program would crash or hang.
  bool stops_short = false;
  /// Answer from within the crash that the token leads to, with its stack and the whole trace. That may well fail.
  bool examines_crash = false;
};

struct ProgramCase {
  std::string name;
  bool selected = true;  ///< False if it is disabled, or the program's own arguments leave it out.
  // What makes the program run this case alone.
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  ///< NAME=value sets one, and NAME alone removes one.
};

struct CaseList {
  std::vector<ProgramCase> cases;
  std::vector<std::string> kept;  ///< The paths of the replay files that lie beside their sources.
};

/// Of a search of one case, of one leg of it, or of a replay.
struct CaseResult {
  Verdict verdict = Verdict::pass;
  std::uint64_t runs = 0;    ///< Up to and including the one that failed.
  bool exhausted = false;    ///< Every schedule was tried.
  bool out_of_time = false;  ///< Its time limit ended the search.
  bool skipped = false;
  std::string note;  ///< What there is to say if there is no `failure`.
  std::optional<Failure> failure;
  trace::Execution execution;            ///< Of a replay that has no `failure`.
  std::vector<trace::Outcome> outcomes;  ///< If they were asked for. The list is complete if `exhausted`.
  std::vector<std::string> caveats;      ///< What a search that found nothing has left out, a sentence each.
  bool has_next_leg = false;             ///< This leg found nothing, and the search has runs left.

  // What there is to save of a scenario's `failure`.
  std::string replay;            ///< The text of its replay file.
  std::string smaller_scenario;  ///< One with less in it that fails alike.
};

}  // namespace twinrun::reports
