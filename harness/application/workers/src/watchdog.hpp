#pragma once

#include <sys/types.h>

#include <twinrun/workers/job.hpp>

namespace twinrun::workers {

inline constexpr Seconds watch_interval{0.1};

/// Measures how long a process has had the chance to beat and has not. A clock on the wall would blame it for a loaded
/// machine, so only two kinds of time count: on a CPU, and with every thread asleep.
class Watchdog {
 public:
  explicit Watchdog(pid_t process) : process_(process) {}

  Seconds silence(std::uint64_t beats);

 private:
  pid_t process_;
  std::uint64_t beats_ = 0;
  Seconds silence_{};
  Seconds cpu_time_{};
  std::chrono::steady_clock::time_point looked_ = std::chrono::steady_clock::now();
};

}  // namespace twinrun::workers
