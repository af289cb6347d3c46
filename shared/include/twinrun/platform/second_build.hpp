// How the second build of the library differs from the shipped one. Internals mode compiles the same sources with
// TWINRUN_INTERNALS and the instrumentation of plain C++, and searches them as it would a user's program.
#pragma once

#include <cstdint>

namespace twinrun::detail::second_build {

/// Whether this is that build, which has probes and planted faults. Nothing below is defined in any other.
#ifdef TWINRUN_INTERNALS
inline constexpr bool active = true;
#else
inline constexpr bool active = false;
#endif

/// Whether queues and fairness periods are shrunk in this run, so that a small program reaches their edges.
[[gnu::const]] bool has_small_sizes() noexcept;
/// Whether the run has started no thread so far.
bool has_one_thread() noexcept;
/// In place of a spin: waits until another thread has changed an atomic that the caller has just read.
void await_change() noexcept;
/// A random number that the search draws, and a replay repeats.
std::uint64_t draw() noexcept;
/// In place of the handler, since its stacks have no guards.
void note_watch_for_overflow() noexcept;
[[noreturn]] void report_broken(const char* invariant) noexcept;

/// In the shipped library this is the constant `shipped`.
template <class T>
[[gnu::always_inline]] inline T sized(T shipped, [[maybe_unused]] T small) noexcept {
  if constexpr (active) return has_small_sizes() ? small : shipped;
  return shipped;
}

}  // namespace twinrun::detail::second_build
