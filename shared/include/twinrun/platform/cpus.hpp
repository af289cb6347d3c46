#pragma once

#include <sched.h>

namespace twinrun::detail {

/// The CPUs on which the calling thread may run.
inline cpu_set_t allowed_cpus() {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  return cpus;
}

/// Placement is a hint, so a refusal, as in some containers, is no error.
inline void confine_thread_to(const cpu_set_t& cpus) { sched_setaffinity(0, sizeof cpus, &cpus); }

/// While this lives, the calling thread and the threads that it starts stay on its present CPU. Handing a turn to a
/// thread on another CPU, which has to be woken first, takes up to ten times as long.
class OneCpu {
 public:
  OneCpu() {
    cpu_set_t only{};
    if (const int present = sched_getcpu(); present >= 0) CPU_SET(present, &only);
    confine_thread_to(only);
  }
  ~OneCpu() { confine_thread_to(before_); }
  OneCpu(const OneCpu&) = delete;
  OneCpu& operator=(const OneCpu&) = delete;

 private:
  cpu_set_t before_ = allowed_cpus();
};

}  // namespace twinrun::detail
