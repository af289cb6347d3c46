#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <twinrun/reports/cases.hpp>
#include <twinrun/search/hunt.hpp>
#include <twinrun/search/token.hpp>
#include <twinrun/testing.hpp>

#include "assertions.hpp"
#include "hang_watch.hpp"

namespace twinrun::detail {

/// A body, and who hears of what it cannot return.
struct Subject {
  const TestBody& body;
  Assertions& assertions;
  std::function<void(reports::CaseResult)> on_hang;  ///< It must end the process.
  /// Optional. It is called in a signal handler, after the crash has been announced, and may well not get far.
  std::function<void(reports::CaseResult)> on_crash{};
};

/// One body under one set of conditions. Its failures have a token, and no command yet.
class Trial {
 public:
  /// Throws std::invalid_argument for conditions that make no sense.
  Trial(const Subject& subject, const search::TokenHeader& conditions);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  /// The whole search, or only one `leg` of it.
  reports::CaseResult hunt(const Search& search, Compare compare, std::vector<search::Schedule> kept,
                           std::optional<std::uint64_t> leg);
  /// Finding the orders that the failure needs takes more runs, which would confuse whoever has set a breakpoint.
  reports::CaseResult replay(const search::Token& token, bool finds_orderings = false);
  /// Tries every schedule if `search.runs` allows, and otherwise samples too. No failure ends it.
  reports::CaseResult list_outcomes(const Search& search);
  /// Calls `end_process` with the trace, in the middle of the run, when the token's last step is about to be taken.
  reports::CaseResult stop_short(const search::Token& token, FunctionRef<void(trace::Execution)> end_process);

 private:
  /// Thrown by a run that leaves no point in any more.
  struct CutShort {
    reports::CaseResult result;
  };

  trace::Execution execute(Runtime runtime, const Seeded& seeded);
  trace::Execution run_body(Runtime runtime);
  trace::Execution judge(trace::Execution execution);
  reports::CaseResult skip();
  reports::CaseResult with_caveats(reports::CaseResult result) const;
  search::Program program(Compare compare);
  reports::Failure confirm(search::Witness& witness, Compare compare);
  reports::Failure failure_of(trace::Execution execution) const;
  reports::CaseResult result_of(reports::Failure failure, const search::Schedule& schedule) const;
  void give_up(Hang hang) const;
  void announce_crash() const;
  reports::CaseResult result_so_far(Verdict verdict, std::string message, trace::Place place) const;

  const Subject& subject_;
  search::TokenHeader conditions_;
  Runtime runtime_ = Runtime::p2;
  std::uint64_t seed_offset_ = 0;
  std::size_t task_limit_ = 0;
  /// A token does not hold the task limit. So no search jumps sooner than a replay may.
  std::size_t tasks_before_jumps_ = Search().task_limit - Search().task_limit / 10;
  Settings settings_;
  std::string command_line_;  ///< What runs this program again.
  std::optional<search::Divergence> divergence_;
  bool stop_is_due_ = false;  ///< A replay stops a debugger once, at its failure.
  std::uint64_t executions_ = 0;
  std::uint64_t skips_ = 0;
  bool may_skip_ = true;           ///< False after the first leg, which has had a run that did not skip.
  std::set<std::string> caveats_;  ///< What the runs that passed have said that they left out.

  // Of the run under way.
  search::Recorder* recorder_ = nullptr;
  Runtime running_on_ = Runtime::p2;

  HangWatch hangs_{settings_, [this](Hang hang) { give_up(std::move(hang)); }};
};

}  // namespace twinrun::detail
