#include "support/threads.hpp"

#include <sched.h>

#include <algorithm>

namespace twinrun::test {
namespace {

TEST(Threads, P1HasOneForEachTaskAlsoUnderASeed) {
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p1}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p1, .seed = 1}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p2, .workers = 1}), 1U);
}

TEST(Domains, AreSetsOfCpusOnP1) {
  const auto cpus = [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
  };
  const int all = cpus();
  run({.runtime = Runtime::p1, .domains = 2}, [&] {
    const int first = cpus();
    roam(1);
    EXPECT_EQ(first + cpus(), std::max(all, 2));
  });
  EXPECT_EQ(cpus(), all);
}

}  // namespace
}  // namespace twinrun::test
