// What is to be done once: `call_once`, and the initialisers of functions' statics.
#include <cxxabi.h>
#include <pthread.h>

#include <cstdint>

#include "../atomic_operation.hpp"
#include "mutexes.hpp"

namespace twinrun::plain {
namespace {

constexpr pthread_once_t once_done = 2;

/// Where the process keeps its state, only the first run does the work. So it must take no steps, or the runs would
/// differ. The same holds for the C++ library's own, since twinrun may be the first to use that.
bool takes_no_steps(const Interception& from) {
  return !from.run().is_whole_program() || role_at(from.caller.returns_to) == Module::Role::standard;
}

void begin_once(Interception& from, SyncObject& lock) {
  if (takes_no_steps(from)) ++from.thread().unsteered;
  lock_mutex(from, lock);
}

void end_once(Interception& from, SyncObject& lock) {
  unlock_mutex(from, lock);
  if (takes_no_steps(from)) --from.thread().unsteered;
}

/// The compiler's own check reads the guard's first byte.
SyncObject& lock_of(Interception& from, const __cxxabiv1::__guard* guard) {
  return from.object_at(reinterpret_cast<const char*>(guard) + 1, "mutex");
}

}  // namespace

extern "C" {

int pthread_once(pthread_once_t* flag, void (*work)()) {
  Interception from;
  if (!from || role_at(from.caller.returns_to) == Module::Role::system) return REAL(pthread_once)(flag, work);
  if (*flag == once_done && !from.run().sync_objects.find(flag)) return 0;
  SyncObject& lock = from.object_at(flag, "mutex");
  begin_once(from, lock);
  try {
    const RunningAs program(&from.thread());
    if (*flag != once_done) work();
  } catch (...) {
    end_once(from, lock);
    throw;
  }
  *flag = once_done;
  end_once(from, lock);
  return 0;
}

int __cxa_guard_acquire(__cxxabiv1::__guard* guard) {
  Interception from;
  if (!from) return REAL_AS(int(__cxxabiv1::__guard*), "__cxa_guard_acquire")(guard);
  SyncObject& lock = lock_of(from, guard);
  begin_once(from, lock);
  if (*reinterpret_cast<const char*>(guard) == 0) return 1;
  end_once(from, lock);
  return 0;
}

void __cxa_guard_release(__cxxabiv1::__guard* guard) noexcept {
  Interception from;
  if (!from) return REAL_AS(void(__cxxabiv1::__guard*), "__cxa_guard_release")(guard);
  const auto done = [](AtomicValue) { return std::optional<AtomicValue>(1); };
  perform_atomic(from, Op::store, guard, 1, {false, std::memory_order_seq_cst, std::memory_order_seq_cst, done});
  // A thread that saw the older value would only take the lock, and find the same.
  StoreHistory& history = from.atomic_at(guard).history;
  history.erase(history.begin(), history.end() - 1);
  end_once(from, lock_of(from, guard));
}

void __cxa_guard_abort(__cxxabiv1::__guard* guard) noexcept {
  Interception from;
  from ? end_once(from, lock_of(from, guard)) : REAL_AS(void(__cxxabiv1::__guard*), "__cxa_guard_abort")(guard);
}

}  // extern "C"

}  // namespace twinrun::plain
