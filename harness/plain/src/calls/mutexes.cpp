// Mutexes, spin locks and read-write locks. Locking one never changes the program's own bytes for it.
#include "mutexes.hpp"

#include <pthread.h>

#include <cerrno>

#include "destruction.hpp"

namespace twinrun::plain {
namespace {

std::uint64_t serial_of_owner(const detail::Object& lock) {
  const Thread* owner = static_cast<const SyncObject&>(lock).owner;
  return owner && !owner->has_finished ? owner->task.serial : 0;
}

void take_exclusively(Interception& from, SyncObject& lock) {
  lock.owner = &from.thread();
  lock.count = 1;
  from.clock().acquire(lock.released);
}

int type_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

/// What a lock gives at once if the thread holds the mutex already.
std::optional<int> relock(Interception& from, const pthread_mutex_t* address, SyncObject& mutex) {
  if (mutex.owner != &from.thread()) return std::nullopt;
  if (type_of(address) == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
  if (type_of(address) != PTHREAD_MUTEX_RECURSIVE) return std::nullopt;
  ++mutex.count;
  return 0;
}

/// How long a thread will wait for a lock.
struct LockWait {
  bool waits = true;
  clockid_t clock = CLOCK_REALTIME;
  const timespec* deadline = nullptr;
};

int take_lock(Interception& from, SyncObject& lock, Op op, LockWait wait) {
  for (const bool shared = op == Op::read_lock;;) {
    Operation attempt(from, op, &lock);
    attempt.call.exclusive_holder = serial_of_owner;
    attempt.step();
    if (!lock.owner && (shared || lock.count == 0)) {
      if (shared) {
        ++lock.count;
        from.clock().acquire(lock.released);
      } else {
        take_exclusively(from, lock);
        from.clock().acquire(lock.released_by_readers);
      }
      attempt.record([&] { return op == Op::try_lock ? "1" : ""; });
      return 0;
    }
    if (!wait.waits) return attempt.record([] { return "0"; }), EBUSY;
    const Timeout timeout = wait.deadline ? Timeout(time_until(from, wait.clock, *wait.deadline)) : std::nullopt;
    if (!attempt.wait(lock.waiters, timeout)) return ETIMEDOUT;
  }
}

int try_mutex(Interception& from, pthread_mutex_t* address, LockWait wait) {
  SyncObject& mutex = from.object_at(address, "mutex");
  if (const auto result = relock(from, address, mutex)) return *result == EDEADLK && !wait.waits ? EBUSY : *result;
  const int result = take_lock(from, mutex, Op::try_lock, wait);
  require_alive(from, address);
  return result;
}

int take_rwlock(Interception& from, pthread_rwlock_t* address, Op op, LockWait wait) {
  SyncObject& lock = from.object_at(address, "rwlock");
  if (lock.owner == &from.thread()) return wait.waits ? EDEADLK : EBUSY;
  const int result = take_lock(from, lock, op, wait);
  require_alive(from, address);
  return result;
}

}  // namespace

void lock_mutex(Interception& from, SyncObject& mutex, Op op) {
  Operation locking(from, op, &mutex);
  locking.call.exclusive_holder = serial_of_owner;
  locking.step([&] { return !mutex.owner; });
  take_exclusively(from, mutex);
  locking.record();
}

int try_lock_mutex(Interception& from, SyncObject& mutex) {
  return take_lock(from, mutex, Op::try_lock, {.waits = false});
}

void free_mutex(Interception& from, SyncObject& mutex) {
  mutex.owner = nullptr;
  mutex.count = 0;
  from.clock().release(mutex.released);
  if (!mutex.waiters.empty()) wake_waiters(from, mutex.waiters);
}

void unlock_mutex(Interception& from, SyncObject& mutex) {
  Operation unlocking(from, Op::unlock, &mutex);
  unlocking.step();
  unlocking.record();
  free_mutex(from, mutex);
}

extern "C" {

int pthread_mutex_lock(pthread_mutex_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_mutex_lock)(address);
  SyncObject& mutex = from.object_at(address, "mutex");
  if (const auto result = relock(from, address, mutex)) return *result;
  lock_mutex(from, mutex);
  require_alive(from, address);
  return 0;
}

int pthread_mutex_trylock(pthread_mutex_t* address) noexcept {
  Interception from;
  return from ? try_mutex(from, address, {.waits = false}) : REAL(pthread_mutex_trylock)(address);
}

int pthread_mutex_timedlock(pthread_mutex_t* address, const timespec* deadline) noexcept {
  Interception from;
  return from ? try_mutex(from, address, {.deadline = deadline}) : REAL(pthread_mutex_timedlock)(address, deadline);
}

int pthread_mutex_clocklock(pthread_mutex_t* address, clockid_t clock, const timespec* deadline) noexcept {
  Interception from;
  return from ? try_mutex(from, address, {true, clock, deadline})
              : REAL(pthread_mutex_clocklock)(address, clock, deadline);
}

int pthread_mutex_unlock(pthread_mutex_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_mutex_unlock)(address);
  SyncObject& mutex = from.object_at(address, "mutex");
  if (mutex.owner != &from.thread()) {
    require_alive(from, address);
    if (type_of(address) != PTHREAD_MUTEX_NORMAL) return EPERM;
    from.panic("a thread unlocked a mutex that it does not hold");
  }
  if (--mutex.count == 0) unlock_mutex(from, mutex);
  return 0;
}

int pthread_spin_lock(pthread_spinlock_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_spin_lock)(address);
  lock_mutex(from, from.object_at(address, "mutex"));
  require_alive(from, address);
  return 0;
}

