#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <type_traits>
#include <utility>

#include <twinrun/detail/list.hpp>
#include <twinrun/detail/object.hpp>
#include <twinrun/guard.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun {

namespace detail {
struct RwLockWaiter;
struct TaskRecord;
}  // namespace detail

/// A read-write lock that guards no value of its own. It serves in arrival order, neighbouring readers together, so a
/// reader that comes after a waiting writer waits too.
class RawRwLock : detail::Object {
 public:
  explicit RawRwLock(Location where = {}) : Object("rwlock", where) {}
  using Object::set_name;

  // Both fail only with `cancelled`.
  [[nodiscard]] Result<> lock(Location where = {}) { return acquire(false, where); }
  [[nodiscard]] Result<> read_lock(Location where = {}) { return acquire(true, where); }
  void unlock(Location where = {}) { release(detail::Unlocker::call, where); }
  void read_unlock(Location where = {}) { release_shared(detail::Unlocker::call, where); }

 private:
  template <class, class, bool>
  friend class Guard;

  Result<> acquire(bool shared, Location where);
  void release(detail::Unlocker who, Location where) { vacate(false, who, where); }
  void release_shared(detail::Unlocker who, Location where) { vacate(true, who, where); }
  void vacate(bool shared, detail::Unlocker who, Location where);
  bool has_room(bool shared) const { return writer_ == 0 && (shared || readers_ == 0); }
  void occupy(bool shared, const detail::TaskRecord& task);
  void admit(std::unique_lock<detail::sync::Lock>& held);

  mutable detail::sync::Lock lock_;
  std::uint64_t writer_ = 0;  ///< The serial of the task that holds it exclusively.
  std::size_t readers_ = 0;
  detail::QueueOf<detail::RwLockWaiter> waiters_;
};

/// A value that many tasks may read, or one may change.
template <class T>
class RwLock {
 public:
  using ReadGuard = Guard<const T, RawRwLock, true>;
  using WriteGuard = Guard<T, RawRwLock>;

  explicit RwLock(T value = T(), Location where = {}) : raw_(where), value_(std::move(value)) {}
  void set_name(std::string_view name) { raw_.set_name(name); }

  template <class F>
  [[nodiscard]] Result<std::invoke_result_t<F, const T&>> with(F read, Location where = {}) const {
    return detail::use_guarded(read_lock(where), read);
  }
  template <class F>
  [[nodiscard]] Result<std::invoke_result_t<F, T&>> with_mut(F change, Location where = {}) {
    return detail::use_guarded(lock(where), change);
  }

  [[nodiscard]] Result<ReadGuard> read_lock(Location where = {}) const {
    if (!raw_.read_lock(where)) return std::unexpected(Error::cancelled);
    return Result<ReadGuard>(std::in_place, raw_, value_, where);
  }
  [[nodiscard]] Result<WriteGuard> lock(Location where = {}) {
    if (!raw_.lock(where)) return std::unexpected(Error::cancelled);
    return Result<WriteGuard>(std::in_place, raw_, value_, where);
  }

 private:
  mutable RawRwLock raw_;
  T value_;
};

}  // namespace twinrun
