#include <atomic>
#include <csignal>
#include <iostream>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>

#include <twinrun/gtest.hpp>
#include <twinrun/net/blocking.hpp>

namespace {

TWINRUN_TEST(Failing, AssertionInAChild) {
  twinrun::Atomic<int> stage;
  auto [sender, receiver] = twinrun::channel<int>(0);
  twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn([&] {
      ASSERT_NE(stage.load(), 1) << "saw the middle";
      EXPECT_TRUE(sender.send(1));
    });
    stage.store(1);
    stage.store(2);
    EXPECT_TRUE(receiver.recv());
  });
}

TWINRUN_TEST(Failing, Deadlock) {
  auto [sender, receiver] = twinrun::channel<int>(0);
  EXPECT_TRUE(receiver.recv());
}

TWINRUN_TEST(Passing, WithOptions, .runs = 20, .racing_timers = true) {
  SCOPED_TRACE("in the body");
  twinrun::yield();
  EXPECT_LT(twinrun::choose(3), 3U);
}

TWINRUN_TEST(Passing, Skipped) { GTEST_SKIP() << "not today"; }

TWINRUN_TEST(Failing, WhereItDoesNotSkip) {
  if (twinrun::choose(4) != 3) GTEST_SKIP();
  EXPECT_NE(twinrun::choose(9), 8U);
}

TWINRUN_TEST(Crashing, UnderOneChoice) {
  const std::size_t chosen = twinrun::choose(7);
  twinrun::note("has chosen", chosen);
  if (chosen == 5) std::raise(SIGSEGV);
  twinrun::yield();
}

TEST(Plain, TwoBodies) {
  const auto fails_at = [](std::size_t bad) {
    return [bad] { twinrun::choose(9) == bad ? throw std::runtime_error("bad") : void(); };
  };
  const twinrun::Finding first = twinrun::explore({.runs = 30}, fails_at(9));
  const twinrun::Finding second = twinrun::explore({}, fails_at(4));
  std::cout << "first " << first.verdict << " after " << first.runs << "\n" << second.report;
}

void check_odd(int number) { ASSERT_EQ(number % 2, 1); }

TWINRUN_TEST(Failing, InsideTraces) {
  twinrun::scope([&](twinrun::Scope& scope) {
    for (const int number : {1, 2, 3}) {
      scope.spawn([number] {
        SCOPED_TRACE("number " + std::to_string(number));
        ASSERT_NO_FATAL_FAILURE({
          twinrun::yield();
          check_odd(number);
          twinrun::yield();
        });
        if (number == 2) std::raise(SIGSEGV);
      });
    }
  });
}

TWINRUN_TEST(Failing, GuardedByHasFatalFailure) {
  if (::testing::Test::HasFailure()) std::raise(SIGSEGV);
  const int number = twinrun::choose(5) == 3 ? 2 : 1;
  check_odd(number);
  if (::testing::Test::HasFatalFailure()) return;
  if (number == 2) std::raise(SIGSEGV);
}

TEST(Plain, AssertionInExplore) {
  const twinrun::Finding found = twinrun::explore({}, [] { EXPECT_NE(twinrun::choose(5), 3U); });
  std::cout << "verdict " << found.verdict << "\n";
}

class BadSetUp : public ::testing::Test {
  void SetUp() override { ASSERT_NE(twinrun::choose(3), 2U) << "in SetUp"; }
};
TWINRUN_TEST_F(BadSetUp, SkipsTheBody) {
  if (HasFailure()) std::raise(SIGSEGV);
}

TWINRUN_TEST(Stuck, OnAMutex) {
  std::mutex lock;
  twinrun::scope([&](twinrun::Scope& scope) {
    for (int task = 0; task < 2; ++task) {
      scope.spawn({.name = "locker"}, [&] {
        const std::scoped_lock held(lock);
        twinrun::yield();
      });
    }
  });
}

void spin_on(const std::atomic<bool>& flag) {
  while (!flag) {
  }
}

TWINRUN_TEST(Stuck, Spinning) {
  const std::atomic<bool> never = false;
  twinrun::scope([&](twinrun::Scope& scope) { scope.spawn({.name = "spinner"}, [&] { spin_on(never); }); });
}

TWINRUN_TEST(Stuck, InBlockingWork) {
  twinrun::blocking([] { spin_on(false); });
}

TWINRUN_TEST(Stuck, AfterADeadlock) {
  const std::shared_ptr<void> at_exit(nullptr, [](void*) { spin_on(false); });
  std::ignore = twinrun::Semaphore(0).acquire();
}

TEST(Stuck, InCheck) {
  std::ignore = twinrun::check({}, [] { spin_on(false); });
}

TWINRUN_TEST(Stuck, NotAtAll) { twinrun::yield(); }

TWINRUN_TEST(Stopped, ByASignal, .runs = 1) {
  static std::once_flag once;
  std::call_once(once, [] { std::raise(SIGSTOP); });
}

TWINRUN_TEST(Slow, Step, .runs = 1) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

TWINRUN_TEST(Exiting, WithSuccess) { exit(0); }

/// Each answer is in the token, and none can be shrunk away.
void take_a_long_way() {
  for (int step = 0; step < 20'000; ++step) {
    if (twinrun::choose(1'000'000 + step) == 0) return;
  }
}

TWINRUN_TEST(Long, Crash, .strategy = "random") {
  take_a_long_way();
  std::raise(SIGSEGV);
}

}  // namespace

TWINRUN_TEST(Unseen, StandardThread, .runs = 3) {
  std::thread([] {}).join();
}

// These take several legs of a hunt.

TWINRUN_TEST(Rare, Passes, .runs = 25'000) { twinrun::yield(); }

TWINRUN_TEST(Rare, Fails, .runs = 1'000'000) { EXPECT_NE(twinrun::random(50'000), 7U); }

TWINRUN_TEST(Rare, Crashes) {
  if (twinrun::random(50'000) == 7) std::raise(SIGSEGV);
}

TWINRUN_TEST(Rare, CoveredInFull, .strategy = "exhaustive") {
  for (int digit = 0; digit < 3; ++digit) twinrun::choose(25);
}
