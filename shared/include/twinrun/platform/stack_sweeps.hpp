// Giving the memory of unused stacks back to the system. A pool keeps a stack's pages, since fresh ones cost several
// times what a short task does. So they go back in *sweeps*: soon after tasks have ended, and when a run returns.
#pragma once

#include <atomic>
#include <cstdint>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// Releases what the free stacks of the process hold, apart from a few thousand shallow ones. If the process has
/// touched little new memory since the last time, this is one system call.
void sweep_stacks() noexcept;

/// When a free run is to sweep next. It is not a Timer, since it wakes no task and so must not put off a deadlock.
class alignas(64) SweepSchedule {
 public:
  /// Says that a stack has fallen out of use. If this returns true, `due` has changed.
  [[nodiscard]] bool plan() noexcept {
    // A sweep wakes a worker, and so would make up for a lost wake-up. Internals mode therefore has runs without any.
    return second_build::sized(true, false) && !is_planned() && plan_afresh();
  }

  bool is_planned() const noexcept { return due() != sync::Instant::max(); }
  sync::Instant due() const noexcept { return due_.load(); }

  /// Once the sweep is due, this returns true to one caller, who is then to make it.
  [[nodiscard]] bool claim() noexcept { return is_planned() && claim_if_due(); }
  std::uint32_t claims() const noexcept { return claims_.load(); }

 private:
  bool plan_afresh() noexcept;
  bool claim_if_due() noexcept;

  std::atomic<sync::Instant> due_ = sync::Instant::max();
  std::atomic<std::uint32_t> claims_ = 0;
};

}  // namespace twinrun::detail
