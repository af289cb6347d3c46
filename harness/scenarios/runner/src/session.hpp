#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/task_local.hpp>

#include "pace.hpp"
#include "task_context.hpp"

namespace twinrun::runner {

class Session;

/// Lets a handler find the task in which it runs, and releases what that task still holds at its end.
struct Resident {
  Resident() = default;
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident();

  Session* session = nullptr;
  TaskContext* task = nullptr;
};

/// What the tasks of one execution share. It outlives the run, and so do the tasks' states and all objects.
class Session {
 public:
  struct Options {
    std::optional<Pace::Options> pace{};  ///< Set in free mode.
    bool logged = false;
    bool short_durations = false;
    std::size_t stack_room = 0;  ///< How much stack a task may have used when it starts a statement.
  };

  Session(const oracle::Scenario& source, const oracle::Limits& bounds, const Options& how);

  TaskContext& first_task() { return tasks_.front(); }
  TaskContext& add_task(TaskContext& spawner, std::string_view label, std::uint32_t line);
  /// Only after the run.
  [[nodiscard]] const std::deque<TaskContext>& tasks() const { return tasks_; }
  /// Only after the run. It empties each task's log as it goes, so that a long run is not held twice.
  std::vector<trace::Observation> take_observations(bool was_cut_off);

  void count_work(std::uint64_t statements, std::uint32_t line);
  void count_output(std::size_t bytes, std::uint32_t line);
  void take_memory(std::size_t bytes, std::uint32_t line);
  void return_memory(std::size_t bytes) { memory_.fetch_sub(bytes, std::memory_order_relaxed); }

  // These end the run, unless it has a verdict already, and unwind the calling task.
  [[noreturn]] void refuse(oracle::Limit limit, std::uint32_t line);
  /// The system gave out before the limit was reached. That counts even after a verdict.
  [[noreturn]] void refuse_early(oracle::Limit limit, std::string_view cause, std::uint32_t line);
  /// After the run: throws the oracle::LimitExceeded that ended it, if one did.
  void throw_refusal() const;

  const oracle::Scenario& scenario;
  const oracle::Limits& limits;
  const Options options;
  std::optional<Pace> pace;
  /// A `let` is set while the first task is the only one, so these need no lock.
  std::vector<Value> constants;
  TaskLocal<Resident> resident;

 private:
  void keep(std::exception_ptr refusal);
  [[noreturn]] static void stop();
  [[nodiscard]] std::string place(std::uint32_t line) const;

  std::mutex mutex_;  ///< For `tasks_` and `refusal_`. It is never held across an operation.
  std::deque<TaskContext> tasks_;
  std::exception_ptr refusal_;
  // These are relaxed, since they order nothing.
  std::atomic<std::uint64_t> work_ = 0;
  std::atomic<std::uint64_t> output_ = 0;
  std::atomic<std::uint64_t> memory_ = 0;
};

}  // namespace twinrun::runner
