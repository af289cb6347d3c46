#pragma once

#include <twinrun/backend.hpp>

namespace twinrun::detail {

struct TaskRecord;

/// What reaches a free run's tasks from threads that its backend does not count on: another run's tasks, or a thread
/// that drops the last end of a channel. Such a signal may come just when the backend finds the run stuck, so signals
/// are held back while the stuck tasks are looked at.
class OutsideSignals {
 public:
  /// The caller has a Pin on the task.
  void send(TaskRecord& task, Signal signal) noexcept;

  /// Returns false, and holds nothing back, if a signal went through since the last call. The run may then be moving.
  [[nodiscard]] bool hold_back() noexcept;
  bool any_held_back() const { return held_back_.load() != nullptr; }
  void let_through() noexcept;

 private:
  sync::Lock lock_;
  bool holding_ = false;
  bool went_through_ = false;
  sync::Atomic<TaskRecord*> held_back_ = nullptr;
};

}  // namespace twinrun::detail
