// Condition variables, semaphores and barriers.
#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <cerrno>

#include "destruction.hpp"
#include "mutexes.hpp"

namespace twinrun::plain {
namespace {

int wait_on_condition(Interception& from, pthread_cond_t* address, pthread_mutex_t* mutex_address, clockid_t clock,
                      const timespec* deadline) {
  SyncObject& condition = from.object_at(address, "condvar");
  SyncObject& mutex = from.object_at(mutex_address, "mutex");
  if (mutex.owner != &from.thread()) from.panic("a thread waited with a mutex that it does not hold");
  const std::size_t times_held = mutex.count;
  bool in_time = true;
  {
    Operation waiting(from, Op::wait, &condition);
    const std::array<const detail::Object*, 1> also{&mutex};
    waiting.call.more = also;
    waiting.step_always();
    waiting.call.more = {};
    require_alive(from, address);
    free_mutex(from, mutex);
    if (is_spurious(from)) {
      waiting.record([] { return "spurious"; });
    } else {
      in_time = waiting.wait(condition.waiters, deadline ? Timeout(time_until(from, clock, *deadline)) : std::nullopt);
    }
  }
  lock_mutex(from, mutex, Op::relock);
  require_alive(from, mutex_address);
  mutex.count = times_held;
  return in_time ? 0 : ETIMEDOUT;
}

int notify(Interception& from, pthread_cond_t* address, Op op) {
  SyncObject& condition = from.object_at(address, "condvar");
  Operation notifying(from, op, &condition);
  notifying.step();
  notifying.record();
  require_alive(from, address);
  wake_waiters(from, condition.waiters, op == Op::notify_one ? 1 : SIZE_MAX);
  return 0;
}

/// The permits are kept in the semaphore itself, where sem_init has put them.
int take_permit(Interception& from, sem_t* address, bool waits, clockid_t clock = {},
                const timespec* deadline = nullptr) {
  for (SyncObject& semaphore = from.object_at(address, "semaphore");;) {
    Operation attempt(from, Op::acquire, &semaphore);
    attempt.step();
    require_alive(from, address);
    if (sem_trywait(address) == 0) {
      from.clock().acquire(semaphore.released);
      return attempt.record(), 0;
    }
    if (!waits) return attempt.record(Status::empty), -1;
    if (!attempt.wait(semaphore.waiters, deadline ? Timeout(time_until(from, clock, *deadline)) : std::nullopt)) {
      return errno = ETIMEDOUT, -1;
    }
  }
}

}  // namespace

extern "C" {

int pthread_cond_wait(pthread_cond_t* address, pthread_mutex_t* mutex) {
  Interception from;
  return from ? wait_on_condition(from, address, mutex, {}, nullptr) : REAL(pthread_cond_wait)(address, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* address, pthread_mutex_t* mutex, const timespec* deadline) {
  Interception from;
  if (!from) return REAL(pthread_cond_timedwait)(address, mutex, deadline);
  const bool is_monotonic = (address->__data.__wrefs & 2) != 0;
  return wait_on_condition(from, address, mutex, is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, deadline);
}

int pthread_cond_clockwait(pthread_cond_t* address, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) {
  Interception from;
  if (!from) return REAL(pthread_cond_clockwait)(address, mutex, clock, deadline);
  return wait_on_condition(from, address, mutex, clock, deadline);
}

int pthread_cond_signal(pthread_cond_t* address) noexcept {
  Interception from;
  return from ? notify(from, address, Op::notify_one) : REAL(pthread_cond_signal)(address);
}

int pthread_cond_broadcast(pthread_cond_t* address) noexcept {
  Interception from;
  return from ? notify(from, address, Op::notify_all) : REAL(pthread_cond_broadcast)(address);
}

int sem_wait(sem_t* address) {
  Interception from;
  return from ? take_permit(from, address, true) : REAL(sem_wait)(address);
}

int sem_trywait(sem_t* address) noexcept {
  Interception from;
  return from ? take_permit(from, address, false) : REAL(sem_trywait)(address);
}

int sem_timedwait(sem_t* address, const timespec* deadline) {
  Interception from;
  return from ? take_permit(from, address, true, CLOCK_REALTIME, deadline) : REAL(sem_timedwait)(address, deadline);
}

int sem_clockwait(sem_t* address, clockid_t clock, const timespec* deadline) {
  Interception from;
  return from ? take_permit(from, address, true, clock, deadline) : REAL(sem_clockwait)(address, clock, deadline);
}

int sem_post(sem_t* address) noexcept {
  if (Interception from; from) {
    SyncObject& semaphore = from.object_at(address, "semaphore");
    Operation posting(from, Op::release, &semaphore);
    posting.step();
    posting.record();
    require_alive(from, address);
    from.clock().release(semaphore.released);
    wake_waiters(from, semaphore.waiters);
  }
  return REAL(sem_post)(address);
}

int sem_getvalue(sem_t* address, int* value) noexcept {
  if (Interception from; from) {
    Operation reading(from, Op::load, &from.object_at(address, "semaphore"));
    reading.step();
    reading.record();
    require_alive(from, address);
  }
  return REAL(sem_getvalue)(address, value);
}

int pthread_barrier_wait(pthread_barrier_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_barrier_wait)(address);
  SyncObject& barrier = from.object_at(address, "barrier");
  Operation arriving(from, Op::acquire, &barrier);
  arriving.step_always();
  require_alive(from, address);
  from.clock().release(barrier.released);
  const bool is_last = ++barrier.count == reinterpret_cast<const BarrierBytes*>(address)->count;
  if (is_last) {
    barrier.count = 0;
    arriving.record();
    wake_waiters(from, barrier.waiters);
  } else {
    arriving.wait(barrier.waiters);
  }
  // Those that are woken go on before any step is taken, and so before anyone can arrive again.
  from.clock().acquire(barrier.released);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

}  // extern "C"

}  // namespace twinrun::plain
