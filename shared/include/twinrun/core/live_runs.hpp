#pragma once

#include <twinrun/detail/cancel_node.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/list.hpp>

namespace twinrun::detail {

class Run;

/// A run's place in the list of all that the process has. Through it a stuck run waits for the others, and a dump or a
/// debugger finds every task.
class LiveRun : public Link<LiveRun> {
 public:
  explicit LiveRun(Run& listed);
  ~LiveRun();
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;

  /// Oldest first. A run is not destroyed during its visit.
  static void for_each(FunctionRef<void(Run&)> visit);

  /// Sleeps until an outside signal for this run is held back, or until every other free run has ended or sleeps here
  /// too.
  void await_other_runs();
  /// Says that a signal has been held back.
  static void wake_waiting_runs();

  Run* const run;
  const CancelNode* const tasks;  ///< The top of its cancel tree, for a debugger.

 private:
  bool another_run_moves() const;

  // The list's mutex guards these.
  bool awaits_others_ = false;
  unsigned visitors_ = 0;
};

}  // namespace twinrun::detail
