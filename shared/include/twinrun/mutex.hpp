#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <twinrun/detail/change_word.hpp>
#include <twinrun/detail/list.hpp>
#include <twinrun/detail/object.hpp>
#include <twinrun/detail/task_front.hpp>
#include <twinrun/guard.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun {

namespace detail {
class Call;
class LazyCell;
struct MutexWaiter;
}  // namespace detail

/// A mutex that guards no value of its own. It belongs to a task, is not reentrant and is never poisoned. Waiters get
/// it in no promised order, but none starves.
class RawMutex : detail::Object {
 public:
  explicit RawMutex(Location where = {}) : Object("mutex", where) {}
  using Object::set_name;

  /// Fails only with `cancelled`.
  [[nodiscard, gnu::always_inline]] Result<> lock(Location where = {}) {
    if (take(where)) return {};
    return std::unexpected(Error::cancelled);
  }
  /// False if any task holds it, this one included.
  [[nodiscard]] bool try_lock(Location where = {});
  void unlock(Location where = {}) { release(detail::Unlocker::call, where); }

 private:
  template <class, class, bool>
  friend class Guard;
  friend Condvar;
  friend detail::LazyCell;

  static std::uint64_t owned_by(const detail::TaskFront& task) { return task.serial << 1; }

  // The uncontended cases are inline, since each atomic write would wait for a call's write to the stack.
  [[gnu::always_inline]] bool take(Location where) {
    detail::TaskFront* task = detail::unhindered_task();
    if (!task || !detail::change_word(word_, 0, owned_by(*task))) [[unlikely]]
      return take_in_full(where);
    --task->budget;
    return true;
  }
  [[gnu::always_inline]] void release(detail::Unlocker who, Location where) {
    const detail::TaskFront* task = detail::free_task();
    if (!task || !detail::change_word(word_, owned_by(*task), 0)) [[unlikely]]
      release_in_full(who, where);
  }

  bool take_in_full(Location where);
  void release_in_full(detail::Unlocker who, Location where);
  void relock(Location where);
  bool held_by(const detail::TaskRecord& task) const;
  bool is_free() const;
  void explain_waits_of(detail::Call& call) const;
  bool try_take(const detail::TaskRecord& task);
  bool take_slowly(detail::Call& call);
  void hand_on();

  detail::sync::Atomic<std::uint64_t> word_ = 0;  ///< The owner's serial, and in the low bit whether tasks wait.
  detail::sync::Lock lock_;
  detail::QueueOf<detail::MutexWaiter> waiters_;
};

/// A value that one task at a time may use.
template <class T>
class Mutex {
 public:
  using Guard = twinrun::Guard<T, RawMutex>;

  explicit Mutex(T value = T(), Location where = {}) : raw_(where), value_(std::move(value)) {}
  void set_name(std::string_view name) { raw_.set_name(name); }

  template <class F>
  [[nodiscard]] Result<std::invoke_result_t<F, const T&>> with(F read, Location where = {}) const {
    return detail::use_guarded(acquire<const T>(value_, where), read);
  }
  template <class F>
  [[nodiscard]] Result<std::invoke_result_t<F, T&>> with_mut(F change, Location where = {}) {
    return detail::use_guarded(lock(where), change);
  }

  [[nodiscard]] Result<Guard> lock(Location where = {}) { return acquire<T>(value_, where); }
  [[nodiscard]] std::optional<Guard> try_lock(Location where = {}) {
    if (!raw_.try_lock(where)) return std::nullopt;
    return std::optional<Guard>(std::in_place, raw_, value_, where);
  }

 private:
  template <class View>
  Result<twinrun::Guard<View, RawMutex>> acquire(View& value, Location where) const {
    if (!raw_.lock(where)) return std::unexpected(Error::cancelled);
    return Result<twinrun::Guard<View, RawMutex>>(std::in_place, raw_, value, where);
  }

  mutable RawMutex raw_;
  T value_;
};

}  // namespace twinrun
