#pragma once

#include <cstddef>
#include <mutex>

#include <twinrun/detail/list.hpp>
#include <twinrun/detail/object.hpp>
#include <twinrun/error.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun {

namespace detail {
struct SemaphoreWaiter;
}

/// A count of permits, given out in arrival order. Any task may release.
class Semaphore : detail::Object {
 public:
  explicit Semaphore(std::size_t permits, Location where = {}) : Object("semaphore", where), permits_(permits) {}
  using Object::set_name;

  /// Takes all of `count` or, with `cancelled`, none.
  [[nodiscard]] Result<> acquire(std::size_t count = 1, Location where = {});
  void release(std::size_t count = 1, Location where = {});

 private:
  void admit(std::unique_lock<detail::sync::Lock>& held);

  detail::sync::Lock lock_;
  std::size_t permits_;
  detail::QueueOf<detail::SemaphoreWaiter> waiters_;
};

}  // namespace twinrun
