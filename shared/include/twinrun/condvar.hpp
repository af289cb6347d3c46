#pragma once

#include <type_traits>

#include <twinrun/mutex.hpp>

namespace twinrun {

/// A condition variable. It never wakes spuriously, and notifies in arrival order.
class Condvar : detail::Object {
 public:
  explicit Condvar(Location where = {}) : Object("condvar", where) {}
  using Object::set_name;

  /// Frees the mutex, waits, and returns with the mutex held, also when it gives `cancelled`.
  [[nodiscard]] Result<> wait(RawMutex& mutex, Location where = {});
  template <class T>
  [[nodiscard]] Result<> wait(Guard<T, RawMutex>& guard, Location where = {}) {
    return wait(guard.held(), where);
  }

  /// Waits until `ready(value)` holds.
  template <class T, class F>
    requires std::is_invocable_r_v<bool, F&, T&>
  [[nodiscard]] Result<> wait(Guard<T, RawMutex>& guard, F ready, Location where = {}) {
    while (!ready(*guard)) {
      if (Result<> waited = wait(guard, where); !waited) return waited;
    }
    return {};
  }

  void notify_one(Location where = {}) { notify(false, where); }
  void notify_all(Location where = {}) { notify(true, where); }

 private:
  void notify(bool all, Location where);

  detail::sync::Lock lock_;
  detail::WaitQueue waiters_;
};

}  // namespace twinrun
