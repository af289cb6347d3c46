// With one thread, to sleep is to return to the event loop, and only a callback can end that early.
#include <emscripten/emscripten.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <twinrun/platform/sync.hpp>

#include "host.hpp"

namespace twinrun::detail {

void let_host_run() noexcept {
  constexpr double longest_stretch = 4;  // milliseconds, a quarter of a frame
  static double stretch_began = 0;
  if (emscripten_get_now() - stretch_began < longest_stretch) return;
  {
    const context::Suspension suspension;
    twinrun_yield();
  }
  stretch_began = emscripten_get_now();
}

namespace sync {

void futex_wait(Atomic<std::uint32_t>& word, std::uint32_t expected, Instant deadline) noexcept {
  const double left =
      deadline == Instant::max() ? HUGE_VAL : std::chrono::duration<double, std::milli>(deadline - now()).count();
  if (word.load() != expected || left <= 0) return;
  const context::Suspension suspension;
  twinrun_sleep(left);
}

void futex_wake(Atomic<std::uint32_t>& /*word*/) noexcept { twinrun_end_sleep(); }

void Backoff::pause() noexcept { invariant_broken("the only thread waited for another"); }

std::uint64_t Lock::collisions() noexcept { return 0; }

void Lock::contend() noexcept { Backoff().pause(); }

void yield_thread() noexcept {}

void Thread::start(void (* /*entry*/)(void*), void* /*argument*/, std::span<std::byte> /*stack*/) {
  throw std::system_error(std::make_error_code(std::errc::not_supported), "twinrun: the web has one thread");
}

void Thread::join() noexcept {}

void invariant_broken(const char* what) noexcept {
  std::fprintf(stderr, "twinrun: a fault in the runtime: %s\n", what);
  std::abort();
}

}  // namespace sync
}  // namespace twinrun::detail
