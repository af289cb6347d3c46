// A million tasks, and what happens when the system has room for no more.
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <system_error>
#include <thread>

#include <twinrun/platform/sanitizers.hpp>

#include "support/every_runtime.hpp"

// The sanitizers map too much of their own, and TSan holds only 8,128 tasks.
#if !TWINRUN_ASAN && !TWINRUN_TSAN

namespace twinrun::test {
namespace {

/// Starts blocked tasks one by one, and gives how many there were room for. Says why on standard error.
int fill(int most, void (*on_start)() = [] {}) {
  int held = 0;
  Semaphore started(0);
  try {
    scope([&](Scope& tasks) {
      for (; held < most; ++held) {
        tasks.spawn([&] {
          on_start();
          started.release();
          std::ignore = wait_for_cancellation();
        });
        if (!started.acquire()) break;
      }
      tasks.cancel();
    });
  } catch (const std::system_error& error) {
    std::cerr << error.what() << '\n';
  }
  return held;
}

[[noreturn]] void fill_and_go_on(Runtime runtime, int most) {
  const bool went_on = run({.runtime = runtime, .workers = 1}, [&] { return fill(most) < most && fill(3) == 3; });
  std::_Exit(went_on ? 0 : 1);
}

/// As a `thread_local`, keeps the threads of ended tasks alive for a while, as a busy machine may.
struct Lingering {
  ~Lingering() {
    static const auto until = std::chrono::steady_clock::now() + 200ms;
    std::this_thread::sleep_until(until);
  }
};

[[noreturn]] void fill_again_while_threads_linger(const Config& config) {
  const auto linger = [] { thread_local const Lingering lingering; };
  const bool went_on = run(config, [&] {
    const int held = fill(1000, linger);
    return held < 1000 && fill(held) == held;
  });
  std::_Exit(went_on ? 0 : 1);
}

/// Spawns as a server does, without waiting for a task to start, while earlier ones end. Each shortage must be an error
/// of a `spawn`, since a task that failed would take the whole scope with it.
[[noreturn]] void stay_overloaded() {
  run({.runtime = Runtime::p2, .workers = 1}, [] {
    Semaphore may_end(0);
    scope([&](Scope& tasks) {
      for (int refusals = 0; refusals < 200 && !cancelled();) {
        try {
          tasks.spawn([&] { std::ignore = may_end.acquire(); });
        } catch (const std::system_error& error) {
          if (refusals++ == 0) std::cerr << error.what() << '\n';
          for (int ending = 0; ending < 10; ++ending) may_end.release();
          yield();
        }
      }
      tasks.cancel();
    });
  });
  std::_Exit(0);
}

void limit_address_space() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * getpagesize() + (rlim_t{512} << 20);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

int most_mappings() {
  int mappings = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> mappings;
  return mappings;
}

class ExhaustionDeathTest : public ::testing::Test {
 protected:
  ExhaustionDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  const ::testing::ExitedWithCode went_on{0};
};

TEST_F(ExhaustionDeathTest, OfAddressSpaceIsAnError) {
  EXPECT_EXIT((limit_address_space(), fill_and_go_on(Runtime::p2, 1000)), went_on, "twinrun: cannot map memory");
  EXPECT_EXIT((limit_address_space(), fill_and_go_on(Runtime::p1, 1000)), went_on, "twinrun: cannot map memory");
}

TEST_F(ExhaustionDeathTest, EndsWithTheTasksThoughTheirThreadsLinger) {
  for (const Config& config : {Config{.runtime = Runtime::p1}, Config{.runtime = Runtime::p1, .seed = 1}}) {
    EXPECT_EXIT((limit_address_space(), fill_again_while_threads_linger(config)), went_on,
                "twinrun: cannot map memory");
  }
}

TEST_F(ExhaustionDeathTest, OfStacksReachesAServersSpawnAndSparesItsSessions) {
  EXPECT_EXIT((limit_address_space(), stay_overloaded()), went_on, "twinrun: cannot map memory");
  EXPECT_EXIT((setenv("TWINRUN_GUARDS", "mprotect", 1), stay_overloaded()), went_on, "vm.max_map_count");
}

TEST_F(ExhaustionDeathTest, OfAStackForAnEffectsServerIsAnErrorAndNoDeadlock) {
  struct Ping {
    using Answer = void;
  };
  const auto ask_in_vain = [] {
    limit_address_space();
    try {
      run({.runtime = Runtime::p2, .workers = 1},
          [] { serve<Ping>({.stack_size = 1 << 30}, [](Ping) {}, [] { perform(Ping()); }); });
    } catch (const std::system_error& error) {
      std::cerr << error.what() << '\n';
      std::_Exit(0);
    }
  };
  EXPECT_EXIT(ask_in_vain(), went_on, "twinrun: cannot map memory");
}

TEST_F(ExhaustionDeathTest, OfThreadsIsAnError) {
  const auto limit_threads = [] {
    constexpr uid_t nobody = 65534;  // root has no such limit
    if (getuid() == 0 && setuid(nobody) != 0) std::abort();
    const rlimit none{0, 0};
    setrlimit(RLIMIT_NPROC, &none);
  };
  const auto spawn_without_threads = [&] {
    run({.runtime = Runtime::p1}, [&] {
      limit_threads();
      std::_Exit(fill(10) == 0 && sleep(1ms) ? 0 : 1);
    });
  };
  EXPECT_EXIT(spawn_without_threads(), went_on, "twinrun: cannot start another thread");
}

TEST_F(ExhaustionDeathTest, OfMappingsIsAnErrorOnOlderKernels) {
  const auto fill_with_split_guards = [] {
    setenv("TWINRUN_GUARDS", "mprotect", 1);
    fill_and_go_on(Runtime::p2, most_mappings());
  };
  EXPECT_EXIT(fill_with_split_guards(), went_on, "vm.max_map_count");
}

TEST(Capacity, P2HoldsAMillionBlockedTasks) {
  constexpr int madv_guard_install = 102;
  if (madvise(nullptr, 0, madv_guard_install) != 0 || std::getenv("TWINRUN_GUARDS")) {
    GTEST_SKIP() << "this needs the guards of Linux 6.13";
  }
  EXPECT_EQ(run({.runtime = Runtime::p2, .workers = 1, .stack_size = 64 << 10}, [] { return fill(1'000'000); }),
            1'000'000);
}

}  // namespace
}  // namespace twinrun::test

#endif
