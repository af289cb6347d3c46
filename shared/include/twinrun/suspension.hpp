#pragma once

#include <memory>

#include <twinrun/location.hpp>
#include <twinrun/task.hpp>

namespace twinrun {

/// Waits for a `resume` or a Waker. One that came first is remembered, and several count as one. It is no cancellation
/// point.
void suspend(Location where = {});
void resume(const TaskHandle& task, Location where = {});

/// Resumes a task from anywhere. While a suspended task has a Waker, the run is not deadlocked. A Waker can be copied
/// and destroyed on any thread, and may outlive its task and the run.
class Waker {
 public:
  /// For the task that calls this.
  Waker();
  explicit Waker(const TaskHandle& task);

  /// Safe on any thread and in a signal handler.
  void wake() const noexcept;

 private:
  std::shared_ptr<detail::TaskRecord> task_;
};

}  // namespace twinrun
