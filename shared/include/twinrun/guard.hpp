#pragma once

#include <functional>
#include <type_traits>
#include <utility>

#include <twinrun/detail/returned.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

class Condvar;

namespace detail {

/// Who unlocks. A destructor cannot throw, so its misuse panics at the task's next operation or at its end.
enum class Unlocker : bool { call, destructor };

/// Takes a guard with `acquired`, and gives `use(value)` under it.
template <class Guard, class F>
auto use_guarded(Result<Guard> acquired, F& use) {
  using R = Result<std::invoke_result_t<F, decltype(**acquired)>>;
  if (!acquired) return R(std::unexpect, acquired.error());
  return succeed_with<R>(std::move(use), **acquired);
}

}  // namespace detail

/// Access to the value of a Mutex or an RwLock, which stays locked until the guard is destroyed or unlocked. It can be
/// moved, but not to another task.
template <class T, class Lock, bool Shared = false>
class [[nodiscard]] Guard {
 public:
  /// Takes over a lock that this task holds.
  Guard(Lock& lock, T& value, Location where) noexcept : lock_(&lock), value_(&value), where_(where) {}
  Guard(Guard&& other) noexcept
      : lock_(std::exchange(other.lock_, nullptr)), value_(other.value_), where_(other.where_) {}
  Guard& operator=(Guard other) noexcept {
    std::swap(lock_, other.lock_);
    std::swap(value_, other.value_);
    std::swap(where_, other.where_);
    return *this;
  }
  ~Guard() {
    if (lock_) release(detail::Unlocker::destructor, where_);
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

  void unlock(Location where = {}) {
    release(detail::Unlocker::call, where);
    lock_ = nullptr;
  }

 private:
  friend Condvar;

  Lock& held() const {
    if (!lock_) throw Panic("this guard was moved from or unlocked");
    return *lock_;
  }

  void release(detail::Unlocker who, Location where) {
    if constexpr (Shared) {
      held().release_shared(who, where);
    } else {
      held().release(who, where);
    }
  }

  Lock* lock_;
  T* value_;
  Location where_;
};

}  // namespace twinrun
