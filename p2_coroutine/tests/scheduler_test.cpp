// Which threads run the tasks.
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <thread>

#include <twinrun/seam/sanitizers.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

std::size_t threads_of_ten_living_tasks(const Config& config) {
  return run(config, [] {
    Mutex<std::set<pid_t>> threads;
    Semaphore arrived(0);
    scope([&](Scope& tasks) {
      for (int i = 0; i < 10; ++i) {
        tasks.spawn([&] {
          (*threads.lock())->insert(gettid());
          arrived.release();
          std::ignore = wait_for_cancellation();
        });
      }
      std::ignore = arrived.acquire(10);
      tasks.cancel();
    });
    return (*threads.lock())->size();
  });
}

TEST(Threads, P1HasOneForEachTaskAlsoUnderASeed) {
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p1}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p1, .seed = 1}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p2, .workers = 1}), 1U);
}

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

class Environment : public ::testing::Test {
 protected:
  ~Environment() override {
    for (const char* name : {"TWINRUN_RUNTIME", "TWINRUN_WORKERS", "TWINRUN_SEED"}) unsetenv(name);
  }
};

TEST_F(Environment, SwitchesTheRuntimeUnlessTheConfigSaysOtherwise) {
  setenv("TWINRUN_WORKERS", "1", 1);
  EXPECT_EQ(threads_of_ten_living_tasks({}), 1U);
  setenv("TWINRUN_RUNTIME", "p1", 1);
  EXPECT_EQ(threads_of_ten_living_tasks({}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p2}), 1U);
}

TEST_F(Environment, ASeedRepeatsARun) {
  const auto draw = [](const char* seed) {
    setenv("TWINRUN_SEED", seed, 1);
    return run([] { return choose(1 << 30); });
  };
  EXPECT_EQ(draw("5"), draw("5"));
  EXPECT_NE(draw("5"), draw("6"));
}

TEST_F(Environment, AValueThatMakesNoSenseIsAnError) {
  for (const auto& [name, value] : {std::pair{"TWINRUN_RUNTIME", "p3"},
                                    {"TWINRUN_WORKERS", "0"},
                                    {"TWINRUN_WORKERS", "2x"},
                                    {"TWINRUN_SEED", "-1"},
                                    {"TWINRUN_SEED", "99999999999999999999"}}) {
    setenv(name, value, 1);
    EXPECT_THAT([] { run([] {}); }, throws<std::invalid_argument>(name));
    unsetenv(name);
  }
  EXPECT_THAT([] { run({.stack_size = 1}, [] {}); }, throws<std::invalid_argument>("stack_size"));
}

}  // namespace
}  // namespace twinrun::test
