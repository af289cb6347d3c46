#pragma once

#include <twinrun/platform/errno.hpp>

namespace twinrun {

namespace detail {
struct TaskRecord;
}

/// Make one at the top of a callback that C code calls. That code may hold OS locks or thread-local state, so while the
/// guard lives the task stays on its thread, and every operation that could block or switch panics, even if it could
/// finish at once. Catch the panic before it reaches the C frames. On a thread that is no task, this does nothing.
class ForeignCallback {
 public:
  ForeignCallback() noexcept;
  ~ForeignCallback();
  ForeignCallback(const ForeignCallback&) = delete;
  ForeignCallback& operator=(const ForeignCallback&) = delete;

 private:
  detail::TaskRecord* task_;
};

}  // namespace twinrun
