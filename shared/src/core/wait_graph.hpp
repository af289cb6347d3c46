#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <twinrun/trace/execution.hpp>

#include "seen_task.hpp"

namespace twinrun::detail {

/// Who waits for whom in a run.
class WaitGraph {
 public:
  /// Nothing in the run may move while this is used.
  explicit WaitGraph(Run& run);
  /// For tasks that may have moved on since they were seen. Parents come first.
  explicit WaitGraph(std::vector<SeenTask> tasks);

  // These need a run in which nothing moves.

  /// Whether some wait is on a thing that another run holds, or may be able to reach.
  bool may_wait_for_another_run(const Run& run) const;
  /// Fills in `waiting`, and the labels that it needs.
  void record_all(trace::Execution& execution);
  /// The same for seeded mode: only the tasks that wait for each other in a cycle, and those that wait for them.
  void record_cycles(trace::Execution& execution);
  /// Nobody holds a semaphore or a channel, so a cycle through one cannot be proved. Empty if no task has waited long.
  std::string describe_long_waits();

  const std::vector<SeenTask>& tasks() const { return tasks_; }
  /// Call this once, before those below.
  void name_tasks(trace::Labels& labels);
  const std::string& name_of(const SeenTask& task) const { return task_names_[&task - tasks_.data()]; }
  const std::string& name_of_scope_owner(const SeenTask& task) const {
    return name_of(*scope_owners_[&task - tasks_.data()]);
  }
  trace::Waiting wait_of(const SeenTask& task, trace::Labels& labels);

 private:
  using Tasks = std::vector<const SeenTask*>;

  /// The tasks of this run that must move before the wait can end: a lock's holders, a scope's children, or the one
  /// that is joined.
  Tasks awaited_by(const SeenWait& wait) const;
  void record(const Tasks& waiters, trace::Execution& execution);
  const std::string& name_of(const SeenObject& object, Op op, trace::Labels& labels);

  Controller* controller_ = nullptr;  ///< If set, it gives the names.
  bool shortens_names_ = true;
  std::vector<SeenTask> tasks_;
  Tasks scope_owners_;                   ///< For each of `tasks_`.
  std::vector<std::string> task_names_;  ///< Likewise.
  std::unordered_map<std::uint64_t, const SeenTask*> by_serial_;
  std::unordered_map<const Object*, const SeenTask*> by_identity_;
  std::unordered_map<const CancelNode*, Tasks> by_scope_;
  std::unordered_map<const Object*, Tasks> readers_;
  std::unordered_map<const Object*, std::string> object_names_;
};

}  // namespace twinrun::detail
