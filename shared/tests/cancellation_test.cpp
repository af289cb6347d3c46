#include <limits>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Cancellation);

TEST_P(Cancellation, FlowsDownAndStays) {
  run_scope([](Scope& outer) {
    auto child = outer.spawn([] {
      scope([](Scope& inner) { EXPECT_FALSE(inner.spawn(wait_for_cancellation).join()); });
      return cancelled() && cancelled();
    });
    child.cancel();
    EXPECT_TRUE(child.join());
    EXPECT_FALSE(cancelled());
  });
}

TEST_P(Cancellation, IsCheckedOnEntryAndLosesNothing) {
  run_scope([](Scope& tasks) {
    auto [sender, receiver] = channel<std::unique_ptr<int>>(2);
    Mutex<int> mutex(0);
    RwLock<int> rwlock(0);
    Semaphore semaphore(1);
    EXPECT_TRUE(sender.send(std::make_unique<int>(1)));
    tasks.cancel();

    auto kept = std::make_unique<int>(2);
    EXPECT_EQ(error_of(sender.send(std::move(kept))), Error::cancelled);
    EXPECT_NE(kept, nullptr);  // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(error_of(receiver.recv()), Error::cancelled);
    EXPECT_EQ(error_of(select(on_recv(receiver, [](auto) {}))), Error::cancelled);
    EXPECT_EQ(error_of(mutex.lock()), Error::cancelled);
    EXPECT_EQ(error_of(rwlock.read_lock()), Error::cancelled);
    EXPECT_EQ(error_of(semaphore.acquire()), Error::cancelled);
    EXPECT_EQ(error_of(sleep(0s)), Error::cancelled);

    EXPECT_TRUE(mutex.try_lock());
    EXPECT_EQ(**receiver.try_recv(), 1);
    EXPECT_TRUE(shield([&] { return semaphore.acquire(); }));
  });
}

TEST_P(Cancellation, AShieldHidesItButATimeoutInsideWorks) {
  run_scope([](Scope& tasks) {
    tasks.cancel();
    shield([] {
      EXPECT_FALSE(cancelled());
      EXPECT_EQ(error_of(timeout(1ms, wait_for_cancellation)), Error::timed_out);
    });
    EXPECT_TRUE(cancelled());
  });
}

TEST_P(Cancellation, SleepsAndTimeoutsNeverEndEarly) {
  run([] {
    const auto start = now();
    EXPECT_TRUE(sleep(3ms));
    EXPECT_GE(now() - start, 3ms);
    EXPECT_EQ(error_of(timeout(4ms, wait_for_cancellation)), Error::timed_out);
    EXPECT_GE(now() - start, 7ms);
  });
}

TEST_P(Cancellation, ATimeoutKeepsAFinishedResult) {
  run([] {
    const auto late = []() -> Result<int> {
      std::ignore = wait_for_cancellation();
      return 5;
    };
    EXPECT_EQ(timeout(1ms, late), 5);
  });
}

TEST_P(Cancellation, FromOutsideWinsOverATimeout) {
  run_scope([](Scope& tasks) {
    const auto both = [&] {
      const Result<> waited = wait_for_cancellation();
      tasks.cancel();
      return waited;
    };
    EXPECT_EQ(error_of(timeout(1ms, both)), Error::cancelled);
  });
}

TEST_P(Cancellation, ExtremeDurationsSaturate) {
  run([] {
    const auto nap = [] { return sleep(1ms); };
    EXPECT_TRUE(timeout(std::chrono::years::max(), nap));
    EXPECT_TRUE(timeout(std::chrono::duration<double>(std::numeric_limits<double>::infinity()), nap));
    EXPECT_TRUE(sleep(std::chrono::hours::min()));
  });
}

}  // namespace
}  // namespace twinrun::test
