// Puts the subject under the search of plain C++, one run at a time, with the auditor watching.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/backend/faults.hpp>
#include <twinrun/core/settings.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/trace/execution.hpp>

#include "audit/auditor.hpp"
#include "controlled_run.hpp"
#include "restart/snapshot.hpp"
#include "subject/subject.hpp"
#include "workload.hpp"

namespace twinrun::internals {

/// What became of one run.
struct Performance {
  trace::Execution execution;  ///< Its tasks are the subject's threads.
  std::string rule;            ///< Which one it broke, if any.
  std::vector<std::string> history;
};

class Stage {
 public:
  /// There is one in the process.
  static Stage& get();

  /// Runs the workload as the main thread. Afterwards the subject's variables and heap are as they were at its start.
  Performance perform(const Setup& setup, const detail::Seeded& seeded, TransitionCounts& counts,
                      const Workload& workload);
  /// Lets `work` call the subject outside the search, and puts its variables back. What `work` throws passes through.
  void rehearse(detail::FunctionRef<void()> work);

  // These are for the run under way.
  const Setup& setup() const { return setup_; }
  void begin_audit(plain::ControlledRun& run) { auditor_.emplace(run, setup_, *counts_); }
  Auditor& auditor() { return *auditor_; }
  /// Fails the run unless it has taken a step since the last call.
  void require_steps(plain::Thread& self);
  [[noreturn]] void fail(plain::Thread& self, Violation violation);

  detail::Fault fault = detail::Fault::none;
  bool has_weak_memory = true;

 private:
  class Watch;

  Stage();
  void run_main_thread(const Workload& workload);

  plain::Snapshot snapshot_;
  Setup setup_;
  TransitionCounts* counts_ = nullptr;
  std::optional<Auditor> auditor_;
  std::optional<Violation> violation_;
  std::optional<std::uint64_t> steps_at_last_look_;
  bool catches_crashes_ = false;
};

}  // namespace twinrun::internals
