#include "destruction.hpp"

#include <cstdint>
#include <string>
#include <type_traits>

namespace twinrun::plain {
namespace {

/// glibc itself writes this as the kind of a mutex that it destroys. No living object has it where it is put here.
constexpr int destroyed_mark = -1;
/// glibc sets this among the flags of a condition variable that it destroys.
constexpr unsigned destroyed_flag = 4;

/// How glibc lays one out.
struct SemaphoreBytes {
  std::uint64_t permits;
  int sharing;
};

void panic_if_destroyed(Interception& from, bool is_destroyed, const char* what) {
  if (is_destroyed) from.panic(std::string(what) + " was used after it was destroyed");
}

template <class T>
void destroy_object(Interception& from, T* address, const char* kind, const char* what) {
  SyncObject& object = from.object_at(address, kind);
  // Otherwise, to destroy it with no order to another thread's use is a race in any schedule.
  if (!from.run().checks.reports_races) {
    Operation destroying(from, Op::close, &object);
    destroying.step();
    destroying.record();
  }
  from.access(address, 1, AccessKind::write);
  require_alive(from, address);
  bool is_awaited = std::is_same_v<T, pthread_barrier_t> && object.count != 0;
  for (const detail::Waiter* waiter = object.waiters.front(); waiter; waiter = waiter->next) {
    is_awaited |= waiter->task->wait.load() >= detail::open_wait;
  }
  if (is_awaited) from.panic(std::string(what) + " was destroyed while a thread waited on it");
  if (object.owner || object.count != 0) from.panic(std::string(what) + " was destroyed while a thread held it");
}

}  // namespace

void require_alive(Interception& from, const pthread_mutex_t* mutex) {
  panic_if_destroyed(from, mutex->__data.__kind == destroyed_mark, "a mutex");
}

void require_alive(Interception& from, const pthread_spinlock_t* lock) {
  panic_if_destroyed(from, *lock == destroyed_mark, "a spin lock");
}

void require_alive(Interception& from, const pthread_rwlock_t* lock) {
  panic_if_destroyed(from, lock->__data.__shared == destroyed_mark, "a read-write lock");
}

void require_alive(Interception& from, const pthread_cond_t* condition) {
  panic_if_destroyed(from, (condition->__data.__wrefs & destroyed_flag) != 0, "a condition variable");
}

void require_alive(Interception& from, const sem_t* semaphore) {
  panic_if_destroyed(from, reinterpret_cast<const SemaphoreBytes*>(semaphore)->sharing == destroyed_mark,
                     "a semaphore");
}

void require_alive(Interception& from, const pthread_barrier_t* barrier) {
  panic_if_destroyed(from, reinterpret_cast<const BarrierBytes*>(barrier)->count == 0, "a barrier");
}

extern "C" {

int pthread_mutex_destroy(pthread_mutex_t* address) noexcept {
  if (Interception from; from) destroy_object(from, address, "mutex", "a mutex");
  return REAL(pthread_mutex_destroy)(address);
}

int pthread_cond_destroy(pthread_cond_t* address) noexcept {
  if (Interception from; from) destroy_object(from, address, "condvar", "a condition variable");
  return REAL(pthread_cond_destroy)(address);
}

int pthread_spin_destroy(pthread_spinlock_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_spin_destroy)(address);
  destroy_object(from, address, "mutex", "a spin lock");
  *address = destroyed_mark;
  return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_rwlock_destroy)(address);
  destroy_object(from, address, "rwlock", "a read-write lock");
  address->__data.__shared = destroyed_mark;
  return 0;
}

int sem_destroy(sem_t* address) noexcept {
  Interception from;
  if (!from) return REAL(sem_destroy)(address);
  destroy_object(from, address, "semaphore", "a semaphore");
  reinterpret_cast<SemaphoreBytes*>(address)->sharing = destroyed_mark;
  return 0;
}

int pthread_barrier_destroy(pthread_barrier_t* address) noexcept {
  Interception from;
  if (!from) return REAL(pthread_barrier_destroy)(address);
  destroy_object(from, address, "barrier", "a barrier");
  reinterpret_cast<BarrierBytes*>(address)->count = 0;
  return 0;
}

}  // extern "C"

}  // namespace twinrun::plain
