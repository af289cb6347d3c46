#pragma once

#include <chrono>
#include <cstdint>

#include <twinrun/backend/timers.hpp>
#include <twinrun/core/task_record.hpp>
#include <twinrun/location.hpp>

namespace twinrun::detail {

/// Armed while it lives. When it fires it cancels `block`, or without one ends the task's open wait as `timed_out`.
class TaskTimer final : public Timer {
 public:
  TaskTimer(TaskRecord& owner, std::chrono::nanoseconds delay, Location at, CancelNode* block = nullptr);
  ~TaskTimer() { disarm(); }

  void fire() noexcept override;
  /// Returns whether it fired.
  bool disarm() noexcept;

  TaskRecord& task;
  const Location where;
  const std::uint32_t nesting;       ///< Its `k` in a trace.
  std::uint32_t offer = UINT32_MAX;  ///< The controller's: its place among the enabled steps.

 private:
  CancelNode* block_;
  bool armed_ = true;
  bool fired_ = false;
};

}  // namespace twinrun::detail
