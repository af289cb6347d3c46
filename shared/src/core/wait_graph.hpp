#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <twinrun/core/call.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::detail {

/// Who waits for whom in a run. Nothing in the run may move while this is used.
class WaitGraph {
 public:
  explicit WaitGraph(Run& run);

  /// Whether some wait is on a thing that another run holds, or may be able to reach.
  bool may_wait_for_another_run() const;

  // These fill in `waiting`, and the labels that it needs.
  void record_all(trace::Execution& execution);
  /// For seeded mode: only the tasks that wait for each other in a cycle, and those that wait for them.
  void record_cycles(trace::Execution& execution);

 private:
  using Tasks = std::vector<const TaskRecord*>;

  /// The tasks of this run that must move before the call can end: a lock's holders, a scope's children, or the one
  /// that is joined.
  Tasks awaited_by(const Call& call) const;
  bool may_be_shared(const Object& object) const;
  void record(const Tasks& waiters, trace::Execution& execution);
  void name_tasks(trace::Labels& labels);
  const std::string& name_of(const Object& object, Op op, trace::Labels& labels);

  Run& run_;
  Tasks tasks_;  ///< Parents first.
  std::unordered_map<std::uint64_t, const TaskRecord*> by_serial_;
  std::unordered_map<const Object*, const TaskRecord*> by_identity_;
  std::unordered_map<const Object*, Tasks> readers_;
  std::unordered_map<const Object*, std::string> names_;
};

}  // namespace twinrun::detail
