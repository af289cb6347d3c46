#pragma once

#include <atomic>
#include <cstddef>
#include <expected>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <twinrun/detail/returned.hpp>
#include <twinrun/detail/unwatched.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>
#include <twinrun/priority.hpp>

namespace twinrun {

struct TaskOptions {
  std::string name{};  ///< For reports.
  Priority priority = Priority::normal;
  std::optional<unsigned> domain{};         ///< Unset: the spawner's.
  std::optional<std::size_t> stack_size{};  ///< Unset: the run's.
};

class TaskHandle;

namespace detail {

struct TaskRecord;

/// A task's body and then its result. It lives in the same allocation as the task's record.
class Job {
 public:
  explicit Job(bool has_destructor) : result_has_destructor(has_destructor) {}
  virtual ~Job() { change_unwatched(-1); }
  virtual void run() = 0;
  /// What the body captured dies with the task, not with its last handle: a channel end, say, must close.
  virtual void discard_body() noexcept = 0;

  /// If so, other tasks may be able to tell when the last handle went. If not, the job need never be destroyed.
  const bool result_has_destructor;
  std::atomic<bool> taken = false;  ///< Whether a join has moved the result out.
};

template <class T>
class JobWithResult : public Job {
 public:
  JobWithResult() : Job(!std::is_trivially_destructible_v<Returned<T>>) {}

  Returned<T> result;
};

// std::vector<std::unique_ptr<int>> claims to be copyable, and only its elements tell the truth.
template <class T>
consteval bool really_copyable() {
  if constexpr (requires(T items) { items.begin(), sizeof(typename T::value_type); }) {
    if constexpr (!std::is_same_v<typename T::value_type, T>) {
      return std::is_copy_constructible_v<T> && really_copyable<typename T::value_type>();
    }
  }
  return std::is_void_v<T> || std::is_copy_constructible_v<T>;
}

TaskRecord& record_of(const TaskHandle& handle);

}  // namespace detail

/// A copyable handle to a task, whatever it returns. It may outlive the task.
class TaskHandle {
 public:
  TaskHandle() = default;
  /// Takes over one count of the task's handles.
  explicit TaskHandle(detail::TaskRecord& record) noexcept : record_(&record) {}
  TaskHandle(const TaskHandle& other) noexcept;
  TaskHandle(TaskHandle&& other) noexcept : record_(std::exchange(other.record_, nullptr)) {}
  TaskHandle& operator=(TaskHandle other) noexcept {
    std::swap(record_, other.record_);
    return *this;
  }
  ~TaskHandle() {
    if (record_) drop();
  }

  /// Cancels the task and all that runs under it.
  void cancel(Location where = {}) const;
  /// Waits for the task's end and gives its failure, if any, which then counts as reported.
  std::optional<TaskPanic> wait(Location where = {}) const;

  bool operator==(const TaskHandle&) const = default;

 protected:
  detail::Job& job() const;
  /// Panics if a join has taken the result before.
  void claim_result() const;

 private:
  friend detail::TaskRecord& detail::record_of(const TaskHandle&);
  void drop() noexcept;

  detail::TaskRecord* record_ = nullptr;
};

/// A join can be repeated, except that a move-only result is taken once. It is no cancellation point.
template <class T>
class Task : public TaskHandle {
 public:
  using TaskHandle::TaskHandle;

  /// Waits for the task's end, and gives its result or rethrows its failure.
  T join(Location where = {}) const {
    if (auto failure = wait(where)) std::rethrow_exception(failure->error);
    return result();
  }

  /// Like `join`, but returns the failure.
  [[nodiscard]] std::expected<T, TaskPanic> join_or(Location where = {}) const {
    if (auto failure = wait(where)) return std::expected<T, TaskPanic>(std::unexpect, std::move(*failure));
    return detail::succeed_with<std::expected<T, TaskPanic>>([this]() -> T { return result(); });
  }

 private:
  T result() const {
    auto& finished = static_cast<detail::JobWithResult<T>&>(job());
    if constexpr (detail::really_copyable<T>()) {
      return finished.result.peek();
    } else {
      claim_result();
      return finished.result.take();
    }
  }
};

/// The task that calls this.
TaskHandle this_task();

/// The failures that the latest failing scope of this task kept besides the one that it threw, earliest first. Outside
/// a task: those of this thread's latest `run`.
std::vector<TaskPanic> other_failures();

}  // namespace twinrun