int pthread_spin_trylock(pthread_spinlock_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_spin_trylock)(address);
  const int result = try_lock_mutex(from, from.object_at(address, "mutex"));
  require_alive(from, address);
  return result;
}

int pthread_spin_unlock(pthread_spinlock_t* address) noexcept {
  Interception from;
  return from ? (unlock_mutex(from, from.object_at(address, "mutex")), 0) : REAL(pthread_spin_unlock)(address);
}

#define RWLOCK_CALLS(kind, op)                                                                                    \
  int pthread_rwlock_##kind(pthread_rwlock_t* address) noexcept {                                                 \
    Interception from;                                                                                            \
    return from ? take_rwlock(from, address, op, {}) : REAL(pthread_rwlock_##kind)(address);                      \
  }                                                                                                               \
  int pthread_rwlock_try##kind(pthread_rwlock_t* address) noexcept {                                              \
    Interception from;                                                                                            \
    return from ? take_rwlock(from, address, op, {.waits = false}) : REAL(pthread_rwlock_try##kind)(address);     \
  }                                                                                                               \
  int pthread_rwlock_timed##kind(pthread_rwlock_t* address, const timespec* deadline) noexcept {                  \
    Interception from;                                                                                            \
    return from ? take_rwlock(from, address, op, {.deadline = deadline})                                          \
                : REAL(pthread_rwlock_timed##kind)(address, deadline);                                            \
  }                                                                                                               \
  int pthread_rwlock_clock##kind(pthread_rwlock_t* address, clockid_t clock, const timespec* deadline) noexcept { \
    Interception from;                                                                                            \
    return from ? take_rwlock(from, address, op, {true, clock, deadline})                                         \
                : REAL(pthread_rwlock_clock##kind)(address, clock, deadline);                                     \
  }

RWLOCK_CALLS(rdlock, Op::read_lock)
RWLOCK_CALLS(wrlock, Op::lock)

int pthread_rwlock_unlock(pthread_rwlock_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_rwlock_unlock)(address);
  SyncObject& lock = from.object_at(address, "rwlock");
  if (lock.owner == &from.thread()) return unlock_mutex(from, lock), 0;
  if (lock.owner || lock.count == 0) from.panic("a thread unlocked a read-write lock that it does not hold");
  Operation unlocking(from, Op::read_unlock, &lock);
  unlocking.step();
  unlocking.record();
  from.clock().release(lock.released_by_readers);
  if (--lock.count == 0) wake_waiters(from, lock.waiters);
  return 0;
}

}  // extern "C"

}  // namespace twinrun::plain
