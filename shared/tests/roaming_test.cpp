#include <sched.h>

#include <csignal>
#include <set>
#include <thread>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Roaming);

TEST_P(Roaming, MovesATaskAndItsLaterChildren) {
  twinrun::run(with_domains(3), [] {
    for (const unsigned domain : {2, 0, 1, 1}) {
      roam(domain);
      EXPECT_EQ(current_domain(), domain);
      scope([&](Scope& tasks) {
        EXPECT_EQ(tasks.spawn(current_domain).join(), domain);
        EXPECT_EQ(tasks.spawn({.domain = 2}, current_domain).join(), 2U);
      });
    }
    EXPECT_THAT([] { roam(3); }, throws("Config::domains"));
  });
}

TEST_P(Roaming, EarlyResumesAreRememberedAsOne) {
  int suspensions = 0;
  const auto program = [&] {
    resume(this_task());
    resume(this_task());
    for (;; ++suspensions) suspend();
  };
  EXPECT_THROW(run(program), Deadlock);
  EXPECT_EQ(suspensions, 1);
}

TEST_P(Roaming, AWakerWorksFromAnotherThreadAndAfterTheRun) {
  std::jthread outsider;
  std::optional<Waker> kept;
  std::atomic<bool> woken = false;
  run([&] {
    kept.emplace();
    outsider = std::jthread([&woken, waker = Waker()] {
      std::this_thread::sleep_for(2ms);
      woken = true;
      waker.wake();
    });
    suspend();
    EXPECT_TRUE(woken);
  });
  kept->wake();
}

TEST_P(Roaming, AWakerWorksFromASignalHandler) {
  static std::atomic<const Waker*> target;
  const auto before = std::signal(SIGUSR1, [](int) { target.load()->wake(); });
  int woken = 0;
  run([&] {
    const Waker waker;
    target = &waker;
    for (; woken < 20; ++woken) {
      const std::jthread outsider([] { std::raise(SIGUSR1); });
      suspend();
    }
  });
  std::signal(SIGUSR1, before);
  EXPECT_EQ(woken, 20);
}

TEST_P(Roaming, DroppingTheLastWakerIsADeadlock) {
  std::jthread outsider;
  const auto program = [&] {
    outsider = std::jthread([waker = Waker()] { std::this_thread::sleep_for(2ms); });
    suspend();
  };
  EXPECT_THROW(run(program), Deadlock);
}

TEST(Domains, HaveWorkersOfTheirOwnOnP2) {
  std::set<pid_t> threads;
  run({.runtime = Runtime::p2, .workers = 1, .domains = 3}, [&] {
    for (unsigned hop = 0; hop < 9; ++hop) {
      roam(hop % 3);
      threads.insert(gettid());
    }
  });
  EXPECT_EQ(threads.size(), 3U);
}

}  // namespace
}  // namespace twinrun::test
