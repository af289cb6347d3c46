// Looks at the tasks of a run that may be moving, one at a time. The locks of the cancel tree keep a task from ending.
// To keep it from running, either its runtime leaves it switched out, or its thread is paused.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "../platform/thread_pause.hpp"
#include "seen_task.hpp"

namespace twinrun::detail {

enum class Activity {
  unstarted,
  running,  ///< It has a thread, and is in no wait of twinrun's.
  ready,
  waiting,
  unknown,  ///< It could not be stopped.
};

struct InspectedTask {
  SeenTask seen;
  Activity activity = Activity::unknown;
  std::vector<CodeAddress> stack{};
  bool stack_is_cut = false;
};

/// Only one may live at a time, and its thread must be no task's.
class TaskInspector {
 public:
  /// Parents first.
  std::vector<InspectedTask> inspect(Run& run);

 private:
  std::vector<InspectedTask> inspect_seeded(Run& run);
  std::optional<InspectedTask> inspect_running(const TaskRecord& task);
  InspectedTask inspect(TaskRecord& task);
  ThreadPauser::Answer try_on_thread(InspectedTask& inspected, bool only_if_running);
  bool try_switched_out(TaskRecord& task, InspectedTask& inspected);
  void keep_stack(InspectedTask& inspected, std::span<const CodeAddress> stack) const;
  /// Calls `attempt` until it returns true, or patience runs out.
  bool persist(FunctionRef<bool()> attempt);

  UnsafeReads reads_;
  ThreadPauser pauser_{reads_};
  std::array<CodeAddress, 256> room_{};
  /// Halved whenever it runs out, so that many threads which do not answer take little longer than one.
  std::chrono::nanoseconds patience_ = std::chrono::seconds(2);
};

}  // namespace twinrun::detail
