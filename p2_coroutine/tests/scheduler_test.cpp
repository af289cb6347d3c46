// Which threads run the tasks.
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include <twinrun/platform/sanitizers.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

TEST(Threads, P2StealsAndRunsTwoTasksAtOnce) {
  // Neither gives its worker back, so both end only if the second worker has stolen one.
  std::atomic<int> running = 0;
  const auto meet = [&] {
    ++running;
    while (running < 2) std::this_thread::yield();
    return gettid();
  };
  run({.runtime = Runtime::p2, .workers = 2}, [&] {
    scope([&](Scope& tasks) {
      const auto first = tasks.spawn(meet);
      const auto second = tasks.spawn(meet);
      EXPECT_NE(first.join(), second.join());
    });
  });
}

TEST(Priorities, TheUrgentGoFirstAndTheRestStillRun) {
  std::array<std::atomic<int>, 3> turns{};
  run({.runtime = Runtime::p2, .workers = 1}, [&] {
    scope([&](Scope& tasks) {
      for (const Priority priority : {Priority::low, Priority::normal, Priority::high}) {
        tasks.spawn({.priority = priority}, [&, priority] {
          while (turns[2] < 10'000 && !cancelled()) ++turns[static_cast<int>(priority)];
        });
      }
    });
  });
  EXPECT_GT(turns[0], turns[1]);
  EXPECT_GT(turns[1], turns[2]);
}

#if TWINRUN_TSAN
TEST(ThreadsDeathTest, TSanSeesARaceBetweenTasksOfOneWorker) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto race = [] {
    int unguarded = 0;
    run({.runtime = Runtime::p2, .workers = 1}, [&] {
      scope([&](Scope& tasks) {
        for (int i = 0; i < 2; ++i) {
          tasks.spawn([&] {
            ++unguarded;
            std::ignore = sleep(1ms);
          });
        }
      });
    });
    std::exit(0);
  };
  EXPECT_DEATH(race(), "data race");
}
#endif

}  // namespace
}  // namespace twinrun::test
