#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <twinrun/error.hpp>
#include <twinrun/platform/exceptions.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// Failures in order. A list never changes, and is a stretch of storage that longer lists may share. So one that grows
/// a little in each of many nested scopes is not copied in each.
class FailureList {
 public:
  FailureList() = default;
  explicit FailureList(TaskPanic only);
  /// Takes time for all but the longest part.
  static FailureList joined(std::span<const FailureList> parts);

  std::vector<TaskPanic> to_vector() const;

 private:
  struct Storage;
  std::ptrdiff_t size() const { return end_ - begin_; }
  FailureList extended(const std::vector<TaskPanic>& before, const std::vector<TaskPanic>& after) const;

  std::shared_ptr<Storage> storage_;
  std::ptrdiff_t begin_ = 0;
  std::ptrdiff_t end_ = 0;
};

/// How a task, or a scope's body, failed. It keeps itself alive until it is claimed, by a join or by its scope's end.
struct TaskFailure {
  explicit TaskFailure(std::exception_ptr thrown) : error(std::move(thrown)) {}
  ~TaskFailure() { drop_shared_exception(error); }

  /// Returns whether this was the first claim. The caller must have a reference of its own.
  bool claim() {
    if (claimed.exchange(true)) return false;
    unclaimed.reset();
    return true;
  }

  std::exception_ptr error;
  FailureList others;  ///< What the scope that threw `error` kept besides.
  sync::Atomic<bool> claimed = false;
  std::shared_ptr<TaskFailure> unclaimed;
};

}  // namespace twinrun::detail
