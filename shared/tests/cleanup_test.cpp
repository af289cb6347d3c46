// Tasks that do not let themselves be cleaned up after a deadlock.
#include <functional>
#include <tuple>

#include <twinrun/platform/sanitizers.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Cleanup);

struct AtExit {
  ~AtExit() { act(); }
  std::function<void()> act;
};

/// Has a destructor call `act`, in a task that returns and in one that is unwound.
void expect_deadlock_despite(const Config& config, const std::function<void()>& act) {
  for (const bool unwound : {false, true}) {
    bool parent_went_on = false;
    const auto program = [&] {
      const AtExit parent{[&] { parent_went_on = true; }};
      scope([&](Scope& tasks) {
        tasks.spawn([&] {
          const AtExit stubborn{act};
          unwound ? suspend() : static_cast<void>(Semaphore(0).acquire());
        });
      });
    };
    EXPECT_THROW(run(config, program), Deadlock);
    EXPECT_TRUE(parent_went_on);
    EXPECT_EQ(run(config, [] { return std::uncaught_exceptions() + (std::current_exception() ? 1 : 0); }), 0);
  }
}

TEST_P(Cleanup, SurvivesADestructorThatSpins) {
  expect_deadlock_despite(GetParam(), [] {
    for (const Atomic<bool> done; !done.load();) yield();
  });
}

TEST_P(Cleanup, SurvivesADestructorThatKeepsSpawning) {
  expect_deadlock_despite(GetParam(), [] {
    scope([](Scope& tasks) {
      while (true) {
        tasks.spawn([] {}).wait();
        // TSan takes about a millisecond to make each task, so there cheaper steps use up most of the allowance.
        for (int checks = detail::under_tsan ? 50 : 0; checks > 0; --checks) std::ignore = cancelled();
      }
    });
  });
}

TEST_P(Cleanup, SurvivesADestructorThatWatchesTheClock) {
  expect_deadlock_despite(GetParam(), [] {
    for (const auto end = now() + 1ms; now() < end;) {
    }
  });
}

TEST_P(Cleanup, SurvivesADestructorThatWaits) {
  expect_deadlock_despite(GetParam(), [] { suspend(); });
  expect_deadlock_despite(GetParam(), [] { this_task().wait(); });
}

TEST_P(Cleanup, SurvivesADestructorThatTakesAShieldedLock) {
  expect_deadlock_despite(GetParam(), [] { shield([] { Mutex<int>().lock().value().unlock(); }); });
}

TEST_P(Cleanup, SurvivesATaskThatCatchesEverything) {
  expect_deadlock_despite(GetParam(), [] {
    while (true) {
      try {
        suspend();
      } catch (...) {  // NOLINT(bugprone-empty-catch): that is the fault
      }
    }
  });
}

TEST_P(Cleanup, EndsTheChildrenAndTimersOfFramesThatItDrops) {
  int children_ended = 0;
  expect_deadlock_despite(GetParam(), [&] {
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        const AtExit count{[&] { ++children_ended; }};
        suspend();
      });
      std::ignore = timeout(1h, []() -> Result<> { std::terminate(); });
    });
  });
  EXPECT_EQ(children_ended, 2);
}

}  // namespace
}  // namespace twinrun::test

// Dropped frames leak what they own, by design: here their exceptions, and the failures that their scopes have noted.
// The stack of a rethrown exception's header ends in the C++ library, so it has to be named by its allocator.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:cleanup_test.cpp\nleak:TaskFailure\nleak:__cxa_allocate_dependent_exception\n";
}
