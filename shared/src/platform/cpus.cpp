#include <algorithm>
#include <cstddef>

#include <twinrun/platform/cpus.hpp>

namespace twinrun::detail {

unsigned usable_cpus() {
  static const std::optional<unsigned> quota = cpu_quota();
  const unsigned allowed = std::max(CpuSet::allowed().count(), 1U);
  return std::min(allowed, quota.value_or(allowed));
}

CpuSet CpuSet::allowed() {
  CpuSet set;
  sched_getaffinity(0, sizeof set.cpus_, &set.cpus_);
  return set;
}

CpuSet CpuSet::present() {
  CpuSet set;
  if (const int cpu = sched_getcpu(); cpu >= 0) CPU_SET(cpu, &set.cpus_);
  return set;
}

unsigned CpuSet::count() const { return CPU_COUNT(&cpus_); }

std::vector<CpuSet> CpuSet::split(unsigned parts) const {
  std::vector<int> members;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cpus_)) members.push_back(cpu);
  }
  std::vector<CpuSet> sets(parts);
  for (std::size_t deal = 0; !members.empty() && deal < std::max(members.size(), sets.size()); ++deal) {
    CPU_SET(members[deal % members.size()], &sets[deal % parts].cpus_);
  }
  return sets;
}

void CpuSet::confine_thread() const { sched_setaffinity(0, sizeof cpus_, &cpus_); }

}  // namespace twinrun::detail
