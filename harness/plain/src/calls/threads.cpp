// Threads from their start to their end, and what each keeps for itself.
#include <cxxabi.h>
#include <pthread.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csetjmp>

#include "../interception.hpp"
#include "../restart/program_heap.hpp"

namespace twinrun::plain {
namespace {

/// The same on every machine, so that a pool has the same size wherever a replay runs.
constexpr int pretended_cpus = 4;

constinit std::array<std::atomic<void (*)(void*)>, PTHREAD_KEYS_MAX> key_destructors{};
constinit std::atomic<pthread_key_t> keys_in_use = 0;

AddressRange stack_given_in(const pthread_attr_t* attributes) {
  void* start = nullptr;
  std::size_t size = 0;
  if (attributes) pthread_attr_getstack(attributes, &start, &size);
  const AddressRange stack{reinterpret_cast<std::uintptr_t>(start), size};
  // The C library keeps the top, which is 0 if only a size was set.
  return stack.start + stack.size == 0 ? AddressRange() : stack;
}

bool has_ended(Interception& from, Thread& other) {
  yield_step(from);  // The caller may be asking in a loop.
  from.run().controller().touch_everything();
  return other.task.shared.ended.load();
}

bool finishes_by(Interception& from, Thread& other, clockid_t clock, const timespec& deadline) {
  Operation waiting(from, Op::wait, &other.task.identity);
  waiting.step_always();
  const std::chrono::nanoseconds timeout = time_until(from, clock, deadline);
  return other.has_finished ? (waiting.record(), true) : waiting.wait(other.joiners, timeout);
}

/// How long a thread will wait for another.
struct JoinWait {
  bool waits = true;
  clockid_t clock = CLOCK_REALTIME;
  const timespec* deadline = nullptr;
};

int join(Interception& from, pthread_t handle, void** result, JoinWait wait = {}) {
  Thread* other = from.run().find_thread(handle);
  if (!other) return ESRCH;
  if (other == &from.thread()) return EDEADLK;
  if (other->is_detached) return EINVAL;
  if (other->task.is_first) from.refuse("pthread_join on the main thread", "twinrun does not model that");
  if (!wait.waits && !has_ended(from, *other)) return EBUSY;
  if (wait.deadline && !finishes_by(from, *other, wait.clock, *wait.deadline)) return ETIMEDOUT;
  await_end(from, *other);
  if (result) *result = other->result;
  if (from.run().find_thread(handle) == other) from.run().retire(*other);
  return 0;
}

[[gnu::noinline]] void before_unseen_release() {
  Interception from(Caller{});
  yield_step(from);
  from.run().controller().touch_everything();
  from.clock().release(from.run().at_thread_exits);
}

/// C has no destructors. Each cleanup handler is reached by a jump, and then calls __pthread_unwind_next.
[[noreturn]] void unwind_thread(Thread& self) {
  if (self.cleanups.empty()) throw ThreadExit();
  auto* handler = static_cast<__jmp_buf_tag*>(self.cleanups.back());
  self.cleanups.pop_back();
  siglongjmp(handler, 1);
}

}  // namespace

void destroy_thread_locals(Thread& self) {
  while (!self.local_destructors.empty()) {
    const ExitHandler latest = self.local_destructors.back();
    self.local_destructors.pop_back();
    latest.call(latest.argument);
  }
}

void destroy_key_values(Thread* self) {
  bool any = true;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && std::exchange(any, false); ++round) {
    for (pthread_key_t key = 0; key < keys_in_use; ++key) {
      void* value = pthread_getspecific(key);
      if (!value) continue;
      pthread_setspecific(key, nullptr);
      const auto destroy = key_destructors[key].load();
      if (!destroy || !self) continue;
      if (role_at(reinterpret_cast<std::uintptr_t>(destroy)) == Module::Role::standard) before_unseen_release();
      destroy(value);
      any = true;
    }
  }
}

