#pragma once

#include <sched.h>

#include <optional>
#include <string>
#include <vector>

namespace twinrun::detail {

/// How many threads can be kept busy: the CPUs on which the calling thread may run, or the quota of the process if that
/// is less. At least 1. The quota is read only once.
unsigned usable_cpus();

/// The CPUs' worth of time, rounded up, that the cgroups of the process allow it. `/proc` and `/sys` lie under `root`.
std::optional<unsigned> cpu_quota(const std::string& root = "");

/// Some of the machine's CPUs.
class CpuSet {
 public:
  /// Those on which the calling thread may run.
  static CpuSet allowed();
  /// The one on which it runs now.
  static CpuSet present();

  unsigned count() const;
  /// Deals the CPUs out to `parts` sets. With too few, sets share them.
  std::vector<CpuSet> split(unsigned parts) const;
  /// Keeps the calling thread on these. Placement is a hint, so a refusal, as in some containers, is no error.
  void confine_thread() const;

 private:
  cpu_set_t cpus_{};
};

/// While this lives, the calling thread and the threads that it starts stay on its present CPU. Handing a turn to a
/// thread on another CPU, which has to be woken first, takes up to ten times as long.
class OneCpu {
 public:
  OneCpu() { CpuSet::present().confine_thread(); }
  ~OneCpu() { before_.confine_thread(); }
  OneCpu(const OneCpu&) = delete;
  OneCpu& operator=(const OneCpu&) = delete;

 private:
  CpuSet before_ = CpuSet::allowed();
};

}  // namespace twinrun::detail
