// C11's <threads.h>. The C library's own functions reach the POSIX ones by a way that cannot be intercepted.
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include <bit>
#include <cerrno>
#include <cstdint>

#include "../interception.hpp"

namespace twinrun::plain {
namespace {

int c11_result(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ETIMEDOUT:
      return thrd_timedout;
    case ENOMEM:
      return thrd_nomem;
    default:
      return thrd_error;
  }
}

pthread_mutex_t* as_posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* as_posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

extern "C" {

int thrd_create(thrd_t* handle, thrd_start_t entry, void* argument) {
  // An int comes back in the same register as a pointer, and thrd_join takes only that part of it.
  return c11_result(pass_to(pthread_create, handle, nullptr, std::bit_cast<void* (*)(void*)>(entry), argument));
}

int thrd_join(thrd_t handle, int* result) {
  void* wide = nullptr;
  const int error = pass_to(pthread_join, handle, &wide);
  if (result && error == 0) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(wide));
  return c11_result(error);
}

void thrd_exit(int result) {
  pass_to(pthread_exit, reinterpret_cast<void*>(std::intptr_t{result}));
  __builtin_unreachable();
}

int thrd_detach(thrd_t handle) { return c11_result(pass_to(pthread_detach, handle)); }
void thrd_yield() { pass_to(sched_yield); }

int thrd_sleep(const timespec* duration, timespec* left) {
  const int error = pass_to(clock_nanosleep, CLOCK_REALTIME, 0, duration, left);
  if (error == 0) return 0;
  return error == EINTR ? -1 : -2;
}

int mtx_lock(mtx_t* mutex) { return c11_result(pass_to(pthread_mutex_lock, as_posix(mutex))); }
int mtx_trylock(mtx_t* mutex) { return c11_result(pass_to(pthread_mutex_trylock, as_posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return c11_result(pass_to(pthread_mutex_unlock, as_posix(mutex))); }
void mtx_destroy(mtx_t* mutex) { pass_to(pthread_mutex_destroy, as_posix(mutex)); }

int mtx_timedlock(mtx_t* mutex, const timespec* deadline) {
  return c11_result(pass_to(pthread_mutex_timedlock, as_posix(mutex), deadline));
}

int cnd_signal(cnd_t* condition) { return c11_result(pass_to(pthread_cond_signal, as_posix(condition))); }
int cnd_broadcast(cnd_t* condition) { return c11_result(pass_to(pthread_cond_broadcast, as_posix(condition))); }
void cnd_destroy(cnd_t* condition) { pass_to(pthread_cond_destroy, as_posix(condition)); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c11_result(pass_to(pthread_cond_wait, as_posix(condition), as_posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return c11_result(pass_to(pthread_cond_timedwait, as_posix(condition), as_posix(mutex), deadline));
}

void call_once(once_flag* flag, void (*work)()) { pass_to(pthread_once, &flag->__data, work); }
int tss_create(tss_t* key, tss_dtor_t destroy) { return c11_result(pass_to(pthread_key_create, key, destroy)); }

}  // extern "C"

}  // namespace twinrun::plain