extern "C" {

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*entry)(void*),
                   void* argument) noexcept {
  Interception from;
  if (!from) {
    note_free_thread();
    return REAL(pthread_create)(handle, attributes, entry, argument);
  }
  Thread& self = from.thread();
  ++self.progress;
  self.is_in_operation = true;
  Thread* started = from.run().start_thread(entry, argument, from.where());
  self.is_in_operation = false;
  from.run().leave_if_over(self);
  if (!started) from.refuse("pthread_create", "there is no room for another thread");
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes) pthread_attr_getdetachstate(attributes, &state);
  if (const AddressRange given = stack_given_in(attributes); given.size > ThreadSlot::stack_size)
    started->stack = given;
  started->is_detached = state == PTHREAD_CREATE_DETACHED;
  *handle = started->slot->handle();
  self.clock.release(started->clock.known);
  return 0;
}

int pthread_join(pthread_t handle, void** result) {
  Interception from;
  return from ? join(from, handle, result) : REAL(pthread_join)(handle, result);
}

int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  Interception from;
  return from ? join(from, handle, result, {.waits = false}) : REAL(pthread_tryjoin_np)(handle, result);
}

int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* deadline) {
  Interception from;
  return from ? join(from, handle, result, {.deadline = deadline})
              : REAL(pthread_timedjoin_np)(handle, result, deadline);
}

int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock, const timespec* deadline) {
  Interception from;
  if (!from) return REAL(pthread_clockjoin_np)(handle, result, clock, deadline);
  return join(from, handle, result, {true, clock, deadline});
}

int pthread_detach(pthread_t handle) noexcept {
  Interception from;
  if (!from) return REAL(pthread_detach)(handle);
  Thread* other = from.run().find_thread(handle);
  if (!other) return ESRCH;
  if (std::exchange(other->is_detached, true)) return EINVAL;
  if (other->has_finished) from.run().retire(*other);
  return 0;
}

void pthread_exit(void* result) {
  if (Interception from; from) {
    if (!from.thread().slot) from.refuse("pthread_exit in a task", "only a thread can do that");
    from.thread().result = result;
  } else {
    REAL(pthread_exit)(result);
  }
  unwind_thread(*running);
}

void __pthread_register_cancel(__pthread_unwind_buf_t* handler) {
  const Interception from;
  from ? from.thread().cleanups.push_back(handler) : REAL(__pthread_register_cancel)(handler);
}

void __pthread_unregister_cancel(__pthread_unwind_buf_t* handler) {
  const Interception from;
  from ? from.thread().cleanups.pop_back() : REAL(__pthread_unregister_cancel)(handler);
}

void __pthread_unwind_next(__pthread_unwind_buf_t* handler) {
  if (!running) REAL(__pthread_unwind_next)(handler);
  unwind_thread(*running);
}

int pthread_key_create(pthread_key_t* key, void (*destroy)(void*)) noexcept {
  Interception from;
  if (const int error = REAL(pthread_key_create)(key, destroy); error != 0) return error;
  key_destructors[*key] = destroy;
  for (pthread_key_t count = keys_in_use; count <= *key && !keys_in_use.compare_exchange_weak(count, *key + 1);)
    continue;
  if (from && from.run().is_whole_program()) from.run().keys.push_back(*key);
  return 0;
}

int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* module) noexcept {
  Interception from;
  if (!from || !from.thread().slot)
    return REAL_AS(int(void (*)(void*), void*, void*), "__cxa_thread_atexit")(destroy, object, module);
  from.thread().local_destructors.push_back({destroy, object});
  return 0;
}

int sched_yield() noexcept {
  Interception from;
  return from ? (yield_step(from), 0) : REAL(sched_yield)();
}

pid_t gettid() noexcept {
  const Interception from;
  return from ? from.thread().system_id() : REAL(gettid)();
}

int sched_getcpu() noexcept {
  const Interception from;
  return from ? static_cast<int>(from.clock().thread % pretended_cpus) : REAL(sched_getcpu)();
}

int get_nprocs() noexcept { return Interception() ? pretended_cpus : REAL(get_nprocs)(); }

long sysconf(int name) noexcept {
  const bool counts_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return counts_cpus && Interception() ? pretended_cpus : REAL(sysconf)(name);
}

}  // extern "C"

}  // namespace twinrun::plain
