// All that the runtimes take from the machine in order to synchronise.
#pragma once

#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

#include <twinrun/platform/per_thread.hpp>
#include <twinrun/platform/profile.hpp>
#include <twinrun/platform/same_sanitizer.hpp>
#include <twinrun/platform/second_build.hpp>

namespace twinrun::detail::sync {

template <class T>
using Atomic = std::atomic<T>;

/// For a store that must be sequentially consistent, where the thread's next atomic operation is an update that is too.
/// On x86-64 such a store is a plain one and then a fence, and that update is one.
#ifdef __x86_64__
inline constexpr auto fenced_by_next_update =
    second_build::active ? std::memory_order_seq_cst : std::memory_order_release;
#else
inline constexpr auto fenced_by_next_update = std::memory_order_seq_cst;
#endif

/// Whether the process has one thread, as in a seeded search or a run on one worker. Only the caller could change that.
/// Locks then do without atomic updates, as the C library's own do.
inline bool is_only_thread() noexcept {
  if constexpr (second_build::active) return second_build::has_one_thread();
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return !has_threads;
#endif
}

using Instant = std::chrono::steady_clock::time_point;
inline Instant now() noexcept { return std::chrono::steady_clock::now(); }
/// Differs from run to run, and with `salt`.
inline std::uint64_t entropy(std::uint64_t salt) noexcept {
  if constexpr (second_build::active) return second_build::draw();
  return (salt << 32) + now().time_since_epoch().count();
}

/// Waits for another thread to finish something short: first by spinning, then by giving up the CPU.
class Backoff {
 public:
  void pause() noexcept;

 private:
  unsigned rounds_ = 0;
};

/// Guards a few instructions, and is never held across a park. `unlock` is a single store, so the next holder may
/// destroy the lock at once.
class Lock {
 public:
  // Acquire and release pair with each other.
  [[nodiscard, gnu::always_inline]] bool try_lock() noexcept {
    if (!is_only_thread()) return !held_.exchange(true, std::memory_order_acquire);
    if (held_.load(std::memory_order_acquire)) [[unlikely]]
      return false;
    held_.store(true, std::memory_order_relaxed);
    return true;
  }
  [[gnu::always_inline]] void lock() noexcept {
    if (!try_lock()) [[unlikely]]
      contend();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }
  /// Whoever takes several locks at once takes them in this order.
  std::uintptr_t rank() const noexcept { return reinterpret_cast<std::uintptr_t>(this); }
  /// How often the calling thread has had to wait for any of these.
  static std::uint64_t collisions() noexcept;

 private:
  void contend() noexcept;
  std::atomic<bool> held_ = false;
};

/// Lets another thread have the CPU.
void yield_thread() noexcept;

/// Sleeps while `word` is `expected`, until `deadline` at most. May return for no reason.
void futex_wait(Atomic<std::uint32_t>& word, std::uint32_t expected, Instant deadline = Instant::max()) noexcept;
/// Wakes one sleeper. Safe in a signal handler, and on a word that has since been freed.
void futex_wake(Atomic<std::uint32_t>& word) noexcept;

class Thread {
 public:
  /// Throws std::system_error if the thread cannot start. With no `stack`, the system provides one.
  void start(void (*entry)(void*), void* argument, std::span<std::byte> stack = {});
  void join() noexcept;

 private:
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
  pthread_t handle_{};
};

/// Reports a fault in the runtime itself, and ends the process.
[[noreturn]] void invariant_broken(const char* what) noexcept;

}  // namespace twinrun::detail::sync
