// Latches and barriers, and the smaller additions to atomics and time.
#include <atomic>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Latches);
SUITE_ON_EVERY_RUNTIME(Barriers);
SUITE_ON_EVERY_RUNTIME(Helpers);

TEST_P(Latches, HoldEveryWaiterUntilZeroAndNobodyAfterIt) {
  run([] {
    Latch ready(8);
    std::atomic<int> arrived = 0;
    EXPECT_FALSE(ready.try_wait());
    scope([&](Scope& tasks) {
      for (int task = 0; task < 8; ++task) {
        tasks.spawn([&] {
          ++arrived;
          EXPECT_TRUE(ready.arrive_and_wait());
          EXPECT_EQ(arrived, 8);
        });
      }
    });
    EXPECT_TRUE(ready.try_wait());
    EXPECT_TRUE(ready.wait());
    EXPECT_THAT([&] { ready.count_down(); }, throws("below zero"));
    EXPECT_TRUE(Latch(0).wait());
  });
}

TEST_P(Latches, AWaitCanTimeOut) {
  run([] { EXPECT_EQ(error_of(timeout(1ms, [] { return Latch(1).wait(); })), Error::timed_out); });
}

TEST_P(Barriers, KeepTasksInOneRoundAndNameOneOfEach) {
  std::atomic<int> arrivals = 0;
  std::atomic<int> lasts = 0;
  run([&] {
    Barrier barrier(4);
    scope([&](Scope& tasks) {
      for (int task = 0; task < 4; ++task) {
        tasks.spawn([&] {
          for (int round = 1; round <= 50; ++round) {
            ++arrivals;
            lasts += barrier.arrive_and_wait().value() ? 1 : 0;
            EXPECT_GE(arrivals, 4 * round);
          }
        });
      }
    });
  });
  EXPECT_EQ(lasts, 50);
}

TEST_P(Barriers, ACancelledTaskHasNotArrivedAndOneThatLeftIsNotAwaited) {
  run([] {
    Barrier barrier(2);
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(error_of(timeout(1ms, [&] { return barrier.arrive_and_wait(); })), Error::timed_out);
    }
    scope([&](Scope& tasks) {
      tasks.spawn([&] { barrier.arrive_and_drop(); });
      EXPECT_TRUE(barrier.arrive_and_wait());
    });
    EXPECT_EQ(barrier.arrive_and_wait(), true);
    EXPECT_THAT([] { Barrier(0); }, throws("at least 1"));
  });
}

TEST_P(Helpers, FetchFunctionsGiveTheOldValue) {
  run([] {
    Atomic<unsigned> bits(14);
    EXPECT_EQ(bits.fetch_sub(2), 14U);
    EXPECT_EQ(bits.fetch_and(6), 12U);
    EXPECT_EQ(bits.fetch_or(1), 4U);
    EXPECT_EQ(bits.load(), 5U);
  });
}

TEST_P(Helpers, SleepUntilIsNeverEarlyAndTakesAnyDeadline) {
  using Instant = std::chrono::steady_clock::time_point;
  run([] {
    const Instant deadline = now() + 2ms;
    EXPECT_TRUE(sleep_until(deadline));
    EXPECT_GE(now(), deadline);
    EXPECT_TRUE(sleep_until(Instant::min()));
    EXPECT_EQ(error_of(timeout(1ms, [] { return sleep_until(Instant::max()); })), Error::timed_out);
  });
}

TEST_P(Helpers, RandomGivesEveryNumberBelowItsBound) {
  run([] {
    std::vector<int> counts(4);
    for (int draw = 0; draw < 1000; ++draw) ++counts.at(random(4));
    EXPECT_THAT(counts, ::testing::Each(::testing::Gt(100)));
    EXPECT_THAT([] { random(0); }, throws("random(0)"));
  });
}

}  // namespace
}  // namespace twinrun::test
