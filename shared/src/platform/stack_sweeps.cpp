#include <sys/resource.h>

#include <chrono>
#include <ctime>
#include <mutex>

#include <twinrun/platform/stack_sweeps.hpp>

#include "stack_pool.hpp"

namespace twinrun::detail {
namespace {

/// A program that needs deep stacks all the time has to touch them afresh this often.
constexpr std::chrono::milliseconds sweep_delay{750};
/// Less than this is not worth the search for it.
constexpr std::size_t growth_worth_sweeping = std::size_t{16} << 20;
/// Enough for a few thousand stacks.
constexpr std::size_t shallow_bytes_kept = std::size_t{32} << 20;

/// Never earlier than `sync::now`, and at most some milliseconds later. Busy workers ask often, and this is far
/// cheaper.
sync::Instant roughly_now() {
  constexpr std::chrono::milliseconds longest_tick{10};
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return sync::Instant(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec) + 2 * longest_tick);
}

/// Nothing tells how deep a task went, short of a system call for each stack. But no stack grows without page faults.
/// Gives 0 in a sandbox that does not count them.
std::size_t bytes_ever_touched() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt * page_size();
}

}  // namespace

void sweep_stacks() noexcept {
  static std::mutex mutex;
  static std::size_t touched_before = 0;
  static std::size_t allowance = shallow_bytes_kept;

  const std::lock_guard held(mutex);
  const std::size_t touched = bytes_ever_touched();
  // After a fork the count starts again, and the difference wraps round to a large one.
  const bool has_grown = touched == 0 || touched - touched_before >= growth_worth_sweeping;
  if (has_grown) {
    touched_before = touched;
    allowance = shallow_bytes_kept;
  }
  StackPool::for_each([&](StackPool& pool) { pool.sweep(has_grown, allowance); });
}

bool SweepSchedule::plan_afresh() noexcept {
  sync::Instant never = sync::Instant::max();
  return due_.compare_exchange_strong(never, sync::now() + sweep_delay);
}

bool SweepSchedule::claim_if_due() noexcept {
  sync::Instant planned = due();
  if (roughly_now() < planned) return false;
  if (!due_.compare_exchange_strong(planned, sync::Instant::max())) return false;
  claims_.fetch_add(1);
  return true;
}

}  // namespace twinrun::detail
