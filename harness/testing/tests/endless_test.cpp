// Runs that would never end, and runs that only look so.
#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <set>
#include <stdexcept>

#include <twinrun/testing.hpp>

namespace twinrun {
namespace {

using namespace std::chrono_literals;

void tick_beside(const std::function<void()>& work) {
  scope([&](Scope& outer) {
    outer.spawn({.name = "ticker"}, [] {
      while (sleep(1s)) {
      }
    });
    work();
    outer.cancel();
  });
}

template <class Lock>
void lock_in_both_orders() {
  Lock first;
  Lock second;
  first.set_name("accounts");
  second.set_name("ledger");
  const auto take = [](Lock& outer, Lock& inner) {
    const auto held = outer.lock();
    std::ignore = inner.lock();
  };
  scope([&](Scope& tasks) {
    tasks.spawn([&] { take(first, second); });
    tasks.spawn([&] { take(second, first); });
  });
}

TEST(Endless, ACycleOfLocksBesideATickerIsADeadlockAndReplaysAsOne) {
  for (const auto work : {lock_in_both_orders<Mutex<int>>, lock_in_both_orders<RwLock<int>>}) {
    const auto body = [work] { tick_beside(work); };
    const Finding found = explore({.step_limit = 20'000}, body);
    const Finding again = replay(found.replay, body);
    for (const Finding& finding : {found, again}) {
      EXPECT_EQ(finding.verdict, Verdict::deadlock);
      EXPECT_THAT(finding.report, ::testing::AllOf(::testing::HasSubstr("(accounts), held by"),
                                                   ::testing::HasSubstr("(ledger), held by")));
    }
    EXPECT_LT(found.replay.size(), 100U);
  }
}

TEST(Endless, ACycleOfLocksIsShownBesideATickerThatSpawns) {
  const auto body = [] {
    scope([](Scope& outer) {
      outer.spawn([] {
        while (sleep(1s)) scope([](Scope& tasks) { tasks.spawn([] {}); });
      });
      lock_in_both_orders<Mutex<int>>();
      outer.cancel();
    });
  };
  const Finding found = explore({.task_limit = 200}, body);
  EXPECT_EQ(found.verdict, Verdict::deadlock);
  EXPECT_THAT(found.report, ::testing::HasSubstr("(ledger), held by"));
  EXPECT_EQ(replay(found.replay, body).verdict, Verdict::deadlock);
}

TEST(Endless, ACycleThroughTheEndOfATimedWaitIsADeadlock) {
  const auto work = [] {
    Mutex<int> outer;
    Mutex<int> inner;
    Condvar never;
    scope([&](Scope& tasks) {
      auto held = outer.lock();
      const auto kept = inner.lock();
      tasks.spawn([&] {
        const auto taken = outer.lock();
        std::ignore = inner.lock();
      });
      std::ignore = timeout(1ms, [&] { return never.wait(*held); });
    });
  };
  EXPECT_THAT(explore({.step_limit = 2'000}, [&] { tick_beside(work); }).report,
              ::testing::AllOf(::testing::StartsWith("deadlock"), ::testing::HasSubstr("waits in relock")));
}

TEST(Endless, ALivelockNamesTheTasksThatHaveWaitedAllAlong) {
  const auto work = [] {
    Semaphore permits(0);
    permits.set_name("permits");
    std::ignore = permits.acquire();
  };
  EXPECT_THAT(
      explore({.step_limit = 2'000}, [&] { tick_beside(work); }).report,
      ::testing::AllOf(::testing::StartsWith("livelock"), ::testing::HasSubstr("waits in acquire for permits")));
}

TEST(Endless, AWaitForATaskThatSpinsIsALivelock) {
  const auto body = [] {
    Mutex<int> lock;
    const auto held = lock.lock();
    scope([&](Scope& tasks) {
      tasks.spawn([&] { std::ignore = lock.lock(); });
      while (true) yield();
    });
  };
  EXPECT_EQ(explore({.step_limit = 2000}, body).verdict, Verdict::livelock);
}

TEST(Endless, ALivelockInADestructorIsReported) {
  struct Spinner {
    ~Spinner() {
      while (true) only_notifies ? idle.notify_one() : yield();
    }
    bool only_notifies;
    Condvar idle{};
  };
  EXPECT_EQ(explore({.step_limit = 2000}, [] { const Spinner spinner{false}; }).verdict, Verdict::livelock);
  EXPECT_EQ(explore({.step_limit = 2000}, [] { const Spinner spinner{true}; }).verdict, Verdict::livelock);
}

TEST(RandomNumbers, LetAnElectionWithRandomTimeoutsEnd) {
  const auto elect = [] {
    for (std::array<std::size_t, 2> timeouts{}; timeouts[0] == timeouts[1];) {
      scope([&](Scope& nodes) {
        for (std::size_t& own : timeouts) nodes.spawn([&own] { own = random(3); });
      });
    }
  };
  EXPECT_EQ(check({.runs = 100, .step_limit = 400}, elect).verdict, Verdict::pass);
  EXPECT_FALSE(explore({.strategy = "exhaustive"}, [] { random(2); }).exhausted);
}

TEST(RandomNumbers, DifferFromRunToRunAndAreReplayed) {
  const auto body = [] {
    yield();
    if (const std::size_t drawn = random(100'000); drawn % 50 == 7) throw std::runtime_error(std::to_string(drawn));
  };
  const Finding found = explore({}, body);
  ASSERT_EQ(found.verdict, Verdict::panic);
  const auto first_line = [](const Finding& finding) { return finding.report.substr(0, finding.report.find('\n')); };
  EXPECT_EQ(first_line(replay(found.replay, body)), first_line(found));
}

}  // namespace
}  // namespace twinrun

// A task that spins in a destructor has its frames dropped, and they leak its exception by design.
extern "C" const char* __lsan_default_suppressions() { return "leak:~Spinner\n"; }
