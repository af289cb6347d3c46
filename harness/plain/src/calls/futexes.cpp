// The futex calls on which the standard library builds futures, semaphores, latches, barriers and atomic waits.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>

#include "../atomic_operation.hpp"

namespace twinrun::plain {
namespace {

constexpr std::memory_order full_barrier = std::memory_order_seq_cst;

long fail_with(int error) { return errno = error, -1; }

long wait_on_futex(Interception& from, const std::uint32_t* address, std::uint32_t expected, Timeout timeout) {
  AtomicLocation& location = from.atomic_at(address);
  Operation waiting(from, Op::wait, &location);
  waiting.step_always();
  // The kernel's look at the word counts as a read, which the thread's later loads cannot go back on.
  perform_fence(from, full_barrier);
  const auto nothing = [](AtomicValue) { return std::optional<AtomicValue>(); };
  const AtomicAccess look{.reads = true,
                          .order = full_barrier,
                          .order_if_only_reading = full_barrier,
                          .result = nothing,
                          .only_newest = true};
  if (location.size != sizeof *address && location.size != 0
          ? *address != expected
          : access_atomic(from, location, address, sizeof *address, look) != expected) {
    return waiting.record(Status::failed), fail_with(EAGAIN);
  }
  if (is_spurious(from)) return waiting.record([] { return "spurious"; }), 0;
  if (!waiting.wait(location.sleepers, timeout)) return fail_with(ETIMEDOUT);
  from.clock().acquire(location.released_by_wakers);
  return 0;
}

long wake_futex(Interception& from, const std::uint32_t* address, int most) {
  AtomicLocation& location = from.atomic_at(address);
  Operation waking(from, most == 1 ? Op::notify_one : Op::notify_all, &location);
  waking.step();
  waking.record();
  perform_fence(from, full_barrier);
  if (!location.sleepers.empty()) from.clock().release(location.released_by_wakers);
  return wake_waiters(from, location.sleepers, most);
}

long futex(Interception& from, const std::array<long, 6>& words) {
  const auto* address = reinterpret_cast<const std::uint32_t*>(words[0]);
  const auto* time = reinterpret_cast<const timespec*>(words[3]);
  const int operation = static_cast<int>(words[1]);
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return wait_on_futex(from, address, words[2], time ? Timeout(duration_of(*time)) : std::nullopt);
    case FUTEX_WAIT_BITSET:
      return wait_on_futex(from, address, words[2], time ? Timeout(time_until(from, clock, *time)) : std::nullopt);
    case FUTEX_WAKE:
      return wake_futex(from, address, static_cast<int>(words[2]));
    case FUTEX_WAKE_BITSET:  // To wake those with other bits too is to wake them spuriously.
      return wake_futex(from, address, INT32_MAX);
    default:
      from.refuse("futex with operation " + std::to_string(operation & FUTEX_CMD_MASK), "twinrun does not model that");
  }
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  std::va_list rest;
  va_start(rest, number);
  for (long& word : words) word = va_arg(rest, long);
  va_end(rest);
  if (Interception from; from) {
    if (number == SYS_futex) return futex(from, words);
    if (number == SYS_gettid) return from.thread().system_id();
    if (number == SYS_getrandom) from.refuse("getrandom", real_randomness);
    if (number == SYS_membarrier) from.refuse("membarrier", "twinrun does not model that");
  }
  return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // namespace twinrun::plain
