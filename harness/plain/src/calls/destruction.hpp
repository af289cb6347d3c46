// The ends of locks, condition variables, semaphores and barriers. That one has been destroyed is marked in its own
// bytes, so whatever initialises it again also clears the mark, be it a call, a constructor or an assignment.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "../interception.hpp"

namespace twinrun::plain {

/// How glibc lays one out.
struct BarrierBytes {
  unsigned entered;
  unsigned round;
  unsigned count;
};

// Each is a panic if the object has been destroyed. Call it after the step, since that may have happened meanwhile.
void require_alive(Interception& from, const pthread_mutex_t* mutex);
void require_alive(Interception& from, const pthread_spinlock_t* lock);
void require_alive(Interception& from, const pthread_rwlock_t* lock);
void require_alive(Interception& from, const pthread_cond_t* condition);
void require_alive(Interception& from, const sem_t* semaphore);
void require_alive(Interception& from, const pthread_barrier_t* barrier);

}  // namespace twinrun::plain
