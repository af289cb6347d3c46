#include <sched.h>

#include <cfenv>
#include <future>
#include <latch>
#include <memory>

#include "support.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Blocking);
SUITE_ON_FREE_RUNTIMES(BlockingThreads);

TEST_P(Blocking, GivesTheValueOrTheException) {
  run([] {
    int local = 1;
    blocking([&] { ++local; });
    EXPECT_EQ(*blocking([owned = std::make_unique<int>(local)]() mutable { return std::move(owned); }), 2);
    EXPECT_EQ(*blocking_cancellable([] { return std::make_unique<int>(3); }).value(), 3);
    EXPECT_THAT([] { blocking([] { throw std::runtime_error("broken"); }); }, throws<std::runtime_error>("broken"));
    EXPECT_THAT([] { blocking([] { yield(); }); }, throws("no twinrun task"));
  });
}

TEST_P(Blocking, OnlyTheCancellableKindChecks) {
  run_scope([](Scope& cancelled_scope) {
    cancelled_scope.cancel();
    EXPECT_EQ(blocking([] { return 1; }), 1);
    EXPECT_EQ(error_of(blocking_cancellable([] { ADD_FAILURE(); })), Error::cancelled);
  });
}

// A thread starts with its maker's rounding mode and CPUs, and then serves every task.
TEST_P(Blocking, DoesNotDependOnWhoCalledFirst) {
  const auto allowed_cpus = [] {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof(allowed), &allowed);
    return CPU_COUNT(&allowed);
  };
  const int all = allowed_cpus();
  twinrun::run(with_domains(2), [&] {
    roam(1);
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
      std::fesetround(mode);
      EXPECT_EQ(blocking([] { return std::fegetround(); }), mode);
    }
    if (!GetParam().seed) {
      EXPECT_EQ(blocking(allowed_cpus), all);
    }
  });
}

TEST_P(BlockingThreads, CallsHoldNoWorkerAndAreNoDeadlock) {
  constexpr int calls = 20;
  for (int round = 0; round < 3; ++round) {
    run([] {
      for (int wave = 0; wave < 3; ++wave) {
        std::latch all_inside(calls);
        scope([&](Scope& tasks) {
          for (int call = 0; call < calls; ++call)
            tasks.spawn([&] { blocking([&] { all_inside.arrive_and_wait(); }); });
        });
        EXPECT_TRUE(all_inside.try_wait());
      }
    });
  }
}

TEST_P(BlockingThreads, ACancelledWaitEndsWhileTheWorkGoesOn) {
  std::promise<void> began;
  std::promise<void> may_end;
  bool ended = false;
  run_scope([&](Scope& tasks) {
    auto waiter = tasks.spawn([&] {
      return blocking_cancellable([&] {
        began.set_value();
        may_end.get_future().wait();
        ended = true;
      });
    });
    blocking([&] { began.get_future().wait(); });
    waiter.cancel();
    EXPECT_EQ(error_of(waiter.join()), Error::cancelled);
    may_end.set_value();
  });
  EXPECT_TRUE(ended);
}

}  // namespace
}  // namespace twinrun::test
