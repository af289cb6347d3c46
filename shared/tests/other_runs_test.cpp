// Runs that share locks and channels with other runs and threads.
#include <atomic>
#include <future>
#include <latch>
#include <optional>
#include <thread>

#include <twinrun/net/blocking.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_FREE_RUNTIMES(TwoRuns);
SUITE_ON_FREE_RUNTIMES(OutsideThread);

/// Runs both bodies at once, each in a run of its own, and gives how many of the two deadlocked.
template <class First, class Second>
int deadlocks_among(const Config& config, First first, Second second) {
  std::atomic<int> deadlocks = 0;
  std::latch started(2);
  const auto attempt = [&](auto& body) {
    try {
      run(config, [&] {
        blocking([&] { started.arrive_and_wait(); });
        body();
      });
    } catch (const Deadlock&) {
      ++deadlocks;
    }
  };
  std::jthread other([&] { attempt(second); });
  attempt(first);
  other.join();
  return deadlocks;
}

TEST_P(TwoRuns, TakeTurnsAtAGlobalAndAtAReadWriteLock) {
  Global<int> count("count");
  RwLock<int> total(0);
  const auto add = [&] {
    for (int round = 0; round < 300; ++round) {
      count.with_mut([](int& value) { ++value, yield(); }).value();
      total.with_mut([](int& value) { ++value, yield(); }).value();
      total.with([](int) { yield(); }).value();
    }
  };
  EXPECT_EQ(deadlocks_among(GetParam(), add, add), 0);
  run([&] { EXPECT_EQ(**count.lock() + **total.lock(), 1200); });
}

TEST_P(TwoRuns, OneWaitsWhileTheOtherMakesALazy) {
  const Lazy slow([] { return sleep(20ms).has_value(); });
  const auto ask = [&] { EXPECT_TRUE(*slow); };
  EXPECT_EQ(deadlocks_among(GetParam(), ask, ask), 0);
}

TEST_P(TwoRuns, TalkThroughWhatOneOfThemMadeInALazy) {
  const Lazy pipe([] { return channel<int>(0); });
  const auto receive = [&] { EXPECT_EQ(pipe->second.recv(), 7); };
  const auto send_late = [&] { EXPECT_TRUE(sleep(20ms) && pipe->first.send(7)); };
  EXPECT_EQ(deadlocks_among(GetParam(), receive, send_late), 0);
}

TEST_P(TwoRuns, TalkThroughAFunctionsStatic) {
  const auto permits = []() -> Semaphore& {
    static Semaphore shared(0);
    return shared;
  };
  const auto release_late = [&] {
    sleep(20ms).value();
    permits().release();
  };
  EXPECT_EQ(deadlocks_among(GetParam(), [&] { EXPECT_TRUE(permits().acquire()); }, release_late), 0);
}

TEST_P(TwoRuns, ACycleAcrossThemIsADeadlockOfOne) {
  RawMutex left;
  RawMutex right;
  std::latch each_holds_one(2);
  const auto take = [&](RawMutex& first, RawMutex& second) {
    return [&] {
      first.lock().value();
      blocking([&] { each_holds_one.arrive_and_wait(); });
      if (second.lock()) second.unlock();
      first.unlock();
    };
  };
  EXPECT_EQ(deadlocks_among(GetParam(), take(left, right), take(right, left)), 1);
}

TEST_P(TwoRuns, ADeadlockWithinOneDoesNotWaitForTheOther) {
  std::promise<void> reported;
  std::jthread other([&] { run([&] { blocking([&] { reported.get_future().wait(); }); }); });
  EXPECT_THROW(run([] { std::ignore = sleep(5ms), std::ignore = Semaphore(0).acquire(); }), Deadlock);
  reported.set_value();
}

// Either end is right, as nothing promises the run that the thread will act. The reporter must survive the race.
TEST_P(OutsideThread, MayDropTheLastSenderWhileADeadlockIsReported) {
  for (int round = 0; round < 60; ++round) {
    std::atomic<int> ended = 0;
    std::jthread dropper;
    try {
      run([&] {
        auto [sender, receiver] = channel<int>(0);
        scope([&](Scope& tasks) {
          for (int i = 0; i < 20; ++i) tasks.spawn([&] { ended += receiver.recv() ? 0 : 1; });
          dropper = std::jthread([last = std::move(sender), round]() mutable {
            std::this_thread::sleep_for(round * 5us);
            last = {};
          });
        });
      });
    } catch (const Deadlock& deadlock) {
      EXPECT_THAT(deadlock.what(), ::testing::HasSubstr("waits in recv"));
    }
    EXPECT_EQ(ended, 20);
  }
}

}  // namespace
}  // namespace twinrun::test
