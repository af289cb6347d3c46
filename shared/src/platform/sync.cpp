#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include <twinrun/platform/sync.hpp>

#include "posix.hpp"

namespace twinrun::detail::sync {
namespace {

constinit thread_local std::uint64_t collisions_of_thread = 0;

TWINRUN_UNWATCHED void count_collision() { ++collisions_of_thread; }

void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

void Backoff::pause() noexcept {
  if constexpr (second_build::active) return second_build::await_change();
  constexpr unsigned spinning_rounds = 7;
  constexpr unsigned yielding_rounds = 32;
  if (rounds_ < spinning_rounds) {
    for (unsigned spin = 0; spin < 1U << rounds_; ++spin) relax_cpu();
  } else if (rounds_ < yielding_rounds) {
    sched_yield();
  } else {
    // Yielding does not help a thread that waits in another CPU's queue, or has a lower priority.
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    return;
  }
  ++rounds_;
}

TWINRUN_UNWATCHED std::uint64_t Lock::collisions() noexcept { return collisions_of_thread; }

[[gnu::noinline]] void Lock::contend() noexcept {
  count_collision();
  Backoff backoff;
  // The relaxed load only saves a doomed exchange.
  do {
    backoff.pause();
  } while (held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire));
}

void yield_thread() noexcept { sched_yield(); }

void futex_wait(Atomic<std::uint32_t>& word, std::uint32_t expected, Instant deadline) noexcept {
  // The bitset form takes an absolute time on CLOCK_MONOTONIC, which is steady_clock's.
  const timespec until = to_timespec(deadline.time_since_epoch());
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == Instant::max() ? nullptr : &until, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(Atomic<std::uint32_t>& word) noexcept { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void Thread::start(void (*entry)(void*), void* argument, std::span<std::byte> stack) {
  entry_ = entry;
  argument_ = argument;
  const auto begin = [](void* erased) -> void* {
    const auto* self = static_cast<Thread*>(erased);
    self->entry_(self->argument_);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = stack.empty() ? 0 : pthread_attr_setstack(&attributes, stack.data(), stack.size());
  if (error == 0) error = pthread_create(&handle_, &attributes, begin, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "twinrun: cannot start another thread (see ulimit -u and kernel.pid_max)");
  }
}

void Thread::join() noexcept { pthread_join(handle_, nullptr); }

void invariant_broken(const char* what) noexcept {
  if constexpr (second_build::active) second_build::report_broken(what);
  std::fprintf(stderr, "twinrun: a fault in the runtime: %s\n", what);
  std::abort();
}

}  // namespace twinrun::detail::sync
