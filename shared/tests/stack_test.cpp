#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Stacks);
SUITE_ON_EVERY_RUNTIME(StacksDeathTest);

/// Recurses for ever, calling `at_each_level`.
[[gnu::noinline]] void descend(int& depth, void (*at_each_level)()) {
  std::array<volatile char, 512> frame{};
  at_each_level();
  if (++depth > 0) descend(depth, at_each_level);
  frame[0] = frame[1];
}

int depth_at_the_limit() {
  int depth = 0;
  EXPECT_THAT([&] { descend(depth, [] { std::ignore = cancelled(); }); }, throws("stack limit"));
  return depth;
}

TEST_P(Stacks, TheLimitIsAPanicAtTheSameDepthEverywhere) {
  const int depth = run(depth_at_the_limit);
  EXPECT_EQ(depth, twinrun::run({.runtime = Runtime::p1}, depth_at_the_limit));
  run_scope([&](Scope& tasks) {
    EXPECT_NEAR(tasks.spawn({.stack_size = 256 << 10}, depth_at_the_limit).join(), depth / 4.0, depth / 50.0);
  });
}

TEST_P(Stacks, TheSmallestCanBeHad) {
  run_scope([](Scope& tasks) { EXPECT_EQ(tasks.spawn({.stack_size = 16 << 10}, [] { return 1; }).join(), 1); });
}

TEST_P(Stacks, TheBareProfileRunsOutWithAnErrorAndGoesOn) {
  Config config = GetParam();
  config.fixed_stacks = 4;
  twinrun::run(config, [] {
    for (int round = 0; round < 20; ++round) {
      scope([](Scope& tasks) {
        for (int i = 0; i < 3; ++i) tasks.spawn(wait_for_cancellation);
        EXPECT_THAT([&] { tasks.spawn([] {}); }, throws<std::system_error>("fixed_stacks"));
        tasks.cancel();
      });
    }
  });
}

void overflow(Config config) {
  twinrun::run(config, [] {
    int depth = 0;
    scope([&](Scope& tasks) { tasks.spawn({.name = "digger"}, [&] { descend(depth, [] {}); }); });
  });
}

TEST_P(StacksDeathTest, UsingUpTheReserveEndsTheProcessAndNamesTheTask) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Config config = GetParam();
  config.stack_size = 64 << 10;
  EXPECT_DEATH(overflow(config), "stack overflow in task digger");
  config.fixed_stacks = 2;
  EXPECT_DEATH(overflow(config), "stack overflow in task digger");
}

/// Its frames are just too small for the compiler to probe them on aarch64, and it touches only one byte of each.
[[gnu::noinline]] void descend_in_strides(int& depth) {
  std::array<volatile char, 60 << 10> frame;
  frame[0] = 1;
  if (++depth > 0) descend_in_strides(depth);
  frame[0] = 2;
}

TEST_P(StacksDeathTest, ALargeFrameCannotStepOverTheGuard) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto stride = [](std::size_t stack_size) {
    run_scope([&](Scope& tasks) {
      tasks.spawn({.name = "strider", .stack_size = stack_size}, [depth = 0]() mutable { descend_in_strides(depth); });
    });
  };
  // Each size has the frames meet the guard at another place.
  for (const std::size_t kibibytes : {64, 84, 104}) EXPECT_DEATH(stride(kibibytes << 10), "overflow in task strider");
}

// Crash reporters commonly say their piece once, and count on SA_RESETHAND for the signal to end the process then.
TEST(EarlierFaultHandlerDeathTest, ThatAskedToRunOnceRunsOnce) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto crash = [] {
    struct sigaction reporter{};
    reporter.sa_flags = SA_RESETHAND;
    reporter.sa_handler = [](int signal) {
      static volatile std::sig_atomic_t has_run = 0;
      if (has_run != 0 || write(STDERR_FILENO, "reported", 8) < 0) std::_Exit(1);
      has_run = 1;
      raise(signal);
    };
    sigaction(SIGSEGV, &reporter, nullptr);
    twinrun::run({.runtime = Runtime::p2}, [] { raise(SIGSEGV); });
  };
  EXPECT_EXIT(crash(), ::testing::KilledBySignal(SIGSEGV), "reported");
}

}  // namespace
}  // namespace twinrun::test
